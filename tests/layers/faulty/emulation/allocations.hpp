// The live allocations that kernels can reach by address, and copies of their bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

namespace faulty {

using Bytes = std::vector<unsigned char>;

enum class Kind { coarse, fine, usm_host, usm_device, usm_shared, device_address };

struct Allocation {
  unsigned char* base;
  size_t size;
  Kind kind;

  size_t offset_of(const void* pointer) const { return static_cast<const unsigned char*>(pointer) - base; }
};
using AllocationRef = std::shared_ptr<const Allocation>;

void track_allocations();

// Null for memory that the driver did not allocate.
AllocationRef allocation_at(const void* pointer);
std::vector<AllocationRef> allocations_of(Kind kind);

// Runs `action` on the contents, unless the allocation has been freed in the meantime.
void touch(const AllocationRef& allocation, const std::function<void(unsigned char*, size_t)>& action);
Bytes contents_of(const AllocationRef& allocation);

// A task that discards the contents of the allocation that is now at `pointer`.
std::function<void()> zeroing(const void* pointer);

inline bool aligned(const void* pointer, size_t alignment) {
  return reinterpret_cast<uintptr_t>(pointer) % alignment == 0;
}

}  // namespace faulty
