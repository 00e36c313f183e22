// Every OpenCL call goes through `api`, which knows the call's name: for messages, and so that a crash or a hang can
// be laid at the call in flight. The loader is opened on first use, so a process that makes no call loads nothing.
//
//   check(api::clFinish(queue));                                      throws Refused unless it succeeds
//   cl_mem buffer = check(api::clCreateBuffer(context, 0, 64, nullptr));     errcode_ret is added
//   cl_mem buffer = api::clCreateBuffer.raw(context, 0, 64, nullptr, nullptr);
#pragma once

#include <array>
#include <atomic>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "harness/cl/extensions.hpp"
#include "harness/cl/taps.hpp"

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
  if (made.value == nullptr) throw Refused(made.call, std::string(made.call) + " returned NULL, with no error code.");
  return made.value;
}

// Told of each call before it starts, and with nullptr once it has returned, on the calling thread.
using CallObserver = void (*)(const char* call);
void observe_calls(CallObserver observer);
// Told of a kernel's name when it is enqueued, and with "" once a call that waits for commands has returned.
void observe_kernels(CallObserver observer);
void note_unfinished_kernel(const char* name);

// Where extension functions are looked up. A process uses one platform.
void use_platform(cl_platform_id platform);
// From here on a call or a flag that came after this version, 120 for OpenCL 1.2, is not passed to the driver, which
// may have a null pointer in its place. It throws Unsupported.
void use_version(int version);

// What a call's type does not say. Places count its arguments from 0.
struct CallFacts {
  bool extension = false;
  int since = 100;
  bool waits = false;  // For commands, always.
  int blocking_at = -1;
  int flags_at = -1;
  cl_bitfield later_flags = 0;  // Those that came with OpenCL 1.2.
};

namespace detail {

// All of a call that does not depend on its type.
class Entry {
 public:
  constexpr Entry(const char* name, CallFacts facts) : name_(name), facts_(facts) {}

  const char* name() const { return name_; }

 protected:
  using Invoker = std::uint64_t (*)(void* function, const std::uint64_t* arguments);

  std::uint64_t make_call(Invoker invoker, std::span<std::uint64_t> arguments) const;

 private:
  const char* name_;
  CallFacts facts_;
  mutable std::atomic<void*> address_ = nullptr;
  mutable std::atomic<const Signature*> signature_ = nullptr;
};

}  // namespace detail

template <class Pointer>
class Function;

template <class Return, class... Parameters>
class Function<Return(CL_API_CALL*)(Parameters...)> : public detail::Entry {
  using Pointer = Return(CL_API_CALL*)(Parameters...);

 public:
  using Entry::Entry;

  Return raw(Parameters... arguments) const {
    std::array numbers{to_number(arguments)...};
    return from_number<Return>(make_call(invoke, numbers));
  }

  template <class... Arguments>
  auto operator()(Arguments... arguments) const {
    if constexpr (std::is_invocable_v<Pointer, Arguments..., cl_int*>) {
      // A code that no call returns shows a driver that leaves errcode_ret alone.
      cl_int code = 1;
      const auto value = raw(arguments..., &code);
      return Made<Return>{{name(), code}, value};
    } else {
      return Outcome{name(), raw(arguments...)};
    }
  }

 private:
  static std::uint64_t invoke(void* function, const std::uint64_t* arguments) {
    return [&]<std::size_t... place>(std::index_sequence<place...>)->std::uint64_t {
      const auto call = [&] {
        return reinterpret_cast<Pointer>(function)(from_number<Parameters>(arguments[place])...);
      };
      if constexpr (std::is_void_v<Return>) {
        return call(), 0;
      } else {
        return to_number(call());
      }
    }
    (std::index_sequence_for<Parameters...>());
  }
};

namespace api {

inline constexpr cl_mem_flags host_access = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
inline constexpr cl_mem_flags any_access = CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY | host_access;

#define SVMCHECK_CORE(name, ...) inline constinit Function<decltype(&::name)> name(#name, {__VA_ARGS__})
#define SVMCHECK_EXTENSION(name, ...) \
  inline constinit Function<decltype(&::name)> name(#name, {.extension = true, __VA_ARGS__})
SVMCHECK_CORE(clBuildProgram);
SVMCHECK_CORE(clCloneKernel, .since = 210);
SVMCHECK_CORE(clCreateBuffer, .flags_at = 1, .later_flags = host_access);
SVMCHECK_CORE(clCreateBufferWithProperties, .since = 300);
SVMCHECK_CORE(clCreateCommandQueue);
SVMCHECK_CORE(clCreateContext);
SVMCHECK_CORE(clCreateImage, .since = 120);
SVMCHECK_CORE(clCreateKernel);
SVMCHECK_CORE(clCreateProgramWithBinary);
SVMCHECK_CORE(clCreateProgramWithSource);
SVMCHECK_CORE(clCreateSubBuffer, .since = 110, .flags_at = 1, .later_flags = host_access);
SVMCHECK_CORE(clCreateSubDevices, .since = 120);
SVMCHECK_CORE(clCreateUserEvent, .since = 110);
SVMCHECK_CORE(clEnqueueBarrierWithWaitList, .since = 120);
SVMCHECK_CORE(clEnqueueCopyBuffer);
SVMCHECK_CORE(clEnqueueCopyBufferRect, .since = 110);
SVMCHECK_CORE(clEnqueueCopyBufferToImage);
SVMCHECK_CORE(clEnqueueCopyImage);
SVMCHECK_CORE(clEnqueueCopyImageToBuffer);
SVMCHECK_CORE(clEnqueueFillBuffer, .since = 120);
SVMCHECK_CORE(clEnqueueFillImage, .since = 120);
SVMCHECK_CORE(clEnqueueMapBuffer, .blocking_at = 2, .flags_at = 3, .later_flags = CL_MAP_WRITE_INVALIDATE_REGION);
SVMCHECK_CORE(clEnqueueMapImage, .blocking_at = 2);
SVMCHECK_CORE(clEnqueueMarkerWithWaitList, .since = 120);
SVMCHECK_CORE(clEnqueueMigrateMemObjects, .since = 120);
SVMCHECK_CORE(clEnqueueNDRangeKernel);
SVMCHECK_CORE(clEnqueueReadBuffer, .blocking_at = 2);
SVMCHECK_CORE(clEnqueueReadBufferRect, .since = 110, .blocking_at = 2);
SVMCHECK_CORE(clEnqueueReadImage, .blocking_at = 2);
SVMCHECK_CORE(clEnqueueSVMFree, .since = 200);
SVMCHECK_CORE(clEnqueueSVMMap, .since = 200, .blocking_at = 1);
SVMCHECK_CORE(clEnqueueSVMMemFill, .since = 200);
SVMCHECK_CORE(clEnqueueSVMMemcpy, .since = 200, .blocking_at = 1);
SVMCHECK_CORE(clEnqueueSVMMigrateMem, .since = 210);
SVMCHECK_CORE(clEnqueueSVMUnmap, .since = 200);
SVMCHECK_CORE(clEnqueueTask);
SVMCHECK_CORE(clEnqueueUnmapMemObject);
SVMCHECK_CORE(clEnqueueWriteBuffer, .blocking_at = 2);
SVMCHECK_CORE(clEnqueueWriteBufferRect, .since = 110, .blocking_at = 2);
SVMCHECK_CORE(clEnqueueWriteImage, .blocking_at = 2);
SVMCHECK_CORE(clFinish, .waits = true);
SVMCHECK_CORE(clFlush);
SVMCHECK_CORE(clGetCommandQueueInfo);
SVMCHECK_CORE(clGetContextInfo);
SVMCHECK_CORE(clGetDeviceIDs);
SVMCHECK_CORE(clGetDeviceInfo);
SVMCHECK_CORE(clGetEventInfo);
SVMCHECK_CORE(clGetExtensionFunctionAddressForPlatform, .since = 120);
SVMCHECK_CORE(clGetKernelInfo);
SVMCHECK_CORE(clGetKernelWorkGroupInfo);
SVMCHECK_CORE(clGetMemObjectInfo);
SVMCHECK_CORE(clGetPlatformIDs);
SVMCHECK_CORE(clGetPlatformInfo);
SVMCHECK_CORE(clGetProgramBuildInfo);
SVMCHECK_CORE(clGetProgramInfo);
SVMCHECK_CORE(clGetSupportedImageFormats);
SVMCHECK_CORE(clReleaseCommandQueue);
SVMCHECK_CORE(clReleaseContext);
SVMCHECK_CORE(clReleaseDevice, .since = 120);
SVMCHECK_CORE(clReleaseEvent);
SVMCHECK_CORE(clReleaseKernel);
SVMCHECK_CORE(clReleaseMemObject);
SVMCHECK_CORE(clReleaseProgram);
SVMCHECK_CORE(clRetainCommandQueue);
SVMCHECK_CORE(clRetainContext);
SVMCHECK_CORE(clRetainKernel);
SVMCHECK_CORE(clRetainMemObject);
SVMCHECK_CORE(clSVMAlloc, .since = 200);
SVMCHECK_CORE(clSVMFree, .since = 200);
SVMCHECK_CORE(clSetContextDestructorCallback, .since = 300);
SVMCHECK_CORE(clSetEventCallback, .since = 110);
SVMCHECK_CORE(clSetKernelArg);
SVMCHECK_CORE(clSetKernelArgSVMPointer, .since = 200);
SVMCHECK_CORE(clSetKernelExecInfo, .since = 200);
SVMCHECK_CORE(clSetMemObjectDestructorCallback, .since = 110);
SVMCHECK_CORE(clSetUserEventStatus, .since = 110);
SVMCHECK_CORE(clWaitForEvents, .waits = true);
SVMCHECK_EXTENSION(clDeviceMemAllocINTEL);
SVMCHECK_EXTENSION(clEnqueueMemAdviseINTEL);
SVMCHECK_EXTENSION(clEnqueueMemFillINTEL);
SVMCHECK_EXTENSION(clEnqueueMemcpyINTEL, .blocking_at = 1);
SVMCHECK_EXTENSION(clGetMemAllocInfoINTEL);
SVMCHECK_EXTENSION(clHostMemAllocINTEL);
SVMCHECK_EXTENSION(clMemBlockingFreeINTEL);
SVMCHECK_EXTENSION(clMemFreeINTEL);
SVMCHECK_EXTENSION(clSetKernelArgMemPointerINTEL);
SVMCHECK_EXTENSION(clSharedMemAllocINTEL);
inline constinit Function<MigrateMemIntel*> clEnqueueMigrateMemINTEL("clEnqueueMigrateMemINTEL", {.extension = true});
inline constinit Function<SetKernelArgDevicePointer*> clSetKernelArgDevicePointerEXT("clSetKernelArgDevicePointerEXT",
                                                                                     {.extension = true});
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
