// Maps and unmaps of buffers, images and SVM. Wherever it is allowed, a map copies in and an unmap copies out.
#include <algorithm>
#include <cstring>
#include <utility>

#include "checker/os/pages.hpp"
#include "checker/perturb/enqueue.hpp"
#include "checker/perturb/hooks.hpp"

namespace perturb {
namespace {

// A copy is aligned like the driver's pointer, up to the largest OpenCL type.
constexpr size_t copy_alignment = 128;

bool invalidates(const Mapping& mapping) { return mapping.flags == CL_MAP_WRITE_INVALIDATE_REGION; }

std::byte* device_side(const Block& block, const Mapping& mapping) {
  return block.vault ? block.vault.get() + mapping.range.begin : mapping.driver;
}

bool uses_host_ptr(const Block& block) { return block.storage == Storage::buffer && block.host_view != nullptr; }

void copy_in(const Use& use, Mapping& mapping) {
  const Block& block = *use.block;
  if (mapping.copy) {
    if (!invalidates(mapping)) std::memcpy(mapping.given, device_side(block, mapping), mapping.range.size());
    return;
  }
  if (block.host_view == nullptr) return;
  if (!uses_host_ptr(block)) block.reveal(mapping.range, mapping.origin);
  for (const Range part : block.unmapped_parts(mapping.range)) {
    std::byte* view = block.host_view + part.begin;
    const std::byte* contents = device_side(block, mapping) + (part.begin - mapping.range.begin);
    if (invalidates(mapping)) {
      fill_with_junk(view, part.size());
    } else if (uses_host_ptr(block) && std::memcmp(view, contents, part.size()) != 0) {
      // Only if it differs, since the block of a buffer that nothing writes can be in read-only pages.
      std::memcpy(view, contents, part.size());
      mapping.changed_host_view = true;
    }
  }
}

void copy_out(const Use& use, const Mapping& mapping) {
  const Block& block = *use.block;
  std::byte* contents = device_side(block, mapping);
  if (mapping.given == contents) return;
  const size_t row = mapping.row_pitch != 0 ? mapping.row_size : mapping.range.size();
  for (size_t at = 0; mapping.writes() && at < mapping.range.size(); at += std::max(mapping.row_pitch, row))
    std::memcpy(contents + at, mapping.given + at, row);
  if (mapping.copy) {
    fill_with_junk(mapping.given, mapping.range.size());
  } else if (!uses_host_ptr(block) || mapping.writes() || mapping.changed_host_view) {
    for (const Range part : block.unmapped_parts(mapping.range)) {
      fill_with_junk(block.host_view + part.begin, part.size());
    }
  }
}

// Enters a map that the driver has accepted, and returns the pointer for the application.
void* open_mapping(Work& work, cl_map_flags flags, void* driver) {
  if (work.uses.empty()) return driver;
  const Use use = work.uses.front();
  const auto mapping = std::make_shared<Mapping>();
  mapping->origin = checker::origin_in_flight();
  mapping->memory = use.memory.get();
  mapping->flags = flags;
  mapping->range = use.range;
  mapping->scope = use.scope();
  mapping->given = mapping->driver = static_cast<std::byte*>(driver);
  if (use.block->host_view != nullptr) {
    mapping->given = use.block->host_view + use.range.begin;
  } else if (use.block->storage == Storage::buffer) {
    const size_t lead = reinterpret_cast<uintptr_t>(driver) % copy_alignment;
    // In pages of its own, which checks/ can protect.
    mapping->copy = allocate_bytes(checker::os::page_above(lead + use.range.size()), checker::os::page_size());
    if (!mapping->copy) return driver;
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
cl_int send_unmap(Enqueue& command, void* given, Function unmap, Arguments... arguments) {
  const auto mapping = mapping_to_close(command.work, given);
  if (!mapping) return command.send(unmap, arguments..., given);
  const Use use = command.work.uses.front();
  command.work.before = [use, mapping] {
    if (std::exchange(mapping->active, false) && !use.block->freed) copy_out(use, *mapping);
  };
  command.work.after = [use, mapping](bool) {
    std::erase(use.block->mappings, mapping);
    if (use.memory && mapping->copy) use.memory->last_unmapped = mapping;
  };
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
  Enqueue command(queue, {count, list, event});
  command.blocking = blocking;
  command.work.use(buffer, Access::none, offset, size);
  // Drivers let this pass, but with copies one map's writes would be lost without a word.
  if (overlaps_write_map(command.work, flags)) return map_result(CL_INVALID_OPERATION, nullptr, error);
  void* given = nullptr;
  const cl_int status = command.send([&](cl_command_queue, auto... sync) {
    cl_int result = CL_SUCCESS;
    void* driver = below().clEnqueueMapBuffer(queue, buffer, CL_FALSE, flags, offset, size, sync..., &result);
    if (result == CL_SUCCESS) given = open_mapping(command.work, flags, driver);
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
  Enqueue command(queue, {count, list, event});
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
    given = open_mapping(command.work, has_gaps && flags != CL_MAP_READ ? CL_MAP_WRITE : flags, driver);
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
    Enqueue command(queue, {sync...});
    command.work.use(memory, Access::none);
    return send_unmap(command, given, below().clEnqueueUnmapMemObject, memory);
  };
  table.clEnqueueSVMMap = [](cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void* pointer, size_t size,
                             auto... sync) {
    Enqueue command(queue, {sync...});
    command.blocking = blocking;
    use_svm_region(command.work, pointer, size);
    return command.send([&](cl_command_queue, auto... gated) {
      const cl_int result = below().clEnqueueSVMMap(queue, CL_FALSE, flags, pointer, size, gated...);
      if (result == CL_SUCCESS) open_mapping(command.work, flags, pointer);
      return result;
    });
  };
  table.clEnqueueSVMUnmap = [](cl_command_queue queue, void* pointer, auto... sync) {
    Enqueue command(queue, {sync...});
    use_svm_region(command.work, pointer, to_the_end);
    // With nothing to unmap, PoCL crashes on the event that every command has here.
    if (!command.work.uses.empty() && !mapping_to_close(command.work, pointer))
      return command.send(below().clEnqueueMarkerWithWaitList);
    return send_unmap(command, pointer, below().clEnqueueSVMUnmap);
  };
}

}  // namespace perturb
