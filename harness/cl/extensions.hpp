// OpenCL's headers, and what those of Debian 12 and Ubuntu 22.04 lack of the extensions that svmcheck tests.
#pragma once

#include <CL/cl.h>
#include <CL/cl_ext.h>

#ifndef CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT
#define CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT 0x5000
#define CL_MEM_DEVICE_ADDRESS_EXT 0x5001
#define CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT 0x5002
#endif

#ifndef CL_MEM_IMMUTABLE_EXT
#define CL_MEM_IMMUTABLE_EXT (1 << 6)
#endif

#ifndef CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL
#define CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL (1 << 1)
#define CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL (1 << 2)
#endif

namespace svmcheck::cl {

using SetKernelArgDevicePointer = cl_int CL_API_CALL(cl_kernel, cl_uint, cl_ulong);
using MigrateMemIntel = cl_int CL_API_CALL(cl_command_queue, const void*, size_t, cl_mem_migration_flags, cl_uint,
                                           const cl_event*, cl_event*);

}  // namespace svmcheck::cl
