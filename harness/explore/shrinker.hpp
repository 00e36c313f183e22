// Makes a failing sequence short and plain. Starting a worker costs far more than a sequence does, so it proposes many
// changes at a time, and then tries together those that kept the failure.
#pragma once

#include <functional>

#include "harness/explore/features.hpp"

namespace svmcheck::explore {

// Says of each candidate whether it failed as the original did. They are legal, and come simplest first. It may leave
// out the answers from some point on; no answer at all ends the shrinking.
using Oracle = std::function<std::vector<bool>(const std::vector<Sequence>& candidates)>;

// Leaves out steps.
Sequence shorten(Sequence failing, const Features& features, const Oracle& oracle);
// Makes sizes small, and drops the flags, offsets and waits that do not matter.
Sequence simplify(Sequence failing, const Features& features, const Oracle& oracle);

}  // namespace svmcheck::explore
