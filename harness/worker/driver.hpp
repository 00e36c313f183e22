// Loads one driver, and describes its devices.
#pragma once

#include "harness/cl/capabilities.hpp"
#include "harness/results/model.hpp"

namespace svmcheck {

// Makes `library` the only driver that the loader knows, or calls it directly, and returns the devices of all its
// platforms. Throws with the cause when it does not load.
std::vector<cl_device_id> load_driver(const std::string& library);
Device describe_device(cl_device_id device);
// A note for the user where the library that is called has less than its devices claim; otherwise empty.
std::string shortfall_of_library(const std::vector<cl_device_id>& devices);
// Adds the file that the loaded `library` is, and the layers in front of it.
void describe_libraries(const std::string& library, std::vector<Device>& devices);

}  // namespace svmcheck
