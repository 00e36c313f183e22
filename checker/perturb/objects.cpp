#include "checker/perturb/objects.hpp"

#include <unordered_map>
#include <utility>

#include "checker/perturb/block.hpp"
#include "checker/perturb/hooks.hpp"
#include "checker/perturb/scheduler.hpp"

namespace perturb {
namespace {

// Never destroyed, like all of the layer's state: calls still arrive while the process exits.
auto& records = *new std::unordered_map<const void*, std::weak_ptr<Object>>;

cl_int release_in_driver(Kind kind, void* handle) {
  switch (kind) {
    case Kind::context:
      return below().clReleaseContext(static_cast<cl_context>(handle));
    case Kind::queue:
      return below().clReleaseCommandQueue(static_cast<cl_command_queue>(handle));
    case Kind::memory:
      return below().clReleaseMemObject(static_cast<cl_mem>(handle));
    case Kind::event:
      return below().clReleaseEvent(static_cast<cl_event>(handle));
    case Kind::program:
      return below().clReleaseProgram(static_cast<cl_program>(handle));
    case Kind::kernel:
      return below().clReleaseKernel(static_cast<cl_kernel>(handle));
    case Kind::sampler:
      return below().clReleaseSampler(static_cast<cl_sampler>(handle));
  }
  return CL_INVALID_VALUE;
}

bool is_on_host(cl_context handle) {
  std::vector<cl_device_id> devices(checker::ask<cl_uint>(below().clGetContextInfo, handle, CL_CONTEXT_NUM_DEVICES));
  below().clGetContextInfo(handle, CL_CONTEXT_DEVICES, devices.size() * sizeof(cl_device_id), devices.data(), nullptr);
  return std::ranges::all_of(devices, [](cl_device_id device) {
    return (checker::ask<cl_device_type>(below().clGetDeviceInfo, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
  });
}

cl_int CL_API_CALL release_context(cl_context handle) {
  {
    const Lock lock;
    // Its enqueued frees and unmaps, and callbacks that release things, may not run later than the process ends.
    if (const auto context = find<Context>(handle); context && context->references == 1) settle(*context);
  }
  return release_object(Kind::context, handle);
}

template <auto retain, Kind kind, class Handle>
cl_int CL_API_CALL retain_handle(Handle handle) {
  {
    const Lock lock;
    // A query can hand out an object after its last release. That reference is still there to be taken over.
    if (const auto record = find_object(handle); record && record->kind == kind && record->references++ == 0) {
      record->self = record;
      return CL_SUCCESS;
    }
  }
  return (below().*retain)(handle);
}

template <Kind kind, class Handle>
cl_int CL_API_CALL release_handle(Handle handle) {
  return release_object(kind, handle);
}

// For objects of which the layer needs to know only that they exist.
template <auto create, Kind kind>
void count_creations(cl_icd_dispatch& table) {
  table.*create = [](auto first, auto... rest) {
    const auto handle = (below().*create)(first, rest...);
    if (handle == nullptr) return handle;
    const Lock lock;
    if constexpr (kind == Kind::context) {
      const auto context = std::make_shared<Context>();
      context->on_host = is_on_host(handle);
      adopt(context, kind, handle, nullptr);
    } else if (auto context = find<Context>(first)) {
      adopt(std::make_shared<Object>(), kind, handle, std::move(context));
    }
    return handle;
  };
}

}  // namespace

Object::~Object() {
  if (handle == nullptr) return;
  records.erase(handle);
  Lock::afterwards([kind = kind, handle = handle] { release_in_driver(kind, handle); });
}

void Context::enter() {
  if (std::this_thread::get_id() != first_thread && !on_scheduler_thread()) several_threads = true;
}

std::shared_ptr<Object> find_object(const void* handle) {
  const auto found = records.find(handle);
  return found == records.end() ? nullptr : found->second.lock();
}

void adopt(const std::shared_ptr<Object>& record, Kind kind, void* handle, std::shared_ptr<Context> context,
           bool given) {
  record->kind = kind;
  record->handle = handle;
  record->context = std::move(context);
  if (record->context) record->context->enter();
  if (given) {
    record->references = 1;
    record->self = record;
  }
  records[handle] = record;
}

cl_int release_object(Kind kind, void* handle) {
  {
    const Lock lock;
    if (const auto record = find_object(handle); record && record->kind == kind) {
      if (record->references == 0) return CL_INVALID_VALUE;
      if (--record->references == 0) {
        record->self.reset();
        return CL_SUCCESS;
      }
    }
  }
  return release_in_driver(kind, handle);
}

void hook_objects(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  count_creations<&Table::clCreateContext, Kind::context>(table);
  count_creations<&Table::clCreateContextFromType, Kind::context>(table);
  count_creations<&Table::clCreateProgramWithSource, Kind::program>(table);
  count_creations<&Table::clCreateProgramWithBinary, Kind::program>(table);
  count_creations<&Table::clCreateProgramWithIL, Kind::program>(table);
  count_creations<&Table::clCreateProgramWithBuiltInKernels, Kind::program>(table);
  count_creations<&Table::clLinkProgram, Kind::program>(table);
  count_creations<&Table::clCreateSampler, Kind::sampler>(table);
  count_creations<&Table::clCreateSamplerWithProperties, Kind::sampler>(table);

  table.clRetainContext = retain_handle<&Table::clRetainContext, Kind::context>;
  table.clRetainCommandQueue = retain_handle<&Table::clRetainCommandQueue, Kind::queue>;
  table.clRetainMemObject = retain_handle<&Table::clRetainMemObject, Kind::memory>;
  table.clRetainEvent = retain_handle<&Table::clRetainEvent, Kind::event>;
  table.clRetainProgram = retain_handle<&Table::clRetainProgram, Kind::program>;
  table.clRetainKernel = retain_handle<&Table::clRetainKernel, Kind::kernel>;
  table.clRetainSampler = retain_handle<&Table::clRetainSampler, Kind::sampler>;

  table.clReleaseContext = release_context;
  table.clReleaseMemObject = release_handle<Kind::memory>;
  table.clReleaseEvent = release_handle<Kind::event>;
  table.clReleaseProgram = release_handle<Kind::program>;
  table.clReleaseKernel = release_handle<Kind::kernel>;
  table.clReleaseSampler = release_handle<Kind::sampler>;
}

}  // namespace perturb
