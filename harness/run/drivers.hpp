// From --icd arguments, or from the loader's own settings, to driver libraries.
#pragma once

#include <string>
#include <vector>

namespace svmcheck {

// Each argument is a library, an .icd file or a folder of them. With none: what OCL_ICD_VENDORS (or else
// the system's list) and OCL_ICD_FILENAMES name. What cannot be read is added to `problems`.
std::vector<std::string> driver_libraries(const std::vector<std::string>& arguments,
                                          std::vector<std::string>& problems);
// Whether one of the loaders' variables takes the place of the system's list, or adds to it.
bool environment_names_drivers();

}  // namespace svmcheck
