#include "harness/os/opencl_places.hpp"

namespace svmcheck::os {

std::string loader_name() { return "libOpenCL.so.1"; }

std::string vendors_folder() { return "/etc/OpenCL/vendors"; }

std::vector<std::string> usual_api_libraries() { return {}; }

}  // namespace svmcheck::os
