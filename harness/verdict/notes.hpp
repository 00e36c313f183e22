// What a reader must know beside a verdict: what it did not judge, and what to do about it.
#pragma once

#include <span>

#include "harness/verdict/gate.hpp"

namespace svmcheck {

// Names the entries that no case of these devices bears out.
void note_stale_entries(const Baseline& baseline, const BaselineEntries& entries, const Run& run,
                        std::span<const Device> devices, Verdict& verdict);
// For a verdict whose changes are all there. `baseline` may be null.
void add_notes(const Run& run, const Baseline* baseline, const GateOptions& options, Verdict& verdict);

}  // namespace svmcheck
