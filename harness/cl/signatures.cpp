#include "harness/cl/signatures.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>
#include <string>

namespace svmcheck::cl {
namespace {

// In the order of Role.
constexpr std::array role_names =
    std::to_array<std::string_view>({"none",        "platform", "device",    "context",   "queue",
                                     "mem",         "program",  "kernel",    "event",     "number",
                                     "code",        "blocking", "mem_flags", "map_flags", "migration_flags",
                                     "queue_flags", "constant", "address",   "triple",    "sizes",
                                     "devices",     "mems",     "events",    "addresses", "properties",
                                     "bytes",       "text",     "texts",     "region",    "image_format",
                                     "image_desc",  "answer",   "size_out",  "count_out", "devices_out",
                                     "event_out",   "code_out", "callback",  "opaque"});
static_assert(role_names.size() == static_cast<std::size_t>(Role::opaque) + 1);

// A line is the result's role, the call and its parameters. A parameter is NAME:ROLE, a role that is its own name, or
// the name of a number. An enqueue call also has a queue in front, and the three event arguments behind the rest.
constexpr std::string_view table = R"(
code clBuildProgram program count devices options:text callback opaque
kernel clCloneKernel kernel code_out
mem clCreateBuffer context mem_flags size host:address code_out
mem clCreateBufferWithProperties context properties mem_flags size host:address code_out
queue clCreateCommandQueue context device queue_flags code_out
context clCreateContext properties count devices callback opaque code_out
mem clCreateImage context mem_flags image_format image_desc host:address code_out
kernel clCreateKernel program name:text code_out
program clCreateProgramWithBinary context count devices lengths:sizes binaries:opaque statuses:opaque code_out
program clCreateProgramWithSource context count texts lengths:sizes code_out
mem clCreateSubBuffer mem mem_flags constant region code_out
code clCreateSubDevices device properties count devices_out count_out
event clCreateUserEvent context code_out
code clEnqueueBarrierWithWaitList
code clEnqueueCopyBuffer source:mem mem source_offset offset size
code clEnqueueCopyBufferRect source:mem mem source_origin:triple origin:triple extent:triple source_row_pitch source_slice_pitch row_pitch slice_pitch
code clEnqueueCopyBufferToImage source:mem mem source_offset origin:triple extent:triple
code clEnqueueCopyImage source:mem mem source_origin:triple origin:triple extent:triple
code clEnqueueCopyImageToBuffer source:mem mem source_origin:triple extent:triple offset
code clEnqueueFillBuffer mem pattern:bytes value_size offset size
code clEnqueueFillImage mem colour:bytes origin:triple extent:triple
address clEnqueueMapBuffer mem blocking map_flags offset size
address clEnqueueMapImage mem blocking map_flags origin:triple extent:triple row_pitch:size_out slice_pitch:size_out
code clEnqueueMarkerWithWaitList
code clEnqueueMigrateMemObjects count mems migration_flags
code clEnqueueNDRangeKernel kernel dimensions global_offset:sizes global_size:sizes local_size:sizes
code clEnqueueReadBuffer mem blocking offset size host:address
code clEnqueueReadBufferRect mem blocking origin:triple host_origin:triple extent:triple row_pitch slice_pitch host_row_pitch host_slice_pitch host:address
code clEnqueueReadImage mem blocking origin:triple extent:triple host_row_pitch host_slice_pitch host:address
code clEnqueueSVMFree count addresses callback opaque
code clEnqueueSVMMap blocking map_flags address size
code clEnqueueSVMMemFill address pattern:bytes value_size size
code clEnqueueSVMMemcpy blocking address source:address size
code clEnqueueSVMMigrateMem count addresses sizes migration_flags
code clEnqueueSVMUnmap address
code clEnqueueTask kernel
code clEnqueueUnmapMemObject mem address
code clEnqueueWriteBuffer mem blocking offset size host:address
code clEnqueueWriteBufferRect mem blocking origin:triple host_origin:triple extent:triple row_pitch slice_pitch host_row_pitch host_slice_pitch host:address
code clEnqueueWriteImage mem blocking origin:triple extent:triple host_row_pitch host_slice_pitch host:address
code clFinish queue
code clFlush queue
code clGetCommandQueueInfo queue constant value_size answer size_out
code clGetContextInfo context constant value_size answer size_out
code clGetDeviceIDs platform type count devices_out count_out
code clGetDeviceInfo device constant value_size answer size_out
code clGetEventInfo event constant value_size answer size_out
opaque clGetExtensionFunctionAddressForPlatform platform name:text
code clGetKernelInfo kernel constant value_size answer size_out
code clGetKernelWorkGroupInfo kernel device constant value_size answer size_out
code clGetMemObjectInfo mem constant value_size answer size_out
code clGetPlatformIDs count opaque count_out
code clGetPlatformInfo platform constant value_size answer size_out
code clGetProgramBuildInfo program device constant value_size answer size_out
code clGetProgramInfo program constant value_size answer size_out
code clGetSupportedImageFormats context mem_flags constant count opaque count_out
code clReleaseCommandQueue queue
code clReleaseContext context
code clReleaseDevice device
code clReleaseEvent event
code clReleaseKernel kernel
code clReleaseMemObject mem
code clReleaseProgram program
code clRetainCommandQueue queue
code clRetainContext context
code clRetainKernel kernel
code clRetainMemObject mem
address clSVMAlloc context mem_flags size alignment
none clSVMFree context address
code clSetContextDestructorCallback context callback opaque
code clSetEventCallback event code callback opaque
code clSetKernelArg kernel index value_size bytes
code clSetKernelArgSVMPointer kernel index address
code clSetKernelExecInfo kernel constant value_size bytes
code clSetMemObjectDestructorCallback mem callback opaque
code clSetUserEventStatus event code
code clWaitForEvents count events
address clDeviceMemAllocINTEL context device properties size alignment code_out
code clEnqueueMemAdviseINTEL address size advice
code clEnqueueMemFillINTEL address pattern:bytes value_size size
code clEnqueueMemcpyINTEL blocking address source:address size
code clEnqueueMigrateMemINTEL address size migration_flags
code clGetMemAllocInfoINTEL context address constant value_size answer size_out
address clHostMemAllocINTEL context properties size alignment code_out
code clMemBlockingFreeINTEL context address
code clMemFreeINTEL context address
code clSetKernelArgDevicePointerEXT kernel index address_on_device
code clSetKernelArgMemPointerINTEL kernel index address
address clSharedMemAllocINTEL context device properties size alignment code_out
)";

// Cuts the first part off `text`.
std::string_view take_until(std::string_view& text, char end) {
  const std::string_view part = text.substr(0, text.find(end));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

Parameter parameter_from(std::string_view word) {
  const std::string_view name = take_until(word, ':');
  const auto* const role = std::ranges::find(role_names, word.empty() ? name : word);
  return {name, role == role_names.end() ? Role::number : static_cast<Role>(role - role_names.begin())};
}

Signature signature_from(std::string_view line) {
  const Role result = parameter_from(take_until(line, ' ')).role;
  Signature signature{take_until(line, ' '), result};
  signature.enqueues = signature.name.starts_with("clEnqueue");
  signature.extension = signature.name.ends_with("INTEL") || signature.name.ends_with("EXT");
  const auto add = [&](std::string_view words) {
    while (!words.empty()) signature.parameters.push_back(parameter_from(take_until(words, ' ')));
  };
  add(signature.enqueues ? "queue" : "");
  add(line);
  if (signature.enqueues) add(result == Role::code ? "waits events event_out" : "waits events event_out code_out");
  return signature;
}

}  // namespace

const Signature& signature_of(std::string_view call) {
  // Never destroyed: a driver's thread may make a call at any time.
  static const auto* const signatures = [] {
    auto* const all = new std::map<std::string_view, Signature>;
    for (std::string_view rest = table.substr(1); !rest.empty();) {
      const Signature signature = signature_from(take_until(rest, '\n'));
      all->emplace(signature.name, signature);
    }
    return all;
  }();
  const auto found = signatures->find(call);
  if (found == signatures->end()) throw std::logic_error(std::string(call) + " has no signature");
  return found->second;
}

}  // namespace svmcheck::cl
