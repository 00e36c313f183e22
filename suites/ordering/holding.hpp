// Holding a command behind a latch, and seeing that it stays there.
#pragma once

#include <functional>

#include "harness/testing/scenario.hpp"

namespace svmcheck {

// Gives the driver every chance to run what it must not, and then opens the latch.
class HoldCheck {
 public:
  // Make it before anything waits for the latch.
  explicit HoldCheck(Case& test);

  // Flushes the queues and lets the device get through other work. `held` must not have completed by then, nor
  // `early` have become true.
  void expect_held(Latch& latch, const std::vector<cl_command_queue>& queues, cl_event held, const char* call,
                   const std::function<bool()>& early = {});

 private:
  cl_command_queue idle_;
  Memory& scratch_;
};

// Ends the case if a wait has come to its end although the latch in front of the command is still shut.
void expect_waited(const Latch& latch, const char* call, const std::string& wait);

// clEnqueueMarkerWithWaitList or clEnqueueBarrierWithWaitList.
using Joiner = const decltype(cl::api::clEnqueueMarkerWithWaitList)*;
inline constexpr Joiner by_marker = &cl::api::clEnqueueMarkerWithWaitList;
inline constexpr Joiner by_barrier = &cl::api::clEnqueueBarrierWithWaitList;

}  // namespace svmcheck
