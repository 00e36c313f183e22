// What the supervisor knows of the cases of cl_arm_shared_virtual_memory.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck {

inline constexpr const char* no_arm_svm = "the device does not claim cl_arm_shared_virtual_memory";

// Few devices have the extension, and on the others its cases need no worker.
bool lacks_arm_svm_for(const Device& device, const CaseInfo& info);
// The version of OpenCL whose rules bind the device in this case: the extension takes on those of 2.0.
std::string version_for(const Device& device, const CaseInfo& info);

}  // namespace svmcheck
