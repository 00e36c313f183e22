// Buffers that a case makes itself, where no memory kind has the shape that it needs.
#pragma once

#include <chrono>
#include <thread>

#include <algorithm>

#include "harness/memory/buffer_allocation.hpp"
#include "harness/testing/scenario.hpp"

namespace svmcheck {

// A CL_MEM_USE_HOST_PTR buffer over `storage`, which is given a pattern first.
inline Memory& buffer_over(Case& test, const std::shared_ptr<Byte>& storage, std::size_t size) {
  HostBlock contents = test.pattern(size);
  std::copy(contents.begin(), contents.end(), storage.get());
  Memory& memory =
      test.adopt_buffer(check(cl::api::clCreateBuffer(test.context().get(), CL_MEM_USE_HOST_PTR, size, storage.get())),
                        std::move(contents));
  keep_until_destroyed(memory.buffer(), storage);
  return memory;
}

inline cl::Made<cl_mem> make_sub_buffer(cl_mem parent, Range range, cl_mem_flags flags = 0) {
  const cl_buffer_region region{range.offset, range.size};
  return cl::api::clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

// The buffer whose death ends the bytes: a sub-buffer's parent, which dies after it.
inline cl_mem storage_of(const Memory& memory) {
  return memory.kind().has(trait::sub_buffer)
             ? cl::query<cl_mem>(cl::api::clGetMemObjectInfo, memory.buffer(), CL_MEM_ASSOCIATED_MEMOBJECT)
             : memory.buffer();
}

// Two names for the same bytes: `part` is `range` of `whole`. After a change through one, the other is told of it.
struct Alias {
  Memory& whole;
  Memory& part;
  Range range;

  void part_changed() const { whole.given_by("a change through the part", part.expected(), range.offset); }
  void whole_changed() const { part.given_by("a change through the whole", whole.expected().part(range)); }
};

// For a view whose commands have completed, before its release. A driver is known to abort if its own thread gives back
// the last reference, as it may just after a command's end. So this waits for that thread, with less patience each
// time that it waits in vain.
inline void await_last_reference(cl_mem view) {
  using Clock = std::chrono::steady_clock;
  static Clock::duration patience = std::chrono::milliseconds(200);
  const Clock::time_point start = Clock::now();
  while (cl::query<cl_uint>(cl::api::clGetMemObjectInfo, view, CL_MEM_REFERENCE_COUNT) > 1) {
    std::this_thread::yield();
    if (Clock::now() - start < patience) continue;
    patience /= 2;
    break;
  }
}

inline Alias sub_buffer_of(Case& test, Memory& parent, Range range) {
  return {parent,
          test.adopt_buffer(check(make_sub_buffer(parent.buffer(), range)), HostBlock(parent.expected().part(range))),
          range};
}

inline Alias buffer_over_svm(Case& test, Memory& svm, Range range) {
  cl_mem buffer =
      check(cl::api::clCreateBuffer(test.context().get(), CL_MEM_USE_HOST_PTR, range.size, svm.address(range.offset)));
  return {svm, test.adopt_buffer(buffer, HostBlock(svm.expected().part(range))), range};
}

}  // namespace svmcheck
