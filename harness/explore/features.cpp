#include "harness/explore/features.hpp"

#include <algorithm>

namespace svmcheck::explore {
namespace {

template <class T>
T capability(const Device& device, const std::string& name) {
  const auto found = device.capabilities.find(name);
  const T* value = found == device.capabilities.end() ? nullptr : std::get_if<T>(&found->second);
  return value != nullptr ? *value : T{};
}

}  // namespace

bool Features::offers(Storage kind) const {
  switch (kind) {
    case Storage::none:
    case Storage::image:
      return false;
    case Storage::device_address:
      return device_address && wide_pointers;
    case Storage::svm_coarse:
      return svm_coarse;
    case Storage::svm_fine:
      return svm_fine;
    case Storage::svm_atomics:
      return svm_fine && svm_atomics;
    case Storage::svm_system:
      return svm_system;
    case Storage::usm_host:
      return usm_host;
    case Storage::usm_device:
      return usm_device;
    case Storage::usm_shared:
      return usm_shared;
    default:
      return true;
  }
}

Features features_of(const Device& device) {
  const auto claims = [&](const char* name) { return capability<bool>(device, name); };
  const auto lists = [&](const char* name, const char* entry) {
    const auto entries = capability<std::vector<std::string>>(device, name);
    return std::find(entries.begin(), entries.end(), entry) != entries.end();
  };
  // A preview of the extension is older than its specification, and so is not held to it.
  const bool usm = lists("memory_extensions", "cl_intel_unified_shared_memory");
  const auto version = parse_version(device.opencl_version());
  return {.svm_coarse = claims("svm_coarse"),
          .svm_fine = claims("svm_fine"),
          .svm_atomics = claims("svm_atomics"),
          .svm_system = claims("svm_system"),
          .usm_host = usm && claims("usm_host"),
          .usm_device = usm && claims("usm_device"),
          .usm_shared = usm && claims("usm_shared"),
          .device_address = claims("device_address"),
          .opencl_1_2 = version >= parse_version("1.2"),
          .opencl_2_1 = version >= parse_version("2.1"),
          .opencl_3_0 = version >= parse_version("3.0"),
          .blocking_writes_complete = version >= parse_version("3.0"),
          .out_of_order = claims("out_of_order_queues"),
          .images = claims("images"),
          .second_device = capability<Number>(device, "devices_in_context") > 1,
          .wide_pointers = sizeof(void*) == 8 && capability<Number>(device, "address_bits") == 64,
          .device_atomics = lists("opencl_c_versions", "3.0")
                                ? lists("opencl_c_features", "__opencl_c_atomic_scope_device")
                                : lists("opencl_c_versions", "2.0"),
          .base_alignment = std::max<Number>(capability<Number>(device, "base_alignment"), 1),
          .max_allocation = capability<Number>(device, "max_allocation")};
}

}  // namespace svmcheck::explore
