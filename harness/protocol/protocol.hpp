// What passes between the supervisor and a worker, which is this executable run as `svmcheck worker`.
//
// The worker is given a Job, and answers with JSON lines on the channel, each with an "event":
//   devices  "devices", and "problem" when there is none    ready  the context exists
//   start    it then waits for one byte before it runs       end    "result", "driver_seconds", and
//                                                                   "last" if the context is of no more use,
//                                                                   "start" as the event for the next case,
//                                                                   or "went_on" if it has begun that unasked
//   problem  "message": it cannot run cases at all           done   it has released the context
//   payload  "text": more of the result's payload, which outlives a crash
//   leaks    "cases": those that left a memory object which has outlived the context's release
#pragma once

#include <atomic>
#include <cstdint>

#include "harness/results/evidence.hpp"
#include "harness/results/json.hpp"

namespace svmcheck::protocol {

inline constexpr const char* command = "worker";
// Of cases. What saves time in a batch of this length is not worth it in a shorter one.
inline constexpr std::size_t long_batch = 500;

struct Job {
  std::string icd;
  std::optional<unsigned> device;  // Its position. Without one, the job is to describe the driver's devices.
  std::uint64_t seed = 0;
  std::vector<CaseInfo> cases;
  bool exit_handlers = false;  // It ends as a program does, and so tests what the driver does at exit.
  std::string binaries;        // The folder through which the device's workers share them; empty where they are not to.

  std::string text() const;
  static Job parse(std::string_view text);
};

// Shared memory, so that it costs the worker no system call and outlives a crash.
struct Progress {
  struct Call {
    char name[56];
    std::atomic<std::uint32_t> in_flight;
  };

  std::atomic<std::uint64_t> steps;  // Grows whenever a call starts or returns.
  Call main_thread;
  Call other_threads;
  Call kernel;  // The last that was enqueued. It is in flight until a call that waits has returned.
  std::atomic<bool> died_on_driver_thread;
  evidence::Record evidence;  // Of the case in flight.
  // The supervisor's one word here: after a case that has nothing to show, the worker need not wait for it.
  std::atomic<bool> may_go_on;
};

}  // namespace svmcheck::protocol
