// Recorded cases as a C file that stands alone.
#pragma once

#include "harness/repro/selection.hpp"

namespace svmcheck::repro {

// The exit codes of a reproducer, beside 0 and a signal.
inline constexpr int check_failed = 1;
inline constexpr int call_refused = 2;

struct File {
  std::string text;      // Or else
  std::string obstacle;  // why there is none.
};

// The comment that a file begins with.
std::string heading(const Run& run, const Device& device, const Result& failure);

// `failure` is how the case of the last trace ended on the device, after those in failure.after.
File write_c(const Run& run, const Device& device, const Result& failure, const std::vector<Trace>& traces,
             Extent extent);

}  // namespace svmcheck::repro
