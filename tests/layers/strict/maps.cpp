// Maps and unmaps of buffers, images and SVM. Wherever it is allowed, a map copies in and an unmap copies out.
#include <algorithm>
#include <cstring>
#include <utility>

#include "tests/layers/strict/enqueue.hpp"
#include "tests/layers/strict/hooks.hpp"

namespace strict {
namespace {

// A copy is aligned like the driver's pointer, up to the largest OpenCL type.
constexpr size_t copy_alignment = 128;

bool invalidates(const Mapping& mapping) { return mapping.flags == CL_MAP_WRITE_INVALIDATE_REGION; }

std::byte* device_side(const Block& block, const Mapping& mapping) {
  return block.vault ? block.vault.get() + mapping.range.begin : mapping.driver;
}

HostBlock* host_block_of(const Use& use, const char* call) {
  if (!use.memory) return nullptr;
  auto& host_block = use.memory->root().host_block;
  if (!host_block) return nullptr;
  if (!host_block->pages_exist()) use.block->context->blame(call, "finds that the USE_HOST_PTR block was freed");
  return &*host_block;
}

void copy_in(const Use& use, Mapping& mapping) {
  const Block& block = *use.block;
  if (mapping.copy) {
    if (!invalidates(mapping)) std::memcpy(mapping.given, device_side(block, mapping), mapping.range.size());
    return;
  }
  if (block.host_view == nullptr) return;
  HostBlock* host_block = host_block_of(use, mapping.call);
  if (host_block == nullptr) block.reveal(mapping.range, mapping.call);
  for (const Range part : block.unmapped_parts(mapping.range)) {
    std::byte* view = block.host_view + part.begin;
    const std::byte* contents = device_side(block, mapping) + (part.begin - mapping.range.begin);
    if (invalidates(mapping)) {
      fill_with_junk(view, part.size());
    } else if (host_block != nullptr && std::memcmp(view, contents, part.size()) != 0) {
      // Only if it differs, since the block of a buffer that nothing writes can be in read-only pages.
      std::memcpy(view, contents, part.size());
      mapping.changed_host_view = true;
    }
  }
  if (host_block != nullptr) host_block->remember();
}

void copy_out(const Use& use, const Mapping& mapping, const char* call) {
  const Block& block = *use.block;
  HostBlock* host_block = host_block_of(use, call);
  std::byte* contents = device_side(block, mapping);
  if (mapping.given == contents) return;
  const size_t row = mapping.row_pitch != 0 ? mapping.row_size : mapping.range.size();
  for (size_t at = 0; mapping.writes() && at < mapping.range.size(); at += std::max(mapping.row_pitch, row))
    std::memcpy(contents + at, mapping.given + at, row);
  if (mapping.copy) {
    fill_with_junk(mapping.given, mapping.range.size());
  } else if (host_block == nullptr || mapping.writes() || mapping.changed_host_view) {
    for (const Range part : block.unmapped_parts(mapping.range)) {
      fill_with_junk(block.host_view + part.begin, part.size());
    }
  }
  if (host_block != nullptr) host_block->remember();
}

// Enters a map that the driver has accepted, and returns the pointer for the application.
void* open_mapping(Work& work, const char* call, cl_map_flags flags, void* driver) {
  if (work.uses.empty()) return driver;
  const Use use = work.uses.front();
  const auto mapping = std::make_shared<Mapping>();
  mapping->call = call;
  mapping->memory = use.memory.get();
  mapping->flags = flags;
  mapping->range = use.range;
  mapping->scope = use.scope();
  mapping->given = mapping->driver = static_cast<std::byte*>(driver);
  if (use.block->host_view != nullptr) {
    mapping->given = use.block->host_view + use.range.begin;
  } else if (use.block->storage == Storage::buffer) {
    const size_t lead = reinterpret_cast<uintptr_t>(driver) % copy_alignment;
    mapping->copy = allocate_bytes(lead + use.range.size(), copy_alignment);
    if (!mapping->copy) throw std::bad_alloc();
    mapping->given = mapping->copy.get() + lead;
    fill_with_junk(mapping->given, use.range.size());
  }
  use.block->mappings.push_back(mapping);
  work.after = [use, mapping](bool succeeded) {
    if (!succeeded) std::erase(use.block->mappings, mapping);
    if (!succeeded || use.block->freed) return;
    copy_in(use, *mapping);
    mapping->active = true;
  };
  return mapping->given;
}

// Of several maps at one address the shortest goes first, which leaves the application the most.
std::shared_ptr<Mapping> mapping_to_close(const Work& work, const void* given) {
  if (work.uses.empty()) return nullptr;
  std::shared_ptr<Mapping> best;
  for (const auto& mapping : work.uses.front().block->mappings) {
    if (mapping->given != given || mapping->unmap_enqueued || mapping->memory != work.uses.front().memory.get())
      continue;
    if (!best || mapping->range.size() < best->range.size()) best = mapping;
  }
  return best;
}

template <class Function, class... Arguments>
cl_int send_unmap(Enqueue& command, const char* call, void* given, Function unmap, Arguments... arguments) {
  const auto mapping = mapping_to_close(command.work, given);
  if (!mapping) return command.send(unmap, arguments..., given);
  const Use use = command.work.uses.front();
  command.work.before = [use, mapping, call] {
    if (!mapping->active && !use.block->host_visible) use.block->context->blame(call, "executes before its map");
    if (std::exchange(mapping->active, false) && !use.block->freed) copy_out(use, *mapping, call);
  };
  command.work.after = [use, mapping](bool) { std::erase(use.block->mappings, mapping); };
  const cl_int error = command.send(unmap, arguments..., static_cast<void*>(mapping->driver));
  mapping->unmap_enqueued = error == CL_SUCCESS;
  return error;
}

bool overlaps_write_map(const Work& work, cl_map_flags flags) {
  if (work.uses.empty() || (flags != CL_MAP_WRITE_INVALIDATE_REGION && (flags & CL_MAP_WRITE) == 0)) return false;
  const Use& use = work.uses.front();
  return std::any_of(use.block->mappings.begin(), use.block->mappings.end(), [&](const auto& mapping) {
    return mapping->memory && mapping->writes() && !mapping->unmap_enqueued && mapping->range.overlaps(use.range);
  });
}

void* map_result(cl_int status, void* given, cl_int* error) {
  if (error != nullptr) *error = status;
  return status == CL_SUCCESS ? given : nullptr;
}

void* CL_API_CALL map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                             size_t size, cl_uint count, const cl_event* list, cl_event* event, cl_int* error) {
  const char* call = "clEnqueueMapBuffer";
  Enqueue command(call, queue, {count, list, event});
  command.blocking = blocking;
  command.work.use(buffer, Access::none, offset, size);
  // Drivers let this pass, but with copies one map's writes would be lost without a word.
  if (overlaps_write_map(command.work, flags)) return map_result(CL_INVALID_OPERATION, nullptr, error);
  void* given = nullptr;
  const cl_int status = command.send([&](cl_command_queue, auto... sync) {
    cl_int result = CL_SUCCESS;
    void* driver = below().clEnqueueMapBuffer(queue, buffer, CL_FALSE, flags, offset, size, sync..., &result);
    if (result == CL_SUCCESS) given = open_mapping(command.work, call, flags, driver);
    return result;
  });
  return map_result(status, given, error);
}

// The bytes that a map of an image covers in the buffer that the image was made from.
Range span_in_buffer(const Use& use, const size_t* origin, const size_t* region, size_t row_pitch) {
  size_t element = 0;
  below().clGetImageInfo(static_cast<cl_mem>(use.memory->handle), CL_IMAGE_ELEMENT_SIZE, sizeof element, &element,
                         nullptr);
  return use.range.part(origin[1] * row_pitch + origin[0] * element, (region[1] - 1) * row_pitch + region[0] * element);
}

void* CL_API_CALL map_image(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                            const size_t* origin, const size_t* region, size_t* row_pitch, size_t* slice_pitch,
                            cl_uint count, const cl_event* list, cl_event* event, cl_int* error) {
  const char* call = "clEnqueueMapImage";
  Enqueue command(call, queue, {count, list, event});
  command.blocking = blocking;
  command.work.use(image, Access::none);
  void* given = nullptr;
  const cl_int status = command.send([&](cl_command_queue, auto... sync) {
    cl_int result = CL_SUCCESS;
    void* driver = below().clEnqueueMapImage(queue, image, CL_FALSE, flags, origin, region, row_pitch, slice_pitch,
                                             sync..., &result);
    if (result != CL_SUCCESS) return result;
    for (Use& use : command.work.uses) {
      if (use.memory->parent) use.range = span_in_buffer(use, origin, region, row_pitch != nullptr ? *row_pitch : 0);
    }
    // Junk in the gaps between rows could reach another map.
    const bool has_gaps = region[1] > 1 && !command.work.uses.empty() && command.work.uses.front().memory->parent;
    given = open_mapping(command.work, call, has_gaps && flags != CL_MAP_READ ? CL_MAP_WRITE : flags, driver);
    if (has_gaps && row_pitch != nullptr) {
      Mapping& mapping = *command.work.uses.front().block->mappings.back();
      mapping.row_pitch = *row_pitch;
      mapping.row_size = mapping.range.size() - (region[1] - 1) * *row_pitch;
    }
    return result;
  });
  return map_result(status, given, error);
}

void use_svm_region(Work& work, const void* pointer, size_t size) {
  const auto block = block_at(pointer);
  if (block && block->host_view == block->address) work.use_pointer(pointer, Access::none, size);
}

}  // namespace

void hook_maps(cl_icd_dispatch& table) {
  table.clEnqueueMapBuffer = map_buffer;
  table.clEnqueueMapImage = map_image;
  table.clEnqueueUnmapMemObject = [](cl_command_queue queue, cl_mem memory, void* given, auto... sync) {
    const char* call = "clEnqueueUnmapMemObject";
    Enqueue command(call, queue, {sync...});
    command.work.use(memory, Access::none);
    return send_unmap(command, call, given, below().clEnqueueUnmapMemObject, memory);
  };
  table.clEnqueueSVMMap = [](cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void* pointer, size_t size,
                             auto... sync) {
    const char* call = "clEnqueueSVMMap";
    Enqueue command(call, queue, {sync...});
    command.blocking = blocking;
    use_svm_region(command.work, pointer, size);
    return command.send([&](cl_command_queue, auto... gated) {
      const cl_int result = below().clEnqueueSVMMap(queue, CL_FALSE, flags, pointer, size, gated...);
      if (result == CL_SUCCESS) open_mapping(command.work, call, flags, pointer);
      return result;
    });
  };
  table.clEnqueueSVMUnmap = [](cl_command_queue queue, void* pointer, auto... sync) {
    const char* call = "clEnqueueSVMUnmap";
    Enqueue command(call, queue, {sync...});
    use_svm_region(command.work, pointer, to_the_end);
    return send_unmap(command, call, pointer, below().clEnqueueSVMUnmap);
  };
}

}  // namespace strict
