// The calls of cl_intel_unified_shared_memory and cl_ext_buffer_device_address, which programs look up by name.
#pragma once

#include <CL/cl_ext.h>

#include "tests/layers/faulty/commands.hpp"

#define FAULTY_EXTENSION(function, ...)                    \
  function##_fn next;                                      \
  static constexpr const char* extension_name = #function; \
  auto run() const { return next(__VA_ARGS__); }

#define FAULTY_EXTENSION_COMMAND(function, ...) \
  FAULTY_EVENTS FAULTY_EXTENSION(function, queue, __VA_ARGS__, wait_count, waits, event)

namespace faulty {

// Debian 12's headers predate cl_ext_buffer_device_address.
constexpr cl_mem_properties mem_device_private_address = 0x5000;
constexpr cl_mem_info mem_device_address = 0x5001;
constexpr cl_kernel_exec_info exec_info_device_pointers = 0x5002;
using clSetKernelArgDevicePointerEXT_fn = cl_int(CL_API_CALL*)(cl_kernel, cl_uint, cl_ulong);

struct UsmHostAlloc {
  cl_context context;
  const cl_mem_properties_intel* properties;
  size_t size;
  cl_uint alignment;
  cl_int* status;
  FAULTY_EXTENSION(clHostMemAllocINTEL, context, properties, size, alignment, status)
};

struct UsmDeviceAlloc {
  cl_context context;
  cl_device_id device;
  const cl_mem_properties_intel* properties;
  size_t size;
  cl_uint alignment;
  cl_int* status;
  FAULTY_EXTENSION(clDeviceMemAllocINTEL, context, device, properties, size, alignment, status)
};

struct UsmSharedAlloc {
  cl_context context;
  cl_device_id device;
  const cl_mem_properties_intel* properties;
  size_t size;
  cl_uint alignment;
  cl_int* status;
  FAULTY_EXTENSION(clSharedMemAllocINTEL, context, device, properties, size, alignment, status)
};

struct UsmFree {
  cl_context context;
  void* pointer;
  FAULTY_EXTENSION(clMemFreeINTEL, context, pointer)
};

struct UsmBlockingFree {
  cl_context context;
  void* pointer;
  FAULTY_EXTENSION(clMemBlockingFreeINTEL, context, pointer)
};

struct GetUsmInfo {
  cl_context context;
  const void* pointer;
  cl_uint name;
  size_t size;
  void* value;
  size_t* size_out;
  FAULTY_EXTENSION(clGetMemAllocInfoINTEL, context, pointer, name, size, value, size_out)
};

struct SetUsmArg {
  cl_kernel kernel;
  cl_uint index;
  const void* pointer;
  FAULTY_EXTENSION(clSetKernelArgMemPointerINTEL, kernel, index, pointer)
};

struct UsmCopy {
  cl_command_queue queue;
  cl_bool blocking;
  void* target;
  const void* source;
  size_t size;
  FAULTY_EXTENSION_COMMAND(clEnqueueMemcpyINTEL, blocking, target, source, size)
};

struct UsmFill {
  cl_command_queue queue;
  void* pointer;
  const void* pattern;
  size_t pattern_size;
  size_t size;
  FAULTY_EXTENSION_COMMAND(clEnqueueMemFillINTEL, pointer, pattern, pattern_size, size)
};

struct UsmMigrate {
  cl_command_queue queue;
  const void* pointer;
  size_t size;
  cl_mem_migration_flags flags;
  FAULTY_EXTENSION_COMMAND(clEnqueueMigrateMemINTEL, pointer, size, flags)
};

struct SetAddressArg {
  cl_kernel kernel;
  cl_uint index;
  cl_ulong address;
  FAULTY_EXTENSION(clSetKernelArgDevicePointerEXT, kernel, index, address)
};

}  // namespace faulty
