#include "harness/cl/api.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>
#include <memory>

#include "harness/cl/names.hpp"

namespace svmcheck::cl {
namespace {

CallObserver call_observer = nullptr;
cl_platform_id extension_platform = nullptr;

void* loader() {
  static void* const library = [] {
    void* opened = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_GLOBAL);
    if (opened == nullptr) throw std::runtime_error(fmt::format("there is no OpenCL loader: {}", dlerror()));
    return opened;
  }();
  return library;
}

}  // namespace

Refused::Refused(Outcome outcome, const std::string& detail)
    : Refused(outcome.call, fmt::format("{}: expected CL_SUCCESS, got {}.{}", outcome.call, error_name(outcome.code),
                                        detail.empty() ? "" : "\n" + detail)) {
  outcome_ = outcome;
}

void observe_calls(CallObserver observer) { call_observer = observer; }

void use_platform(cl_platform_id platform) { extension_platform = platform; }

std::string loader_path() {
  Dl_info info{};
  if (dladdr(dlsym(loader(), "clGetPlatformIDs"), &info) == 0) return "libOpenCL.so.1";
  const std::unique_ptr<char, void (*)(void*)> real(realpath(info.dli_fname, nullptr), std::free);
  return real ? real.get() : info.dli_fname;
}

void* detail::find_function(const char* name, bool extension) {
  loader();
  // The default scope, and not the loader's handle, so that a tracer in LD_PRELOAD sees the calls.
  void* address = extension ? api::clGetExtensionFunctionAddressForPlatform.raw(extension_platform, name)
                            : dlsym(RTLD_DEFAULT, name);
  if (address != nullptr) return address;
  if (extension) throw Refused(name, fmt::format("The device claims the extension, but its driver has no {}.", name));
  throw Unsupported(fmt::format("the OpenCL loader is too old to have {}", name));
}

detail::InFlight::InFlight(const char* call) {
  if (call_observer != nullptr) call_observer(call);
}

detail::InFlight::~InFlight() {
  if (call_observer != nullptr) call_observer(nullptr);
}

}  // namespace svmcheck::cl
