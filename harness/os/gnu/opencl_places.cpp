#include "harness/os/opencl_places.hpp"

namespace svmcheck::os {

std::string opencl_loader() { return "libOpenCL.so.1"; }

std::string vendors_folder() { return "/etc/OpenCL/vendors"; }

// The last two are where boards keep Arm's driver.
std::vector<std::string> usual_opencl_libraries() {
  return {"libOpenCL.so.1", "libOpenCL.so", "libmali.so.1", "libmali.so"};
}

}  // namespace svmcheck::os
