#include "harness/cl/context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

namespace svmcheck::cl {
namespace {

// Null if there is none.
cl_device_id peer_of(cl_device_id device, const Capabilities& claims) {
  for (cl_device_id other : devices_of(query<cl_platform_id>(api::clGetDeviceInfo, device, CL_DEVICE_PLATFORM))) {
    if (other != device && read_capabilities(other).language() >= claims.language()) return other;
  }
  return nullptr;
}

bool splits(const Capabilities& device) { return device.partitions_equally && device.compute_units >= 2; }

}  // namespace

bool can_pair(cl_device_id device, const Capabilities& claims) {
  return splits(claims) || peer_of(device, claims) != nullptr;
}

Context::Context(std::vector<cl_device_id> devices)
    : devices_(std::move(devices)),
      platform_(query<cl_platform_id>(api::clGetDeviceInfo, device(), CL_DEVICE_PLATFORM)),
      capabilities_(read_capabilities(device())) {
  use_platform(platform_);
  const std::array<cl_context_properties, 3> properties{CL_CONTEXT_PLATFORM,
                                                        reinterpret_cast<cl_context_properties>(platform_), 0};
  context_ = decltype(context_)(
      check(api::clCreateContext(properties.data(), devices_.size(), devices_.data(), nullptr, nullptr)));
}

Context& Context::sibling() {
  if (!sibling_) sibling_ = std::make_unique<Context>(devices_);
  return *sibling_;
}

Context& Context::pair() {
  if (pair_) return *pair_;
  if (cl_device_id peer = peer_of(device(), capabilities_))
    return *(pair_ = std::make_unique<Context>(std::vector{device(), peer}));
  if (!splits(capabilities_))
    throw Unsupported("the platform has no second device, and this one cannot be partitioned");
  const std::array<cl_device_partition_property, 3> halves{CL_DEVICE_PARTITION_EQUALLY, capabilities_.compute_units / 2,
                                                           0};
  // Three compute units make three parts of one.
  std::array<cl_device_id, 3> parts{};
  cl_uint count = 0;
  check(api::clCreateSubDevices(device(), halves.data(), parts.size(), parts.data(), &count));
  for (cl_uint i = 0; i < count; ++i) sub_devices_.emplace_back(parts.at(i));
  if (count < 2) throw Unsupported("the device does not split in two");
  return *(pair_ = std::make_unique<Context>(std::vector{parts[0], parts[1]}));
}

Queue Context::make_queue(Order order, std::size_t device_index) const {
  const bool out_of_order = order == Order::out_of_order;
  if (out_of_order && !capabilities_.out_of_order_queues) throw Unsupported("the device has no out-of-order queues");
  return Queue(check(api::clCreateCommandQueue(get(), devices_.at(device_index),
                                               out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0)));
}

Program Context::build(std::string_view source) const {
  if (!capabilities_.compiler) throw Unsupported("the device has no compiler");
  const char* text = source.data();
  const std::size_t length = source.size();
  Program program(check(api::clCreateProgramWithSource(get(), 1, &text, &length)));
  const int language = capabilities_.language();
  const std::string options = language == 0 ? "" : fmt::format("-cl-std=CL{}.{}", language / 100, language / 10 % 10);
  const Outcome built = api::clBuildProgram(program.get(), 0, nullptr, options.c_str(), nullptr, nullptr);
  if (built.ok()) return program;

  std::size_t size = 0;
  api::clGetProgramBuildInfo(program.get(), device(), CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
  std::string log(size, '\0');
  api::clGetProgramBuildInfo(program.get(), device(), CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
  throw Refused(built, log.substr(0, std::min<std::size_t>(log.find('\0'), 1000)));
}

Kernel Context::make_kernel(std::string_view source, const char* name) {
  const std::lock_guard lock(builds_mutex_);
  const auto [entry, first_use] = builds_.try_emplace(source.data());
  if (first_use) {
    try {
      entry->second.program = build(source);
    } catch (const std::runtime_error&) {
      entry->second.failure = std::current_exception();
    }
  }
  if (entry->second.failure) std::rethrow_exception(entry->second.failure);
  return Kernel(check(api::clCreateKernel(entry->second.program.get(), name)));
}

std::size_t Context::group_size(cl_kernel kernel) const {
  std::size_t size = 64;
  for (cl_device_id each : devices_) {
    size = std::min(size, query<std::size_t>(api::clGetKernelWorkGroupInfo, kernel, each, CL_KERNEL_WORK_GROUP_SIZE));
  }
  return std::bit_floor(std::max<std::size_t>(size, 1));
}

}  // namespace svmcheck::cl
