// The OpenCL C files of this folder, embedded at build time. Each file is one program.
#pragma once

#include <string_view>

namespace svmcheck::kernels {

// The program in `file`, such as "bytes.cl", with layouts.h in front. The text stays in place until the process ends.
// With a `macro`, it is another program, in which that is defined.
std::string_view source(std::string_view file, std::string_view macro = "");

}  // namespace svmcheck::kernels
