// The library whose functions a process calls: the system's ICD loader, or in direct mode one that is the API itself.
#pragma once

#include <string>

#include "harness/cl/extensions.hpp"

namespace svmcheck::cl {

// Makes `library` the one that is called, and returns true, if it exports the API and no loader can stand before it:
// it is no ICD, or the system has no loader. Before the first call.
bool call_directly(const std::string& library);
bool is_direct();

// Null when the library that is called has no such function. Throws when there is neither that nor a loader.
void* find_core_function(const char* name);
// Whether the device claims OpenCL 2.0 or later, and the library that is called has only the functions of 1.2.
bool is_ahead_of_library(cl_device_id device);
// Empty in direct mode. Throws when there is no loader.
std::string loader_path();

// What the ICD `library` has as clIcdGetPlatformIDsKHR, found in the way that loaders find it; null for any other.
void* platform_lister_of(void* library);

}  // namespace svmcheck::cl
