// The driver's side of a run.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck {

// The cases that a worker can run, and their requirements. No driver is loaded for this.
Catalog all_cases();

// Does the job that the supervisor left on its descriptor, and ends the process.
[[noreturn]] void be_worker();

}  // namespace svmcheck
