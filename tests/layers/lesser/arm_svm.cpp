// cl_arm_shared_virtual_memory, played with the SVM of the driver below. The constants and the build option of the
// core are refused, as a device of OpenCL 1.2 would not know them.
#include <CL/cl_ext.h>

#include <map>
#include <string>

#include "checker/entry/query.hpp"
#include "tests/layers/lesser/lesser.hpp"

namespace lesser {
namespace {

cl_icd_dispatch plain;  // The lesser device without the extension.

cl_int set_exec_info(cl_kernel kernel, cl_uint name, size_t size, const void* value) {
  if (name != CL_KERNEL_EXEC_INFO_SVM_PTRS_ARM && name != CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM_ARM)
    return CL_INVALID_VALUE;
  const bool pointers = name == CL_KERNEL_EXEC_INFO_SVM_PTRS_ARM;
  return below().clSetKernelExecInfo(
      kernel, pointers ? CL_KERNEL_EXEC_INFO_SVM_PTRS : CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, size, value);
}

cl_int map_without_effect(cl_command_queue queue, cl_bool /*blocking*/, cl_map_flags /*flags*/, void* /*pointer*/,
                          size_t /*size*/, cl_uint count, const cl_event* waits, cl_event* event) {
  return below().clEnqueueMarkerWithWaitList(queue, count, waits, event);
}

void* function_named(cl_platform_id platform, const char* name) {
  const auto address = [](auto function) { return reinterpret_cast<void*>(function); };
  const std::map<std::string, void*> functions{
      {"clEnqueueSVMFreeARM", address(below().clEnqueueSVMFree)},
      {"clEnqueueSVMMapARM", address(is("arm_hasty_map", platform) ? map_without_effect : below().clEnqueueSVMMap)},
      {"clEnqueueSVMMemFillARM", address(below().clEnqueueSVMMemFill)},
      {"clEnqueueSVMMemcpyARM", address(below().clEnqueueSVMMemcpy)},
      {"clEnqueueSVMUnmapARM", address(below().clEnqueueSVMUnmap)},
      {"clSVMAllocARM", address(below().clSVMAlloc)},
      {"clSVMFreeARM", address(below().clSVMFree)},
      {"clSetKernelArgSVMPointerARM", address(below().clSetKernelArgSVMPointer)},
      {"clSetKernelExecInfoARM", address(set_exec_info)}};
  const auto found = functions.find(name);
  return found != functions.end() ? found->second : plain.clGetExtensionFunctionAddressForPlatform(platform, name);
}

cl_int device_info(cl_device_id device, cl_device_info query, size_t room, void* value, size_t* size) {
  if (query == CL_DEVICE_SVM_CAPABILITIES_ARM)
    return below().clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES, room, value, size);
  if (query != CL_DEVICE_EXTENSIONS) return plain.clGetDeviceInfo(device, query, room, value, size);
  std::string names(1 << 16, '\0');
  plain.clGetDeviceInfo(device, query, names.size(), names.data(), nullptr);
  names.erase(names.find('\0')).append(" cl_arm_shared_virtual_memory");
  return layer::Query{room, value, size}.answer(names.c_str(), names.size() + 1);
}

cl_int event_info(cl_event event, cl_event_info query, size_t room, void* value, size_t* size) {
  const cl_int code = plain.clGetEventInfo(event, query, room, value, size);
  if (code != CL_SUCCESS || query != CL_EVENT_COMMAND_TYPE || value == nullptr || version_of(event) >= 200) return code;
  // Both sets are numbered in the same order.
  cl_command_type& type = *static_cast<cl_command_type*>(value);
  if (type >= CL_COMMAND_SVM_FREE && type <= CL_COMMAND_SVM_UNMAP)
    type += CL_COMMAND_SVM_FREE_ARM - CL_COMMAND_SVM_FREE;
  return code;
}

}  // namespace

void add_arm_svm(cl_icd_dispatch& table) {
  plain = table;
  table.clGetExtensionFunctionAddressForPlatform = function_named;
  table.clGetDeviceInfo = device_info;
  table.clGetEventInfo = event_info;
  table.clGetMemObjectInfo = [](cl_mem object, cl_mem_info query, auto... rest) {
    return query == CL_MEM_USES_SVM_POINTER_ARM ? below().clGetMemObjectInfo(object, CL_MEM_USES_SVM_POINTER, rest...)
                                                : plain.clGetMemObjectInfo(object, query, rest...);
  };
  // The option adds the atomics of OpenCL C 2.0 to 1.2. Of the languages below, 3.0 comes closest.
  table.clBuildProgram = [](cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                            auto... rest) {
    const bool atomics = options != nullptr && std::string_view(options).find("-cl-arm-svm") != std::string_view::npos;
    return atomics ? below().clBuildProgram(program, count, devices, "-cl-std=CL3.0", rest...)
                   : plain.clBuildProgram(program, count, devices, options, rest...);
  };
}

}  // namespace lesser
