#include "harness/os/machine.hpp"

#include <fmt/chrono.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <thread>

#include "harness/text/text.hpp"

namespace svmcheck::os {

std::map<std::string, std::string> describe_host() {
  utsname system{};
  uname(&system);
  std::map<std::string, std::string> host{{"name", system.nodename},
                                          {"os", system.sysname},
                                          {"kernel", system.release},
                                          {"architecture", system.machine},
                                          {"cores", std::to_string(std::thread::hardware_concurrency())}};
  std::ifstream release("/etc/os-release");
  for (std::string line; std::getline(release, line);) {
    const std::vector<std::string> parts = words_of(line, "=\"");
    if (parts.size() == 2 && parts[0] == "PRETTY_NAME") host["os"] = parts[1];
  }
  return host;
}

std::string current_date() { return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))); }

unsigned usable_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 2;
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void set_environment(const char* name, const std::string& value) {
  value.empty() ? unsetenv(name) : setenv(name, value.c_str(), 1);
}

}  // namespace svmcheck::os
