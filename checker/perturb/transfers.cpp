// Reads, writes, copies, fills and migrations of memory objects.
#include "checker/perturb/enqueue.hpp"
#include "checker/perturb/hooks.hpp"

namespace perturb {
namespace {

using Triple = const size_t*;

// One end of a transfer. Rectangles and images count as the whole object.
struct End {
  cl_mem memory;
  size_t offset = 0;
  size_t size = to_the_end;
};

void describe_host_transfer(Enqueue& command, End end, cl_bool blocking, const void* host, Access on_object) {
  command.blocking = blocking;
  command.work.use(end.memory, on_object, end.offset, end.size);
  command.work.use_host_pointer(host, on_object == Access::read ? Access::write : Access::read, end.size);
}

void describe_copy(Enqueue& command, End from, End to) {
  command.work.use(from.memory, Access::read, from.offset, from.size);
  command.work.use(to.memory, Access::write, to.offset, to.size);
}

// Reads and writes differ only in their direction, so each shape is written once.
template <auto transfer, Access access>
void hook_linear(cl_icd_dispatch& table) {
  table.*transfer = [](cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size, auto* host,
                       auto... sync) {
    Enqueue command(queue, {sync...});
    describe_host_transfer(command, {buffer, offset, size}, blocking, host, access);
    return command.send(below().*transfer, buffer, CL_FALSE, offset, size, host);
  };
}

template <auto transfer, Access access>
void hook_rectangle(cl_icd_dispatch& table) {
  table.*transfer = [](cl_command_queue queue, cl_mem buffer, cl_bool blocking, Triple origin, Triple host_origin,
                       Triple region, size_t row, size_t slice, size_t host_row, size_t host_slice, auto* host,
                       auto... sync) {
    Enqueue command(queue, {sync...});
    describe_host_transfer(command, {buffer}, blocking, host, access);
    return command.send(below().*transfer, buffer, CL_FALSE, origin, host_origin, region, row, slice, host_row,
                        host_slice, host);
  };
}

template <auto transfer, Access access>
void hook_image(cl_icd_dispatch& table) {
  table.*transfer = [](cl_command_queue queue, cl_mem image, cl_bool blocking, Triple origin, Triple region, size_t row,
                       size_t slice, auto* host, auto... sync) {
    Enqueue command(queue, {sync...});
    describe_host_transfer(command, {image}, blocking, host, access);
    return command.send(below().*transfer, image, CL_FALSE, origin, region, row, slice, host);
  };
}

template <auto copy>
void hook_image_copy(cl_icd_dispatch& table) {
  table.*copy = [](cl_command_queue queue, cl_mem from, cl_mem to, auto first, auto second, auto third, auto... sync) {
    Enqueue command(queue, {sync...});
    describe_copy(command, {from}, {to});
    return command.send(below().*copy, from, to, first, second, third);
  };
}

}  // namespace

void hook_transfers(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  hook_linear<&Table::clEnqueueReadBuffer, Access::read>(table);
  hook_linear<&Table::clEnqueueWriteBuffer, Access::write>(table);
  hook_rectangle<&Table::clEnqueueReadBufferRect, Access::read>(table);
  hook_rectangle<&Table::clEnqueueWriteBufferRect, Access::write>(table);
  hook_image<&Table::clEnqueueReadImage, Access::read>(table);
  hook_image<&Table::clEnqueueWriteImage, Access::write>(table);
  hook_image_copy<&Table::clEnqueueCopyImage>(table);
  hook_image_copy<&Table::clEnqueueCopyImageToBuffer>(table);
  hook_image_copy<&Table::clEnqueueCopyBufferToImage>(table);

  table.clEnqueueCopyBuffer = [](cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                                 size_t size, auto... sync) {
    Enqueue command(queue, {sync...});
    describe_copy(command, {from, from_offset, size}, {to, to_offset, size});
    return command.send(below().clEnqueueCopyBuffer, from, to, from_offset, to_offset, size);
  };
  table.clEnqueueCopyBufferRect = [](cl_command_queue queue, cl_mem from, cl_mem to, Triple from_origin,
                                     Triple to_origin, Triple region, size_t from_row, size_t from_slice, size_t to_row,
                                     size_t to_slice, auto... sync) {
    Enqueue command(queue, {sync...});
    describe_copy(command, {from}, {to});
    return command.send(below().clEnqueueCopyBufferRect, from, to, from_origin, to_origin, region, from_row, from_slice,
                        to_row, to_slice);
  };
  table.clEnqueueFillBuffer = [](cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_size,
                                 size_t offset, size_t size, auto... sync) {
    Enqueue command(queue, {sync...});
    command.work.use(buffer, Access::write, offset, size);
    return command.send(below().clEnqueueFillBuffer, buffer, pattern, pattern_size, offset, size);
  };
  table.clEnqueueFillImage = [](cl_command_queue queue, cl_mem image, const void* colour, Triple origin, Triple region,
                                auto... sync) {
    Enqueue command(queue, {sync...});
    command.work.use(image, Access::write);
    return command.send(below().clEnqueueFillImage, image, colour, origin, region);
  };
  table.clEnqueueMigrateMemObjects = [](cl_command_queue queue, cl_uint count, const cl_mem* objects,
                                        cl_mem_migration_flags flags, auto... sync) {
    Enqueue command(queue, {sync...});
    for (cl_uint i = 0; objects != nullptr && i < count; ++i) command.work.use(objects[i], Access::none);
    command.work.migrate(flags);
    // The storage is on the host already. Asked to move it there, a driver may make the command wait for earlier ones
    // on the same object, whose gates can still be shut.
    return command.send(below().clEnqueueMigrateMemObjects, count, objects, flags & ~CL_MIGRATE_MEM_OBJECT_HOST);
  };
}

}  // namespace perturb
