// The names of cl_ext_buffer_device_address, which older headers lack.
#pragma once

#include <CL/cl.h>

namespace device_address {

constexpr cl_mem_properties buffer_property = 0x5000;
constexpr cl_mem_info address_query = 0x5001;
constexpr cl_kernel_exec_info pointer_set = 0x5002;

using SetArgument = cl_int(CL_API_CALL*)(cl_kernel, cl_uint, cl_ulong);

inline bool requested(const cl_mem_properties* properties) {
  for (; properties != nullptr && properties[0] != 0; properties += 2) {
    if (properties[0] == buffer_property && properties[1] != 0) return true;
  }
  return false;
}

}  // namespace device_address
