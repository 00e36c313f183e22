// A buffer with a fixed address on the device, from cl_ext_buffer_device_address.
#include <array>

#include "harness/memory/buffer_allocation.hpp"

namespace svmcheck {
namespace {

class AddressedBuffer final : public BufferAllocation {
 public:
  AddressedBuffer(const Request& request, cl::Buffer object)
      : BufferAllocation(request.kind, request.contents.size(), std::move(object)),
        addresses_(request.context.devices().size()) {
    check(cl::api::clGetMemObjectInfo(buffer(), CL_MEM_DEVICE_ADDRESS_EXT, addresses_.size() * sizeof(cl_ulong),
                                      addresses_.data(), nullptr));
  }

  Byte* address() const override { return reinterpret_cast<Byte*>(addresses_.front()); }
  cl::Outcome bind_pointer(cl_kernel kernel, cl_uint index, const void* pointer) const override {
    return cl::api::clSetKernelArgDevicePointerEXT(kernel, index, reinterpret_cast<cl_ulong>(pointer));
  }

 private:
  std::vector<cl_ulong> addresses_;
};

constexpr std::array<cl_mem_properties, 3> with_an_address{CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE, 0};

std::unique_ptr<Allocation> create_addressed(const Request& request) {
  return with_contents_written(std::make_unique<AddressedBuffer>(request, create_buffer(request, 0, nullptr)), request);
}

const char* missing_addresses(const cl::Capabilities& device) {
  // The kernels' structs hold device addresses in the host's pointers.
  const bool fits = device.address_bits == 8 * sizeof(void*);
  const auto extension = device.extensions.find("cl_ext_buffer_device_address");
  if (extension == device.extensions.end() || !fits) return "cl_ext_buffer_device_address";
  const bool draft = extension->second != 0 && extension->second < CL_MAKE_VERSION(1, 0, 0);
  return draft ? "version 1.0 of cl_ext_buffer_device_address, only a draft with other calls" : nullptr;
}

}  // namespace

extern constinit const Kind device_address_kind{
    .name = "device_address",
    .title = "Buffer device address",
    .traits = trait::of_buffers | trait::pointers | trait::one_device | trait::described,
    .declared_by = CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT,
    .missing = missing_addresses,
    .create = create_addressed,
    .claim = {.key = "device_address", .extension = "cl_ext_buffer_device_address"},
    .properties = with_an_address};

}  // namespace svmcheck
