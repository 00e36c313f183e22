// Facts about memory objects: the driver's, and those that only the calls reveal.
#pragma once

#include <vector>

#include "tests/layers/faulty/hooks.hpp"

namespace faulty {

struct BufferRecord {
  int references = 0;  // The program's own; the driver's count includes commands and sub-buffers.
  bool has_sub_buffers = false;
};

void track_buffers();

// Any value may be passed: one that is no buffer of the program's has no references.
BufferRecord record_of(cl_mem buffer);

template <class Value>
Value buffer_info(cl_mem buffer, cl_mem_info name) {
  return ask<Value>(below().clGetMemObjectInfo, buffer, name);
}

inline size_t size_of(cl_mem buffer) { return buffer_info<size_t>(buffer, CL_MEM_SIZE); }
inline size_t origin_of(cl_mem buffer) { return buffer_info<size_t>(buffer, CL_MEM_OFFSET); }
inline cl_mem parent_of(cl_mem buffer) { return buffer_info<cl_mem>(buffer, CL_MEM_ASSOCIATED_MEMOBJECT); }
inline bool has_flag(cl_mem buffer, cl_mem_flags flag) {
  return (buffer_info<cl_mem_flags>(buffer, CL_MEM_FLAGS) & flag) != 0;
}

// On the first device; null for a buffer created without one.
void* device_address_of(cl_mem buffer);

// Needed by devices_of(): asked about a context of sub-devices, PoCL names only their parent.
void track_contexts();
std::vector<cl_device_id> devices_of(cl_context context);

// Zeroes a buffer at once, ahead of all that the program has enqueued.
void wipe(cl_mem buffer);

// Zeroes a buffer behind what the queue already holds.
void wipe_in_turn(cl_command_queue queue, cl_mem buffer);

// A new buffer with the present contents of `buffer`, or null.
cl_mem duplicate(cl_mem buffer);

}  // namespace faulty
