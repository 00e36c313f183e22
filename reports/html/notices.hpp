// What a reader must know before trusting any view: the verdict, and whatever limits the runs.
#pragma once

#include "reports/html/columns.hpp"

namespace svmcheck::html {

std::string notices(const std::vector<const Run*>& runs, const std::vector<Column>& columns, const Verdict* verdict);

// The CSS class of a verdict.
std::string_view tone_of(ExitCode code);

}  // namespace svmcheck::html
