#include "harness/cl/api.hpp"

#include <fmt/format.h>

#include <climits>

#include "harness/cl/arm_svm.hpp"
#include "harness/cl/library.hpp"
#include "harness/cl/names.hpp"

namespace svmcheck::cl {
namespace {

CallObserver call_observer = nullptr;
CallObserver kernel_observer = nullptr;
cl_platform_id extension_platform = nullptr;
std::atomic<int> version_in_use = INT_MAX;

void need_version(int since, const char* what) {
  // A device that gives no version still has the calls of the first.
  if (since > 100 && since > version_in_use)
    throw Unsupported(fmt::format("{} needs OpenCL {}.{}", what, since / 100, since / 10 % 10));
}

void* find_function(const char* name, bool extension) {
  void* address = extension ? api::clGetExtensionFunctionAddressForPlatform.raw(extension_platform, name)
                            : find_core_function(name);
  if (address != nullptr) return address;
  if (extension) throw Refused(name, fmt::format("The device claims the extension, but its driver has no {}.", name));
  throw Unsupported(fmt::format("the OpenCL {} is too old to have {}", is_direct() ? "library" : "loader", name));
}

std::vector<std::uint64_t> with_arm_constants(const Call& call) {
  std::vector<std::uint64_t> arguments(call.arguments.begin(), call.arguments.end());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (call.signature.parameters[i].role == Role::constant) arguments[i] = arm_svm::constant_for(arguments[i]);
  }
  return arguments;
}

}  // namespace

Refused::Refused(Outcome outcome, const std::string& detail)
    : Refused(outcome.call, fmt::format("{}: expected CL_SUCCESS, got {}.{}", outcome.call, error_name(outcome.code),
                                        detail.empty() ? "" : "\n" + detail)) {
  outcome_ = outcome;
}

void observe_calls(CallObserver observer) { call_observer = observer; }

void observe_kernels(CallObserver observer) { kernel_observer = observer; }

void note_unfinished_kernel(const char* name) {
  if (kernel_observer != nullptr) kernel_observer(name);
}

void use_platform(cl_platform_id platform) { extension_platform = platform; }

void use_version(int version) { version_in_use = version; }

std::uint64_t detail::Entry::make_call(Invoker invoker, std::span<std::uint64_t> arguments) const {
  const auto number_at = [&](int place) { return place < 0 ? 0 : arguments[place]; };
  arm_svm::Function* const stand_in = arm_svm::function_for(name_);
  if (stand_in == nullptr) need_version(facts_.since, name_);
  if (stand_in == nullptr && arm_svm::in_use() && std::string_view(name_).find("SVM") != std::string_view::npos)
    throw Unsupported(fmt::format("{} has nothing like {}", arm_svm::extension, name_));
  if ((number_at(facts_.flags_at) & facts_.later_flags) != 0) need_version(120, "one of the flags");
  const char* const name = stand_in != nullptr ? stand_in->name : name_;
  std::atomic<void*>& address = stand_in != nullptr ? stand_in->address : address_;
  if (address == nullptr) {
    signature_ = &signature_of(name_);
    address = find_function(name, facts_.extension || stand_in != nullptr);
  }
  Call call{*signature_, arguments};
  const bool told = tapped();
  if (told) tap_before(call);
  if (call_observer != nullptr) call_observer(name);
  if (!call.answered)
    call.returned = invoker(address, arm_svm::in_use() ? with_arm_constants(call).data() : arguments.data());
  if (facts_.waits || number_at(facts_.blocking_at) != 0) note_unfinished_kernel("");
  if (call_observer != nullptr) call_observer(nullptr);
  if (told) tap_after(call);
  return call.returned;
}

}  // namespace svmcheck::cl
