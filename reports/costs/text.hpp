// Measurements in a terminal.
#pragma once

#include "reports/terminal.hpp"

namespace svmcheck {

// The tables and the advice of each device that has measurements.
std::string costs_text(const Run& run, const Palette& palette);

}  // namespace svmcheck
