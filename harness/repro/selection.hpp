// Which statements of a trace a reproducer needs.
#pragma once

#include "harness/repro/trace.hpp"
#include "harness/results/model.hpp"

namespace svmcheck::repro {

// From the shortest file to the one that is most like the case.
enum class Extent {
  brief,   // Up to the check that failed, with no other check, and only the kernels that it uses.
  whole,   // Every call and check that was recorded.
  rounds,  // The same over and over, for a race.
};

// The statements of the cases that ran in one process, of which the last failed as `failure`. Its own run and its
// recording may have ended differently.
Trace needed_statements(const std::vector<Trace>& traces, const Result& failure, Extent extent);

}  // namespace svmcheck::repro
