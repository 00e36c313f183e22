// A buffer in host memory of the driver's choosing. It takes no pointer, and is filled through a map.
#include <algorithm>

#include "harness/memory/buffer_allocation.hpp"

namespace svmcheck {
namespace {

std::unique_ptr<Allocation> create_host_allocated(const Request& request) {
  auto allocation = std::make_unique<BufferAllocation>(request.kind, request.contents.size(),
                                                       create_buffer(request, CL_MEM_ALLOC_HOST_PTR, nullptr));
  if (!host_may_write(request.flags)) return with_contents_written(std::move(allocation), request);
  Byte* const mapped = check(allocation->map({request.queue, CL_TRUE}, CL_MAP_WRITE, {0, allocation->size()}));
  std::copy(request.contents.begin(), request.contents.end(), mapped);
  check(allocation->unmap({request.queue}, mapped));
  check(cl::api::clFinish(request.queue));
  return allocation;
}

}  // namespace

extern constinit const Kind alloc_host_ptr_kind{.name = "alloc_host_ptr",
                                                .title = "ALLOC_HOST_PTR",
                                                .traits = trait::of_buffers | trait::described,
                                                .create = create_host_allocated,
                                                .flags = CL_MEM_ALLOC_HOST_PTR};

}  // namespace svmcheck
