// What a programmer should do on a device, drawn from its measurements.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck {

// A sentence or two for each point that the figures bear out.
std::vector<std::string> advice_for(const Device& device);

}  // namespace svmcheck
