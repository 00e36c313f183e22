#include "harness/os/opencl_places.hpp"

namespace svmcheck::os {

// Khronos's loader, where someone has installed it.
std::string opencl_loader() { return "libOpenCL.1.dylib"; }

std::string vendors_folder() { return "/etc/OpenCL/vendors"; }

// Every macOS has it, but in the dynamic linker's cache and not as a file.
std::vector<std::string> usual_opencl_libraries() { return {"/System/Library/Frameworks/OpenCL.framework/OpenCL"}; }

}  // namespace svmcheck::os
