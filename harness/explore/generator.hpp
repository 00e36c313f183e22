// Random legal sequences.
#pragma once

#include "harness/explore/features.hpp"

namespace svmcheck::explore {

// The same arguments give the same sequence on every machine.
Sequence generate(const Features& features, Number seed, Number index);

}  // namespace svmcheck::explore
