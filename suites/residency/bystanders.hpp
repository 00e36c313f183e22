// Work that has nothing to do with the memory under test, and that may make a driver evict or forget it.
#pragma once

#include "harness/testing/scenario.hpp"

namespace svmcheck {

// `size`, or less where that is more than one allocation may have, or than the device's memory divided by `share`.
std::size_t within_share(const Case& test, cl_ulong size, cl_ulong share);

// Kernels in the case's own queue use `count` new blocks, `alive` at a time. Only the end of each is touched; a driver
// counts the whole against its budget all the same.
void churn(Case& test, const Kind& kind, std::size_t count, std::size_t size, std::size_t alive);

// Makes a context, uses memory of every kind in it, and releases it.
void use_another_context(Case& test);

}  // namespace svmcheck
