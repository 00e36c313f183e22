// A library that is the OpenCL API itself, as a phone's libOpenCL.so or Apple's framework is: no loader can use it. It
// passes each call to the driver that DIRECT_DRIVER names. With ONLY_1_2, it exports no later function.
#include <CL/cl_icd.h>
#include <dlfcn.h>

#include <cstdlib>

namespace {

cl_api_clGetPlatformIDs driver_platforms() {
  const char* const name = std::getenv("DIRECT_DRIVER");
  void* const driver = name != nullptr ? dlopen(name, RTLD_LAZY) : nullptr;
  if (driver == nullptr) return nullptr;
  const auto find =
      reinterpret_cast<cl_api_clGetExtensionFunctionAddress>(dlsym(driver, "clGetExtensionFunctionAddress"));
  return reinterpret_cast<cl_api_clGetPlatformIDs>(find("clIcdGetPlatformIDsKHR"));
}

const cl_icd_dispatch* table = nullptr;

template <auto call, class Function>
struct Forwarder;

template <auto call, class Return, class... Parameters>
struct Forwarder<call, Return(Parameters...)> {
  static Return forward(Parameters... arguments) { return (table->*call)(arguments...); }
};

}  // namespace

#pragma GCC visibility push(default)

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id* platforms, cl_uint* num_platforms) {
  static const auto list = driver_platforms();
  cl_platform_id first = nullptr;
  if (list == nullptr || list(1, &first, nullptr) != CL_SUCCESS) return CL_PLATFORM_NOT_FOUND_KHR;
  table = *reinterpret_cast<const cl_icd_dispatch**>(first);
  return list(num_entries, platforms, num_platforms);
}

// The dynamic linker asks the resolver for the function, so that no signature is written out here.
#define EXPORT(name)                                                    \
  extern "C" [[gnu::visibility("hidden")]] auto resolve_##name() {      \
    return &Forwarder<&cl_icd_dispatch::name, decltype(name)>::forward; \
  }                                                                     \
  extern "C" [[gnu::ifunc("resolve_" #name), gnu::visibility("default")]] decltype(name) name;  // NOLINT(*-parentheses)

EXPORT(clBuildProgram)
EXPORT(clCreateBuffer)
EXPORT(clCreateCommandQueue)
EXPORT(clCreateContext)
EXPORT(clCreateImage)
EXPORT(clCreateKernel)
EXPORT(clCreateProgramWithBinary)
EXPORT(clCreateProgramWithSource)
EXPORT(clCreateSubBuffer)
EXPORT(clCreateSubDevices)
EXPORT(clCreateUserEvent)
EXPORT(clEnqueueBarrierWithWaitList)
EXPORT(clEnqueueCopyBuffer)
EXPORT(clEnqueueCopyBufferRect)
EXPORT(clEnqueueCopyBufferToImage)
EXPORT(clEnqueueCopyImage)
EXPORT(clEnqueueCopyImageToBuffer)
EXPORT(clEnqueueFillBuffer)
EXPORT(clEnqueueFillImage)
EXPORT(clEnqueueMapBuffer)
EXPORT(clEnqueueMapImage)
EXPORT(clEnqueueMarkerWithWaitList)
EXPORT(clEnqueueMigrateMemObjects)
EXPORT(clEnqueueNDRangeKernel)
EXPORT(clEnqueueReadBuffer)
EXPORT(clEnqueueReadBufferRect)
EXPORT(clEnqueueReadImage)
EXPORT(clEnqueueTask)
EXPORT(clEnqueueUnmapMemObject)
EXPORT(clEnqueueWriteBuffer)
EXPORT(clEnqueueWriteBufferRect)
EXPORT(clEnqueueWriteImage)
EXPORT(clFinish)
EXPORT(clFlush)
EXPORT(clGetCommandQueueInfo)
EXPORT(clGetContextInfo)
EXPORT(clGetDeviceIDs)
EXPORT(clGetDeviceInfo)
EXPORT(clGetEventInfo)
EXPORT(clGetExtensionFunctionAddressForPlatform)
EXPORT(clGetKernelInfo)
EXPORT(clGetKernelWorkGroupInfo)
EXPORT(clGetMemObjectInfo)
EXPORT(clGetPlatformInfo)
EXPORT(clGetProgramBuildInfo)
EXPORT(clGetProgramInfo)
EXPORT(clGetSupportedImageFormats)
EXPORT(clReleaseCommandQueue)
EXPORT(clReleaseContext)
EXPORT(clReleaseDevice)
EXPORT(clReleaseEvent)
EXPORT(clReleaseKernel)
EXPORT(clReleaseMemObject)
EXPORT(clReleaseProgram)
EXPORT(clRetainCommandQueue)
EXPORT(clRetainContext)
EXPORT(clRetainKernel)
EXPORT(clRetainMemObject)
EXPORT(clSetEventCallback)
EXPORT(clSetKernelArg)
EXPORT(clSetMemObjectDestructorCallback)
EXPORT(clSetUserEventStatus)
EXPORT(clWaitForEvents)
#ifndef ONLY_1_2
EXPORT(clCloneKernel)
EXPORT(clCreateBufferWithProperties)
EXPORT(clEnqueueSVMFree)
EXPORT(clEnqueueSVMMap)
EXPORT(clEnqueueSVMMemFill)
EXPORT(clEnqueueSVMMemcpy)
EXPORT(clEnqueueSVMMigrateMem)
EXPORT(clEnqueueSVMUnmap)
EXPORT(clSVMAlloc)
EXPORT(clSVMFree)
EXPORT(clSetContextDestructorCallback)
EXPORT(clSetKernelArgSVMPointer)
EXPORT(clSetKernelExecInfo)
#endif

#pragma GCC visibility pop
