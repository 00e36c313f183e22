#include "harness/os/child.hpp"

#include <fmt/format.h>

#include "harness/os/child_calls.hpp"
#include "harness/os/signals.hpp"

namespace svmcheck::os {
namespace {

std::vector<std::string> environment_where(const std::function<bool(std::string_view)>& kept) {
  std::vector<std::string> entries = environment_entries();
  std::erase_if(entries, [&](const std::string& entry) { return !kept(entry); });
  return entries;
}

}  // namespace

Child::Child(std::string command, std::string_view job, bool (*inherits)(std::string_view entry)) {
  start(own_program_file(), {own_executable(), std::move(command)}, environment_where(inherits), job);
}

Child::Child(std::vector<std::string> command_line, const std::map<std::string, std::string>& settings) {
  std::vector<std::string> entries = environment_where(
      [&](std::string_view entry) { return !settings.contains(std::string(entry.substr(0, entry.find('=')))); });
  for (const auto& [name, value] : settings) {
    if (!value.empty()) entries.push_back(fmt::format("{}={}", name, value));
  }
  start("", std::move(command_line), std::move(entries), "");
}

bool Child::unkillable() const {
  return !ending_ && killed_at_ && std::chrono::steady_clock::now() - *killed_at_ > std::chrono::seconds(3);
}

Ended run_program(const std::vector<std::string>& command_line, const std::map<std::string, std::string>& settings,
                  std::chrono::seconds limit) {
  constexpr std::size_t kept_output = 64 << 10;
  Child child(command_line, settings);
  std::string output;
  for (const auto deadline = std::chrono::steady_clock::now() + limit;; Child::wait_for_any({&child})) {
    const std::optional<std::string> ending = child.ending();
    child.read([](std::string_view /*sent*/) {}, [&](std::string_view printed) { output += printed; });
    output.erase(0, output.size() - std::min(output.size(), kept_output));
    if (ending) return {*ending, output};
    if (interrupted() || std::chrono::steady_clock::now() > deadline) return {"was stopped", output};
  }
}

}  // namespace svmcheck::os
