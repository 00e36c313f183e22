// Calls that an older version of OpenCL does not have, and those for SVM on a device without it.
#include <type_traits>

#include "tests/layers/lesser/lesser.hpp"

namespace lesser {
namespace {

template <auto call, int since>
void remove(cl_icd_dispatch& table, const char* its_name, Complaint complaint) {
  static const auto present = table.*call;
  static const char* const name = its_name;
  static const Complaint complain = complaint;
  table.*call = [](auto object, auto... rest) {
    if (version_of(object) < since) complain(name, "is a call that OpenCL " + dotted(version_of(object)) + " lacks");
    if constexpr (since >= 200 && std::is_same_v<decltype(present(object, rest...)), cl_int>) {
      if (is("nosvm", object)) return CL_INVALID_OPERATION;
    }
    return present(object, rest...);
  };
}

}  // namespace

#define REMOVE(call, since) remove<&cl_icd_dispatch::call, since>(table, #call, complaint)

void remove_later_calls(cl_icd_dispatch& table, Complaint complaint) {
  REMOVE(clCreateSubBuffer, 110);
  REMOVE(clCreateUserEvent, 110);
  REMOVE(clEnqueueCopyBufferRect, 110);
  REMOVE(clEnqueueReadBufferRect, 110);
  REMOVE(clEnqueueWriteBufferRect, 110);
  REMOVE(clSetEventCallback, 110);
  REMOVE(clSetMemObjectDestructorCallback, 110);
  REMOVE(clCreateImage, 120);
  REMOVE(clCreateSubDevices, 120);
  REMOVE(clEnqueueBarrierWithWaitList, 120);
  REMOVE(clEnqueueFillBuffer, 120);
  REMOVE(clEnqueueMarkerWithWaitList, 120);
  REMOVE(clEnqueueMigrateMemObjects, 120);
  REMOVE(clCreateCommandQueueWithProperties, 200);
  REMOVE(clEnqueueSVMFree, 200);
  REMOVE(clEnqueueSVMMap, 200);
  REMOVE(clEnqueueSVMMemFill, 200);
  REMOVE(clEnqueueSVMMemcpy, 200);
  REMOVE(clEnqueueSVMUnmap, 200);
  REMOVE(clSVMAlloc, 200);
  REMOVE(clSVMFree, 200);
  REMOVE(clSetKernelArgSVMPointer, 200);
  REMOVE(clSetKernelExecInfo, 200);
  REMOVE(clCloneKernel, 210);
  REMOVE(clEnqueueSVMMigrateMem, 210);
  REMOVE(clCreateBufferWithProperties, 300);
  REMOVE(clCreateImageWithProperties, 300);
}

#undef REMOVE

}  // namespace lesser
