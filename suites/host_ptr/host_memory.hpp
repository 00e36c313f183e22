// Every kind of memory that a program may hand to a driver.
#pragma once

#include "harness/testing/scenario.hpp"

namespace svmcheck {

// Returns `size` bytes, at most Case::usual_size, that stay in place as long as the pointer lives.
using HostMemorySource = std::shared_ptr<Byte> (*)(std::size_t size);

Parameters<HostMemorySource> host_memory_sources();

// A copy of `contents` in pages that cannot be written.
std::shared_ptr<const Byte> read_only_copy(std::span<const Byte> contents);

}  // namespace svmcheck
