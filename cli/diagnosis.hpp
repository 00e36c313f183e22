// The step after a run that looks for what avoids each cause, by running some of its cases again.
#pragma once

#include "harness/run/supervisor.hpp"

namespace svmcheck {

// Fills each device's causes. It runs nothing under --fail-fast or --quick, after an interrupt, or for a cause whose
// failures the baseline all expects, and changes no result. `widths` are as supervise() gives them.
void diagnose(Run& run, const Catalog& catalog, const SupervisorOptions& options, const std::vector<unsigned>& widths);

}  // namespace svmcheck
