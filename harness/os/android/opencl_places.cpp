#include "harness/os/opencl_places.hpp"

#include <filesystem>

namespace svmcheck::os {

std::string loader_name() { return "libOpenCL.so"; }

std::string vendors_folder() { return "/system/vendor/Khronos/OpenCL/vendors"; }

// The first only: on a phone that has several, they lead to the same driver.
std::vector<std::string> usual_api_libraries() {
  const std::string libraries = sizeof(void*) == 8 ? "lib64" : "lib";
  for (const char* name : {"libOpenCL.so", "egl/libGLES_mali.so", "libPVROCL.so"}) {
    for (const char* partition : {"/vendor", "/system/vendor", "/system"}) {
      const std::filesystem::path path = std::filesystem::path(partition) / libraries / name;
      if (std::error_code absent; std::filesystem::exists(path, absent)) return {path.string()};
    }
  }
  return {};
}

}  // namespace svmcheck::os
