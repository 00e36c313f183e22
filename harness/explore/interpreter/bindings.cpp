#include "harness/explore/interpreter/bindings.hpp"

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "harness/explore/reference.hpp"

namespace svmcheck::explore {
namespace {

template <class Result, class... Parameters>
Binding bind_opencl(const char* name, const cl::Function<Result(CL_API_CALL*)(Parameters...)>& function) {
  return [=, &function](std::span<const Number> given) -> Number {
    // A program leaves out errcode_ret.
    cl_int code = CL_SUCCESS;
    std::array<Number, sizeof...(Parameters)> values{};
    values.back() = to_number(&code);
    std::copy_n(given.begin(), std::min(given.size(), values.size()), values.begin());
    const auto call = [&]<std::size_t... places>(std::index_sequence<places...>) {
      return function.raw(from_number<Parameters>(values[places])...);
    };
    const std::index_sequence_for<Parameters...> all;
    if constexpr (std::is_pointer_v<Result>) {
      const Result made = call(all);
      return to_number(check(cl::Made<Result>{{name, code}, made}));
    } else if constexpr (std::is_void_v<Result>) {
      return call(all), 0;
    } else {
      return check(cl::Outcome{name, call(all)}), 0;
    }
  };
}

void map_and_unmap(cl_command_queue queue, cl_mem buffer, cl_map_flags flags, std::size_t offset, std::size_t size) {
  void* mapped = check(cl::api::clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, offset, size, 0, nullptr, nullptr));
  check(cl::api::clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr));
}

void svm_map_and_unmap(cl_command_queue queue, void* pointer, cl_map_flags flags, std::size_t size) {
  check(cl::api::clEnqueueSVMMap(queue, CL_TRUE, flags, pointer, size, 0, nullptr, nullptr));
  check(cl::api::clEnqueueSVMUnmap(queue, pointer, 0, nullptr, nullptr));
}

cl_mem make_image(cl_context context, cl_mem_flags flags, std::size_t width, std::size_t rows, std::size_t slices,
                  std::size_t row_pitch, std::size_t slice_pitch, cl_mem buffer, void* host) {
  const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
  const cl_mem_object_type type = buffer != nullptr ? CL_MEM_OBJECT_IMAGE1D_BUFFER
                                  : slices > 1      ? CL_MEM_OBJECT_IMAGE3D
                                  : rows > 1        ? CL_MEM_OBJECT_IMAGE2D
                                                    : CL_MEM_OBJECT_IMAGE1D;
  cl_uint count = 0;
  check(cl::api::clGetSupportedImageFormats(context, CL_MEM_READ_WRITE, type, 0, nullptr, &count));
  std::vector<cl_image_format> formats(count);
  if (count > 0)
    check(cl::api::clGetSupportedImageFormats(context, CL_MEM_READ_WRITE, type, count, formats.data(), nullptr));
  const auto fits = [&](const cl_image_format& each) { return std::memcmp(&each, &format, sizeof format) == 0; };
  if (std::none_of(formats.begin(), formats.end(), fits))
    throw cl::Unsupported("the device lists no such image of four unsigned bytes a pixel");
  cl_image_desc shape{type, width, rows, slices, 0, row_pitch, slice_pitch};
  shape.buffer = buffer;
  return check(cl::api::clCreateImage(context, flags, &format, &shape, host));
}

}  // namespace

const Binding& function_named(const std::string& name) {
#define SVMCHECK_OPENCL(name) \
  { #name, bind_opencl(#name, cl::api::name) }
#define SVMCHECK_HOST(name) \
  { #name, bind_call(&(name)) }
  static const std::unordered_map<std::string, Binding> functions{
      SVMCHECK_OPENCL(clCloneKernel),
      SVMCHECK_OPENCL(clCreateBuffer),
      SVMCHECK_OPENCL(clCreateBufferWithProperties),
      SVMCHECK_OPENCL(clCreateCommandQueue),
      SVMCHECK_OPENCL(clCreateSubBuffer),
      SVMCHECK_OPENCL(clDeviceMemAllocINTEL),
      SVMCHECK_OPENCL(clEnqueueBarrierWithWaitList),
      SVMCHECK_OPENCL(clEnqueueCopyBuffer),
      SVMCHECK_OPENCL(clEnqueueCopyBufferRect),
      SVMCHECK_OPENCL(clEnqueueCopyBufferToImage),
      SVMCHECK_OPENCL(clEnqueueCopyImageToBuffer),
      SVMCHECK_OPENCL(clEnqueueFillBuffer),
      SVMCHECK_OPENCL(clEnqueueFillImage),
      SVMCHECK_OPENCL(clEnqueueMapBuffer),
      SVMCHECK_OPENCL(clEnqueueMapImage),
      SVMCHECK_OPENCL(clEnqueueMarkerWithWaitList),
      SVMCHECK_OPENCL(clEnqueueMemFillINTEL),
      SVMCHECK_OPENCL(clEnqueueMemcpyINTEL),
      SVMCHECK_OPENCL(clEnqueueMigrateMemINTEL),
      SVMCHECK_OPENCL(clEnqueueMigrateMemObjects),
      SVMCHECK_OPENCL(clEnqueueNDRangeKernel),
      SVMCHECK_OPENCL(clEnqueueReadBuffer),
      SVMCHECK_OPENCL(clEnqueueReadBufferRect),
      SVMCHECK_OPENCL(clEnqueueReadImage),
      SVMCHECK_OPENCL(clEnqueueSVMFree),
      SVMCHECK_OPENCL(clEnqueueSVMMap),
      SVMCHECK_OPENCL(clEnqueueSVMMemFill),
      SVMCHECK_OPENCL(clEnqueueSVMMemcpy),
      SVMCHECK_OPENCL(clEnqueueSVMMigrateMem),
      SVMCHECK_OPENCL(clEnqueueSVMUnmap),
      SVMCHECK_OPENCL(clEnqueueUnmapMemObject),
      SVMCHECK_OPENCL(clEnqueueWriteBuffer),
      SVMCHECK_OPENCL(clEnqueueWriteBufferRect),
      SVMCHECK_OPENCL(clEnqueueWriteImage),
      SVMCHECK_OPENCL(clFinish),
      SVMCHECK_OPENCL(clGetMemObjectInfo),
      SVMCHECK_OPENCL(clHostMemAllocINTEL),
      SVMCHECK_OPENCL(clMemBlockingFreeINTEL),
      SVMCHECK_OPENCL(clReleaseCommandQueue),
      SVMCHECK_OPENCL(clReleaseEvent),
      SVMCHECK_OPENCL(clReleaseKernel),
      SVMCHECK_OPENCL(clReleaseMemObject),
      SVMCHECK_OPENCL(clSVMAlloc),
      SVMCHECK_OPENCL(clSVMFree),
      SVMCHECK_OPENCL(clSetKernelArg),
      SVMCHECK_OPENCL(clSetKernelArgDevicePointerEXT),
      SVMCHECK_OPENCL(clSetKernelArgMemPointerINTEL),
      SVMCHECK_OPENCL(clSetKernelArgSVMPointer),
      SVMCHECK_OPENCL(clSetKernelExecInfo),
      SVMCHECK_OPENCL(clSharedMemAllocINTEL),
      SVMCHECK_OPENCL(clWaitForEvents),
      SVMCHECK_HOST(make_image),
      SVMCHECK_HOST(map_and_unmap),
      SVMCHECK_HOST(svm_map_and_unmap),
      SVMCHECK_HOST(model_fill),
      SVMCHECK_HOST(model_mix),
      SVMCHECK_HOST(model_records),
      SVMCHECK_HOST(model_rect),
      SVMCHECK_HOST(model_update),
      SVMCHECK_HOST(store_link),
      SVMCHECK_HOST(write_pattern),
      SVMCHECK_HOST(write_poison),
      {"memcpy",
       bind_call([](void* target, const void* source, std::size_t size) { std::memcpy(target, source, size); })},
  };
#undef SVMCHECK_OPENCL
#undef SVMCHECK_HOST
  return functions.at(name);
}

}  // namespace svmcheck::explore
