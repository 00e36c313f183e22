// Runs a batch of cases as GoogleTest tests, and reports the start and the end of each.
#pragma once

#include "harness/cl/context.hpp"
#include "harness/results/model.hpp"

namespace svmcheck {

void run_cases(const std::vector<CaseInfo>& cases, cl::Context& context, std::uint64_t seed);

}  // namespace svmcheck
