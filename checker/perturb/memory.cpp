#include "checker/perturb/memory.hpp"

#include <atomic>
#include <cstring>
#include <utility>

#include "checker/entry/device_address.hpp"
#include "checker/entry/query.hpp"
#include "checker/perturb/hooks.hpp"

namespace perturb {
namespace {

constexpr cl_mem_flags host_pointer_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;
// Enough for CPU drivers to work on a USE_HOST_PTR block in place.
constexpr size_t storage_alignment = 4096;

template <class Value>
Value driver_says(cl_mem handle, cl_mem_info name) {
  Value value{};
  below().clGetMemObjectInfo(handle, name, sizeof value, &value, nullptr);
  return value;
}

std::shared_ptr<Memory> adopt_memory(cl_mem handle, std::shared_ptr<Block> block, Range range) {
  auto memory = std::make_shared<Memory>();
  adopt(memory, Kind::memory, handle, block->context);
  memory->read_only = block->read_only || (driver_says<cl_mem_flags>(handle, CL_MEM_FLAGS) & CL_MEM_READ_ONLY) != 0;
  memory->range = range;
  ++block->memory_objects;
  memory->block = std::move(block);
  return memory;
}

std::shared_ptr<Block> new_block(cl_context context, Storage storage, size_t size) {
  auto block = std::make_shared<Block>();
  block->storage = storage;
  block->context = find<Context>(context);
  block->size = size;
  return block;
}

void CL_CALLBACK free_at_once(cl_mem /*buffer*/, void* storage) { std::free(storage); }

// A driver is known to forget a buffer's device address only after the callback, and with it that of a new buffer in
// the same place. So the storage stays until the next such callback.
void CL_CALLBACK free_one_late(cl_mem /*buffer*/, void* storage) {
  static std::atomic<void*> last = nullptr;
  std::free(last.exchange(storage));
}

// Every buffer lives in storage of the layer's, which the driver takes for a USE_HOST_PTR block. That parts it from
// the application's block, and lets the layer look at the bytes without a command.
cl_mem create_buffer(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags, size_t size,
                     void* host_ptr, cl_int* error, const std::function<cl_mem(cl_mem_flags, void*)>& create) {
  // First as it was asked, for the driver's verdict on the arguments.
  cl_mem handle = create(flags, host_ptr);
  if (handle == nullptr) return nullptr;
  const bool uses_host = (flags & CL_MEM_USE_HOST_PTR) != 0;
  {
    const Lock lock;
    if (const auto owner = find<Context>(context); !owner || !owner->on_host) return handle;
    if (const auto block = uses_host ? block_at(host_ptr) : nullptr) {
      adopt_memory(handle, block, block->whole().part(static_cast<std::byte*>(host_ptr) - block->address, size));
      return handle;
    }
  }
  below().clReleaseMemObject(handle);

  OwnedBytes storage = allocate_bytes(size, storage_alignment);
  if (!storage) {
    if (error != nullptr) *error = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
  }
  if (const checker::Role role(checker::Party::layer); host_ptr != nullptr) {
    std::memcpy(storage.get(), host_ptr, size);
  } else {
    fill_with_junk(storage.get(), size);
  }
  handle = create((flags & ~host_pointer_flags) | CL_MEM_USE_HOST_PTR, storage.get());
  if (handle == nullptr) return nullptr;

  const Lock lock;
  const auto block = new_block(context, Storage::buffer, size);
  block->address = storage.release();
  const bool has_address = device_address::requested(properties);
  below().clSetMemObjectDestructorCallback(handle, has_address ? free_one_late : free_at_once, block->address);
  const auto memory = adopt_memory(handle, block, block->whole());
  block->owner = memory;
  memory->host_flags = flags & host_pointer_flags;
  if (uses_host) block->host_view = static_cast<std::byte*>(host_ptr);
  if (has_address &&
      driver_says<cl_ulong>(handle, device_address::address_query) == reinterpret_cast<uintptr_t>(block->address)) {
    block->close_vault();
    addressable_blocks()[block->address] = block;
  }
  return handle;
}

cl_mem CL_API_CALL create_sub_buffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type, const void* info,
                                     cl_int* error) {
  cl_mem handle = below().clCreateSubBuffer(buffer, flags, type, info, error);
  const Lock lock;
  if (const auto parent = find<Memory>(buffer); parent && handle != nullptr) {
    const auto& region = *static_cast<const cl_buffer_region*>(info);
    const Range range = parent->range.part(region.origin, region.size);
    adopt_memory(handle, parent->block, range)->parent = parent;
  }
  return handle;
}

template <auto create>
void track_images(cl_icd_dispatch& table) {
  table.*create = [](cl_context context, auto... rest) {
    cl_mem handle = (below().*create)(context, rest...);
    if (handle == nullptr) return handle;
    const Lock lock;
    cl_mem source = nullptr;
    below().clGetImageInfo(handle, CL_IMAGE_BUFFER, sizeof source, &source, nullptr);
    if (const auto parent = find<Memory>(source)) {
      adopt_memory(handle, parent->block, parent->range)->parent = parent;
    } else {
      const auto block = new_block(context, Storage::image, 1);
      adopt_memory(handle, block, block->whole());
    }
    return handle;
  };
}

cl_int CL_API_CALL get_memory_info(cl_mem handle, cl_mem_info name, size_t capacity, void* value, size_t* size_out) {
  const Lock lock;
  if (const auto memory = find<Memory>(handle); memory && memory->block->storage == Storage::buffer) {
    const layer::Query query{capacity, value, size_out};
    if (name == CL_MEM_FLAGS) {
      return query.answer((driver_says<cl_mem_flags>(handle, name) & ~host_pointer_flags) | memory->root().host_flags);
    }
    if (name == CL_MEM_HOST_PTR) {
      std::byte* view = memory->block->host_view;
      return query.answer(view != nullptr ? view + memory->range.begin : nullptr);
    }
  }
  return below().clGetMemObjectInfo(handle, name, capacity, value, size_out);
}

}  // namespace

Memory::~Memory() {
  std::erase_if(block->mappings, [this](const auto& mapping) { return mapping->memory == this; });
  if (--block->memory_objects == 0 && block->storage == Storage::buffer) {
    block->freed = true;
    addressable_blocks().erase(block->address);
  }
}

void hook_memory(cl_icd_dispatch& table) {
  table.clCreateBuffer = [](cl_context context, cl_mem_flags flags, size_t size, void* host_ptr, cl_int* error) {
    return create_buffer(context, nullptr, flags, size, host_ptr, error, [&](cl_mem_flags told, void* bytes) {
      return below().clCreateBuffer(context, told, size, bytes, error);
    });
  };
  table.clCreateBufferWithProperties = [](cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                          size_t size, void* host_ptr, cl_int* error) {
    return create_buffer(context, properties, flags, size, host_ptr, error, [&](cl_mem_flags told, void* bytes) {
      return below().clCreateBufferWithProperties(context, properties, told, size, bytes, error);
    });
  };
  table.clCreateSubBuffer = create_sub_buffer;
  track_images<&cl_icd_dispatch::clCreateImage>(table);
  track_images<&cl_icd_dispatch::clCreateImageWithProperties>(table);
  track_images<&cl_icd_dispatch::clCreateImage2D>(table);
  track_images<&cl_icd_dispatch::clCreateImage3D>(table);
  table.clGetMemObjectInfo = get_memory_info;
}

}  // namespace perturb
