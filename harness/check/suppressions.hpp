// The suppression file. docs/check.md has its form.
#pragma once

#include "harness/check/model.hpp"

namespace svmcheck::check {

// Reads the lines as people type or save them, and adds a note for a title that it skips. Throws InputError, which
// names `source` and the line.
std::vector<Suppression> parse_suppressions(std::string_view text, const std::string& source,
                                            std::vector<std::string>& notes);

// Gives each finding a line of its own, and moves those that `suppressions` match to Report::suppressed.
void suppress(Report& report, std::vector<Suppression> suppressions);

}  // namespace svmcheck::check
