// The middle of a larger buffer, whose two margins serve as guard bytes.
#include <fmt/format.h>

#include <algorithm>

#include "harness/memory/buffer_allocation.hpp"

namespace svmcheck {
namespace {

constexpr Byte margin_byte = 0x6d;

class SubBuffer final : public BufferAllocation {
 public:
  SubBuffer(const Request& request, std::unique_ptr<Allocation> parent, cl_buffer_region region)
      : BufferAllocation(request.kind, region.size,
                         cl::Buffer(check(cl::api::clCreateSubBuffer(parent->buffer(), request.flags,
                                                                     CL_BUFFER_CREATE_TYPE_REGION, &region)))),
        parent_(std::move(parent)),
        origin_(region.origin) {}
  ~SubBuffer() override { release_buffer(); }

  Byte* host_pointer() const override {
    return kind().has(trait::host_ptr) ? parent_->host_pointer() + origin_ : nullptr;
  }

  std::string damage(cl_command_queue queue) override {
    const HostBlock margin(origin_);
    for (const std::size_t offset : {std::size_t{0}, origin_ + size()}) {
      std::fill(margin.begin(), margin.end(), 0);
      check(parent_->read({queue, CL_TRUE}, {offset, origin_}, margin.data()));
      const std::size_t changed = origin_ - std::count(margin.begin(), margin.end(), margin_byte);
      if (changed > 0)
        return fmt::format("{} bytes of the parent, {} the sub-buffer, changed", changed,
                           offset == 0 ? "before" : "after");
    }
    return parent_->damage(queue);
  }

 private:
  std::unique_ptr<Allocation> parent_;
  std::size_t origin_;
};

std::unique_ptr<Allocation> create_sub_buffer(const Request& request) {
  // An odd multiple of the alignment is the least that a driver may count on.
  const cl_buffer_region region{3 * request.context.capabilities().base_alignment, request.contents.size()};
  const HostBlock contents(region.size + 2 * region.origin);
  std::fill_n(contents.begin(), region.origin, margin_byte);
  std::fill_n(std::copy(request.contents.begin(), request.contents.end(), contents.begin() + region.origin),
              region.origin, margin_byte);
  return std::make_unique<SubBuffer>(
      request, create_allocation({kind_named(request.kind.base), request.context, request.queue, contents}), region);
}

constexpr unsigned of_sub_buffers = trait::of_buffers | trait::sub_buffer;

}  // namespace

extern constinit const Kind sub_buffer_kind{.name = "sub_buffer",
                                            .title = "Sub-buffer",
                                            .traits = of_sub_buffers,
                                            .create = create_sub_buffer,
                                            .base = "buffer"};
extern constinit const Kind sub_buffer_alloc_host_ptr_kind{.name = "sub_buffer_alloc_host_ptr",
                                                           .title = "ALLOC_HOST_PTR sub-buffer",
                                                           .traits = of_sub_buffers,
                                                           .create = create_sub_buffer,
                                                           .flags = CL_MEM_ALLOC_HOST_PTR,
                                                           .base = "alloc_host_ptr"};
extern constinit const Kind sub_buffer_use_host_ptr_kind{.name = "sub_buffer_use_host_ptr",
                                                         .title = "USE_HOST_PTR sub-buffer",
                                                         .traits = of_sub_buffers | trait::host_ptr,
                                                         .create = create_sub_buffer,
                                                         .base = "use_host_ptr"};

}  // namespace svmcheck
