#include "harness/os/opencl_places.hpp"

#include <fmt/format.h>

namespace svmcheck::os {

std::string opencl_loader() { return "libOpenCL.so"; }

std::string vendors_folder() { return "/system/vendor/Khronos/OpenCL/vendors"; }

std::vector<std::string> usual_opencl_libraries() {
  std::vector<std::string> paths;
  // Mali's and PowerVR's drivers export the API even where the vendor has left out libOpenCL.so.
  for (const char* name : {"libOpenCL.so", "egl/libGLES_mali.so", "libPVROCL.so"}) {
    for (const char* partition : {"/vendor", "/system/vendor", "/system"})
      paths.push_back(fmt::format("{}/{}/{}", partition, sizeof(void*) == 8 ? "lib64" : "lib", name));
  }
  return paths;
}

}  // namespace svmcheck::os
