#include "harness/os/libraries.hpp"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>
#include <stdexcept>

namespace svmcheck::os {

void* open_library(const std::string& name, Symbols symbols) {
  void* library = dlopen(name.c_str(), RTLD_NOW | (symbols == Symbols::global ? RTLD_GLOBAL : RTLD_LOCAL));
  if (library == nullptr) throw std::runtime_error(std::string("dlopen: ") + dlerror());
  return library;
}

void* find_symbol(const char* name, void* library) { return dlsym(library != nullptr ? library : RTLD_DEFAULT, name); }

void* loaded_library(const std::string& name) { return dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD); }

std::string path_of(void* library) {
  link_map* entry = nullptr;
  return dlinfo(library, RTLD_DI_LINKMAP, &entry) == 0 ? library_at(entry->l_ld) : "";
}

std::vector<std::string> libraries_defining(const char* symbol) {
  std::vector<std::string> names;
  const auto list = [](dl_phdr_info* info, std::size_t /*size*/, void* all) {
    if (*info->dlpi_name != '\0') static_cast<std::vector<std::string>*>(all)->emplace_back(info->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(list, &names);
  std::vector<std::string> paths;
  for (const std::string& name : names) {
    void* library = loaded_library(name);
    const void* address = library != nullptr ? dlsym(library, symbol) : nullptr;
    if (address != nullptr && library_at(address) == path_of(library)) paths.push_back(path_of(library));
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
