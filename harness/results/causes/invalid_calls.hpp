// Groups the failures of invalid calls, which valid programs never meet.
#pragma once

#include "harness/results/causes/features.hpp"

namespace svmcheck::causes {

// By the check that is missing, whichever calls lack it.
std::vector<Failures> group_invalid_calls(const Failures& failures);
// Takes out of `invalid` the groups that a cause of valid programs explains too. Returns their failures, for each of
// `valid`.
std::vector<Failures> take_side_effects(const std::vector<Failures>& valid, std::vector<Failures>& invalid,
                                        const FeatureIndex& index);

// What is wrong with an invalid call: the last part of its requirement's id, such as "unknown_flag".
std::string_view mistake_in(const Result& result);

}  // namespace svmcheck::causes
