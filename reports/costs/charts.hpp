// Which of a device's measurements are worth a plot.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck::costs {

// A <figure> for each plot that has data.
std::string charts_of(const Device& device);

}  // namespace svmcheck::costs
