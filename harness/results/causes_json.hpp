// A device's causes in results.json.
#pragma once

#include "harness/results/json.hpp"

namespace svmcheck {

// What to write behind the device's other members.
std::string cause_members(const Device& device);
// Throws InputError.
std::vector<Cause> read_causes(const Json& device);

}  // namespace svmcheck
