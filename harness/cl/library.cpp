#include "harness/cl/library.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "harness/os/libraries.hpp"
#include "harness/os/opencl_places.hpp"

namespace svmcheck::cl {
namespace {

constexpr const char* first_function = "clGetPlatformIDs";

void* direct_library = nullptr;

struct Loader {
  void* library = nullptr;
  std::string absence;
};

const Loader& system_loader() {
  static const auto* const loader = [] {
    auto* const found = new Loader;
    try {
      found->library = os::open_library(os::opencl_loader(), os::Symbols::global);
    } catch (const std::runtime_error& error) {
      found->absence = error.what();
    }
    return found;
  }();
  return *loader;
}

void* needed_loader() {
  if (system_loader().library != nullptr) return system_loader().library;
  throw std::runtime_error(
      fmt::format("it is not the OpenCL API itself, and there is no OpenCL loader: {}", system_loader().absence));
}

// A library that only uses OpenCL seems to export it too: a symbol is also sought in what a library depends on.
bool exports_api(void* library) {
  const void* const first = os::find_symbol(first_function, library);
  void* const loader = os::loaded_library(os::opencl_loader());
  return first != nullptr &&
         (loader == nullptr || loader == library || first != os::find_symbol(first_function, loader));
}

}  // namespace

bool call_directly(const std::string& library) {
  void* opened = nullptr;
  try {
    opened = os::open_library(library);
  } catch (const std::runtime_error&) {
    // A loader binds symbols late, and so may still open it.
    if (system_loader().library == nullptr) throw;
    return false;
  }
  if (!exports_api(opened)) return false;
  // The loader stays closed unless it is of use: its functions would replace those that the library calls in itself.
  const bool behind_loader =
      platform_lister_of(opened) != nullptr && system_loader().library != nullptr && system_loader().library != opened;
  if (!behind_loader) direct_library = opened;
  return is_direct();
}

bool is_direct() { return direct_library != nullptr; }

void* find_core_function(const char* name) {
  if (is_direct()) return os::find_symbol(name, direct_library);
  needed_loader();
  // The default scope, and not the loader's handle, so that a tracer in LD_PRELOAD sees the calls.
  return os::find_symbol(name);
}

std::string loader_path() {
  return is_direct() ? "" : os::library_at(os::find_symbol(first_function, needed_loader()));
}

void* platform_lister_of(void* library) {
  using Finder = void*(CL_API_CALL*)(const char*);
  const auto find =
      reinterpret_cast<Finder>(library ? os::find_symbol("clGetExtensionFunctionAddress", library) : nullptr);
  return find != nullptr ? find("clIcdGetPlatformIDsKHR") : nullptr;
}

}  // namespace svmcheck::cl
