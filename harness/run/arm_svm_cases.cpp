#include "harness/run/arm_svm_cases.hpp"

#include <algorithm>

namespace svmcheck {
namespace {

const std::string arm_extension = "cl_arm_shared_virtual_memory";

}  // namespace

bool lacks_arm_svm_for(const Device& device, const CaseInfo& info) {
  if (!info.extensions.contains(arm_extension)) return false;
  const auto entry = device.capabilities.find("memory_extensions");
  const auto* names =
      entry == device.capabilities.end() ? nullptr : std::get_if<std::vector<std::string>>(&entry->second);
  return names != nullptr && std::ranges::count(*names, arm_extension) == 0;
}

std::string version_for(const Device& device, const CaseInfo& info) {
  const std::string own = device.opencl_version();
  return info.extensions.contains(arm_extension) && own.starts_with("1.") ? "2.0" : own;
}

}  // namespace svmcheck
