// Text on its way into a C file.
#pragma once

#include <string>
#include <string_view>

namespace svmcheck::repro {

// Also safe inside a // comment, where a backslash at the end would swallow the next line.
std::string c_string(std::string_view text);
// Lines of comment that no text can break out of.
std::string commented(std::string_view text, std::string_view indent = "");

bool in_name(char c);
// As a whole word.
bool mentions(std::string_view text, std::string_view name);
// Those parts of a C file that `user` needs. A part begins with the line "//@ NAME", and uses only earlier ones.
std::string needed_from(std::string_view text, const std::string& user);

}  // namespace svmcheck::repro
