// Joins results that were made apart: shards, suites, or the devices of several machines.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck {

struct NamedRun {
  std::string source;
  Run run;
};

// Equal for one device under one build of its driver, with the same layers, on any machine.
std::string driver_identity(const Device& device);
// Adds the part's times, notes and requirements; the whole stays complete only if the part is.
void add_totals(Run& whole, const Run& part);

// A missing shard leaves the result incomplete, with a note. Throws InputError for a doubled shard or case, and for
// shards that come from different drivers, selections, seeds or versions of svmcheck.
Run merge_runs(std::vector<NamedRun> parts);

}  // namespace svmcheck
