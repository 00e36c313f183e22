// What passes between the supervisor and a worker, which is this executable run as `svmcheck worker`.
//
// The job is JSON: {"icd"} to describe a driver's devices, and with {"device", "seed", "cases"} to run cases.
// The worker answers with JSON lines on the channel, each with an "event":
//   devices  "devices", and "problem" when there is none    ready  the context exists
//   start    it then waits for one byte before it runs       end    "result", "driver_seconds"
//   problem  "message": it cannot run cases at all           done   it has released the context
#pragma once

#include <atomic>
#include <cstdint>

namespace svmcheck::protocol {

inline constexpr int channel_descriptor = 3;
inline constexpr int job_descriptor = 4;
inline constexpr int progress_descriptor = 5;

// Shared memory, so that it costs the worker no system call and outlives a crash.
struct Progress {
  struct Call {
    char name[56];
    std::atomic<std::uint32_t> in_flight;
  };

  std::atomic<std::uint64_t> steps;  // Grows whenever a call starts or returns.
  Call main_thread;
  Call other_threads;
};

}  // namespace svmcheck::protocol
