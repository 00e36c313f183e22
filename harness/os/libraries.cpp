#include "harness/os/libraries.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>

namespace svmcheck::os {

void* open_library(const std::string& name, Symbols symbols) {
  void* library = dlopen(name.c_str(), RTLD_NOW | (symbols == Symbols::global ? RTLD_GLOBAL : RTLD_LOCAL));
  if (library == nullptr) throw std::runtime_error(std::string("dlopen: ") + dlerror());
  return library;
}

void* find_symbol(const char* name, void* library) { return dlsym(library != nullptr ? library : RTLD_DEFAULT, name); }

std::string library_at(const void* address) {
  Dl_info info{};
  if (dladdr(address, &info) == 0) return "";
  std::error_code gone;
  const std::filesystem::path real = std::filesystem::canonical(info.dli_fname, gone);
  return gone ? info.dli_fname : real.string();
}

}  // namespace svmcheck::os
