// Every OpenCL call goes through `api`, which knows the call's name: for messages, and so that a crash or a hang can
// be laid at the call in flight. The loader is opened on first use, so a process that makes no call loads nothing.
//
//   check(api::clFinish(queue));                                      throws Refused unless it succeeds
//   cl_mem buffer = check(api::clCreateBuffer(context, 0, 64, nullptr));     errcode_ret is added
//   cl_mem buffer = api::clCreateBuffer.raw(context, 0, 64, nullptr, nullptr);
#pragma once

#include <atomic>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "harness/cl/extensions.hpp"

namespace svmcheck::cl {

// What a call returned.
struct Outcome {
  const char* call = "";
  cl_int code = CL_SUCCESS;

  bool ok() const { return code == CL_SUCCESS; }
};

template <class T>
struct Made : Outcome {
  T value{};
};

// A valid call that did not succeed.
class Refused : public std::runtime_error {
 public:
  explicit Refused(Outcome outcome, const std::string& detail = "");
  Refused(const char* call, const std::string& message) : std::runtime_error(message), outcome_{call} {}
  const char* call() const { return outcome_.call; }
  Outcome outcome() const { return outcome_; }

 private:
  Outcome outcome_;
};

// The device does not claim what a case needs; what() is the reason.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Returns the call's name.
inline const char* check(Outcome outcome) {
  if (!outcome.ok()) throw Refused(outcome);
  return outcome.call;
}

template <class T>
T check(Made<T> made) {
  check(static_cast<Outcome>(made));
  if (made.value == nullptr) throw Refused(made.call, std::string(made.call) + " reported success and returned NULL.");
  return made.value;
}

// Told of each call before it starts, and with nullptr once it has returned, on the calling thread.
using CallObserver = void (*)(const char* call);
void observe_calls(CallObserver observer);

// Where extension functions are looked up. A process uses one platform.
void use_platform(cl_platform_id platform);
// The path of the loader in use. Throws when there is none.
std::string loader_path();

namespace detail {

void* find_function(const char* name, bool extension);

struct InFlight {
  explicit InFlight(const char* call);
  ~InFlight();
};

}  // namespace detail

template <class Pointer>
class Function {
 public:
  constexpr Function(const char* name, bool extension) : name_(name), extension_(extension) {}

  const char* name() const { return name_; }

  template <class... Arguments>
  auto raw(Arguments... arguments) const {
    if (address_ == nullptr) address_ = detail::find_function(name_, extension_);
    const detail::InFlight in_flight(name_);
    return reinterpret_cast<Pointer>(address_.load())(arguments...);
  }

  template <class... Arguments>
  auto operator()(Arguments... arguments) const {
    if constexpr (std::is_invocable_v<Pointer, Arguments..., cl_int*>) {
      // A code that no call returns shows a driver that leaves errcode_ret alone.
      cl_int code = 1;
      const auto value = raw(arguments..., &code);
      return Made<std::remove_const_t<decltype(value)>>{{name_, code}, value};
    } else {
      return Outcome{name_, raw(arguments...)};
    }
  }

 private:
  const char* name_;
  bool extension_;
  mutable std::atomic<void*> address_ = nullptr;
};

namespace api {

#define SVMCHECK_CORE(name) inline constinit Function<decltype(&::name)> name(#name, false)
#define SVMCHECK_EXTENSION(name) inline constinit Function<decltype(&::name)> name(#name, true)
SVMCHECK_CORE(clBuildProgram);
SVMCHECK_CORE(clCloneKernel);
SVMCHECK_CORE(clCreateBuffer);
SVMCHECK_CORE(clCreateBufferWithProperties);
SVMCHECK_CORE(clCreateCommandQueue);
SVMCHECK_CORE(clCreateContext);
SVMCHECK_CORE(clCreateImage);
SVMCHECK_CORE(clCreateKernel);
SVMCHECK_CORE(clCreateProgramWithSource);
SVMCHECK_CORE(clCreateSubBuffer);
SVMCHECK_CORE(clCreateSubDevices);
SVMCHECK_CORE(clCreateUserEvent);
SVMCHECK_CORE(clEnqueueBarrierWithWaitList);
SVMCHECK_CORE(clEnqueueCopyBuffer);
SVMCHECK_CORE(clEnqueueCopyBufferRect);
SVMCHECK_CORE(clEnqueueFillBuffer);
SVMCHECK_CORE(clEnqueueMapBuffer);
SVMCHECK_CORE(clEnqueueMapImage);
SVMCHECK_CORE(clEnqueueMarkerWithWaitList);
SVMCHECK_CORE(clEnqueueMigrateMemObjects);
SVMCHECK_CORE(clEnqueueNDRangeKernel);
SVMCHECK_CORE(clEnqueueReadBuffer);
SVMCHECK_CORE(clEnqueueReadBufferRect);
SVMCHECK_CORE(clEnqueueReadImage);
SVMCHECK_CORE(clEnqueueSVMFree);
SVMCHECK_CORE(clEnqueueSVMMap);
SVMCHECK_CORE(clEnqueueSVMMemFill);
SVMCHECK_CORE(clEnqueueSVMMemcpy);
SVMCHECK_CORE(clEnqueueSVMMigrateMem);
SVMCHECK_CORE(clEnqueueSVMUnmap);
SVMCHECK_CORE(clEnqueueUnmapMemObject);
SVMCHECK_CORE(clEnqueueWriteBuffer);
SVMCHECK_CORE(clEnqueueWriteBufferRect);
SVMCHECK_CORE(clEnqueueWriteImage);
SVMCHECK_CORE(clFinish);
SVMCHECK_CORE(clFlush);
SVMCHECK_CORE(clGetDeviceIDs);
SVMCHECK_CORE(clGetDeviceInfo);
SVMCHECK_CORE(clGetEventInfo);
SVMCHECK_CORE(clGetExtensionFunctionAddressForPlatform);
SVMCHECK_CORE(clGetKernelWorkGroupInfo);
SVMCHECK_CORE(clGetMemObjectInfo);
SVMCHECK_CORE(clGetPlatformIDs);
SVMCHECK_CORE(clGetPlatformInfo);
SVMCHECK_CORE(clGetProgramBuildInfo);
SVMCHECK_CORE(clReleaseCommandQueue);
SVMCHECK_CORE(clReleaseContext);
SVMCHECK_CORE(clReleaseDevice);
SVMCHECK_CORE(clReleaseEvent);
SVMCHECK_CORE(clReleaseKernel);
SVMCHECK_CORE(clReleaseMemObject);
SVMCHECK_CORE(clReleaseProgram);
SVMCHECK_CORE(clRetainMemObject);
SVMCHECK_CORE(clSVMAlloc);
SVMCHECK_CORE(clSVMFree);
SVMCHECK_CORE(clSetEventCallback);
SVMCHECK_CORE(clSetKernelArg);
SVMCHECK_CORE(clSetKernelArgSVMPointer);
SVMCHECK_CORE(clSetKernelExecInfo);
SVMCHECK_CORE(clSetMemObjectDestructorCallback);
SVMCHECK_CORE(clSetUserEventStatus);
SVMCHECK_CORE(clWaitForEvents);
SVMCHECK_EXTENSION(clDeviceMemAllocINTEL);
SVMCHECK_EXTENSION(clEnqueueMemAdviseINTEL);
SVMCHECK_EXTENSION(clEnqueueMemFillINTEL);
SVMCHECK_EXTENSION(clEnqueueMemcpyINTEL);
SVMCHECK_EXTENSION(clGetMemAllocInfoINTEL);
SVMCHECK_EXTENSION(clHostMemAllocINTEL);
SVMCHECK_EXTENSION(clMemBlockingFreeINTEL);
SVMCHECK_EXTENSION(clMemFreeINTEL);
SVMCHECK_EXTENSION(clSetKernelArgMemPointerINTEL);
SVMCHECK_EXTENSION(clSharedMemAllocINTEL);
inline constinit Function<MigrateMemIntel*> clEnqueueMigrateMemINTEL("clEnqueueMigrateMemINTEL", true);
inline constinit Function<SetKernelArgDevicePointer*> clSetKernelArgDevicePointerEXT("clSetKernelArgDevicePointerEXT",
                                                                                     true);
#undef SVMCHECK_CORE
#undef SVMCHECK_EXTENSION

}  // namespace api

// Where and how a command is enqueued.
struct On {
  cl_command_queue queue = nullptr;
  cl_bool blocking = CL_FALSE;  // Ignored by commands that cannot block.
  cl_uint wait_count = 0;
  const cl_event* waits = nullptr;
  cl_event* event = nullptr;

  On signalling(cl_event* done) const { return {queue, blocking, wait_count, waits, done}; }
  On behind(const cl_event* list, cl_uint count = 1) const { return {queue, blocking, count, list, event}; }
};

// The last three arguments of every enqueue call.
#define SVMCHECK_EVENTS(on) (on).wait_count, (on).waits, (on).event

}  // namespace svmcheck::cl
