#include "harness/cl/arm_svm.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "harness/cl/extensions.hpp"

namespace svmcheck::cl::arm_svm {
namespace {

struct Constant {
  std::uint32_t core;
  std::uint32_t own;
  std::string_view core_name;
};

#define SVMCHECK_FUNCTION(name) \
  Function { #name, #name "ARM" }
#define SVMCHECK_CONSTANT(name) \
  Constant { name, name##_ARM, #name }

constinit std::array functions{SVMCHECK_FUNCTION(clEnqueueSVMFree),    SVMCHECK_FUNCTION(clEnqueueSVMMap),
                               SVMCHECK_FUNCTION(clEnqueueSVMMemFill), SVMCHECK_FUNCTION(clEnqueueSVMMemcpy),
                               SVMCHECK_FUNCTION(clEnqueueSVMUnmap),   SVMCHECK_FUNCTION(clSVMAlloc),
                               SVMCHECK_FUNCTION(clSVMFree),           SVMCHECK_FUNCTION(clSetKernelArgSVMPointer),
                               SVMCHECK_FUNCTION(clSetKernelExecInfo)};
// Its flags have the values of the core's.
constexpr std::array constants{SVMCHECK_CONSTANT(CL_KERNEL_EXEC_INFO_SVM_PTRS),
                               SVMCHECK_CONSTANT(CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM),
                               SVMCHECK_CONSTANT(CL_MEM_USES_SVM_POINTER)};
constexpr std::array command_types{SVMCHECK_CONSTANT(CL_COMMAND_SVM_FREE), SVMCHECK_CONSTANT(CL_COMMAND_SVM_MAP),
                                   SVMCHECK_CONSTANT(CL_COMMAND_SVM_MEMCPY), SVMCHECK_CONSTANT(CL_COMMAND_SVM_MEMFILL),
                                   SVMCHECK_CONSTANT(CL_COMMAND_SVM_UNMAP)};

#undef SVMCHECK_FUNCTION
#undef SVMCHECK_CONSTANT

std::atomic<bool> used = false;

std::uint64_t looked_up(const auto& table, std::uint64_t core) {
  const auto found = std::ranges::find(table, core, &Constant::core);
  return used && found != table.end() ? found->own : core;
}

void add_suffix(std::string& text, std::string_view word, std::string_view suffix) {
  for (std::size_t at = 0; (at = text.find(word, at)) != std::string::npos;) {
    at += word.size();
    if (std::isalnum(static_cast<unsigned char>(text[at])) == 0 && text[at] != '_') text.insert(at, suffix);
  }
}

}  // namespace

void use(bool wanted) { used = wanted; }

bool in_use() { return used; }

Function* function_for(std::string_view core_name) {
  if (!used) return nullptr;
  const auto found = std::ranges::find(functions, core_name, &Function::core_name);  // NOLINT(*-qualified-auto)
  return found != functions.end() ? &*found : nullptr;
}

std::uint64_t constant_for(std::uint64_t core_constant) { return looked_up(constants, core_constant); }

// The extension tells a driver of OpenCL 2.0 to report the types of the core. It is older than 3.0, where SVM is
// optional, and so does not settle that.
std::uint32_t command_type_for(std::uint32_t core_type, int device_version, std::uint32_t reported) {
  const std::uint32_t own = looked_up(command_types, core_type);
  return device_version < 200 || (device_version >= 300 && reported == own) ? own : core_type;
}

std::string with_its_names(std::string text) {
  if (!used) return text;
  for (const Function& function : functions) add_suffix(text, function.core_name, "ARM");
  for (const Constant& constant : constants) add_suffix(text, constant.core_name, "_ARM");
  return text;
}

}  // namespace svmcheck::cl::arm_svm
