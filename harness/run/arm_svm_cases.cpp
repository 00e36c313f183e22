#include "harness/run/arm_svm_cases.hpp"

namespace svmcheck {
namespace {

const std::string arm_extension = "cl_arm_shared_virtual_memory";

}  // namespace

bool lacks_arm_svm_for(const Device& device, const CaseInfo& info) {
  return info.extensions.contains(arm_extension) && device.lists("memory_extensions", arm_extension) == false;
}

std::string version_for(const Device& device, const CaseInfo& info) {
  const std::string own = device.opencl_version();
  return info.extensions.contains(arm_extension) && own.starts_with("1.") ? "2.0" : own;
}

}  // namespace svmcheck
