// Joins results that were made apart: shards, suites, or the devices of several machines.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck {

struct NamedRun {
  std::string source;
  Run run;
};

// A missing shard leaves the result incomplete, with a note. Throws InputError for a doubled shard or case, and for
// shards that come from different drivers, selections, seeds or versions of svmcheck.
Run merge_runs(std::vector<NamedRun> parts);

}  // namespace svmcheck
