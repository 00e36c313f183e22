// Refusals of what a device does not claim, each with the code that the specification gives it.
#include <algorithm>
#include <atomic>
#include <span>
#include <string>

#include "tests/layers/lesser/lesser.hpp"

namespace lesser {
namespace {

constexpr cl_mem_flags host_access = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;

std::nullptr_t refuse(cl_int* errcode_ret, cl_int code) {
  if (errcode_ret != nullptr) *errcode_ret = code;
  return nullptr;
}

void limit_contexts(cl_icd_dispatch& table) {
  table.clCreateContext = [](auto properties, cl_uint count, const cl_device_id* devices, auto notify, void* data,
                             cl_int* code) -> cl_context {
    static std::atomic<int> made = 0;
    const auto any_is = [&](const char* word) {
      return std::ranges::any_of(std::span(devices, count), [&](cl_device_id each) { return is(word, each); });
    };
    if (any_is("unavailable") || (count > 1 && any_is("solitary")) || (any_is("one_context") && made++ > 0))
      return refuse(code, CL_DEVICE_NOT_AVAILABLE);
    return below().clCreateContext(properties, count, devices, notify, data, code);
  };
  table.clCreateSubDevices = [](cl_device_id device, auto... rest) {
    return is("no_partition", device) ? CL_DEVICE_PARTITION_FAILED : below().clCreateSubDevices(device, rest...);
  };
  table.clCreateCommandQueue = [](cl_context context, cl_device_id device, cl_bitfield properties, cl_int* code) {
    if (properties != 0 && is("no_out_of_order", device))
      return cl_command_queue{refuse(code, CL_INVALID_QUEUE_PROPERTIES)};
    return below().clCreateCommandQueue(context, device, properties, code);
  };
}

void limit_kernels(cl_icd_dispatch& table) {
  table.clBuildProgram = [](cl_program program, cl_uint count, const cl_device_id* devices, const char* given,
                            auto... rest) {
    cl_context context = context_of(program);
    const std::string options = given != nullptr ? given : "";
    if (is("no_compiler", context)) return CL_COMPILER_NOT_AVAILABLE;
    // The driver below has the host's byte order, so it cannot give the other's results.
    if (is("big_endian", context)) return CL_BUILD_PROGRAM_FAILURE;
    const size_t language = options.find("-cl-std=CL");
    if (language != std::string::npos &&
        (version_of(context) < 120 || options.substr(language + 10, 3) > dotted(version_of(context))))
      return CL_INVALID_BUILD_OPTIONS;
    return below().clBuildProgram(program, count, devices, given, rest...);
  };
  table.clCreateProgramWithSource = [](cl_context context, cl_uint count, const char** texts, const size_t* lengths,
                                       cl_int* code) {
    std::string source = is("embedded", context) ? "#pragma GCC poison long ulong double\n" : "";
    for (cl_uint i = 0; i < count; ++i)
      source += lengths != nullptr && lengths[i] != 0 ? std::string(texts[i], lengths[i]) : texts[i];
    const char* text = source.c_str();
    return below().clCreateProgramWithSource(context, 1, &text, nullptr, code);
  };
  table.clEnqueueNDRangeKernel = [](cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                                    const size_t* items, const size_t* group, auto... rest) {
    if (group != nullptr && group[0] > small_group && is("small", queue)) return CL_INVALID_WORK_ITEM_SIZE;
    return below().clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, items, group, rest...);
  };
}

void limit_memory(cl_icd_dispatch& table) {
  table.clCreateBuffer = [](cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* code) -> cl_mem {
    if (size > small_allocation && is("small", context)) return refuse(code, CL_INVALID_BUFFER_SIZE);
    if ((flags & host_access) != 0 && version_of(context) < 120) return refuse(code, CL_INVALID_VALUE);
    return below().clCreateBuffer(context, flags, size, host, code);
  };
  table.clCreateSubBuffer = [](cl_mem parent, cl_mem_flags flags, cl_uint type, const void* region, cl_int* code) {
    if (region != nullptr && static_cast<const cl_buffer_region*>(region)->origin % wide_alignment != 0 &&
        is("aligned", parent))
      return cl_mem{refuse(code, CL_MISALIGNED_SUB_BUFFER_OFFSET)};
    return below().clCreateSubBuffer(parent, flags, type, region, code);
  };
  table.clEnqueueMapBuffer = [](cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                                size_t offset, size_t size, cl_uint count, const cl_event* waits, cl_event* event,
                                cl_int* code) -> void* {
    if ((flags & CL_MAP_WRITE_INVALIDATE_REGION) != 0 && version_of(queue) < 120) return refuse(code, CL_INVALID_VALUE);
    return below().clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, count, waits, event, code);
  };
  table.clSVMAlloc = [](cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) -> void* {
    if ((flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0 && is("coarse", context)) return nullptr;
    if (is("nosvm", context) || (size > small_allocation && is("small", context))) return nullptr;
    return below().clSVMAlloc(context, flags, size, alignment);
  };
  table.clSVMFree = [](cl_context context, void* pointer) {
    if (!is("nosvm", context)) below().clSVMFree(context, pointer);
  };
  table.clGetMemObjectInfo = [](cl_mem object, cl_mem_info query, auto... rest) {
    const int version = version_of(object);
    const bool later =
        (query == CL_MEM_USES_SVM_POINTER && version < 200) || (query >= CL_MEM_PROPERTIES && version < 300);
    return later ? CL_INVALID_VALUE : below().clGetMemObjectInfo(object, query, rest...);
  };
}

void limit_extensions(cl_icd_dispatch& table) {
  table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
    return lacks_extensions(platform) ? nullptr : below().clGetExtensionFunctionAddressForPlatform(platform, name);
  };
  table.clCreateBufferWithProperties = [](cl_context context, const cl_mem_properties* list, cl_mem_flags flags,
                                          size_t size, void* host, cl_int* code) -> cl_mem {
    if (list != nullptr && *list != 0 && lacks_extensions(context)) return refuse(code, CL_INVALID_PROPERTY);
    return below().clCreateBufferWithProperties(context, list, flags, size, host, code);
  };
  table.clSetKernelExecInfo = [](cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void* value) {
    cl_context context = context_of(kernel);
    if (name > CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && lacks_extensions(context)) return CL_INVALID_VALUE;
    const bool wants_system = name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && value != nullptr &&
                              size == sizeof(cl_bool) && *static_cast<const cl_bool*>(value) != CL_FALSE;
    return wants_system && is("coarse", context) ? CL_INVALID_OPERATION
                                                 : below().clSetKernelExecInfo(kernel, name, size, value);
  };
}

void limit_images(cl_icd_dispatch& table) {
  table.clCreateImage = [](cl_context context, cl_mem_flags flags, const cl_image_format* format,
                           const cl_image_desc* shape, void* host, cl_int* code) -> cl_mem {
    if (is("no_images", context) || (shape->image_type == CL_MEM_OBJECT_IMAGE3D && is("embedded", context)))
      return refuse(code, CL_INVALID_OPERATION);
    if (is("no_formats", context)) return refuse(code, CL_IMAGE_FORMAT_NOT_SUPPORTED);
    return below().clCreateImage(context, flags, format, shape, host, code);
  };
  table.clGetSupportedImageFormats = [](cl_context context, cl_mem_flags flags, cl_uint type, cl_uint room,
                                        cl_image_format* formats, cl_uint* count) {
    const cl_int code = below().clGetSupportedImageFormats(context, flags, type, room, formats, count);
    if (count != nullptr && is("no_formats", context)) *count = 0;
    return code;
  };
}

}  // namespace

void enforce_limits(cl_icd_dispatch& table) {
  limit_contexts(table);
  limit_kernels(table);
  limit_memory(table);
  limit_extensions(table);
  limit_images(table);
}

}  // namespace lesser
