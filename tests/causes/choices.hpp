// Where each long program of a trial could go, and where it belongs.
#pragma once

#include "tests/causes/trials.hpp"

namespace svmcheck::fitting {

// Between some causes and none, which has 0 points.
struct Choice {
  std::vector<causes::Terms> offers;
  std::optional<std::size_t> right;
  double weight = 1;
};

// The causes on offer are the true ones.
std::vector<Choice> choices_in(const Trial& trial);

}  // namespace svmcheck::fitting
