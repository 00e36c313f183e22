// Where this system keeps OpenCL.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace svmcheck::os {

// The ICD loader, for open_library(). macOS and Android may have none.
std::string opencl_loader();
// The folder of .icd files that the loader reads. Empty on Windows.
std::string vendors_folder();
// The drivers that the loader finds in other ways: on Windows, in the registry and with the display adapters.
std::vector<std::string> registered_drivers();
// Libraries that are the API itself, for a system with no list of drivers. The first that opens is the driver.
std::vector<std::string> usual_opencl_libraries();

// What stands between the libraries in OCL_ICD_FILENAMES.
std::string_view library_list_separator();
// Whether open_library() takes the name for a path, and does not search for it.
bool is_library_path(std::string_view name);
// The environment in which the loader offers this driver; an empty value stands for none. `vendors` is a folder whose
// one .icd file names it. The loader of Windows offers the installed drivers as well.
std::map<std::string, std::string> loader_settings(const std::string& library, const std::string& vendors);

}  // namespace svmcheck::os
