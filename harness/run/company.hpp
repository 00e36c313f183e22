// The workers that share one device. Where that is no CPU, a hang in one of them can hold up or reset them all.
#pragma once

#include "harness/run/worker.hpp"

namespace svmcheck {

// How many workers a device gets without --jobs.
unsigned usual_workers(const Device& device);

// Of a worker on a CPU: its case needs two cores, and does not seem to hang.
bool needs_two_cores(const Worker& worker);

class Company {
 public:
  void join(const Worker& worker) { members_.push_back({&worker}); }
  void leave(const Worker& worker);
  std::size_t size() const { return members_.size(); }
  // Those that have no context yet. A driver may serve them one by one.
  std::size_t starting() const;

  // For workers that take turns: no other is in a case, unless that is a few calls and hangs. The newest go first,
  // since they have few cases or follow a crash, and the long batches fill the time in which the next ones start.
  bool is_turn_of(const Worker& worker) const;

  // To be told of every failure, in a case or outside one. Returns whether another worker's hang may be its reason.
  bool may_explain(const Worker& worker, const Result& failure);
  // The case has been run again with the device to itself, and that result counts.
  void retried(const std::string& case_name) { retried_.insert(case_name); }
  // Where workers stood still together and none of their cases fails alone, each of the retried gets a warning.
  std::vector<Result> unexplained(const std::vector<Result>& results) const;

 private:
  struct Member {
    const Worker* worker;
    bool held_up = false;      // It stood still together with one that then failed.
    bool may_be_lost = false;  // A hung worker was ended beside it, which may have reset the device.
  };

  std::vector<Member> members_;
  std::set<std::string> suspects_;
  std::set<std::string> retried_;
};

}  // namespace svmcheck
