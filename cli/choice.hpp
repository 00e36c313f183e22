// What --uses, --profile and --cases add to the choice of cases.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck {

// Adds the words of the file, if there is one. Throws InputError for a choice that names no memory kind.
void add_profile(Profile& profile, const std::optional<std::string>& file);

// As selected_cases, with errors that name these options where they are the cause.
Catalog chosen_cases(const Catalog& all, const Selection& selection);

}  // namespace svmcheck
