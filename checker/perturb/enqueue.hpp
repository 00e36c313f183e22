// The way of every enqueue call into the driver and the scheduler.
#pragma once

#include "checker/perturb/scheduler.hpp"

namespace perturb {

// The three arguments with which every enqueue call ends.
struct Sync {
  cl_uint count;
  const cl_event* list;
  cl_event* event;
};

// Holds the lock for as long as it lives. Describe the command in `work`, then send() it.
class Enqueue {
  Lock lock_;  // first, so that it outlasts the members that hold records

 public:
  Enqueue(cl_command_queue queue, Sync sync) : queue_(queue), sync_(sync) {}

  // Calls `function(queue, arguments..., count, list, event)`, which must not block.
  template <class Function, class... Arguments>
  cl_int send(Function function, Arguments... arguments) {
    return forward([&](Sync sync) { return function(queue_, arguments..., sync.count, sync.list, sync.event); });
  }

  Work work;
  Ordering ordering;
  cl_bool blocking = CL_FALSE;

 private:
  cl_int forward(const std::function<cl_int(Sync)>& to_driver);

  cl_command_queue queue_;
  Sync sync_;
};

}  // namespace perturb
