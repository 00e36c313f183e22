// What SVM and USM allocations have in common.
#pragma once

#include "checker/tracking/enqueue.hpp"

namespace checker {

// What follows from an allocation call's arguments.
struct Nature {
  Storage storage;
  const char* noun;
  const char* use_word;
  bool host_visible;
  cl_kernel_exec_info reached_by = 0;
  bool read_only = false;
};

// `allocator` takes a size and an alignment. On a processor it is asked for whole pages, which can then be protected.
void* allocate(const Call& call, cl_context context, const Nature& nature, size_t size, cl_uint alignment,
               const std::function<void*(size_t, cl_uint)>& allocator);

// `deallocator` is the driver's free. It is not called for a pointer that it might crash on, and is called late for an
// allocation that is in use. With `waits`, it waits for the allocation's commands itself.
cl_int deallocate(const Call& call, cl_context context, Storage storage, void* pointer, bool waits,
                  const std::function<cl_int(cl_context, void*)>& deallocator);

// SVM and USM copy and fill through calls of the same shape.
cl_int copy_by_pointer(Enqueue& call, decltype(cl_icd_dispatch::clEnqueueSVMMemcpy) copy, cl_bool blocking, void* to,
                       const void* from, size_t size);
cl_int fill_by_pointer(Enqueue& call, decltype(cl_icd_dispatch::clEnqueueSVMMemFill) fill, void* to,
                       const void* pattern, size_t pattern_size, size_t size);

// Takes a freed allocation out of the records.
void retire(Block& block, const Origin& origin);
// One of the latest allocations to be freed that held this address, if nothing newer does.
std::shared_ptr<Block> freed_block_at(uintptr_t address);

}  // namespace checker
