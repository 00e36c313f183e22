// The part of a verdict that is about measurements.
#pragma once

#include "harness/verdict/gate.hpp"

namespace svmcheck {

bool is_about_costs(ChangeKind kind);

// Adds to `verdict`, whose `earlier` devices are settled. Against a baseline, a change stops only if `options` ask for
// it; and what they ask for gives no verdict when it cannot be checked.
void judge_costs(const Run& run, bool has_baseline, const GateOptions& options, Verdict& verdict);

}  // namespace svmcheck
