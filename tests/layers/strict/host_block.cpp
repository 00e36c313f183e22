#include "tests/layers/strict/host_block.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>

namespace strict {

HostBlock::HostBlock(const std::byte* start, size_t size) : start_(start), size_(size) { remember(); }

bool HostBlock::contains(const void* pointer) const { return pointer >= start_ && pointer < start_ + size_; }

bool HostBlock::pages_exist() const {
  const auto start = reinterpret_cast<uintptr_t>(start_);
  const uintptr_t lead = start % sysconf(_SC_PAGESIZE);
  return msync(reinterpret_cast<void*>(start - lead), lead + size_, MS_ASYNC) == 0 || errno != ENOMEM;
}

bool HostBlock::untouched() const {
  return writes_allowed_ || std::memcmp(first_bytes_.data(), start_, std::min(size_, first_bytes_.size())) == 0;
}

void HostBlock::remember() { std::memcpy(first_bytes_.data(), start_, std::min(size_, first_bytes_.size())); }

}  // namespace strict
