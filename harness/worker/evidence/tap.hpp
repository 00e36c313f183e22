// Notes what the calls of a case are like.
#pragma once

#include "harness/results/evidence.hpp"

namespace svmcheck {

// Until end_evidence(), each call adds to `record` before it reaches the driver. It follows the pointers among a
// call's arguments, so they must be good or null.
void begin_evidence(evidence::Record& record);
// Returns the trail of the case's first finding, if it has one.
evidence::Trail end_evidence();

}  // namespace svmcheck
