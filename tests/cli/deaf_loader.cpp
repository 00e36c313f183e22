// Preloaded, it makes the ICD loader ignore the choice of a driver: the loader always finds those in DEAF_VENDORS.
#include <dlfcn.h>

#include <string_view>

extern "C" [[gnu::visibility("default")]] char* getenv(const char* name) noexcept {
  static const auto real = reinterpret_cast<char* (*)(const char*)>(dlsym(RTLD_NEXT, "getenv"));
  return real(std::string_view(name) == "OCL_ICD_VENDORS" ? "DEAF_VENDORS" : name);
}
