// cl_arm_shared_virtual_memory is the SVM of OpenCL 2.0 under other names, for devices from 1.2 on. So no case is
// written for it: while it is in use, each SVM call of `api` goes to the extension's function, with its constants.
// Taps and outcomes still see the names of the core.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

namespace svmcheck::cl::arm_svm {

inline constexpr const char* extension = "cl_arm_shared_virtual_memory";

// Between cases.
void use(bool wanted);
bool in_use();

struct Function {
  std::string_view core_name;
  const char* name;
  std::atomic<void*> address = nullptr;
};

// What takes the place of a core function. Null where nothing does, or the extension is not in use.
Function* function_for(std::string_view core_name);
// These return their first argument, unless the extension is in use and has its own. The first is for an argument of a
// call.
std::uint64_t constant_for(std::uint64_t core_constant);
std::string with_its_names(std::string text);
// The type that a command's event is to have; `reported` where the extension leaves a choice and that is one.
std::uint32_t command_type_for(std::uint32_t core_type, int device_version, std::uint32_t reported);

}  // namespace svmcheck::cl::arm_svm
