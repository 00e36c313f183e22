// The rule that every sequence checks.
#pragma once

#include "harness/testing/scenario.hpp"

namespace svmcheck::explore {

const Rule& legal_sequence();

}  // namespace svmcheck::explore
