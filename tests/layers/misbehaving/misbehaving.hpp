// A layer that makes a driver misbehave, to test the harness and not the suites. Variables steer it:
//
//   MISBEHAVE               crash, wild_store, hang, exit, flood, error, corrupt, kill_supervisor or unkillable
//   MISBEHAVE_CALL          where: clEnqueueMapBuffer (the default), clGetDeviceIDs, clCreateContext, clReleaseContext,
//                           clReleaseProgram, clSetUserEventStatus, or load or exit; or one of these, with its misdeed:
//                             kernel (wild_store)                  on another thread, while a map waits
//                             clEnqueueReadBuffer (error)          once the driver has refused a read
//                             clSetKernelExecInfo (error)
//                             clSetEventCallback (corrupt)         the callback never comes
//                             clSVMFree (corrupt)                  it changes the allocation that was made first
//                             clCreateProgramWithSource (corrupt)  atomics become plain loads and stores
//                             clEnqueueNDRangeKernel (corrupt)     it returns only once the kernel has run
//   MISBEHAVE_OFFSET        only in a map at this offset, which is how a test picks one case
//   MISBEHAVE_AFTER_OFFSET  only in a process that has mapped at this offset before
//   MISBEHAVE_LOG           a file that gets the process's id, on a line, before each misdeed
//   MISBEHAVE_ONCE          only while that file does not exist
//   MISBEHAVE_NAME          the name of every device
//   MISBEHAVE_GPU           every device says that it is a GPU
//   MISBEHAVE_SHARED        a file that stands for a device which all processes share: a hang holds up all their maps,
//                           and other maps wait for the first hang
//   MISBEHAVE_EXCLUSIVE     such a file, for a device that gives contexts to one process at a time
//   MISBEHAVE_NO_SVM        every device says that it has no SVM
#pragma once

#include <cstdlib>
#include <string_view>

#include "checker/entry/layer.hpp"

namespace misbehaving {

inline std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// What is left for the call to do, where the misdeed lets it go on at all.
enum class Answer { honest, error, corrupt };

Answer misbehave_in(std::string_view call);
void wait_for_shared_device();
bool may_have_context();
void spoil_commands(cl_icd_dispatch& table);
void disguise_devices(cl_icd_dispatch& table);

}  // namespace misbehaving
