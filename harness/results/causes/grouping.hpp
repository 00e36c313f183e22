// Which failures of valid programs belong together.
#pragma once

#include "harness/results/causes/kinship.hpp"

namespace svmcheck::causes {

// The focused failures, and then the long programs.
std::pair<Failures, Failures> split_by_length(const Failures& failures);

// The failures that are taken to have one cause before any points are given.
std::vector<Failures> seeds_of(const Failures& failures);

// By what they share and passing cases lack.
std::vector<Failures> group_valid_programs(const Failures& failures, const FeatureIndex& index,
                                           const Points& points = fitted_points);

}  // namespace svmcheck::causes
