// The choices that grouping meets in a trial, and which of them are right.
#pragma once

#include "tests/causes/trials.hpp"

namespace svmcheck::fitting {

// Between some offers and none, which has 0 points.
struct Choice {
  causes::Scale causes::Points::*scale = nullptr;  // That gives the offers their points.
  std::vector<causes::Terms> offers;
  std::optional<std::size_t> right;
  double weight = 1;
};

// Which two groups to join next, where `points` pick among the right joins and the rivals are their likeliest wrong
// ones; and which of the true causes each long program goes to.
std::vector<Choice> choices_in(const Trial& trial, const causes::Points& points);

}  // namespace svmcheck::fitting
