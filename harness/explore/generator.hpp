// Random legal sequences.
#pragma once

#include "harness/explore/features.hpp"

namespace svmcheck::explore {

// The first this many sequences of a seed never change, since baselines hold their outcome as `explore.fixed`.
inline constexpr Number settled_sequences = 12;

// The same arguments give the same sequence on every machine.
Sequence generate(const Features& features, Number seed, Number index);

}  // namespace svmcheck::explore
