// What cl_ext_buffer_device_address has beyond being a memory kind.
#include "suites/chase/addresses.hpp"
#include "suites/host_ptr/buffers.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

const auto addressed = over(any::addressed_buffer);

const Byte* device_address_of(cl_mem buffer) {
  return reinterpret_cast<const Byte*>(
      cl::query<cl_ulong>(cl::api::clGetMemObjectInfo, buffer, CL_MEM_DEVICE_ADDRESS_EXT));
}

const Rule fixed_address{
    "device_address.fixed", FaultClass::query, section::device_address, "3.0",
    "A buffer keeps its one address for life, and a kernel that has it as a cl_mem argument sees that address."};

// A buffer's device address stays the same through maps, migration and kernels.
SCENARIO(device_address, fixed, fixed_address, addressed) {
  Memory& memory = allocate();

  memory.host_writes(memory.whole());
  memory.migrate(later(), CL_MIGRATE_MEM_OBJECT_HOST);
  memory.scramble(later(), memory.whole());

  expect_argument_address(*this, address_noter(*this).with(memory), memory.address());
  expect_address(device_address_of(memory.buffer()), memory.address(), FaultClass::query, "clGetMemObjectInfo",
                 "CL_MEM_DEVICE_ADDRESS_EXT");
}

const Rule sub_buffer_address{"device_address.of_sub_buffer", FaultClass::data, section::device_address, "3.0",
                              "A sub-buffer lies at its parent's address plus its origin."};

// A sub-buffer's device address is its parent's plus its origin.
SCENARIO(device_address, of_sub_buffer, sub_buffer_address, addressed) {
  const Range range{device().base_alignment, 1000};
  const Alias alias = sub_buffer_of(*this, allocate(usual_size + range.offset), range);
  alias.part.write(later(), alias.part.whole());
  alias.part_changed();

  alias.whole.scramble_with(scrambler(*this).with(PointerInto{alias.whole, range.offset}), later(), range,
                            range.offset);

  alias.whole_changed();
  alias.part.expect_everywhere();
}

const Rule address_over_svm{"device_address.over_svm", FaultClass::query, section::device_address, "3.0",
                            "The device address of a CL_MEM_USE_HOST_PTR buffer over SVM is that SVM pointer."};

// A buffer over SVM has the SVM pointer as its device address.
SCENARIO(device_address, over_svm, address_over_svm, addressed) {
  const Memory& svm = allocate(kind_named("svm_coarse"));
  const std::array<cl_mem_properties, 3> properties{CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE, 0};
  const cl::Buffer buffer(check(cl::api::clCreateBufferWithProperties(context().get(), properties.data(),
                                                                      CL_MEM_USE_HOST_PTR, svm.size(), svm.address())));
  expect_address(device_address_of(buffer.get()), svm.address(), FaultClass::query, "clGetMemObjectInfo",
                 "CL_MEM_DEVICE_ADDRESS_EXT");
}

const Rule properties_returned{"device_address.properties", FaultClass::query, section::memory_queries, "3.0",
                               "CL_MEM_PROPERTIES gives back the list that the buffer was made with."};

// CL_MEM_PROPERTIES returns the device address property.
SCENARIO(device_address, properties, properties_returned, addressed) {
  std::vector<cl_mem_properties> got(8, 1);
  std::size_t size = 0;
  const char* call = check(cl::api::clGetMemObjectInfo(allocate().buffer(), CL_MEM_PROPERTIES,
                                                       got.size() * sizeof got[0], got.data(), &size));
  const std::vector<cl_mem_properties> given{CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE, 0};
  expect_value(size, bytes_of(given).size(), FaultClass::query, call, "the size of CL_MEM_PROPERTIES");
  for (std::size_t i = 0; i < given.size(); ++i)
    expect_value(got[i], given[i], FaultClass::query, call, "entry " + std::to_string(i) + " of CL_MEM_PROPERTIES");
}

const Rule address_per_device{"device_address.one_per_device", FaultClass::query, section::device_address, "3.0",
                              "The query gives an address for each device of the context."};

// A buffer has a device address for each device of its context.
SCENARIO(device_address, one_per_device, address_per_device, addressed) {
  switch_context(context().pair());
  std::size_t size = 0;
  const char* call =
      check(cl::api::clGetMemObjectInfo(allocate().buffer(), CL_MEM_DEVICE_ADDRESS_EXT, 0, nullptr, &size));
  expect_value(size, 2 * sizeof(cl_ulong), FaultClass::query, call, "the size of CL_MEM_DEVICE_ADDRESS_EXT");
}

const Rule addresses_unclaimed{"device_address.unclaimed",
                               FaultClass::error_code,
                               section::device_address,
                               "3.0",
                               "Where no device of the context has the extension, its property, query, argument call "
                               "and exec info give CL_INVALID_OPERATION.",
                               "It needs a platform in which only some devices have the extension; any other driver "
                               "may refuse with the code for an unknown name."};

}  // namespace
}  // namespace svmcheck
