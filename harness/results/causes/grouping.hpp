// Which failures of valid programs belong together.
#pragma once

#include "harness/results/causes/features.hpp"

namespace svmcheck::causes {

// By what they share and passing cases lack.
std::vector<Failures> group_valid_programs(const Failures& failures, const FeatureIndex& index);

}  // namespace svmcheck::causes
