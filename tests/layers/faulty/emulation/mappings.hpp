// Makes maps behave as copies that a driver forgot to make. The driver below maps memory in place, so a write that is
// "not copied back" has to be undone, and a map that is "not refreshed" has to be overwritten with older bytes.
#pragma once

#include <thread>
#include <vector>

#include "tests/layers/faulty/commands.hpp"

namespace faulty {

// A map of a buffer or of coarse-grain SVM.
struct Mapping {
  cl_mem buffer;      // Null for SVM.
  const void* owner;  // The buffer, or the base of the allocation.
  size_t owner_size, offset, size;
  cl_map_flags flags;
  bool blocking;
  cl_command_queue queue;
  std::thread::id thread = std::this_thread::get_id();
  size_t others_open = 0;  // Maps of the same owner that were open when this one was made.
  size_t earlier = 0;      // Maps of the same owner that came before, open or not.

  bool svm() const { return buffer == nullptr; }
  bool writes() const { return (flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) != 0; }
  bool invalidates() const { return (flags & CL_MAP_WRITE_INVALIDATE_REGION) != 0; }
};

// Bytes of a mapping's owner.
struct Range {
  size_t begin = 0, end = 0;
};

inline Range whole_if(bool condition, const Mapping& map) {
  return condition ? Range{map.offset, map.offset + map.size} : Range{};
}

// At the unmap of a map for writing, the chosen bytes go back to what they were at the map.
void revert_at_unmap(Range (*choose)(const Mapping&), bool (*applies)(const Mapping&, cl_command_queue) = nullptr);

// The chosen bytes of a map show what the host last had there, not what the device has.
void leave_stale_at_map(Range (*choose)(const Mapping&));

// The chosen buffer maps return a faithful copy at another address.
void map_elsewhere(bool (*choose)(const Mapping&));

}  // namespace faulty
