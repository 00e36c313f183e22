#include "tests/windows/forwarder.hpp"

#include <CL/cl_icd.h>
#include <windows.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstring>
#include <utility>

namespace forwarder {
namespace {

#define PARAMETERS \
  Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k, Word l, Word m, Word n
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n

using LinuxFunction = Word(__attribute__((sysv_abi)) *)(PARAMETERS);

const LinuxFunction* driver_table = nullptr;

Word call_linux(LinuxFunction function, const Arguments& arguments) {
  const auto [ARGUMENTS] = arguments;
  return function(ARGUMENTS);
}

cl_platform_id find_pocl() {
  const HMODULE wine = LoadLibraryExW(L"opencl.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
  const auto find = [&](const char* name) { return reinterpret_cast<void*>(GetProcAddress(wine, name)); };
  std::array<cl_platform_id, 16> platforms{};
  if (wine != nullptr)
    reinterpret_cast<cl_api_clGetPlatformIDs>(find("clGetPlatformIDs"))(platforms.size(), platforms.data(), nullptr);
  for (cl_platform_id platform : platforms) {
    std::array<char, 256> name{};
    if (platform == nullptr) break;
    reinterpret_cast<cl_api_clGetPlatformInfo>(find("clGetPlatformInfo"))(platform, CL_PLATFORM_NAME, name.size(),
                                                                          name.data(), nullptr);
    if (std::strcmp(name.data(), "Portable Computing Language") != 0) continue;
    driver_table = *reinterpret_cast<const LinuxFunction**>(platform);
    return platform;
  }
  return nullptr;
}

cl_int list_platforms(cl_platform_id* platforms, cl_uint* count) {
  static const cl_platform_id pocl = find_pocl();
  if (pocl == nullptr) return CL_PLATFORM_NOT_FOUND_KHR;
  if (platforms != nullptr) *platforms = pocl;
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

// An extension's function comes as a pointer, and each gets a slot.
std::array<std::atomic<LinuxFunction>, 64> extensions;

template <std::size_t slot>
Word call_extension(PARAMETERS) {
  return call_linux(extensions[slot], {ARGUMENTS});
}

template <std::size_t... slots>
Word callable_from_windows(LinuxFunction function, std::index_sequence<slots...> /*slots*/) {
  constexpr std::array callers{call_extension<slots>...};
  for (std::size_t slot = 0; slot < callers.size(); ++slot) {
    LinuxFunction held = nullptr;
    if (extensions[slot].compare_exchange_strong(held, function) || held == function)
      return reinterpret_cast<Word>(callers[slot]);
  }
  return 0;
}

Word forward(std::string_view name, std::size_t offset, Arguments arguments) {
  if (name == "clGetPlatformIDs")
    return list_platforms(reinterpret_cast<cl_platform_id*>(arguments[1]), reinterpret_cast<cl_uint*>(arguments[2]));
  translate_callback(name, arguments);
  const Word result = call_linux(driver_table[offset / sizeof(void*)], arguments);
  if (name == "clEnqueueMapBuffer") misbehave(arguments[4], reinterpret_cast<char*>(result));
  if (name == "clGetExtensionFunctionAddressForPlatform" && result != 0)
    return callable_from_windows(reinterpret_cast<LinuxFunction>(result),
                                 std::make_index_sequence<extensions.size()>());
  return result;
}

}  // namespace

#define FORWARD(name)                                              \
  __declspec(dllexport) Word export_##name(PARAMETERS) asm(#name); \
  Word export_##name(PARAMETERS) { return forward(#name, offsetof(cl_icd_dispatch, name), {ARGUMENTS}); }
#include "functions.inc"

}  // namespace forwarder
