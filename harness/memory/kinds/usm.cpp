// The three kinds of cl_intel_unified_shared_memory.
#include <algorithm>
#include <array>

#include "harness/memory/kind.hpp"

namespace svmcheck {
namespace {

constexpr const char* usm_extension = "cl_intel_unified_shared_memory";

class UsmAllocation final : public Allocation {
 public:
  UsmAllocation(const Request& request, void* address)
      : Allocation(request.kind, request.contents.size()),
        address_(static_cast<Byte*>(address)),
        context_(request.context) {}
  ~UsmAllocation() override {
    if (owned_) kind().free(context_.get(), address_);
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
    const auto usm = extensions.find(usm_extension);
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

std::unique_ptr<Allocation> create_usm(const Request& request) {
  const std::array<cl_mem_properties_intel, 3> properties{CL_MEM_ALLOC_FLAGS_INTEL, request.flags, 0};
  const std::size_t size = request.contents.size();
  const RawRequest raw{
      request.context.get(), request.context.device(), size, 0, 0, request.flags != 0 ? properties.data() : nullptr};
  auto allocation = std::make_unique<UsmAllocation>(request, check(request.kind.allocate(raw)));
  if (request.kind.has(trait::direct)) {
    std::copy(request.contents.begin(), request.contents.end(), allocation->address());
  } else {
    check(allocation->write({request.queue, CL_TRUE}, {0, size}, request.contents.data()));
  }
  return allocation;
}

void* allocate_host_usm(const RawRequest& raw, cl_int* code) {
  return cl::api::clHostMemAllocINTEL.raw(raw.context, raw.properties, raw.size, raw.alignment, code);
}

template <auto& call>
void* allocate_usm_on_device(const RawRequest& raw, cl_int* code) {
  return call.raw(raw.context, raw.device, raw.properties, raw.size, raw.alignment, code);
}

cl::Outcome free_usm(cl_context context, void* pointer) { return cl::api::clMemFreeINTEL(context, pointer); }

constexpr Allocator usm_host_allocator{"clHostMemAllocINTEL", allocate_host_usm, free_usm};
constexpr Allocator usm_device_allocator{"clDeviceMemAllocINTEL",
                                         allocate_usm_on_device<cl::api::clDeviceMemAllocINTEL>, free_usm, true};
constexpr Allocator usm_shared_allocator{"clSharedMemAllocINTEL",
                                         allocate_usm_on_device<cl::api::clSharedMemAllocINTEL>, free_usm, true};

constexpr unsigned of_usm = trait::usm_calls | trait::fills | trait::pointers | trait::described;

}  // namespace

extern constinit const Kind usm_host_kind{.name = "usm_host",
                                          .title = "USM host",
                                          .traits = of_usm | trait::direct,
                                          .declared_by = CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL,
                                          .create = create_usm,
                                          .claim = {"usm_host", 0, usm_extension, &cl::Capabilities::usm_host},
                                          .allocator = &usm_host_allocator,
                                          .reached_by = CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
                                          .usm_type = CL_MEM_TYPE_HOST_INTEL};
extern constinit const Kind usm_device_kind{.name = "usm_device",
                                            .title = "USM device",
                                            .traits = of_usm | trait::one_device,
                                            .declared_by = CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL,
                                            .create = create_usm,
                                            .claim = {"usm_device", 0, usm_extension, &cl::Capabilities::usm_device},
                                            .allocator = &usm_device_allocator,
                                            .reached_by = CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
                                            .usm_type = CL_MEM_TYPE_DEVICE_INTEL};
extern constinit const Kind usm_shared_kind{
    .name = "usm_shared",
    .title = "USM shared",
    .traits = of_usm | trait::direct | trait::migrates | trait::atomics | trait::one_device,
    .declared_by = CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL,
    .create = create_usm,
    .claim = {"usm_shared", 0, usm_extension, &cl::Capabilities::usm_shared},
    .allocator = &usm_shared_allocator,
    .reached_by = CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL,
    .usm_type = CL_MEM_TYPE_SHARED_INTEL};

}  // namespace svmcheck
