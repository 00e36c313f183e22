// A buffer with no host pointer.
#include "harness/memory/buffer_allocation.hpp"

namespace svmcheck {
namespace {

std::unique_ptr<Allocation> create_plain(const Request& request) {
  return with_contents_written(
      std::make_unique<BufferAllocation>(request.kind, request.contents.size(), create_buffer(request, 0, nullptr)),
      request);
}

}  // namespace

extern constinit const Kind buffer_kind{
    .name = "buffer", .title = "Plain buffer", .traits = trait::of_buffers | trait::described, .create = create_plain};

}  // namespace svmcheck
