// Experiments that show what avoids a cause. docs/causes.md says what is tried, and when it counts.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck {

// Sets the workaround of each of these causes of the device for which one is shown to work.
void find_workarounds(const Run& run, const Device& device, const Catalog& catalog, const std::vector<Cause*>& causes,
                      unsigned workers);

}  // namespace svmcheck
