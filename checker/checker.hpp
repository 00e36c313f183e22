// The layer behind `svmcheck check`. A call passes through its folders in this order:
//
//   tracking/  keeps records of objects, memory and the order of commands, and passes each call on as it came
//   checks/    judges by those records, watches the host's accesses, and reports
//   perturb/   only on request: a correct driver in front of the real one, which takes every freedom that it has
//
// os/ alone includes system headers, and protocol/ is all that the command knows of the layer.
#pragma once

#include "checker/checks/report.hpp"

namespace checker {

// `table` arrives as a copy of the driver's.
void install(cl_icd_dispatch& table, bool perturb, Observer observer);

}  // namespace checker
