// Buffers over the program's own memory.
#include "harness/memory/buffer_allocation.hpp"

namespace svmcheck {
namespace {

class HostPtrBuffer final : public BufferAllocation {
 public:
  HostPtrBuffer(const Request& request, const std::shared_ptr<HostBlock>& block)
      : BufferAllocation(request.kind, block->size(), create_buffer(request, CL_MEM_USE_HOST_PTR, block->data())),
        block_(block) {
    keep_until_destroyed(buffer(), block);
  }
  ~HostPtrBuffer() override { release_buffer(); }

  Byte* host_pointer() const override { return block_->data(); }
  std::string damage(cl_command_queue /*queue*/) override { return block_->damage(); }

 private:
  std::shared_ptr<HostBlock> block_;
};

std::unique_ptr<Allocation> create_over_host(const Request& request) {
  const Placement placement = request.kind.has(trait::unaligned) ? Placement{8, 4} : Placement{page_size()};
  return std::make_unique<HostPtrBuffer>(request, std::make_shared<HostBlock>(request.contents, placement));
}

}  // namespace

extern constinit const Kind use_host_ptr_kind{.name = "use_host_ptr",
                                              .title = "USE_HOST_PTR",
                                              .traits = trait::of_buffers | trait::host_ptr | trait::described,
                                              .create = create_over_host};
extern constinit const Kind use_host_ptr_unaligned_kind{
    .name = "use_host_ptr_unaligned",
    .title = "USE_HOST_PTR, unaligned",
    .traits = trait::of_buffers | trait::host_ptr | trait::unaligned,
    .create = create_over_host};

}  // namespace svmcheck
