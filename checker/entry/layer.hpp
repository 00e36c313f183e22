// What the checker and the tests' layers share: the loader's entry points, and the way down to the driver.
#pragma once

#include <CL/cl_icd.h>

namespace layer {

// The next layer, or the driver.
const cl_icd_dispatch& below();

// Each layer defines this. `table` arrives as a copy of below(); the layer replaces the calls that it wants to see.
void install(cl_icd_dispatch& table);

}  // namespace layer
