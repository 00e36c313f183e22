// One worker, as the supervisor holds it. Nothing here blocks for long: a driver can leave a process that neither
// answers nor dies. That, and the need for a process group and a parent-death signal, is why this is plain POSIX.
#pragma once

#include <poll.h>

#include <chrono>

#include "harness/results/json.hpp"
#include "harness/results/protocol.hpp"

namespace svmcheck {

class Descriptor {
 public:
  explicit Descriptor(int descriptor = -1) : descriptor_(descriptor) {}
  Descriptor(Descriptor&& other) noexcept { std::swap(descriptor_, other.descriptor_); }
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  int get() const { return descriptor_; }
  bool is_open() const { return descriptor_ >= 0; }

 private:
  int descriptor_ = -1;
};

class WorkerProcess {
 public:
  explicit WorkerProcess(const Json& job);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  int id() const { return pid_; }
  // The whole lines that have arrived on the channel. Also collects what the process has printed.
  std::vector<Json> receive();
  // Lets it run the case that it has announced.
  void proceed();
  // The start and the end of what it has printed since the last call.
  std::string take_output();

  // Once it has ended, how: "was killed by SIGSEGV". Ask before receive(), so that its last words are not missed.
  std::optional<std::string> ending();
  // Kills it and its process group.
  void kill();
  bool killed() const { return killed_at_.has_value(); }
  // It is still there, seconds after kill().
  bool unkillable() const;

  std::uint64_t steps() const { return progress_->steps; }
  // Empty between calls.
  std::string call_in_flight() const;
  std::string last_call() const;

  // Returns when one of them has something to say, or after a short while.
  static void wait_for_any(const std::vector<const WorkerProcess*>& processes);

 private:
  void collect_output();

  int pid_ = -1;
  Descriptor channel_;
  Descriptor output_;
  protocol::Progress* progress_ = nullptr;
  std::string partial_line_;
  std::string output_head_;
  std::string output_tail_;
  std::size_t output_size_ = 0;
  std::optional<std::string> ending_;
  std::optional<std::chrono::steady_clock::time_point> killed_at_;
};

// The running executable's path.
std::string own_executable();

}  // namespace svmcheck
