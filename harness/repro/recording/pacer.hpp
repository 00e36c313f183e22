// Lets the device finish after each command of a recorded case, so that what changes between two calls is the host's
// doing. The waits are no part of the trace.
#pragma once

#include <mutex>
#include <set>

#include "harness/cl/api.hpp"

namespace svmcheck::repro {

class Pacer {
 public:
  void before(const cl::Call& call);
  // It may wait for the driver's threads, so the caller holds no lock that a callback needs.
  void after(const cl::Call& call);
  // False while an unset event keeps it from waiting.
  bool device_is_idle() const { return idle_; }

 private:
  std::mutex mutex_;
  std::set<cl_command_queue> queues_;
  std::set<std::uint64_t> unset_events_;
  bool behind_ = false;  // Commands may be running.
  std::atomic<bool> idle_ = true;
  bool failed_ = false;  // Nothing is sure to finish once an event has failed.
};

}  // namespace svmcheck::repro
