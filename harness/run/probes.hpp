// Runs some failures again with changes to their calls, to tell which have one cause. docs/causes.md has the method.
#pragma once

#include <set>

#include "harness/protocol/remedies.hpp"
#include "harness/results/model.hpp"
#include "harness/results/responses.hpp"

namespace svmcheck {

protocol::Remedy remedy_of(evidence::Probe probe);

// Whether it can change the case at all, and leave it able to pass.
bool suits(evidence::Probe probe, const Result& failure);

// Adds their responses to the evidence of the failures that it has tried. Those that are not `known` come first, and
// without one of those it tries none.
void probe_failures(const Run& run, Device& device, const Catalog& catalog, const std::set<std::string>& known,
                    unsigned workers);

}  // namespace svmcheck
