#include "harness/cl/context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <tuple>

#include "harness/cl/arm_svm.hpp"
#include "harness/cl/binaries.hpp"

namespace svmcheck::cl {
namespace {

struct Peer {
  cl_device_id device;
  bool lacks_nothing;  // Of what the cases for two devices use.
};

// The other devices of the platform that can share a program's data with this one.
std::vector<Peer> peers_of(cl_device_id device, const Capabilities& own) {
  const auto offer = [](const Capabilities& c) {
    return std::tuple(c.version, c.language(), c.compiler, c.images, c.svm, c.usm_host);
  };
  std::vector<Peer> peers;
  for (cl_device_id other : devices_of(query<cl_platform_id>(api::clGetDeviceInfo, device, CL_DEVICE_PLATFORM))) {
    if (other == device) continue;
    const Capabilities its = read_capabilities(other);
    if (its.available && its.address_bits == own.address_bits && its.little_endian == own.little_endian)
      peers.push_back({other, offer(in_common(own, its)) == offer(own)});
  }
  return peers;
}

// A driver may be unable to make a context, of two devices or beside another, and be right to say so.
std::unique_ptr<Context> context_if_offered(const std::vector<cl_device_id>& devices) {
  try {
    return std::make_unique<Context>(devices);
  } catch (const Refused& refused) {
    const cl_int code = refused.outcome().code;
    const bool will_not_mix = devices.size() > 1 && (code == CL_INVALID_DEVICE || code == CL_INVALID_OPERATION);
    if (will_not_mix || code == CL_DEVICE_NOT_AVAILABLE || code == CL_OUT_OF_RESOURCES) return nullptr;
    throw;
  }
}

bool splits(const Capabilities& device) { return device.partitions_equally && device.compute_units >= 2; }

}  // namespace

bool can_pair(cl_device_id device, const Capabilities& claims) {
  return splits(claims) || !peers_of(device, claims).empty();
}

Context::Context(std::vector<cl_device_id> devices)
    : devices_(std::move(devices)),
      whole_(devices_.size() == 1 ? device() : nullptr),
      platform_(query<cl_platform_id>(api::clGetDeviceInfo, device(), CL_DEVICE_PLATFORM)),
      capabilities_(read_capabilities(device())) {
  for (std::size_t i = 1; i < devices_.size(); ++i)
    capabilities_ = in_common(capabilities_, read_capabilities(devices_[i]));
  arm_capabilities_ = through_arm_svm(capabilities_);
  use_platform(platform_);
  const std::array<cl_context_properties, 3> properties{CL_CONTEXT_PLATFORM,
                                                        reinterpret_cast<cl_context_properties>(platform_), 0};
  context_ = decltype(context_)(
      check(api::clCreateContext(properties.data(), devices_.size(), devices_.data(), nullptr, nullptr)));
}

const Capabilities& Context::capabilities() const { return arm_svm::in_use() ? arm_capabilities_ : capabilities_; }

Context& Context::sibling() {
  if (!sibling_) sibling_ = context_if_offered(devices_);
  if (!sibling_) throw Unsupported("the device is not available to a second context");
  return *sibling_;
}

Context& Context::pair() {
  if (pair_) return *pair_;
  const std::vector<Peer> peers = peers_of(device(), capabilities_);
  // Two halves can run every case that the whole can, and a lesser peer only some.
  for (const bool lacks_nothing : {true, false}) {
    for (const Peer& peer : peers) {
      if (!pair_ && peer.lacks_nothing == lacks_nothing) pair_ = context_if_offered({device(), peer.device});
    }
    if (!pair_ && lacks_nothing && splits(capabilities_)) pair_ = of_two_halves();
  }
  if (!pair_) throw Unsupported("no second device can share a context with this one, and it cannot be partitioned");
  return *pair_;
}

std::unique_ptr<Context> Context::of_two_halves() {
  const std::array<cl_device_partition_property, 3> halves{
      CL_DEVICE_PARTITION_EQUALLY, static_cast<cl_device_partition_property>(capabilities_.compute_units / 2), 0};
  // Three compute units make three parts of one.
  std::array<cl_device_id, 3> parts{};
  cl_uint count = 0;
  const Outcome split = api::clCreateSubDevices(device(), halves.data(), parts.size(), parts.data(), &count);
  if (split.code == CL_DEVICE_PARTITION_FAILED || split.code == CL_INVALID_DEVICE_PARTITION_COUNT) return nullptr;
  check(split);
  for (cl_uint i = 0; i < count; ++i) sub_devices_.emplace_back(parts.at(i));
  std::unique_ptr<Context> halved = count < 2 ? nullptr : context_if_offered({parts[0], parts[1]});
  if (halved) halved->whole_ = device();
  return halved;
}

Queue Context::make_queue(Order order, std::size_t device_index) const {
  const bool out_of_order = order == Order::out_of_order;
  if (out_of_order && !capabilities_.out_of_order_queues) throw Unsupported("the device has no out-of-order queues");
  const cl_command_queue_properties properties = (out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0) |
                                                 (order == Order::in_order_profiled ? CL_QUEUE_PROFILING_ENABLE : 0);
  return Queue(check(api::clCreateCommandQueue(get(), devices_.at(device_index), properties)));
}

Program Context::build(std::string_view source) const {
  if (!capabilities_.compiler) throw Unsupported("the device has no compiler");
  if (capabilities_.little_endian != (std::endian::native == std::endian::little))
    throw Unsupported("the kernels need a device with the host's byte order");
  if (capabilities_.version < 110 && !capabilities_.has("cl_khr_byte_addressable_store"))
    throw Unsupported("the device's kernels cannot store single bytes");
  const int language = capabilities_.language();
  std::string options = language == 0 ? "" : fmt::format("-cl-std=CL{}.{}", language / 100, language / 10 % 10);
  // Only where it is needed, so that a compiler that refuses the option fails no other case.
  if (language < 200 && arm_svm::in_use() && source.find("memory_scope_") != std::string_view::npos)
    options += " -cl-arm-svm";
  return load_or_build(get(), whole_, devices_, source, options, [&] { return compile(source, options); });
}

Program Context::compile(std::string_view source, const std::string& options) const {
  const char* text = source.data();
  const std::size_t length = source.size();
  Program program(check(api::clCreateProgramWithSource(get(), 1, &text, &length)));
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
  std::size_t size = std::min<std::size_t>(64, capabilities_.widest_group);
  for (cl_device_id each : devices_) {
    size = std::min(size, query<std::size_t>(api::clGetKernelWorkGroupInfo, kernel, each, CL_KERNEL_WORK_GROUP_SIZE));
  }
  return std::bit_floor(std::max<std::size_t>(size, 1));
}

}  // namespace svmcheck::cl
