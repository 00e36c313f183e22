// Runs a sequence in a case.
#pragma once

#include "harness/explore/features.hpp"
#include "harness/testing/case.hpp"

namespace svmcheck::explore {

inline Features features_in(const Case& test) { return features_of(test.context().device(), test.device()); }

// Ends the case as unsupported when the sequence is not legal on its device. `advice` follows a failure's message.
void execute(Case& test, const Sequence& sequence, const std::string& advice = "");

}  // namespace svmcheck::explore
