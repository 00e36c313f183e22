// Contexts, queues and samplers; and the retains and releases of all objects.
#include "checker/checks/report.hpp"
#include "checker/os/modules.hpp"
#include "checker/tracking/hooks.hpp"
#include "checker/tracking/order.hpp"

namespace checker {
namespace {

using Table = cl_icd_dispatch;

cl_device_svm_capabilities svm_of(cl_device_id device) {
  return ask<cl_device_svm_capabilities>(driver.clGetDeviceInfo, device, CL_DEVICE_SVM_CAPABILITIES);
}

void adopt_context(const Call& call, cl_context handle) {
  os::adopt_new_modules(true);
  // Every object of a driver starts with a pointer to its table.
  os::note_driver_at(reinterpret_cast<uintptr_t>((*reinterpret_cast<const Table* const*>(handle))->clGetContextInfo));
  std::vector<cl_device_id> devices(ask<cl_uint>(driver.clGetContextInfo, handle, CL_CONTEXT_NUM_DEVICES));
  driver.clGetContextInfo(handle, CL_CONTEXT_DEVICES, devices.size() * sizeof(cl_device_id), devices.data(), nullptr);
  const auto context = std::make_shared<Context>();
  for (cl_device_id device : devices) {
    context->platform = ask<cl_platform_id>(driver.clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
    context->svm |= svm_of(device);
    if ((ask<cl_device_type>(driver.clGetDeviceInfo, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) == 0)
      context->on_host = false;
    note_device(ask_text(driver.clGetDeviceInfo, device, CL_DEVICE_NAME),
                ask_text(driver.clGetDeviceInfo, device, CL_DRIVER_VERSION));
  }
  const Lock lock;
  if (devices.size() > 1) note_use("multi_device");
  adopt(context, "a context", handle, call.origin(), nullptr);
}

template <auto create>
void track_contexts(Table& table, const char* name) {
  static const char* const call_name = name;
  table.*create = [](auto... arguments) {
    const Call call(call_name);
    cl_context handle = (driver.*create)(arguments...);
    if (handle != nullptr) adopt_context(call, handle);
    return handle;
  };
}

template <auto create>
void track_queues(Table& table, const char* name) {
  static const char* const call_name = name;
  table.*create = [](cl_context context, cl_device_id device, auto... rest) {
    const Call call(call_name);
    cl_command_queue handle = (driver.*create)(context, device, rest...);
    if (handle == nullptr) return handle;
    const auto queue = std::make_shared<Queue>();
    queue->svm = svm_of(device);
    queue->in_order = (ask<cl_command_queue_properties>(driver.clGetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES) &
                       CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
    const Lock lock;
    if (!queue->in_order) note_use("out_of_order");
    // A default queue on the device is handed out again.
    if (const auto known = find<Queue>(handle); known && known->references > 0) return ++known->references, handle;
    if (auto owner = find<Context>(context)) adopt(queue, "a queue", handle, call.origin(), std::move(owner));
    return handle;
  };
}

template <auto create>
void track_samplers(Table& table, const char* name) {
  static const char* const call_name = name;
  table.*create = [](cl_context context, auto... rest) {
    const Call call(call_name);
    cl_sampler handle = (driver.*create)(context, rest...);
    const Lock lock;
    if (auto owner = find<Context>(context); owner && handle != nullptr)
      adopt(std::make_shared<Sampler>(), "a sampler", handle, call.origin(), std::move(owner));
    return handle;
  };
}

template <auto query>
void track_discovery(Table& table) {
  table.*query = [](auto... arguments) {
    const Call call("");
    const cl_int status = (driver.*query)(arguments...);
    os::adopt_new_modules(true);
    return status;
  };
}

template <class Record, auto retain, auto release>
void track_references(Table& table, const char* release_name) {
  static const char* const call_name = release_name;
  constexpr bool keeps_last_reference = std::is_same_v<Record, Event>;
  table.*retain = [](auto handle) {
    {
      const Lock lock;
      // A query or a callback can hand out an object after its last release.
      if (const auto record = find<Record>(handle); record && record->references++ == 0) {
        record->self = record;
        if constexpr (std::is_same_v<Record, Memory>) ++record->block->memory_objects;
        if (keeps_last_reference) return CL_SUCCESS;
      }
    }
    return (driver.*retain)(handle);
  };
  table.*release = [](auto handle) {
    const Call call(call_name);
    {
      const Lock lock;
      const auto record = find<Record>(handle);
      if (record && record->references == 0) {
        report(Finding("released_too_often", call.origin(),
                       std::string("The program releases ") + record->noun + " that it no longer holds.")
                   .also("made", record->made));
        return CL_SUCCESS;
      }
      if (record && --record->references == 0) {
        record->let_go();
        record->self.reset();
        if (keeps_last_reference) return CL_SUCCESS;
      }
    }
    return (driver.*release)(handle);
  };
}

}  // namespace

void track_objects(Table& table) {
  track_discovery<&Table::clGetPlatformIDs>(table);
  track_discovery<&Table::clGetPlatformInfo>(table);
  track_discovery<&Table::clGetDeviceIDs>(table);
  track_contexts<&Table::clCreateContext>(table, "clCreateContext");
  track_contexts<&Table::clCreateContextFromType>(table, "clCreateContextFromType");
  track_queues<&Table::clCreateCommandQueue>(table, "clCreateCommandQueue");
  track_queues<&Table::clCreateCommandQueueWithProperties>(table, "clCreateCommandQueueWithProperties");
  track_samplers<&Table::clCreateSampler>(table, "clCreateSampler");
  track_samplers<&Table::clCreateSamplerWithProperties>(table, "clCreateSamplerWithProperties");

  track_references<Context, &Table::clRetainContext, &Table::clReleaseContext>(table, "clReleaseContext");
  track_references<Queue, &Table::clRetainCommandQueue, &Table::clReleaseCommandQueue>(table, "clReleaseCommandQueue");
  track_references<Memory, &Table::clRetainMemObject, &Table::clReleaseMemObject>(table, "clReleaseMemObject");
  track_references<Event, &Table::clRetainEvent, &Table::clReleaseEvent>(table, "clReleaseEvent");
  track_references<Program, &Table::clRetainProgram, &Table::clReleaseProgram>(table, "clReleaseProgram");
  track_references<Kernel, &Table::clRetainKernel, &Table::clReleaseKernel>(table, "clReleaseKernel");
  track_references<Sampler, &Table::clRetainSampler, &Table::clReleaseSampler>(table, "clReleaseSampler");
}

}  // namespace checker
