// Runs a sequence in a case.
#pragma once

#include <functional>

#include "harness/explore/features.hpp"
#include "harness/testing/case.hpp"

namespace svmcheck::explore {

inline Features features_in(const Case& test) { return features_of(test.context().device(), test.device()); }

// What follows a failure's message, given the step at which it showed.
using Advice = std::function<std::string(Id step)>;

// Ends the case as unsupported when the sequence is not legal on its device.
void execute(Case& test, const Sequence& sequence, const Advice& advice = {});

}  // namespace svmcheck::explore
