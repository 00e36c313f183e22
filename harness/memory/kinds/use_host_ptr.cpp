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

std::unique_ptr<Allocation> create_page_aligned(const Request& request) {
  return std::make_unique<HostPtrBuffer>(request,
                                         std::make_shared<HostBlock>(request.contents, Placement{page_size()}));
}

// Aligned for the int and float of the kernels, and for nothing larger.
std::unique_ptr<Allocation> create_unaligned(const Request& request) {
  return std::make_unique<HostPtrBuffer>(request, std::make_shared<HostBlock>(request.contents, Placement{8, 4}));
}

}  // namespace

extern constinit const Kind use_host_ptr_kind{
    "use_host_ptr",  "USE_HOST_PTR, page-aligned", trait::of_buffers | trait::host_ptr, 0,
    nothing_missing, create_page_aligned};
extern constinit const Kind use_host_ptr_unaligned_kind{
    "use_host_ptr_unaligned", "USE_HOST_PTR, 4-byte aligned", trait::of_buffers | trait::host_ptr, 0, nothing_missing,
    create_unaligned};

}  // namespace svmcheck
