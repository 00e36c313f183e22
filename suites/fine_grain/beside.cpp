#include "suites/fine_grain/beside.hpp"

#include <algorithm>
#include <chrono>

#include "harness/cl/witness.hpp"

namespace svmcheck {
namespace {

using BesideClock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds full_patience{1000};
constexpr std::chrono::milliseconds least_patience{10};
constexpr std::chrono::milliseconds longest_attempt{100};
// It shrinks with each case that saw too little overlap, so that a driver which never allows any costs little time.
std::chrono::milliseconds patience = full_patience;

}  // namespace

std::size_t run_beside(Case& test, Launch& launch, std::size_t items, const std::function<bool()>& step) {
  cl::witness().cannot_follow("the host works on the memory while a kernel runs");
  cl::Event done;
  launch.run(test.later().signalling(done.address()), items);
  check(cl::api::clFlush(test.queue()));
  const auto give_up = BesideClock::now() + std::min(patience, longest_attempt);
  std::size_t changes = 0;
  do {
    for (int i = 0; i < 200; ++i) changes += step() ? 1 : 0;
  } while (BesideClock::now() < give_up &&
           cl::query<cl_int>(cl::api::clGetEventInfo, done.get(), CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE);
  check(cl::api::clWaitForEvents(1, done.address()));
  // A kernel that ran from start to end between two steps makes one change.
  return std::max<std::size_t>(changes, 1) - 1;
}

void until_overlap(const std::function<std::size_t(cl_uint)>& attempt, std::size_t wanted) {
  // The first launch may take a compiler's time.
  std::size_t turns = attempt(1);
  const auto start = BesideClock::now();
  for (cl_uint effort = 2; turns < wanted; effort = std::min(2 * effort, 16U)) {
    if (::testing::Test::HasFailure()) return;
    if (BesideClock::now() - start > patience) break;
    turns += attempt(effort);
  }
  patience = turns >= wanted ? full_patience : std::max(patience / 2, least_patience);
  if (turns < wanted) not_tested("the host and the kernel hardly ran at the same time");
}

}  // namespace svmcheck
