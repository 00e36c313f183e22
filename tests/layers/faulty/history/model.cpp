#include "tests/layers/faulty/history/model.hpp"

#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <string_view>
#include <utility>

#include "tests/layers/faulty/emulation/buffers.hpp"
#include "tests/layers/faulty/emulation/kernels.hpp"
#include "tests/layers/faulty/emulation/scheduling.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history {
namespace {

template <class Record>
using Handles = std::map<const void*, std::shared_ptr<Record>>;

struct Model {
  std::recursive_mutex mutex;
  Handles<Context> contexts;
  Handles<Queue> queues;
  Handles<Kernel> kernels;
  Handles<View> views;
  Handles<Store> allocations;
};
Model& model = *new Model;  // Outlives the driver's threads.

template <class Record>
std::shared_ptr<Record> find_in(const Handles<Record>& handles, const void* handle) {
  const auto lock = lock_model();
  const auto found = handles.find(handle);
  return found == handles.end() ? nullptr : found->second;
}

template <class Record>
void retain_in(const Handles<Record>& handles, const void* handle) {
  const auto lock = lock_model();
  if (const auto record = find_in(handles, handle)) ++record->references;
}

template <class Record, class Burial>
void release_in(Handles<Record>& handles, const void* handle, const Burial& bury) {
  const auto lock = lock_model();
  const auto record = find_in(handles, handle);
  if (!record || --record->references > 0) return;
  record->died = now();
  handles.erase(handle);
  bury(record);
  record->bug_notes.reset();
}

ContextRef context_record(cl_context handle) {
  ContextRef& context = model.contexts[handle];
  if (!context) context = std::make_shared<Context>();
  return context;
}

StoreRef new_store(cl_context context, Backing backing, size_t size, cl_mem_flags flags, void* host) {
  auto store = std::make_shared<Store>();
  store->backing = backing;
  store->context = context_record(context);
  store->size = size;
  store->flags = flags;
  store->host = static_cast<unsigned char*>(host);
  store->context->stores[store->born] = store;
  if (store->over_host_pointer()) return store;
  const auto block = store->context->freed_blocks.extract({backing, std::bit_ceil(size)});
  if (!block.empty()) store->predecessor = block.mapped();
  return store;
}

void bury_store(const StoreRef& store) {
  store->died = now();
  store->context->stores.erase(store->born);
  if (watchers.store_died) watchers.store_died(store);
  if (!store->over_host_pointer()) {
    store->context->freed_blocks[{store->backing, std::bit_ceil(store->size)}] = {store->born, store->size,
                                                                                  store->flags, store->launched};
  }
  store->open_maps.clear();
  store->spoilt.clear();
  store->bug_notes.reset();
}

void* note_allocation(cl_context context, Backing backing, cl_mem_flags flags, void* base) {
  const AllocationRef allocation = allocation_at(base);
  if (!allocation) return base;
  const auto lock = lock_model();
  const StoreRef store = model.allocations[base] = new_store(context, backing, allocation->size, flags, base);
  store->allocation = allocation;
  if (watchers.store_born) watchers.store_born(store);
  return base;
}

ViewRef new_view(cl_mem handle, Form form, const Span& span, const ViewRef& parent) {
  ViewRef view = model.views[handle] = std::make_shared<View>();
  view->handle = handle;
  view->form = form;
  view->span = span;
  view->parent = parent;
  view->read_only = has_flag(handle, CL_MEM_READ_ONLY);
  span.store->views.push_back(view);
  return view;
}

void announce(const ViewRef& view) {
  if (!view->parent && !view->span.store->allocation && watchers.store_born) watchers.store_born(view->span.store);
  if (watchers.view_born) watchers.view_born(view);
}

// PoCL 7.1 crashes when a native kernel is given a buffer that has sub-buffers, so there each is located while new.
unsigned char* locate_on_pocl(cl_context context, cl_mem buffer) {
  const std::vector<cl_device_id> devices = devices_of(context);
  if (devices.empty()) return nullptr;
  cl_device_id device = devices.front();
  static const bool pocl = [device] {
    auto* platform = ask<cl_platform_id>(below().clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
    const auto name = ask<std::array<char, 256>>(below().clGetPlatformInfo, platform, CL_PLATFORM_NAME);
    return std::string_view(name.data()) == "Portable Computing Language";
  }();
  cl_command_queue queue = pocl ? below().clCreateCommandQueue(context, device, 0, nullptr) : nullptr;
  if (queue == nullptr) return nullptr;
  void* address = nullptr;
  run_task(queue, {{buffer}, [&](void* const* addresses) { address = addresses[0]; }});
  below().clReleaseCommandQueue(queue);
  return static_cast<unsigned char*>(address);
}

template <class Call>
void note_buffer(const Call& call) {
  unsigned char* located = locate_on_pocl(call.context, call.result);
  const auto lock = lock_model();
  void* host = (call.flags & CL_MEM_USE_HOST_PTR) != 0 ? call.host : nullptr;
  Span span{find_allocation(host), 0, call.size};
  if (span.store) span.offset = span.store->allocation->offset_of(host);
  if (!span.store) span.store = new_store(call.context, Backing::buffer, call.size, call.flags, host);
  span.store->located = located;
  if (span.end() <= span.store->size) announce(new_view(call.result, Form::buffer, span, nullptr));
}

void note_sub_buffer(const CreateSubBuffer& call) {
  const auto lock = lock_model();
  const ViewRef parent = find_view(call.parent);
  if (!parent || call.region == nullptr) return;
  const auto& region = *static_cast<const cl_buffer_region*>(call.region);
  if (region.origin > parent->span.width || region.size > parent->span.width - region.origin) return;
  const Span span{parent->span.store, parent->span.offset + region.origin, region.size};
  announce(new_view(call.result, Form::sub_buffer, span, parent));
}

template <class Call>
void note_image(const Call& call) {
  const auto lock = lock_model();
  const cl_image_desc& shape = *call.shape;
  const auto info = [&](cl_image_info name) {
    return std::max<size_t>(1, ask<size_t>(below().clGetImageInfo, call.result, name));
  };
  const bool lines = shape.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  const size_t pixel = info(CL_IMAGE_ELEMENT_SIZE);
  Span span{nullptr, 0, shape.image_width * pixel, lines ? shape.image_array_size : info(CL_IMAGE_HEIGHT)};
  span.row_pitch = std::max({span.width, shape.image_row_pitch, lines ? shape.image_slice_pitch : 0});
  if (shape.image_type == CL_MEM_OBJECT_IMAGE3D) span.slices = shape.image_depth;
  if (shape.image_type == CL_MEM_OBJECT_IMAGE2D_ARRAY) span.slices = shape.image_array_size;
  span.slice_pitch = std::max(span.rows * span.row_pitch, shape.image_slice_pitch);

  const ViewRef parent = find_view(shape.buffer);
  if (parent) {
    span.store = parent->span.store;
    span.offset = parent->span.offset;
    if (span.end() > span.store->size) return;
  } else if ((call.flags & CL_MEM_USE_HOST_PTR) != 0) {
    span.store = new_store(call.context, Backing::host_image, span.end(), call.flags, call.host);
  } else {
    span.store = new_store(call.context, Backing::private_image, span.end(), call.flags, nullptr);
  }
  const ViewRef view = new_view(call.result, Form::image, span, parent);
  view->pixel = pixel;
  view->array_of_lines = lines;
  announce(view);
}

void follow_memory() {
  on<SvmAlloc>([](auto& call) {
    const bool fine = (call.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
    return note_allocation(call.context, fine ? Backing::fine : Backing::coarse, call.flags, call.run());
  });
  on<UsmHostAlloc>([](auto& call) { return note_allocation(call.context, Backing::usm_host, 0, call.run()); });
  on<UsmDeviceAlloc>([](auto& call) { return note_allocation(call.context, Backing::usm_device, 0, call.run()); });
  on<UsmSharedAlloc>([](auto& call) { return note_allocation(call.context, Backing::usm_shared, 0, call.run()); });
  edit<SvmFree, UsmFree, UsmBlockingFree>([](auto& call) { release_in(model.allocations, call.pointer, bury_store); });
  edit<SvmEnqueueFree>([](auto& call) {
    if (call.callback != nullptr || call.pointers == nullptr) return;
    for (cl_uint i = 0; i < call.count; ++i) release_in(model.allocations, call.pointers[i], bury_store);
  });
  upon_success<CreateBuffer, CreateBufferWithProperties>([](auto& call) { note_buffer(call); });
  upon_success<CreateSubBuffer>([](auto& call) { note_sub_buffer(call); });
  upon_success<CreateImage, CreateImageWithProperties>([](auto& call) {
    if (call.shape != nullptr) note_image(call);
  });
  upon_success<RetainBuffer>([](auto& call) { retain_in(model.views, call.buffer); });
  edit<ReleaseBuffer>([](auto& call) {
    release_in(model.views, call.buffer, [](const ViewRef& view) {
      const StoreRef& store = view->span.store;
      std::erase(store->views, view);
      if (watchers.view_died) watchers.view_died(view);
      if (store->views.empty() && !store->allocation) bury_store(store);
    });
  });
}

void follow_queues() {
  upon_success<CreateQueue, CreateQueueWithProperties>([](auto& call) {
    const auto properties =
        ask<cl_command_queue_properties>(below().clGetCommandQueueInfo, call.result, CL_QUEUE_PROPERTIES);
    const auto lock = lock_model();
    const QueueRef queue = model.queues[call.result] = std::make_shared<Queue>();
    queue->handle = call.result;
    queue->context = context_record(call.context);
    queue->in_order = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
    queue->context->queues.push_back(queue);
  });
  upon_success<RetainQueue>([](auto& call) { retain_in(model.queues, call.handle); });
  edit<ReleaseQueue>([](auto& call) {
    release_in(model.queues, call.handle, [](const QueueRef& queue) {
      std::erase(queue->context->queues, queue);
      if (watchers.queue_died) watchers.queue_died(*queue);
      queue->pending.clear();
    });
  });
}

void follow_contexts() {
  upon_success<CreateContext>([](auto& call) {
    const auto lock = lock_model();
    model.contexts[call.result] = std::make_shared<Context>();
  });
  upon_success<RetainContext>([](auto& call) { retain_in(model.contexts, call.handle); });
  edit<ReleaseContext>([](auto& call) {
    release_in(model.contexts, call.handle, [](const ContextRef& context) {
      if (watchers.context_died) watchers.context_died(*context);
    });
  });
}

Kernel& new_kernel(cl_kernel handle) {
  const KernelRef& kernel = model.kernels[handle] = std::make_shared<Kernel>();
  kernel->handle = handle;
  return *kernel;
}

void note_kernel_argument(cl_kernel handle, cl_uint index, const ViewRef& view, const void* pointer) {
  const auto lock = lock_model();
  const KernelRef kernel = find_kernel(handle);
  if (!kernel) return;
  kernel->arguments.erase(index);
  const StoreRef store = view ? view->span.store : find_allocation(pointer);
  if (!store) return;
  const bool read_only = view ? view->read_only : (store->flags & CL_MEM_READ_ONLY) != 0;
  kernel->arguments[index] = {
      view ? view->span : whole(store), view, true, !read_only, Reach::direct, index, pointer, now()};
}

void follow_kernels() {
  upon_success<CreateKernel>([](auto& call) {
    const auto lock = lock_model();
    new_kernel(call.result);
  });
  upon_success<CloneKernel>([](auto& call) {
    const auto lock = lock_model();
    Kernel& clone = new_kernel(call.result);
    if (const KernelRef original = find_kernel(call.kernel)) clone.arguments = original->arguments;
  });
  upon_success<SetArg>([](auto& call) {
    cl_mem handle = nullptr;
    if (call.value != nullptr && call.size == sizeof handle) std::memcpy(&handle, call.value, sizeof handle);
    note_kernel_argument(call.kernel, call.index, find_view(handle), nullptr);
  });
  upon_success<SetSvmArg, SetUsmArg>(
      [](auto& call) { note_kernel_argument(call.kernel, call.index, nullptr, call.pointer); });
  upon_success<SetExecInfo>([](auto& call) {
    const auto lock = lock_model();
    if (const KernelRef kernel = find_kernel(call.kernel)) kernel->declared_at = now();
  });
  upon_success<RetainKernel>([](auto& call) { retain_in(model.kernels, call.handle); });
  edit<ReleaseKernel>([](auto& call) {
    release_in(model.kernels, call.handle, [](const KernelRef& kernel) {
      if (watchers.kernel_died) watchers.kernel_died(kernel);
    });
  });
}

}  // namespace

Moment now() {
  static std::atomic<Moment> clock = 0;
  return ++clock;
}

std::unique_lock<std::recursive_mutex> lock_model() { return std::unique_lock(model.mutex); }

void follow_objects() {
  track_kernels();
  follow_memory();
  follow_queues();
  follow_contexts();
  follow_kernels();
}

ViewRef find_view(cl_mem handle) { return find_in(model.views, handle); }
QueueRef find_queue(cl_command_queue handle) { return find_in(model.queues, handle); }
KernelRef find_kernel(cl_kernel handle) { return find_in(model.kernels, handle); }

StoreRef find_allocation(const void* pointer) {
  const AllocationRef allocation = allocation_at(pointer);
  return allocation ? find_in(model.allocations, allocation->base) : nullptr;
}

StoreRef host_store(const void* pointer, size_t size) {
  auto store = std::make_shared<Store>();
  store->size = size;
  store->host = static_cast<unsigned char*>(const_cast<void*>(pointer));
  return store;
}

}  // namespace faulty::history
