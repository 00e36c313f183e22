// The three kinds of cl_intel_unified_shared_memory.
#include <algorithm>
#include <array>

#include "harness/memory/kind.hpp"

namespace svmcheck {
namespace {

class UsmAllocation final : public Allocation {
 public:
  UsmAllocation(const Request& request, void* address)
      : Allocation(request.kind, request.contents.size()),
        address_(static_cast<Byte*>(address)),
        context_(request.context) {}
  ~UsmAllocation() override {
    if (owned_) cl::api::clMemFreeINTEL(context_.get(), address_);
  }

  Byte* address() const override { return address_; }
  void give_up() override { owned_ = false; }

  cl::Outcome bind_pointer(cl_kernel kernel, cl_uint index, const void* pointer) const override {
    return cl::api::clSetKernelArgMemPointerINTEL(kernel, index, pointer);
  }

  cl::Outcome read(cl::On on, Range range, void* destination) override {
    return cl::api::clEnqueueMemcpyINTEL(on.queue, on.blocking, destination, address_ + range.offset, range.size,
                                         SVMCHECK_EVENTS(on));
  }

  cl::Outcome write(cl::On on, Range range, const void* source) override {
    return cl::api::clEnqueueMemcpyINTEL(on.queue, on.blocking, address_ + range.offset, source, range.size,
                                         SVMCHECK_EVENTS(on));
  }

  cl::Outcome copy_from(cl::On on, Range range, const Allocation& source, std::size_t source_offset) override {
    return write(on, range, source.address() + source_offset);
  }

  cl::Outcome fill(cl::On on, Range range, const void* pattern, std::size_t pattern_size) override {
    return cl::api::clEnqueueMemFillINTEL(on.queue, address_ + range.offset, pattern, pattern_size, range.size,
                                          SVMCHECK_EVENTS(on));
  }

  cl::Outcome migrate(cl::On on, cl_mem_migration_flags flags) override {
    const auto& extensions = context_.capabilities().extensions;
    const auto usm = extensions.find("cl_intel_unified_shared_memory");
    if (flags == 0 && (usm == extensions.end() || usm->second < CL_MAKE_VERSION(1, 2, 0))) {
      throw cl::Unsupported("a migration with no flags needs version 1.2.0 of cl_intel_unified_shared_memory");
    }
    return cl::api::clEnqueueMigrateMemINTEL(on.queue, address_, size(), flags, SVMCHECK_EVENTS(on));
  }

 private:
  Byte* address_;
  const cl::Context& context_;
  bool owned_ = true;
};

template <class Call, class... Device>
std::unique_ptr<Allocation> create_usm(const Request& request, const Call& allocate, Device... device) {
  const std::array<cl_mem_properties_intel, 3> properties{CL_MEM_ALLOC_FLAGS_INTEL, request.flags, 0};
  const std::size_t size = request.contents.size();
  auto allocation = std::make_unique<UsmAllocation>(
      request,
      check(allocate(request.context.get(), device..., request.flags != 0 ? properties.data() : nullptr, size, 0)));
  if (request.kind.has(trait::direct)) {
    std::copy(request.contents.begin(), request.contents.end(), allocation->address());
  } else {
    check(allocation->write({request.queue, CL_TRUE}, {0, size}, request.contents.data()));
  }
  return allocation;
}

const char* unless_accessible(cl_bitfield capabilities, const char* name) {
  return (capabilities & CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL) != 0 ? nullptr : name;
}

constexpr unsigned of_usm = trait::usm_calls | trait::fills | trait::pointers;

}  // namespace

extern constinit const Kind usm_host_kind{
    "usm_host",
    "USM host",
    of_usm | trait::direct,
    CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL,
    [](const cl::Capabilities& device) { return unless_accessible(device.usm_host, "USM host memory"); },
    [](const Request& request) { return create_usm(request, cl::api::clHostMemAllocINTEL); }};
extern constinit const Kind usm_device_kind{
    "usm_device",
    "USM device",
    of_usm,
    CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL,
    [](const cl::Capabilities& device) { return unless_accessible(device.usm_device, "USM device memory"); },
    [](const Request& request) {
      return create_usm(request, cl::api::clDeviceMemAllocINTEL, request.context.device());
    }};
extern constinit const Kind usm_shared_kind{
    "usm_shared",
    "USM shared",
    of_usm | trait::direct | trait::migrates,
    CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL,
    [](const cl::Capabilities& device) { return unless_accessible(device.usm_shared, "USM shared memory"); },
    [](const Request& request) {
      return create_usm(request, cl::api::clSharedMemAllocINTEL, request.context.device());
    }};

}  // namespace svmcheck
