#include "tests/layers/faulty/emulation/buffers.hpp"

#include <functional>
#include <utility>

#include "tests/layers/faulty/emulation/registry.hpp"
#include "tests/layers/faulty/extension_calls.hpp"

namespace faulty {
namespace {

Registry<BufferRecord> buffer_records;
Registry<std::vector<cl_device_id>> context_devices;

void run_on_own_queue(cl_mem buffer, const std::function<void(cl_command_queue)>& enqueue) {
  const auto context = buffer_info<cl_context>(buffer, CL_MEM_CONTEXT);
  const std::vector<cl_device_id> devices = devices_of(context);
  if (devices.empty()) return;
  cl_command_queue queue = below().clCreateCommandQueue(context, devices.front(), 0, nullptr);
  enqueue(queue);
  below().clFinish(queue);
  below().clReleaseCommandQueue(queue);
}

}  // namespace

void track_buffers() {
  static bool installed = false;
  if (std::exchange(installed, true)) return;
  upon_success<CreateBuffer, CreateBufferWithProperties, CreateSubBuffer, CreateImage>(
      [](auto& call) { buffer_records.set(call.result, {.references = 1}); });
  upon_success<CreateSubBuffer>([](auto& call) {
    buffer_records.with(call.parent, [](BufferRecord& record) { record.has_sub_buffers = true; });
  });
  upon_success<RetainBuffer>(
      [](auto& call) { buffer_records.with(call.buffer, [](BufferRecord& record) { ++record.references; }); });
  // Before the driver frees the handle, which another thread may then be given.
  edit<ReleaseBuffer>(
      [](auto& call) { buffer_records.with(call.buffer, [](BufferRecord& record) { --record.references; }); });
}

BufferRecord record_of(cl_mem buffer) { return buffer_records.get(buffer); }

void* device_address_of(cl_mem buffer) {
  std::vector<cl_ulong> addresses(devices_of(buffer_info<cl_context>(buffer, CL_MEM_CONTEXT)).size());
  if (addresses.empty()) return nullptr;
  below().clGetMemObjectInfo(buffer, mem_device_address, addresses.size() * sizeof(cl_ulong), addresses.data(),
                             nullptr);
  return reinterpret_cast<void*>(addresses.front());
}

void track_contexts() {
  upon_success<CreateContext>(
      [](auto& call) { context_devices.set(call.result, std::vector(call.devices, call.devices + call.count)); });
}

std::vector<cl_device_id> devices_of(cl_context context) { return context_devices.get(context); }

void wipe_in_turn(cl_command_queue queue, cl_mem buffer) {
  const cl_uchar zero = 0;
  below().clEnqueueFillBuffer(queue, buffer, &zero, 1, 0, size_of(buffer), 0, nullptr, nullptr);
}

void wipe(cl_mem buffer) {
  run_on_own_queue(buffer, [buffer](cl_command_queue queue) { wipe_in_turn(queue, buffer); });
}

cl_mem duplicate(cl_mem buffer) {
  const size_t size = size_of(buffer);
  cl_mem copy = below().clCreateBuffer(buffer_info<cl_context>(buffer, CL_MEM_CONTEXT), 0, size, nullptr, nullptr);
  run_on_own_queue(copy, [=](cl_command_queue queue) {
    below().clEnqueueCopyBuffer(queue, buffer, copy, 0, 0, size, 0, nullptr, nullptr);
  });
  return copy;
}

}  // namespace faulty
