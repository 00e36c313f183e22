// What child.cpp needs of each system, beside the members of Child that it leaves undefined.
#pragma once

#include <string>
#include <vector>

namespace svmcheck::os {

// Each as NAME=value.
std::vector<std::string> environment_entries();
// The file that starts this program again.
std::string own_program_file();

}  // namespace svmcheck::os
