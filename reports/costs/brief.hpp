// What one kind of memory costs, in a few words.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck {

// For the first of `kinds` that the device has figures of: its transfers if data are `copied` to and from it, and else
// its maps and host access. Empty when none was measured.
std::vector<std::string> costs_in_brief(const Device& device, const std::vector<std::string>& kinds, bool copied);

}  // namespace svmcheck
