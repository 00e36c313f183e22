// SVM and USM of the case's kind straight from its allocator, for cases about that call.
#pragma once

#include "harness/testing/scenario.hpp"

namespace svmcheck {

// Whatever the call gives is freed at the end of the case.
inline cl::Made<void*> allocate_bare(Case& test, const RawRequest& request) {
  const cl::Made<void*> made = test.kind().allocate(request);
  test.keep(std::shared_ptr<void>(made.value, [&kind = test.kind(), context = test.context().get()](void* pointer) {
    kind.free(context, pointer);
  }));
  return made;
}

inline cl::Made<void*> allocate_bare(Case& test, std::size_t size, cl_uint alignment = 0) {
  return allocate_bare(test, {test.context().get(), test.context().device(), size, alignment, CL_MEM_READ_WRITE});
}

// Odd sizes, all alive at once, so that no address is aligned by luck every time.
inline void expect_aligned(Case& test, cl_uint alignment) {
  need(alignment <= test.device().largest_type, "the alignment is beyond the device's largest type");
  const std::size_t wanted = alignment == 0 ? test.device().largest_type : alignment;
  for (const std::size_t size :
       std::initializer_list<std::size_t>{1, 3, 17, 24, 40, 72, 100, 129, 200, 1000, paged(4097), 65537, 1048577}) {
    if (size > test.device().max_allocation) continue;
    const cl::Made<void*> made = allocate_bare(test, size, alignment);
    expect_value(reinterpret_cast<std::uintptr_t>(check(made)) % wanted, 0, FaultClass::data, made.call,
                 "the address modulo " + std::to_string(wanted));
  }
}

}  // namespace svmcheck
