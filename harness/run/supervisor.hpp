// Runs cases on devices through workers, and never loads a driver itself.
#pragma once

#include <functional>

#include "harness/run/journal.hpp"
#include "harness/verdict/gate.hpp"

namespace svmcheck {

// The message of a crash that nothing may run again.
inline constexpr const char* went_down_twice =
    "The machine or the whole run went down twice during this case, so it was not run again.";

// How far a run has come, in cases.
struct Advance {
  std::size_t done = 0;
  std::size_t total = 0;
  std::size_t to_retry = 0;  // They have failed once, and are not among the done.
};

struct SupervisorOptions {
  std::optional<unsigned> jobs;
  std::optional<double> timeout;
  bool fail_fast = false;
  bool retry = true;
  std::size_t least_per_worker = 100;  // Below this many cases, another process costs more than it saves.
  const Baseline* baseline = nullptr;
  GateOptions gate;
  Journal* journal = nullptr;
  const JournalContents* resumed = nullptr;
  // Told of each final result, and whether the baseline expects it.
  std::function<void(const Device&, const Result&, bool expected)> on_result;
  // Called many times a second.
  std::function<void(const Advance&)> on_progress;
};

// Gives each of run.devices one result for each of catalog.cases, in that order, then those of its workers' deaths
// outside a case, and sets run.complete. After an interrupt, the cases that were not reached are `notrun`. Returns for
// each device how many workers it takes at once.
std::vector<unsigned> supervise(Run& run, const Catalog& catalog, const SupervisorOptions& options);

}  // namespace svmcheck
