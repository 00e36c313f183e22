// A device's failures, grouped by the fault that seems to explain them. docs/causes.md has the method.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck {

// Every failure of the device is in exactly one of these: valid programs first, and the worst first. They depend on
// its results alone, in any order, and on device.causes only for this: a cause keeps the first case, workaround and
// reproducer of a stored cause whose first case it holds.
std::vector<Cause> causes_of(const Run& run, const Device& device);
// Sets Device::causes anew, as after a merge or after results were left out. Whatever writes a report does so itself.
void find_causes(Run& run);

}  // namespace svmcheck
