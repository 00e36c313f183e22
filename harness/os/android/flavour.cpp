#include "harness/os/posix/flavour.hpp"

#include <malloc.h>
#include <sys/system_properties.h>

#include <array>

namespace svmcheck::os {

std::string system_name() {
  std::array<char, PROP_VALUE_MAX> version{};
  return __system_property_get("ro.build.version.release", version.data()) > 0
             ? std::string("Android ") + version.data()
             : "Android";
}

// Before API level 28 the heap does not know this request, and ignores it.
void trim_heap() { mallopt(M_PURGE, 0); }

}  // namespace svmcheck::os
