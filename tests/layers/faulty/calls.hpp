// OpenCL calls as structs of their arguments, in order, so that a bug can name the one argument that it gets wrong.
// run() passes the call down with the arguments as they then stand.
#pragma once

#include "checker/entry/layer.hpp"

#define FAULTY_SLOT(function)               \
  decltype(cl_icd_dispatch::function) next; \
  static auto& slot() { return hooked_table->function; }

#define FAULTY_CALL(function, ...) \
  FAULTY_SLOT(function)            \
  auto run() const { return next(__VA_ARGS__); }

// These return an object and report through `error`. run() returns the status, so one handler fits both styles.
#define FAULTY_CREATION(Result, function, ...) \
  cl_int* error;                               \
  FAULTY_SLOT(function)                        \
  Result result = nullptr;                     \
  cl_int run() {                               \
    cl_int status = CL_SUCCESS;                \
    result = next(__VA_ARGS__, &status);       \
    return status;                             \
  }

namespace faulty {

using layer::below;
using Destructor = void(CL_CALLBACK*)(cl_mem, void*);

inline cl_icd_dispatch* hooked_table = nullptr;

struct FindExtension {
  cl_platform_id platform;
  const char* name;
  FAULTY_CALL(clGetExtensionFunctionAddressForPlatform, platform, name)
};

struct CreateContext {
  const cl_context_properties* properties;
  cl_uint count;
  const cl_device_id* devices;
  void(CL_CALLBACK* notify)(const char*, const void*, size_t, void*);
  void* user_data;
  FAULTY_CREATION(cl_context, clCreateContext, properties, count, devices, notify, user_data)
};

struct CreateBuffer {
  cl_context context;
  cl_mem_flags flags;
  size_t size;
  void* host;
  FAULTY_CREATION(cl_mem, clCreateBuffer, context, flags, size, host)
};

struct CreateBufferWithProperties {
  cl_context context;
  const cl_mem_properties* properties;
  cl_mem_flags flags;
  size_t size;
  void* host;
  FAULTY_CREATION(cl_mem, clCreateBufferWithProperties, context, properties, flags, size, host)
};

struct CreateSubBuffer {
  cl_mem parent;
  cl_mem_flags flags;
  cl_buffer_create_type type;
  const void* region;
  FAULTY_CREATION(cl_mem, clCreateSubBuffer, parent, flags, type, region)
};

struct CreateImage {
  cl_context context;
  cl_mem_flags flags;
  const cl_image_format* format;
  const cl_image_desc* shape;
  void* host;
  FAULTY_CREATION(cl_mem, clCreateImage, context, flags, format, shape, host)
};

struct RetainBuffer {
  cl_mem buffer;
  FAULTY_CALL(clRetainMemObject, buffer)
};

struct ReleaseBuffer {
  cl_mem buffer;
  FAULTY_CALL(clReleaseMemObject, buffer)
};

struct SetDestructor {
  cl_mem buffer;
  Destructor callback;
  void* user_data;
  FAULTY_CALL(clSetMemObjectDestructorCallback, buffer, callback, user_data)
};

struct GetBufferInfo {
  cl_mem buffer;
  cl_uint name;
  size_t size;
  void* value;
  size_t* size_out;
  FAULTY_CALL(clGetMemObjectInfo, buffer, name, size, value, size_out)
};

struct GetDeviceInfo {
  cl_device_id device;
  cl_uint name;
  size_t size;
  void* value;
  size_t* size_out;
  FAULTY_CALL(clGetDeviceInfo, device, name, size, value, size_out)
};

struct GetEventInfo {
  cl_event event;
  cl_uint name;
  size_t size;
  void* value;
  size_t* size_out;
  FAULTY_CALL(clGetEventInfo, event, name, size, value, size_out)
};

struct CreateUserEvent {
  cl_context context;
  FAULTY_CREATION(cl_event, clCreateUserEvent, context)
};

struct SetUserEvent {
  cl_event event;
  cl_int status;
  FAULTY_CALL(clSetUserEventStatus, event, status)
};

struct Finish {
  cl_command_queue queue;
  FAULTY_CALL(clFinish, queue)
};

struct WaitForEvents {
  cl_uint count;
  const cl_event* events;
  FAULTY_CALL(clWaitForEvents, count, events)
};

struct SvmAlloc {
  cl_context context;
  cl_svm_mem_flags flags;
  size_t size;
  cl_uint alignment;
  FAULTY_CALL(clSVMAlloc, context, flags, size, alignment)
};

struct SvmFree {
  cl_context context;
  void* pointer;
  FAULTY_CALL(clSVMFree, context, pointer)
};

struct CreateProgram {
  cl_context context;
  cl_uint count;
  const char** strings;
  const size_t* lengths;
  FAULTY_CREATION(cl_program, clCreateProgramWithSource, context, count, strings, lengths)
};

struct CreateKernel {
  cl_program program;
  const char* name;
  FAULTY_CREATION(cl_kernel, clCreateKernel, program, name)
};

struct CreateAllKernels {
  cl_program program;
  cl_uint capacity;
  cl_kernel* kernels;
  cl_uint* count_out;
  FAULTY_CALL(clCreateKernelsInProgram, program, capacity, kernels, count_out)
};

struct CloneKernel {
  cl_kernel kernel;
  FAULTY_CREATION(cl_kernel, clCloneKernel, kernel)
};

struct SetArg {
  cl_kernel kernel;
  cl_uint index;
  size_t size;
  const void* value;
  FAULTY_CALL(clSetKernelArg, kernel, index, size, value)
};

struct SetSvmArg {
  cl_kernel kernel;
  cl_uint index;
  const void* pointer;
  FAULTY_CALL(clSetKernelArgSVMPointer, kernel, index, pointer)
};

struct SetExecInfo {
  cl_kernel kernel;
  cl_kernel_exec_info name;
  size_t size;
  const void* value;
  FAULTY_CALL(clSetKernelExecInfo, kernel, name, size, value)
};

}  // namespace faulty
