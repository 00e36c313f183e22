// What a kernel object has been told that it may reach.
#pragma once

#include <CL/cl.h>

namespace checker {

// Notes an argument that is a pointer of any kind, if `status` says that the driver took it. Returns `status`.
cl_int note_pointer_argument(cl_int status, cl_kernel handle, cl_uint index, const void* pointer);

}  // namespace checker
