// The first screen, as HTML that needs no script.
#pragma once

#include "reports/html/kinds.hpp"

namespace svmcheck::html {

// For each device: the bugs to avoid, what it claims, and a verdict for each memory kind.
std::string summary_table(const std::vector<Column>& columns, const std::vector<KindGroup>& groups);

}  // namespace svmcheck::html
