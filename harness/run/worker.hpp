// Follows one worker through its batch: turns its messages, its death or its silence into results.
#pragma once

#include <functional>

#include "harness/run/deadlines.hpp"
#include "harness/run/worker_process.hpp"

namespace svmcheck {

class Worker {
 public:
  struct Hooks {
    // Returns whether the case is expected to hang.
    std::function<bool(const CaseInfo&)> starting;
    std::function<void(Result, double driver_seconds)> finished;
    // Asked until it agrees, before each case.
    std::function<bool()> may_start = [] { return true; };
    // Whether the next cases may start a moment before `starting` hears of them. That spares two switches of process.
    std::function<bool()> may_go_on = [] { return false; };
  };

  // `deadlines` are the device's, and learn from each of its workers.
  Worker(const Device& device, std::vector<const CaseInfo*> cases, std::uint64_t seed, bool exit_handlers,
         Deadlines& deadlines);

  const WorkerProcess& process() const { return process_; }
  // `elapsed` is the time since the last call. `starting` workers, this one included, have been taking turns at getting
  // a context. True once the process is gone, or has been left behind.
  bool advance(double elapsed, const Hooks& hooks, std::size_t starting = 1);
  // Ends it with no blame, and returns the case that this cuts off, if any.
  const CaseInfo* stop();
  // It is in a brief case that should long have ended.
  bool seems_hung() const;
  // It is ready for a case, and has not been allowed to start it.
  bool is_waiting() const { return waiting_ && !process_.killed(); }
  // The case in flight, if any.
  const CaseInfo* current() const { return current_; }
  // Seconds, since its last case began. Builds do not count.
  double longest_silence() const { return longest_silence_; }
  // It has gone on unasked for some cases, and is likely to go on further.
  bool is_under_way() const { return gone_on_ >= 24; }
  // It has no case left.
  bool is_leaving() const { return current_ == nullptr && next_ > 0 && next_ == cases_.size(); }
  // It got its context.
  bool started() const { return started_; }
  // It has given up its context, and had only to exit.
  bool wound_up() const { return started_ && done_ && !excused_; }
  // How it died or hung outside any case, if it did. The result has no name yet.
  const std::optional<Result>& death() const { return death_; }
  // The cases after which a memory object never died.
  const std::vector<std::string>& leaks() const { return leaks_; }
  // What went wrong outside any case, a death too; empty when nothing did.
  const std::string& trouble() const { return trouble_; }

 private:
  void handle(const Json& message, const Hooks& hooks);
  void begin_case(const Hooks& hooks);
  void start_case(const Hooks& hooks);
  void check_deadlines(double elapsed, const Hooks& hooks);
  void blame(Status status, const std::string& what, const Hooks& hooks);

  std::vector<const CaseInfo*> cases_;
  Deadlines& deadlines_;
  WorkerProcess process_;
  std::size_t next_ = 0;
  const CaseInfo* current_ = nullptr;
  bool waiting_ = false;
  std::size_t gone_on_ = 0;  // Cases in a row that began unasked.
  bool hang_expected_ = false;
  bool started_ = false;
  bool done_ = false;
  bool excused_ = false;  // Whatever the driver does from here on, it may.
  std::optional<Result> death_;
  std::uint64_t steps_ = 0;
  double silent_ = 0;   // Since a call last started or returned, or a message came.
  double in_case_ = 0;  // Without kernel builds.
  double longest_silence_ = 0;
  double age_ = 0;
  std::string trouble_;
  std::vector<std::string> leaks_;
  std::string payload_;  // Of the case in flight.
};

}  // namespace svmcheck
