// This executable as a child process, from both ends. The two share a channel and a page of memory.
//
// Nothing at the parent's end blocks for long: a driver can leave a process that neither answers nor dies. That, and
// the need for a process group and a parent-death signal, is why no process library stands behind it.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/os/files.hpp"

namespace svmcheck::os {

class Child {
 public:
  using Sink = std::function<void(std::string_view)>;

  // It gets `command` as its argument, `job` from parent::job(), and the environment's entries that `inherits`.
  Child(std::string command, std::string_view job, bool (*inherits)(std::string_view entry));
  // Another program, found in PATH. `settings` change its environment; an empty value removes the entry.
  Child(std::vector<std::string> command_line, const std::map<std::string, std::string>& settings);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  int id() const { return pid_; }
  void* shared_page() const { return shared_page_; }
  // Hands over what it has sent and what it has printed, up to a bound, so that a flood cannot hold the parent.
  void read(const Sink& sent, const Sink& printed);
  // Ends its parent::wait().
  void wake();

  // Once it has ended, how: "was killed by SIGSEGV", or on Windows "was killed by an access violation (0xC0000005)".
  // Ask before read(), so that its last words are not missed.
  std::optional<std::string> ending();
  // It has exited with code 0.
  bool succeeded() const { return ending_ == "exited with code 0"; }
  // Kills it and its process group.
  void kill();
  bool killed() const { return killed_at_.has_value(); }
  // It is still there, seconds after kill().
  bool unkillable() const;

  // Returns when one of them has something to say, or after a short while.
  static void wait_for_any(const std::vector<const Child*>& children);

 private:
  // An empty `file` is looked for by the first argument.
  void start(const std::string& file, std::vector<std::string> arguments, std::vector<std::string> environment,
             std::string_view job);

  int pid_ = -1;
  Descriptor channel_;
  Descriptor output_;
#ifdef _WIN32
  struct Handles;
  std::shared_ptr<Handles> handles_;
#endif
  void* shared_page_ = nullptr;
  std::optional<std::string> ending_;
  std::optional<std::chrono::steady_clock::time_point> killed_at_;
};

// The exit code of a child whose program could not be started.
inline constexpr int cannot_execute = 127;

struct Ended {
  std::string how;     // As Child::ending() has it.
  std::string output;  // Its last 64 KiB.
};

// Runs a program to its end. It is killed at the time limit, or after an interrupt.
Ended run_program(const std::vector<std::string>& command_line, const std::map<std::string, std::string>& settings,
                  std::chrono::seconds limit);

// The child's end. `send` and `wait` end the process when the parent is gone.
namespace parent {
// Returns the shared page; null when no Child started this process.
void* connect();
std::string job();
void send(std::string_view bytes);
void wait();
}  // namespace parent

// The running executable's path.
std::string own_executable();

}  // namespace svmcheck::os
