// OpenCL's constants by name.
#pragma once

#include <string>

#include "harness/cl/extensions.hpp"

namespace svmcheck::cl {

std::string error_name(cl_int code);
std::string command_name(cl_command_type type);

}  // namespace svmcheck::cl
