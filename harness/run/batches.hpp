// Which cases share a worker at their first attempt.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck {

// Splits the device's cases into batches for `workers` workers, a worker getting at least `least` of them. They are to
// be started in this order.
std::vector<std::vector<const CaseInfo*>> make_batches(const std::vector<const CaseInfo*>& cases,
                                                       const Catalog& catalog, const Device& device, unsigned workers,
                                                       std::size_t least);

}  // namespace svmcheck
