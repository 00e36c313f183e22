// The host at work while a kernel may be running. Nothing promises that the two overlap, so no check depends on it.
#pragma once

#include <chrono>

#include "harness/testing/scenario.hpp"

namespace svmcheck {

// Launches the kernel, calls `step` until the kernel is done or a bounded time has passed, and waits for the kernel.
template <class Step>
const char* run_beside(Case& test, Launch& launch, std::size_t items, Step step) {
  cl_event* const done = test.event();
  const char* call = launch.run(test.later().signalling(done), items);
  check(cl::api::clFlush(test.queue()));
  const auto give_up = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
  do {
    for (int i = 0; i < 200; ++i) step();
  } while (std::chrono::steady_clock::now() < give_up &&
           cl::query<cl_int>(cl::api::clGetEventInfo, *done, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE);
  check(cl::api::clWaitForEvents(1, done));
  return call;
}

}  // namespace svmcheck
