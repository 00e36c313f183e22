// Several runs of the same cases on the same drivers as one run, in which a case that did not always end alike is
// flaky.
#pragma once

#include "harness/results/merge.hpp"

namespace svmcheck {

// Each case keeps its worst evidence. Throws InputError where the runs are not of the same devices and drivers.
Run join_repeats(std::vector<NamedRun> runs);

}  // namespace svmcheck
