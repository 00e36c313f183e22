#include "harness/cl/capabilities.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <sstream>

#include "harness/cl/arm_svm.hpp"
#include "harness/cl/handles.hpp"
#include "harness/cl/library.hpp"

namespace svmcheck::cl {
namespace {

// Empty where the driver does not know the query.
template <class T, class Call, class Object>
std::vector<T> query_list(const Call& call, Object object, cl_uint name) {
  std::size_t size = 0;
  if (!call(object, name, 0, nullptr, &size).ok() || size < sizeof(T)) return {};
  std::vector<T> list(size / sizeof(T));
  if (!call(object, name, list.size() * sizeof(T), list.data(), nullptr).ok()) return {};
  return list;
}

template <class Call, class Object>
std::string query_text(const Call& call, Object object, cl_uint name) {
  const std::vector<char> text = query_list<char>(call, object, name);
  std::string value(text.begin(), std::find(text.begin(), text.end(), '\0'));
  value.erase(value.find_last_not_of(' ') + 1);
  return value.erase(0, value.find_first_not_of(' '));
}

template <class T>
T or_zero(cl_device_id device, cl_device_info name) {
  T value{};
  return api::clGetDeviceInfo(device, name, sizeof value, &value, nullptr).ok() ? value : T{};
}

// 120 from "OpenCL 1.2 ..." or "OpenCL C 1.2 ...".
int version_in(const std::string& text) {
  const std::size_t digit = std::min(text.find_first_of("0123456789"), text.size());
  std::istringstream numbers(text.substr(digit));
  int major = 0;
  int minor = 0;
  char dot = 0;
  numbers >> major >> dot >> minor;
  return major * 100 + minor * 10;
}

std::string type_name(cl_device_type type) {
  if ((type & CL_DEVICE_TYPE_GPU) != 0 && (type & CL_DEVICE_TYPE_CPU) == 0) return "gpu";
  if ((type & CL_DEVICE_TYPE_CPU) != 0) return "cpu";
  return (type & CL_DEVICE_TYPE_ACCELERATOR) != 0 ? "accelerator" : "other";
}

void read_languages_and_extensions(cl_device_id device, Capabilities& found) {
  found.c_versions.insert(version_in(query_text(api::clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_VERSION)));
  std::istringstream names(query_text(api::clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS));
  for (std::string name; names >> name;) found.extensions[name] = 0;
  if (found.version < 300) return;

  const auto listed = [&](cl_device_info name) {
    return query_list<cl_name_version>(api::clGetDeviceInfo, device, name);
  };
  const auto name_in = [](const cl_name_version& entry) {
    return std::string(entry.name, strnlen(entry.name, sizeof entry.name));
  };
  for (const cl_name_version& entry : listed(CL_DEVICE_OPENCL_C_ALL_VERSIONS)) {
    found.c_versions.insert(CL_VERSION_MAJOR(entry.version) * 100 + CL_VERSION_MINOR(entry.version) * 10);
  }
  for (const cl_name_version& entry : listed(CL_DEVICE_OPENCL_C_FEATURES)) found.c_features.insert(name_in(entry));
  for (const cl_name_version& entry : listed(CL_DEVICE_EXTENSIONS_WITH_VERSION)) {
    if (found.has(name_in(entry))) found.extensions[name_in(entry)] = entry.version;
  }
  found.atomics = or_zero<cl_device_atomic_capabilities>(device, CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES);
}

void read_memory(cl_device_id device, Capabilities& found) {
  if (found.version >= 200) found.svm = or_zero<cl_device_svm_capabilities>(device, CL_DEVICE_SVM_CAPABILITIES);
  if (found.has(arm_svm::extension)) found.arm_svm = or_zero<cl_bitfield>(device, CL_DEVICE_SVM_CAPABILITIES_ARM);
  if (found.has("cl_intel_unified_shared_memory") || found.has("cl_intel_unified_shared_memory_preview")) {
    found.usm_host = or_zero<cl_bitfield>(device, CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL);
    found.usm_device = or_zero<cl_bitfield>(device, CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL);
    found.usm_shared = or_zero<cl_bitfield>(device, CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL);
    found.usm_cross_device = or_zero<cl_bitfield>(device, CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL);
  }
  found.base_alignment = std::max<std::size_t>(or_zero<cl_uint>(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8, 1);
  const bool embedded = query_text(api::clGetDeviceInfo, device, CL_DEVICE_PROFILE) == "EMBEDDED_PROFILE";
  if (embedded && !found.has("cles_khr_int64") && !found.c_features.contains("__opencl_c_int64"))
    found.largest_type = 64;
  found.max_allocation = or_zero<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  found.global_memory = or_zero<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  found.address_bits = or_zero<cl_uint>(device, CL_DEVICE_ADDRESS_BITS);
  found.unified_memory = or_zero<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE;
}

void keep_to_svm(Capabilities& found, cl_device_svm_capabilities svm) {
  found.svm = svm;
  found.usm_host = found.usm_device = found.usm_shared = found.usm_cross_device = 0;
  for (const char* name :
       {"cl_ext_buffer_device_address", "cl_intel_unified_shared_memory", "cl_intel_unified_shared_memory_preview"})
    found.extensions.erase(name);
}

// Such a library stands before newer devices under Wine, and on some phones.
void keep_to_opencl_1_2(Capabilities& found) {
  found.version = 120;
  keep_to_svm(found, 0);
}

}  // namespace

int Capabilities::language() const {
  for (const int wanted : {300, 200, 120}) {
    if (c_versions.contains(wanted)) return wanted;
  }
  return 0;
}

bool is_ahead_of_library(cl_device_id device) {
  return find_core_function("clSVMAlloc") == nullptr &&
         version_in(query_text(api::clGetDeviceInfo, device, CL_DEVICE_VERSION)) >= 200;
}

Capabilities read_capabilities(cl_device_id device) {
  auto* const platform = query<cl_platform_id>(api::clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  Capabilities found;
  found.name = query_text(api::clGetDeviceInfo, device, CL_DEVICE_NAME);
  found.platform = platform_name(platform);
  found.vendor = query_text(api::clGetPlatformInfo, platform, CL_PLATFORM_VENDOR);
  found.type = type_name(or_zero<cl_device_type>(device, CL_DEVICE_TYPE));
  found.driver_version = query_text(api::clGetDeviceInfo, device, CL_DRIVER_VERSION);
  found.version = version_in(query_text(api::clGetDeviceInfo, device, CL_DEVICE_VERSION));
  read_languages_and_extensions(device, found);
  read_memory(device, found);
  if (is_ahead_of_library(device)) keep_to_opencl_1_2(found);
  found.compute_units = or_zero<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS);
  found.images = or_zero<cl_bool>(device, CL_DEVICE_IMAGE_SUPPORT) != CL_FALSE;
  found.images_3d = found.images && or_zero<std::size_t>(device, CL_DEVICE_IMAGE3D_MAX_DEPTH) != 0;
  found.available = or_zero<cl_bool>(device, CL_DEVICE_AVAILABLE) != CL_FALSE;
  found.little_endian = or_zero<cl_bool>(device, CL_DEVICE_ENDIAN_LITTLE) != CL_FALSE;
  const auto widths = query_list<std::size_t>(api::clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  found.widest_group = widths.empty() ? 1 : widths[0];
  found.compiler = or_zero<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) != CL_FALSE;
  found.out_of_order_queues = (or_zero<cl_command_queue_properties>(device, CL_DEVICE_QUEUE_PROPERTIES) &
                               CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  const auto partitions =
      query_list<cl_device_partition_property>(api::clGetDeviceInfo, device, CL_DEVICE_PARTITION_PROPERTIES);
  found.partitions_equally = std::count(partitions.begin(), partitions.end(), CL_DEVICE_PARTITION_EQUALLY) > 0 &&
                             or_zero<cl_uint>(device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES) >= 2;
  return found;
}

Capabilities in_common(Capabilities first, const Capabilities& second) {
  const auto least = [&](auto... member) { ((first.*member = std::min(first.*member, second.*member)), ...); };
  const auto both = [&](auto... member) { ((first.*member &= second.*member), ...); };
  using C = Capabilities;
  least(&C::version, &C::largest_type, &C::max_allocation, &C::global_memory, &C::widest_group);
  both(&C::svm, &C::arm_svm, &C::usm_host, &C::usm_device, &C::usm_shared, &C::usm_cross_device, &C::atomics,
       &C::unified_memory, &C::images, &C::images_3d, &C::compiler, &C::out_of_order_queues);
  first.base_alignment = std::max(first.base_alignment, second.base_alignment);
  std::erase_if(first.c_versions, [&](int version) { return !second.c_versions.contains(version); });
  std::erase_if(first.c_features, [&](const std::string& name) { return !second.c_features.contains(name); });
  std::erase_if(first.extensions, [&](const auto& entry) { return !second.has(entry.first); });
  return first;
}

Capabilities through_arm_svm(Capabilities device) {
  keep_to_svm(device, device.arm_svm);
  // The extension adds the atomics of OpenCL C 2.0 to 1.2.
  if (device.language() < 200 && device.has_svm(CL_DEVICE_SVM_ATOMICS))
    device.c_features.insert({"__opencl_c_atomic_scope_all_devices", "__opencl_c_atomic_order_acq_rel"});
  return device;
}

std::vector<cl_platform_id> platforms() {
  cl_uint count = 0;
  if (!api::clGetPlatformIDs(0, nullptr, &count).ok() || count == 0) return {};
  std::vector<cl_platform_id> found(count);
  check(api::clGetPlatformIDs(count, found.data(), nullptr));
  return found;
}

std::vector<cl_device_id> devices_of(cl_platform_id platform) {
  cl_uint count = 0;
  const Outcome counted = api::clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (counted.code == CL_DEVICE_NOT_FOUND || (counted.ok() && count == 0)) return {};
  check(counted);
  std::vector<cl_device_id> found(count);
  check(api::clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, found.data(), nullptr));
  return found;
}

std::string platform_name(cl_platform_id platform) {
  return query_text(api::clGetPlatformInfo, platform, CL_PLATFORM_NAME);
}

}  // namespace svmcheck::cl
