// A user's program, run as a shell would run it: with this process's streams, terminal, environment and process group.
// Linux only.
#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace svmcheck::os {

class Foreground {
 public:
  // Throws InputError when the program cannot be started. It dies with this process.
  explicit Foreground(std::vector<std::string> command_line);
  Foreground(const Foreground&) = delete;
  Foreground& operator=(const Foreground&) = delete;
  ~Foreground();

  // Hands it the signals that are sent to this process, until it ends. Returns how: "exited with code 0".
  std::string wait();
  bool succeeded() const { return succeeded_; }
  // After wait(): false when processes that it has left behind still run at the limit.
  bool wait_for_the_rest(std::chrono::seconds limit);

 private:
  struct HeldSignals;

  std::unique_ptr<HeldSignals> held_;
  int pid_ = -1;
  bool succeeded_ = false;
};

// Whether a process runs with this file mapped.
bool has_mapped(int process, const std::filesystem::path& file);
// False where the file system lets no code be loaded from it.
bool allow_execution(const std::filesystem::path& file);

}  // namespace svmcheck::os
