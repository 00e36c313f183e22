// The page's section on what memory costs: static HTML and SVG, with its own style and no script.
#pragma once

#include "harness/verdict/gate.hpp"

namespace svmcheck {

// Empty when no device has measurements. `verdict` is that of the only run, or null. The page supplies the colours
// --ink, --muted, --line, --surface, --accent, --bad and --good.
std::string costs_section(const std::vector<const Run*>& runs, const Verdict* verdict);

}  // namespace svmcheck
