// Maps and unmaps of buffers, images and SVM.
#include "checker/checks/arguments.hpp"
#include "checker/checks/commands.hpp"
#include "checker/checks/host_access.hpp"
#include "checker/checks/reach.hpp"
#include "checker/tracking/enqueue.hpp"
#include "checker/tracking/hooks.hpp"

namespace checker {
namespace {

// Makes the command a map of what it uses. `on_host` gives the mapped addresses, once the driver has answered.
void describe_map(Enqueue& call, cl_bool blocking, cl_map_flags flags, const std::function<Span()>& on_host) {
  call.blocking = blocking;
  Command& command = *call.command;
  command.deed = Deed::map;
  if (command.uses.empty() || !command.queue) return;
  Use& use = command.uses.front();
  // With no flags, drivers map for both.
  if (flags == 0) flags = CL_MAP_READ | CL_MAP_WRITE;
  command.mapping.reset(new Mapping{command.origin, use.memory.get(), flags, use.shape, use.scope(), {}, call.command});
  use.reads = flags != CL_MAP_WRITE_INVALIDATE_REGION;
  use.writes = command.mapping->writes() ? Writes::surely : Writes::no;
  use.certain = !use.block->host_visible;
  if (call.judged()) judge_map(command);
  call.when_accepted = [&command, &block = *use.block, on_host] {
    command.mapping->on_host = on_host();
    start_watching_mapping(block, *command.mapping);
    // Fine-grain SVM needs no map, and so no unmap.
    if (command.mapping->memory != nullptr || !block.host_visible) block.mappings.push_back(command.mapping);
  };
}

// Of several maps at one address the shortest goes first, which leaves the program the most.
std::shared_ptr<Mapping> mapping_to_close(const Use& use, const void* given) {
  std::shared_ptr<Mapping> best;
  for (const auto& mapping : use.block->mappings) {
    if (mapping->on_host.begin != address_of(given) || mapping->has_unmap || mapping->memory != use.memory.get())
      continue;
    if (!best || mapping->on_host.size() < best->on_host.size()) best = mapping;
  }
  return best;
}

void describe_unmap(Enqueue& call, const void* given) {
  Command& command = *call.command;
  command.deed = Deed::unmap;
  if (command.uses.empty() || !command.queue) return;
  Use& use = command.uses.front();
  use.certain = false;
  command.mapping = mapping_to_close(use, given);
  if (!command.mapping) {
    call.may_add_event = false;
    if (call.judged() && (use.memory || !use.block->host_visible)) report_stray_unmap(command, *use.block);
    return;
  }
  Mapping& mapping = *command.mapping;
  mapping.has_unmap = true;
  mapping.unmap = call.command;
  use.shape = mapping.shape;
  if (mapping.open && mapping.writes() && mapping.shape.solid())
    note_pointers(*use.block, mapping.shape.bounds().begin, mapping.on_host);
}

// The calls that return a pointer give their status through their last argument.
template <class Map>
void* send_map(Enqueue& call, void*& given, cl_int* error, Map map) {
  const cl_int status = call.send([&](cl_command_queue, auto... sync) {
    cl_int result = CL_SUCCESS;
    given = map(sync..., &result);
    return result;
  });
  if (error != nullptr) *error = status;
  return given;
}

void* CL_API_CALL map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                             size_t size, cl_uint count, const cl_event* list, cl_event* event, cl_int* error) {
  Enqueue call("clEnqueueMapBuffer", queue, {count, list, event});
  void* given = nullptr;
  call.use(buffer, Access::none, offset, size);
  describe_map(call, blocking, flags, [&] { return Span::at(given, size); });
  return send_map(call, given, error, [&](auto... rest) {
    return driver.clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, rest...);
  });
}

void* CL_API_CALL map_image(cl_command_queue queue, cl_mem handle, cl_bool blocking, cl_map_flags flags,
                            const size_t* origin, const size_t* region, size_t* row, size_t* slice, cl_uint count,
                            const cl_event* list, cl_event* event, cl_int* error) {
  Enqueue call("clEnqueueMapImage", queue, {count, list, event});
  void* given = nullptr;
  call.use_image(handle, Access::none, origin, region);
  describe_map(call, blocking, flags, [&] {
    const Memory& image = *call.command->uses.front().memory;
    const Pitches pitches = host_pitches(image, {row != nullptr ? *row : 0, slice != nullptr ? *slice : 0});
    const size_t corner[3] = {};
    return Shape(address_of(given), corner, region, pitches, image.element).bounds();
  });
  return send_map(call, given, error, [&](auto... rest) {
    return driver.clEnqueueMapImage(queue, handle, blocking, flags, origin, region, row, slice, rest...);
  });
}

}  // namespace

void track_maps(cl_icd_dispatch& table) {
  table.clEnqueueMapBuffer = map_buffer;
  table.clEnqueueMapImage = map_image;
  table.clEnqueueUnmapMemObject = [](cl_command_queue queue, cl_mem memory, void* given, auto... sync) {
    Enqueue call("clEnqueueUnmapMemObject", queue, {sync...});
    call.use(memory, Access::none);
    describe_unmap(call, given);
    return call.send(driver.clEnqueueUnmapMemObject, memory, given);
  };
  table.clEnqueueSVMMap = [](cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void* pointer, size_t size,
                             auto... sync) {
    Enqueue call("clEnqueueSVMMap", queue, {sync...});
    if (call.judged()) judge_svm_pointer(call.command->origin, call.command->queue->svm, pointer);
    call.use_pointer(pointer, Access::none, size);
    describe_map(call, blocking, flags, [&] { return Span::at(pointer, size); });
    return call.send(driver.clEnqueueSVMMap, blocking, flags, pointer, size);
  };
  table.clEnqueueSVMUnmap = [](cl_command_queue queue, void* pointer, auto... sync) {
    Enqueue call("clEnqueueSVMUnmap", queue, {sync...});
    if (call.judged()) judge_svm_pointer(call.command->origin, call.command->queue->svm, pointer);
    call.use_pointer(pointer, Access::none, 1);
    describe_unmap(call, pointer);
    return call.send(driver.clEnqueueSVMUnmap, pointer);
  };
}

}  // namespace checker
