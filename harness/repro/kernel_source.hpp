// The part of a program's OpenCL C that a reproducer needs.
#pragma once

#include <string>
#include <string_view>

namespace svmcheck::repro {

// Without comments, and without the paragraphs whose definitions neither `user` nor the rest mentions.
std::string needed_source(std::string_view source, std::string_view user);

}  // namespace svmcheck::repro
