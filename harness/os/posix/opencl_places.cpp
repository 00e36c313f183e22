#include "harness/os/opencl_places.hpp"

namespace svmcheck::os {

std::vector<std::string> registered_drivers() { return {}; }

std::string_view library_list_separator() { return ":"; }

bool is_library_path(std::string_view name) { return name.find('/') != std::string_view::npos; }

std::map<std::string, std::string> loader_settings(const std::string& /*library*/, const std::string& vendors) {
  return {{"OCL_ICD_VENDORS", vendors + "/"}, {"OCL_ICD_FILENAMES", ""}, {"OPENCL_VENDOR_PATH", ""}};
}

}  // namespace svmcheck::os
