#include "harness/os/libraries.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>

#include "harness/os/posix/flavour.hpp"

namespace svmcheck::os {

void* open_library(const std::string& name, Symbols symbols) {
  void* library = dlopen(name.c_str(), RTLD_NOW | (symbols == Symbols::global ? RTLD_GLOBAL : RTLD_LOCAL));
  if (library == nullptr) throw std::runtime_error(std::string("dlopen: ") + dlerror());
  return library;
}

void* find_symbol(const char* name, void* library) { return dlsym(library != nullptr ? library : RTLD_DEFAULT, name); }

void* loaded_library(const std::string& name) { return dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD); }

std::string path_of(void* library) {
  for (const LoadedLibrary& each : loaded_libraries()) {
    if (library != nullptr && loaded_library(each.name) == library) return library_at(each.address);
  }
  return "";
}

std::vector<std::string> libraries_defining(const char* symbol) {
  std::vector<std::string> paths;
  for (const LoadedLibrary& each : loaded_libraries()) {
    void* library = loaded_library(each.name);
    const void* address = library != nullptr ? dlsym(library, symbol) : nullptr;
    if (address != nullptr && library_at(address) == library_at(each.address)) paths.push_back(library_at(address));
  }
  return paths;
}

std::string library_at(const void* address) {
  Dl_info info{};
  if (dladdr(address, &info) == 0) return "";
  std::error_code gone;
  const std::filesystem::path real = std::filesystem::canonical(info.dli_fname, gone);
  return gone ? info.dli_fname : real.string();
}

}  // namespace svmcheck::os
