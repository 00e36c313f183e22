// The example of a memory kind that release 0.1.0 documented, which must go on compiling as it stands.
#include "harness/memory/buffer_allocation.hpp"

namespace svmcheck {
namespace {

std::unique_ptr<Allocation> create_pinned(const Request& request) {
  cl::Buffer buffer = create_buffer(request, CL_MEM_ALLOC_HOST_PTR, nullptr);
  return with_contents_written(
      std::make_unique<BufferAllocation>(request.kind, request.contents.size(), std::move(buffer)), request);
}

}  // namespace

extern constinit const Kind pinned_kind{"pinned", "Pinned buffer", trait::of_buffers,
                                        0,        nothing_missing, create_pinned};

}  // namespace svmcheck
