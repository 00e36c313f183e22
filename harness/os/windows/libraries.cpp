#include "harness/os/libraries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <mutex>

#include "harness/os/windows/win32.hpp"
// After windows.h.
#include <psapi.h>

namespace svmcheck::os {
namespace {

// Windows has no scope of all symbols, so those that were opened as global stand for it.
std::mutex global_mutex;
std::vector<void*> global_libraries;

std::filesystem::path with_backslashes(const std::string& name) {
  return std::filesystem::path(wide(name)).make_preferred();
}

}  // namespace

void* open_library(const std::string& name, Symbols symbols) {
  const std::filesystem::path path = with_backslashes(name);
  // The flag finds what a driver needs beside it.
  void* const library = LoadLibraryExW(path.c_str(), nullptr, path.is_absolute() ? LOAD_WITH_ALTERED_SEARCH_PATH : 0);
  if (library == nullptr) {
    const DWORD error = GetLastError();
    std::error_code absent;
    const bool lacks_another = error == ERROR_MOD_NOT_FOUND && std::filesystem::exists(path, absent);
    throw std::runtime_error(fmt::format("LoadLibrary: {}: {}", name,
                                         lacks_another                   ? "a library that it needs is missing"
                                         : error == ERROR_BAD_EXE_FORMAT ? "it is no library for this architecture"
                                                                         : error_text(error)));
  }
  const std::lock_guard lock(global_mutex);
  if (symbols == Symbols::global) global_libraries.push_back(library);
  return library;
}

void* find_symbol(const char* name, void* library) {
  if (library != nullptr) return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
  const std::lock_guard lock(global_mutex);
  for (void* each : global_libraries) {
    if (void* address = find_symbol(name, each)) return address;
  }
  return nullptr;
}

void* loaded_library(const std::string& name) { return GetModuleHandleW(with_backslashes(name).c_str()); }

std::string path_of(void* library) { return library != nullptr ? module_path(static_cast<HMODULE>(library)) : ""; }

std::vector<std::string> libraries_defining(const char* symbol) {
  std::vector<HMODULE> modules(4096);
  DWORD size = 0;
  EnumProcessModules(GetCurrentProcess(), modules.data(), modules.size() * sizeof(HMODULE), &size);
  modules.resize(std::min(modules.size(), size / sizeof(HMODULE)));
  std::vector<std::string> paths;
  for (const HMODULE module : modules) {
    const void* address = find_symbol(symbol, module);
    if (address != nullptr && library_at(address) == path_of(module)) paths.push_back(path_of(module));
  }
  return paths;
}

std::string library_at(const void* address) {
  HMODULE module = nullptr;
  if (address != nullptr) {
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                       static_cast<const wchar_t*>(address), &module);
  }
  return path_of(module);
}

}  // namespace svmcheck::os
