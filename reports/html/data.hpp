// The results as the page's scripts read them. scripts/types.d.ts describes the format.
#pragma once

#include "reports/html/kinds.hpp"

namespace svmcheck::html {

// JSON that is safe inside a script element.
std::string page_data(const std::vector<Column>& columns, const std::vector<KindGroup>& groups, const Verdict* verdict);

}  // namespace svmcheck::html
