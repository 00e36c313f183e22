// The host at work while a kernel is running. Nothing promises that the two overlap, so a case tries for it again and
// again, and says so if it never came about.
#pragma once

#include <functional>

#include "harness/testing/scenario.hpp"

namespace svmcheck {

// Launches the kernel, calls `step` until the kernel is done or a bounded time has passed, and waits for the kernel.
// `step` returns whether the kernel has changed something since the last step. The result is how often the host was
// at work between two such changes: the number of turns.
std::size_t run_beside(Case& test, Launch& launch, std::size_t items, const std::function<bool()>& step);

// Repeats `attempt`, which checks its own results and returns its turns, until there were `wanted` or time is up.
// Its argument grows from 1 to 16: the factor by which to make the kernel longer.
// A few turns prove little: threads that share a core take turns too, but seldom in the middle of an update.
void until_overlap(const std::function<std::size_t(cl_uint effort)>& attempt, std::size_t wanted = 256);

}  // namespace svmcheck
