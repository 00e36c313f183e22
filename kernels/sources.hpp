// The OpenCL C files of this folder, embedded at build time. Each file is one program.
#pragma once

#include <string_view>

namespace svmcheck::kernels {

// The program in `file`, such as "bytes.cl", with layouts.h in front. The text stays in place until the process ends.
std::string_view source(std::string_view file);

}  // namespace svmcheck::kernels
