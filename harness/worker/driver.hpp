// Loads one driver, and describes its devices.
#pragma once

#include "harness/cl/capabilities.hpp"
#include "harness/results/model.hpp"

namespace svmcheck {

// Makes `library` the only driver that the loader knows, and returns the devices of all its platforms. Throws with
// the cause when it does not load.
std::vector<cl_device_id> load_driver(const std::string& library);
Device describe_device(cl_device_id device);
// Adds the file that the loaded `library` is, and the layers in front of it.
void describe_libraries(const std::string& library, std::vector<Device>& devices);

}  // namespace svmcheck
