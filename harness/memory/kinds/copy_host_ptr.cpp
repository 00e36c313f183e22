// Buffers that copy their first contents from the host.
#include "harness/memory/buffer_allocation.hpp"

namespace svmcheck {
namespace {

template <cl_mem_flags flags>
std::unique_ptr<Allocation> create_copied(const Request& request) {
  return std::make_unique<BufferAllocation>(request.kind, request.contents.size(),
                                            create_buffer(request, flags, request.contents.data()));
}

}  // namespace

extern constinit const Kind copy_host_ptr_kind{
    "copy_host_ptr", "COPY_HOST_PTR", trait::of_buffers, 0, nothing_missing, create_copied<CL_MEM_COPY_HOST_PTR>};
extern constinit const Kind alloc_copy_host_ptr_kind{
    "alloc_copy_host_ptr", "ALLOC_HOST_PTR with COPY_HOST_PTR",
    trait::of_buffers,     0,
    nothing_missing,       create_copied<CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR>};

}  // namespace svmcheck
