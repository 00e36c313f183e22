// Buffers in memory of the driver's own.
#include <algorithm>

#include "harness/memory/buffer_allocation.hpp"

namespace svmcheck {
namespace {

// Its flags say how it gets its first contents: as it is made, through a map, or by a write.
std::unique_ptr<Allocation> create_own(const Request& request) {
  const bool copied = request.kind.has(trait::copied);
  auto allocation = std::make_unique<BufferAllocation>(
      request.kind, request.contents.size(),
      create_buffer(request, request.kind.flags, copied ? request.contents.data() : nullptr));
  if (copied) return allocation;
  if (!request.kind.has(trait::host_allocated) || !host_may_write(request.flags))
    return with_contents_written(std::move(allocation), request);
  Byte* const mapped = check(allocation->map({request.queue, CL_TRUE}, CL_MAP_WRITE, {0, allocation->size()}));
  std::copy(request.contents.begin(), request.contents.end(), mapped);
  check(allocation->unmap({request.queue}, mapped));
  check(cl::api::clFinish(request.queue));
  return allocation;
}

}  // namespace

extern constinit const Kind buffer_kind{
    .name = "buffer", .title = "Plain buffer", .traits = trait::of_buffers | trait::described, .create = create_own};
extern constinit const Kind copy_host_ptr_kind{.name = "copy_host_ptr",
                                               .title = "COPY_HOST_PTR",
                                               .traits = trait::of_buffers | trait::described,
                                               .create = create_own,
                                               .flags = CL_MEM_COPY_HOST_PTR};
extern constinit const Kind alloc_copy_host_ptr_kind{.name = "alloc_copy_host_ptr",
                                                     .title = "ALLOC and COPY_HOST_PTR",
                                                     .traits = trait::of_buffers | trait::described,
                                                     .create = create_own,
                                                     .flags = CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR};
extern constinit const Kind alloc_host_ptr_kind{.name = "alloc_host_ptr",
                                                .title = "ALLOC_HOST_PTR",
                                                .traits = trait::of_buffers | trait::described,
                                                .create = create_own,
                                                .flags = CL_MEM_ALLOC_HOST_PTR};

}  // namespace svmcheck
