// What this build knows of a case from its name alone. Baselines and old results hold little more than names.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck {

// The scenario that runs a user's own case, and the rule that it checks.
inline constexpr std::string_view own_scenario = "explore.sequence";
inline constexpr std::string_view own_requirement = "explore.legal_sequence";

// The suites stand above this folder, so the program names their catalog at its start. It is made at its first use.
void set_catalog_source(Catalog (*source)());
// Empty in a program that has named none.
const Catalog& built_in_catalog();

// Null for a name that is no built-in case.
const CaseInfo* known_case(std::string_view name);

// The sentence for a suite or a scenario: the run's own, or else this build's. Empty where neither has one.
std::string_view description_of(const Run& run, std::string_view id);
// Those of the suites and scenarios that the run has results for.
Descriptions descriptions_for(const Run& run);

}  // namespace svmcheck
