// Calls that an older version of OpenCL does not have, and those for SVM on a device without it.
#include <cstdio>
#include <cstdlib>
#include <type_traits>

#include "tests/layers/lesser/lesser.hpp"

namespace lesser {
namespace {

using layer::below;

// The context or the queue whose version counts.
template <class Object>
auto owner_of(Object object) {
  cl_context context = nullptr;
  if constexpr (std::is_same_v<Object, cl_mem>) {
    if (object != nullptr) below().clGetMemObjectInfo(object, CL_MEM_CONTEXT, sizeof context, &context, nullptr);
    return context;
  } else if constexpr (std::is_same_v<Object, cl_kernel>) {
    if (object != nullptr) below().clGetKernelInfo(object, CL_KERNEL_CONTEXT, sizeof context, &context, nullptr);
    return context;
  } else if constexpr (std::is_same_v<Object, cl_event>) {
    below().clGetEventInfo(object, CL_EVENT_CONTEXT, sizeof context, &context, nullptr);
    return context;
  } else {
    return object;
  }
}

template <auto call, int since>
void remove(cl_icd_dispatch& table) {
  static const auto present = table.*call;
  table.*call = [](auto object, auto... rest) {
    if (version_of(owner_of(object)) < since) {
      std::fprintf(stderr, "lesser: a call of OpenCL %d.%d\n", since / 100, since / 10 % 10);
      std::abort();
    }
    if constexpr (since >= 200 && std::is_same_v<decltype(present(object, rest...)), cl_int>) {
      if (is("no_svm", owner_of(object))) return CL_INVALID_OPERATION;
    }
    return present(object, rest...);
  };
}

}  // namespace

void remove_later_calls(cl_icd_dispatch& table) {
  remove<&cl_icd_dispatch::clCreateSubBuffer, 110>(table);
  remove<&cl_icd_dispatch::clCreateUserEvent, 110>(table);
  remove<&cl_icd_dispatch::clEnqueueCopyBufferRect, 110>(table);
  remove<&cl_icd_dispatch::clEnqueueReadBufferRect, 110>(table);
  remove<&cl_icd_dispatch::clEnqueueWriteBufferRect, 110>(table);
  remove<&cl_icd_dispatch::clSetEventCallback, 110>(table);
  remove<&cl_icd_dispatch::clSetMemObjectDestructorCallback, 110>(table);
  remove<&cl_icd_dispatch::clCreateImage, 120>(table);
  remove<&cl_icd_dispatch::clCreateSubDevices, 120>(table);
  remove<&cl_icd_dispatch::clEnqueueBarrierWithWaitList, 120>(table);
  remove<&cl_icd_dispatch::clEnqueueFillBuffer, 120>(table);
  remove<&cl_icd_dispatch::clEnqueueMarkerWithWaitList, 120>(table);
  remove<&cl_icd_dispatch::clEnqueueMigrateMemObjects, 120>(table);
  remove<&cl_icd_dispatch::clEnqueueSVMFree, 200>(table);
  remove<&cl_icd_dispatch::clEnqueueSVMMap, 200>(table);
  remove<&cl_icd_dispatch::clEnqueueSVMMemFill, 200>(table);
  remove<&cl_icd_dispatch::clEnqueueSVMMemcpy, 200>(table);
  remove<&cl_icd_dispatch::clEnqueueSVMUnmap, 200>(table);
  remove<&cl_icd_dispatch::clSVMAlloc, 200>(table);
  remove<&cl_icd_dispatch::clSVMFree, 200>(table);
  remove<&cl_icd_dispatch::clSetKernelArgSVMPointer, 200>(table);
  remove<&cl_icd_dispatch::clSetKernelExecInfo, 200>(table);
  remove<&cl_icd_dispatch::clCloneKernel, 210>(table);
  remove<&cl_icd_dispatch::clEnqueueSVMMigrateMem, 210>(table);
  remove<&cl_icd_dispatch::clCreateBufferWithProperties, 300>(table);
}

}  // namespace lesser
