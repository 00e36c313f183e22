// How likely two groups of failures are to have one cause, in points. Above 0, they are taken to.
#pragma once

#include <array>

#include "harness/results/causes/cluster.hpp"

namespace svmcheck::causes {

// One way in which two groups are alike or unlike.
struct Term {
  const char* name = "";
  double value = 0;
};
inline constexpr std::size_t term_count = 33;
using Terms = std::array<Term, term_count>;

Terms terms_of_groups(const Cluster& one, const Cluster& other, const FeatureIndex& index);
// None where the cause cannot explain the program's symptom.
std::optional<Terms> terms_of_long_program(const Cluster& cause, const Cluster& program, const FeatureIndex& index);

// For each unit of a term.
struct Worth {
  double between_groups = 0;
  double for_long_program = 0;
};
using Points = std::array<Worth, term_count>;

// docs/causes.md says how they were fitted.
extern const Points fitted_points;

double kinship(const Terms& terms, const Points& points, double Worth::*worth);

}  // namespace svmcheck::causes
