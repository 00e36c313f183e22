// A regression over choices.
#pragma once

#include <span>

#include "tests/causes/choices.hpp"

namespace svmcheck::fitting {

// Small points that make the right choices likely. The choices must all be for one scale.
causes::Scale regress(std::span<const Choice* const> choices);

}  // namespace svmcheck::fitting
