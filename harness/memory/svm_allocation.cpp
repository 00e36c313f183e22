#include "harness/memory/svm_allocation.hpp"

#include <fmt/format.h>

namespace svmcheck {

constinit const Allocator svm_allocator{"clSVMAlloc",
                                        [](const RawRequest& request, cl_int* errcode_ret) {
                                          if (errcode_ret != nullptr) *errcode_ret = CL_SUCCESS;
                                          return cl::api::clSVMAlloc.raw(request.context, request.flags, request.size,
                                                                         request.alignment);
                                        },
                                        [](cl_context context, void* pointer) {
                                          cl::api::clSVMFree.raw(context, pointer);
                                          return cl::Outcome{"clSVMFree"};
                                        }};

SvmAllocation::SvmAllocation(const Request& request, cl_svm_mem_flags more_flags)
    : Allocation(request.kind, request.contents.size()),
      owner_(request.context.get()),
      version_(request.context.capabilities().version) {
  const cl_svm_mem_flags flags = (request.flags == 0 ? CL_MEM_READ_WRITE : request.flags) | more_flags;
  address_ = static_cast<Byte*>(cl::api::clSVMAlloc.raw(owner_, flags, size(), 0));
  if (address_ == nullptr) {
    throw cl::Refused(
        "clSVMAlloc",
        fmt::format("clSVMAlloc of {} bytes with flags {:#x}: expected an address, got NULL.", size(), flags));
  }
}

SvmAllocation::~SvmAllocation() {
  if (owner_ != nullptr) cl::api::clSVMFree.raw(owner_, address_);
}

cl::Outcome SvmAllocation::bind_pointer(cl_kernel kernel, cl_uint index, const void* pointer) const {
  return cl::api::clSetKernelArgSVMPointer(kernel, index, pointer);
}

cl::Outcome SvmAllocation::read(cl::On on, Range range, void* destination) {
  return cl::api::clEnqueueSVMMemcpy(on.queue, on.blocking, destination, address_ + range.offset, range.size,
                                     SVMCHECK_EVENTS(on));
}

cl::Outcome SvmAllocation::write(cl::On on, Range range, const void* source) {
  return cl::api::clEnqueueSVMMemcpy(on.queue, on.blocking, address_ + range.offset, source, range.size,
                                     SVMCHECK_EVENTS(on));
}

cl::Outcome SvmAllocation::copy_from(cl::On on, Range range, const Allocation& source, std::size_t source_offset) {
  return write(on, range, source.address() + source_offset);
}

cl::Outcome SvmAllocation::fill(cl::On on, Range range, const void* pattern, std::size_t pattern_size) {
  return cl::api::clEnqueueSVMMemFill(on.queue, address_ + range.offset, pattern, pattern_size, range.size,
                                      SVMCHECK_EVENTS(on));
}

cl::Outcome SvmAllocation::migrate(cl::On on, cl_mem_migration_flags flags) {
  if (version_ < 210) throw cl::Unsupported("clEnqueueSVMMigrateMem needs OpenCL 2.1");
  migration_list_ = address_;
  return cl::api::clEnqueueSVMMigrateMem(on.queue, 1, &migration_list_, nullptr, flags, SVMCHECK_EVENTS(on));
}

cl::Made<void*> SvmAllocation::enqueue_map(cl::On on, cl_map_flags flags, Range range) {
  void* const start = address_ + range.offset;
  const cl::Outcome outcome =
      cl::api::clEnqueueSVMMap(on.queue, on.blocking, flags, start, range.size, SVMCHECK_EVENTS(on));
  return {outcome, outcome.ok() ? start : nullptr};
}

cl::Outcome SvmAllocation::enqueue_unmap(cl::On on, void* mapped) {
  return cl::api::clEnqueueSVMUnmap(on.queue, mapped, SVMCHECK_EVENTS(on));
}

}  // namespace svmcheck
