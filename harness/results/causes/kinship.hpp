// How likely two groups of failures are to have one cause, in points. Above 0, they are taken to.
#pragma once

#include "harness/results/causes/cluster.hpp"

namespace svmcheck::causes {

double kinship(const Cluster& one, const Cluster& other, const FeatureIndex& index);
double kinship_of_long_program(const Cluster& cause, const Cluster& program, const FeatureIndex& index);

}  // namespace svmcheck::causes
