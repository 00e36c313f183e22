// Holding a command behind a latch, and seeing that it stays there.
#pragma once

#include <functional>

#include "harness/testing/scenario.hpp"

namespace svmcheck {

// Gives the driver every chance to run what it must not, and then opens the latch.
class Temptation {
 public:
  // Make it before anything waits for the latch.
  explicit Temptation(Case& test);

  // Flushes the queues and lets the device get through other work. `held` must not have completed by then, nor
  // `early` have become true.
  void expect_held(Latch& latch, const std::vector<cl_command_queue>& queues, cl_event held, const char* call,
                   const std::function<bool()>& early = {});

 private:
  cl_command_queue idle_;
  Memory& scratch_;
};

}  // namespace svmcheck
