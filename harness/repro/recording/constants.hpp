// OpenCL's numbers as C names them. What older headers lack stays a number, with its name in a comment.
#pragma once

#include <string>

#include "harness/cl/signatures.hpp"

namespace svmcheck::repro {

std::string number_text(std::uint64_t number);
std::string code_text(std::int32_t code);
std::string constant_text(std::uint64_t constant);
// `role` is one of the flags'.
std::string flags_text(cl::Role role, std::uint64_t flags);

}  // namespace svmcheck::repro
