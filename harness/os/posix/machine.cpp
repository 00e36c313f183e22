#include "harness/os/machine.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "harness/os/pages.hpp"
#include "harness/os/posix/flavour.hpp"

namespace svmcheck::os {

std::map<std::string, std::string> describe_host() {
  utsname system{};
  uname(&system);
  std::map<std::string, std::string> host{{"name", system.nodename},
                                          {"os", system.sysname},
                                          {"kernel", system.release},
                                          {"architecture", system.machine},
                                          {"page_size", std::to_string(page_size())},
                                          {"pointer_bits", std::to_string(8 * sizeof(void*))},
                                          {"cores", std::to_string(std::thread::hardware_concurrency())}};
  if (const std::string name = system_name(); !name.empty()) host["os"] = name;
  return host;
}

std::vector<std::string> begin_program(int count, char** arguments) { return {arguments + 1, arguments + count}; }

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void set_environment(const char* name, const std::string& value) {
  value.empty() ? unsetenv(name) : setenv(name, value.c_str(), 1);
}

}  // namespace svmcheck::os
