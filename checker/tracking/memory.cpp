// The making and the end of buffers, sub-buffers and images.
#include "checker/checks/frees.hpp"
#include "checker/checks/host_access.hpp"
#include "checker/checks/reach.hpp"
#include "checker/checks/report.hpp"
#include "checker/entry/device_address.hpp"
#include "checker/tracking/hooks.hpp"
#include "checker/tracking/order.hpp"

namespace checker {
namespace {

constexpr cl_mem_flags immutable_flag = 1 << 6;
// The largest OpenCL type. Drivers work in place on memory that is so aligned.
constexpr size_t full_alignment = 128;

struct Request {
  cl_context context;
  cl_mem_flags flags;
  void* host_ptr;
};

void note_kind(const Request& request, const Block& block) {
  if ((request.flags & immutable_flag) != 0) note_use("immutable");
  if ((request.flags & CL_MEM_ALLOC_HOST_PTR) != 0) note_use("alloc_host_ptr");
  if ((request.flags & CL_MEM_COPY_HOST_PTR) != 0) note_use("copy_host_ptr");
  if ((request.flags & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)) == 0) note_use("buffer");
  if ((request.flags & CL_MEM_USE_HOST_PTR) == 0) return;
  if (block.storage == Storage::svm && !block.host_visible) return note_use("svm_coarse_buffer");
  note_use(address_of(request.host_ptr) % full_alignment == 0 ? "use_host_ptr" : "use_host_ptr_unaligned");
}

void adopt_view(const Origin& origin, cl_mem handle, const std::shared_ptr<Memory>& memory,
                std::shared_ptr<Context> context) {
  adopt(memory, "a memory object", handle, origin, std::move(context));
  ++memory->block->memory_objects;
}

// `solid` is false for an image between whose rows the program may keep other things.
void adopt_storage(const Call& call, cl_mem handle, const std::shared_ptr<Memory>& memory, const Request& request,
                   size_t size, bool solid) {
  const auto context = find<Context>(request.context);
  if (!context) return;
  enter(*context, call);
  const Origin origin = call.origin();
  const uintptr_t host = (request.flags & CL_MEM_USE_HOST_PTR) != 0 ? address_of(request.host_ptr) : 0;
  memory->flags = request.flags;
  memory->block = block_at(host);
  if (memory->block && memory->block->context == context) {
    memory->range = Span::at(host - memory->block->address, size).within(memory->block->whole());
  } else {
    const bool is_image = memory->element != 0;
    memory->range = {0, size};
    memory->block.reset(new Block{.noun = host != 0 ? (is_image ? "a USE_HOST_PTR image" : "a USE_HOST_PTR buffer")
                                                    : (is_image ? "an image" : "a buffer"),
                                  .made = origin,
                                  .context = context,
                                  .size = size,
                                  .host_view = host});
    if (host != 0) start_watching_host_ptr(*memory->block, solid);
    if (request.host_ptr != nullptr && !is_image) note_pointers(*memory->block, 0, Span::at(request.host_ptr, size));
  }
  note_kind(request, *memory->block);
  adopt_view(origin, handle, memory, context);
  refresh_watches(*memory->block);
}

cl_mem adopt_buffer(const Call& call, cl_mem handle, const Request& request, size_t size, bool has_address) {
  if (handle == nullptr) return nullptr;
  const auto address =
      has_address ? ask<cl_ulong>(driver.clGetMemObjectInfo, handle, device_address::address_query) : 0;
  const Lock lock;
  const auto memory = std::make_shared<Memory>();
  adopt_storage(call, handle, memory, request, size, true);
  if (has_address) note_use("device_address");
  // A processor's device address can be the host's own pointer, which then names host memory.
  if (address != 0 && memory->block && memory->block->host_view == 0) {
    memory->block->address = static_cast<uintptr_t>(address);
    addressable_blocks()[memory->block->address] = memory->block;
  }
  return handle;
}

cl_mem CL_API_CALL create_sub_buffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type, const void* info,
                                     cl_int* error) {
  const Call call("clCreateSubBuffer");
  cl_mem handle = driver.clCreateSubBuffer(buffer, flags, type, info, error);
  if (handle == nullptr || info == nullptr) return handle;
  flags = ask<cl_mem_flags>(driver.clGetMemObjectInfo, handle, CL_MEM_FLAGS);
  const Lock lock;
  if (const auto parent = find<Memory>(buffer)) {
    const auto& region = *static_cast<const cl_buffer_region*>(info);
    const auto memory = std::make_shared<Memory>();
    memory->block = parent->block;
    memory->parent = parent;
    memory->flags = flags;
    memory->range = Span::at(parent->range.begin + region.origin, region.size).within(parent->range);
    note_use("sub_buffer");
    adopt_view(call.origin(), handle, memory, parent->context);
  }
  return handle;
}

cl_mem adopt_image(const Call& call, cl_mem handle, const Request& request, const cl_image_desc* description) {
  if (handle == nullptr || description == nullptr) return handle;
  const cl_mem_object_type type = description->image_type;
  const auto image = std::make_shared<Memory>();
  image->element = std::max<size_t>(ask<size_t>(driver.clGetImageInfo, handle, CL_IMAGE_ELEMENT_SIZE), 1);
  image->rows_are_layers = type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  const bool is_flat = type == CL_MEM_OBJECT_IMAGE1D || type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
  const size_t extent[] = {description->image_width,
                           image->rows_are_layers ? description->image_array_size
                           : is_flat              ? 1
                                                  : description->image_height,
                           type == CL_MEM_OBJECT_IMAGE3D         ? description->image_depth
                           : type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? description->image_array_size
                                                                 : 1};
  Pitches& pitches = image->pitches;
  pitches = host_pitches(*image, {description->image_row_pitch, description->image_slice_pitch});
  if (pitches.row == 0) pitches.row = extent[0] * image->element;
  if (pitches.slice == 0) pitches.slice = pitches.row * extent[1];
  const size_t corner[3] = {};
  const Shape whole(0, corner, extent, pitches, image->element);

  const Lock lock;
  note_use("images");
  image->parent = find<Memory>(description->buffer);
  if (!image->parent) return adopt_storage(call, handle, image, request, whole.bounds().end, whole.solid()), handle;
  if (image->parent->element != 0) pitches = image->parent->pitches;
  image->block = image->parent->block;
  image->range = image->parent->range;
  image->flags = request.flags;
  adopt_view(call.origin(), handle, image, image->parent->context);
  return handle;
}

// A driver may know an allocation only by the pointer that it gave, which padding has moved.
cl_int CL_API_CALL get_memory_info(cl_mem handle, cl_mem_info name, size_t capacity, void* value, size_t* size_out) {
  const cl_int status = driver.clGetMemObjectInfo(handle, name, capacity, value, size_out);
  if (status != CL_SUCCESS || name != CL_MEM_USES_SVM_POINTER || value == nullptr) return status;
  const Lock lock;
  const auto memory = find<Memory>(handle);
  if (memory && !memory->parent && memory->range.begin == 0 && memory->block->storage == Storage::svm &&
      address_of(memory->block->from_driver) != memory->block->address)
    *static_cast<cl_bool*>(value) = CL_TRUE;
  return status;
}

// Pipes and the objects of graphics libraries are not judged.
template <auto... creators>
void leave_alone(cl_icd_dispatch& table) {
  const auto hook = [&]<auto create>() {
    table.*create = [](auto... arguments) {
      cl_mem handle = (driver.*create)(arguments...);
      const Lock lock;
      forget(handle);
      return handle;
    };
  };
  (hook.template operator()<creators>(), ...);
}

struct Destructor {
  void(CL_CALLBACK* function)(cl_mem, void*);
  void* data;
  std::weak_ptr<Memory> memory;
};

// The object is gone, and so are its commands.
void CL_CALLBACK tell_of_destruction(cl_mem handle, void* own) {
  const std::unique_ptr<Destructor> destructor(static_cast<Destructor*>(own));
  if (const Lock lock; const auto memory = destructor->memory.lock()) {
    Commands users;
    for (const Use* use : memory->block->uses) {
      if (use->memory == memory || (use->memory && use->memory->parent == memory))
        users.push_back(pending_commands().at(use->command->serial));
    }
    learn_ended(users);
    if (!memory->parent) memory->block->free_watch.reset();
  }
  const Role role(Party::host);
  destructor->function(handle, destructor->data);
}

cl_int CL_API_CALL set_destructor(cl_mem handle, void(CL_CALLBACK* function)(cl_mem, void*), void* data) {
  const Call call("clSetMemObjectDestructorCallback");
  if (function == nullptr) return driver.clSetMemObjectDestructorCallback(handle, function, data);
  auto* const destructor = new Destructor{function, data};
  if (const Lock lock; const auto memory = find<Memory>(handle)) destructor->memory = memory;
  const cl_int error = driver.clSetMemObjectDestructorCallback(handle, tell_of_destruction, destructor);
  if (error != CL_SUCCESS) delete destructor;
  return error;
}

}  // namespace

void Memory::let_go() {
  std::erase_if(block->mappings, [&](const auto& mapping) {
    if (mapping->memory != this || mapping->has_unmap) return false;
    report_abandoned_map(*block, *mapping);
    return true;
  });
  if (--block->memory_objects == 0 && !block->is_allocation() && block_at(block->address) == block)
    addressable_blocks().erase(block->address);
  refresh_watches(*block);
}

void track_memory(cl_icd_dispatch& table) {
  table.clCreateBuffer = [](cl_context context, cl_mem_flags flags, size_t size, void* host_ptr, cl_int* error) {
    const Call call("clCreateBuffer");
    return adopt_buffer(call, driver.clCreateBuffer(context, flags, size, host_ptr, error), {context, flags, host_ptr},
                        size, false);
  };
  table.clCreateBufferWithProperties = [](cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                          size_t size, void* host_ptr, cl_int* error) {
    const Call call("clCreateBufferWithProperties");
    return adopt_buffer(call, driver.clCreateBufferWithProperties(context, properties, flags, size, host_ptr, error),
                        {context, flags, host_ptr}, size, device_address::requested(properties));
  };
  table.clCreateSubBuffer = create_sub_buffer;
  table.clCreateImage = [](cl_context context, cl_mem_flags flags, const cl_image_format* format,
                           const cl_image_desc* description, void* host_ptr, cl_int* error) {
    const Call call("clCreateImage");
    return adopt_image(call, driver.clCreateImage(context, flags, format, description, host_ptr, error),
                       {context, flags, host_ptr}, description);
  };
  table.clCreateImageWithProperties = [](cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                         const cl_image_format* format, const cl_image_desc* description,
                                         void* host_ptr, cl_int* error) {
    const Call call("clCreateImageWithProperties");
    cl_mem image = driver.clCreateImageWithProperties(context, properties, flags, format, description, host_ptr, error);
    return adopt_image(call, image, {context, flags, host_ptr}, description);
  };
  table.clCreateImage2D = [](cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                             size_t height, size_t row, void* host_ptr, cl_int* error) {
    const Call call("clCreateImage2D");
    const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, width, height, 1, 1, row};
    return adopt_image(call, driver.clCreateImage2D(context, flags, format, width, height, row, host_ptr, error),
                       {context, flags, host_ptr}, &description);
  };
  table.clCreateImage3D = [](cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                             size_t height, size_t depth, size_t row, size_t slice, void* host_ptr, cl_int* error) {
    const Call call("clCreateImage3D");
    const cl_image_desc description{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 1, row, slice};
    cl_mem image = driver.clCreateImage3D(context, flags, format, width, height, depth, row, slice, host_ptr, error);
    return adopt_image(call, image, {context, flags, host_ptr}, &description);
  };
  using Table = cl_icd_dispatch;
  leave_alone<&Table::clCreatePipe, &Table::clCreateFromGLBuffer, &Table::clCreateFromGLTexture,
              &Table::clCreateFromGLTexture2D, &Table::clCreateFromGLTexture3D, &Table::clCreateFromGLRenderbuffer,
              &Table::clCreateFromEGLImageKHR>(table);
  table.clGetMemObjectInfo = get_memory_info;
  table.clSetMemObjectDestructorCallback = set_destructor;
}

}  // namespace checker
