// Owners of OpenCL objects.
#pragma once

#include <utility>

#include "harness/cl/api.hpp"

namespace svmcheck::cl {

template <class T, auto& release>
class Handle {
 public:
  Handle() = default;
  explicit Handle(T object) : object_(object) {}
  Handle(Handle&& other) noexcept : object_(other.give_up()) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Handle() { reset(); }

  T get() const { return object_; }
  // For a call that returns the object through an argument, or takes a list of one.
  T* address() { return &object_; }
  T give_up() { return std::exchange(object_, nullptr); }
  Outcome reset() noexcept {
    try {
      return object_ != nullptr ? release(give_up()) : Outcome{};
    } catch (const std::exception&) {
      return {"release", CL_INVALID_OPERATION};
    }
  }

 private:
  T object_ = nullptr;
};

using Buffer = Handle<cl_mem, api::clReleaseMemObject>;
using Event = Handle<cl_event, api::clReleaseEvent>;
using Kernel = Handle<cl_kernel, api::clReleaseKernel>;
using Program = Handle<cl_program, api::clReleaseProgram>;
using Queue = Handle<cl_command_queue, api::clReleaseCommandQueue>;
using SubDevice = Handle<cl_device_id, api::clReleaseDevice>;

// One fixed-size answer of a clGet...Info call: query<size_t>(api::clGetMemObjectInfo, buffer, CL_MEM_SIZE).
template <class T, class Call, class... Arguments>
T query(const Call& call, Arguments... arguments) {
  T value{};
  check(call(arguments..., sizeof(T), static_cast<void*>(&value), nullptr));
  return value;
}

}  // namespace svmcheck::cl
