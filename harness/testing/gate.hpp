// An earlier name of Latch, for cases that were written with it.
#pragma once

#include "harness/testing/latch.hpp"

namespace svmcheck {

using Gate = Latch;

}  // namespace svmcheck
