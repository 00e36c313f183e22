// Writes a baseline file from results, over an earlier one if there is one.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck {

struct BaselineUpdate {
  std::string text;
  std::vector<std::string> changes;  // For the user: the lines that went stale, and what was added or left alone.
};

// Comments, and entries that still hold, stay as they were written in `earlier`; so does all that the run did not
// select. Throws InputError for a run that cannot stand as a baseline.
BaselineUpdate update_baseline(const Run& run, std::string_view earlier, const std::string& source,
                               const std::vector<std::string>& pairs = {});

}  // namespace svmcheck
