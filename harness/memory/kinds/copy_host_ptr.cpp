// Buffers that copy their first contents from the host.
#include "harness/memory/buffer_allocation.hpp"

namespace svmcheck {
namespace {

std::unique_ptr<Allocation> create_copied(const Request& request) {
  return std::make_unique<BufferAllocation>(request.kind, request.contents.size(),
                                            create_buffer(request, request.kind.flags, request.contents.data()));
}

}  // namespace

extern constinit const Kind copy_host_ptr_kind{.name = "copy_host_ptr",
                                               .title = "COPY_HOST_PTR",
                                               .traits = trait::of_buffers | trait::described,
                                               .create = create_copied,
                                               .flags = CL_MEM_COPY_HOST_PTR};
extern constinit const Kind alloc_copy_host_ptr_kind{.name = "alloc_copy_host_ptr",
                                                     .title = "ALLOC and COPY_HOST_PTR",
                                                     .traits = trait::of_buffers | trait::described,
                                                     .create = create_copied,
                                                     .flags = CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR};

}  // namespace svmcheck
