// A logistic regression over choices.
#pragma once

#include "tests/causes/choices.hpp"

namespace svmcheck::fitting {

// The points for long programs become those that make the right choices likeliest, and lie near those in `prior`.
causes::Points regress(const causes::Points& prior, const std::vector<Choice>& choices);

}  // namespace svmcheck::fitting
