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
inline constexpr std::size_t term_count = 50;
using Terms = std::array<Term, term_count>;

Terms terms_of_groups(const Cluster& one, const Cluster& other, const FeatureIndex& index);
// None where the cause cannot explain the program's symptom.
std::optional<Terms> terms_of_long_program(const Cluster& cause, const Cluster& program, const FeatureIndex& index);

// Terms count by themselves, and in patterns: a weak likeness means more between two large groups than between two
// cases, say. A pattern is a weighted sum of terms, pressed into the range from -1 to 1.
inline constexpr std::size_t pattern_count = 4;
struct Scale {
  // For each unit of a term: its points, and then its weight in each pattern.
  std::array<std::array<double, 1 + pattern_count>, term_count> of_terms{};
  std::array<double, pattern_count> of_patterns{};
};

struct Points {
  Scale between_groups;
  Scale for_long_program;
};

// docs/causes.md says how they were fitted.
extern const Points fitted_points;

double kinship(const Terms& terms, const Scale& scale);

}  // namespace svmcheck::causes
