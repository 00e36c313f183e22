// Keeps the cost of watching memory to a share of the program's time. A loop is then watched in samples, while the
// first few passes through each place are watched in full. All of these functions need the lock.
#pragma once

#include <chrono>

#include "checker/os/stack.hpp"

namespace checker::budget {

using Clock = std::chrono::steady_clock;

// The program calls OpenCL from here.
void visit(const Stack& place);
bool is_new(const Stack& place);
// Whether the latest call came from a new place.
bool at_new_place();

bool allows_more();
// The costs are estimates, since a clock would also count the time in which the thread did not run.
void spend(std::chrono::nanoseconds cost);

// How long the layer may now wait for the driver, and how long it has.
Clock::duration patience();
void spend_patience(Clock::duration waited);

}  // namespace checker::budget
