// Reads, writes, copies, fills and migrations of memory objects.
#include "checker/checks/arguments.hpp"
#include "checker/tracking/enqueue.hpp"
#include "checker/tracking/hooks.hpp"

namespace checker {
namespace {

using Table = cl_icd_dispatch;
using Triple = const size_t*;

constexpr Access opposite(Access access) { return access == Access::read ? Access::write : Access::read; }

// Reads and writes differ only in their direction, so each shape is written once.
template <auto transfer, Access access>
void track_linear(Table& table, const char* name) {
  static const char* const call_name = name;
  table.*transfer = [](cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size, auto* host,
                       auto... sync) {
    Enqueue call(call_name, queue, {sync...});
    call.blocking = blocking;
    call.use(buffer, access, offset, size);
    call.use_host(Span::at(host, size), opposite(access));
    return call.send(driver.*transfer, buffer, blocking, offset, size, host);
  };
}

template <auto transfer, Access access>
void track_rectangle(Table& table, const char* name) {
  static const char* const call_name = name;
  table.*transfer = [](cl_command_queue queue, cl_mem buffer, cl_bool blocking, Triple origin, Triple host_origin,
                       Triple region, size_t row, size_t slice, size_t host_row, size_t host_slice, auto* host,
                       auto... sync) {
    Enqueue call(call_name, queue, {sync...});
    call.blocking = blocking;
    call.use_rectangle(buffer, access, origin, region, {row, slice});
    call.use_host({address_of(host), host_origin, region, {host_row, host_slice}}, opposite(access));
    return call.send(driver.*transfer, buffer, blocking, origin, host_origin, region, row, slice, host_row, host_slice,
                     host);
  };
}

template <auto transfer, Access access>
void track_image(Table& table, const char* name) {
  static const char* const call_name = name;
  table.*transfer = [](cl_command_queue queue, cl_mem handle, cl_bool blocking, Triple origin, Triple region,
                       size_t row, size_t slice, auto* host, auto... sync) {
    Enqueue call(call_name, queue, {sync...});
    call.blocking = blocking;
    call.use_image(handle, access, origin, region);
    const size_t corner[3] = {};
    if (const auto image = find<Memory>(handle)) {
      call.use_host({address_of(host), corner, region, host_pitches(*image, {row, slice}), image->element},
                    opposite(access));
    }
    return call.send(driver.*transfer, handle, blocking, origin, region, row, slice, host);
  };
}

size_t bytes_of(cl_mem handle, Triple region) {
  const auto image = find<Memory>(handle);
  return image && region != nullptr ? image->element * region[0] * region[1] * region[2] : 0;
}

// The hand-over of objects to and from a graphics library only takes its place in the order.
template <auto enqueue>
void track_hand_over(Table& table, const char* name) {
  static const char* const call_name = name;
  table.*enqueue = [](cl_command_queue queue, cl_uint count, const cl_mem* objects, auto... sync) {
    return Enqueue(call_name, queue, {sync...}).send(driver.*enqueue, count, objects);
  };
}

void track_copies(Table& table) {
  table.clEnqueueCopyBuffer = [](cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                                 size_t size, auto... sync) {
    Enqueue call("clEnqueueCopyBuffer", queue, {sync...});
    call.use(from, Access::read, from_offset, size);
    call.use(to, Access::write, to_offset, size);
    return call.send(driver.clEnqueueCopyBuffer, from, to, from_offset, to_offset, size);
  };
  table.clEnqueueCopyBufferRect = [](cl_command_queue queue, cl_mem from, cl_mem to, Triple from_origin,
                                     Triple to_origin, Triple region, size_t from_row, size_t from_slice, size_t to_row,
                                     size_t to_slice, auto... sync) {
    Enqueue call("clEnqueueCopyBufferRect", queue, {sync...});
    call.use_rectangle(from, Access::read, from_origin, region, {from_row, from_slice});
    call.use_rectangle(to, Access::write, to_origin, region, {to_row, to_slice});
    return call.send(driver.clEnqueueCopyBufferRect, from, to, from_origin, to_origin, region, from_row, from_slice,
                     to_row, to_slice);
  };
  table.clEnqueueCopyImage = [](cl_command_queue queue, cl_mem from, cl_mem to, Triple from_origin, Triple to_origin,
                                Triple region, auto... sync) {
    Enqueue call("clEnqueueCopyImage", queue, {sync...});
    call.use_image(from, Access::read, from_origin, region);
    call.use_image(to, Access::write, to_origin, region);
    return call.send(driver.clEnqueueCopyImage, from, to, from_origin, to_origin, region);
  };
  table.clEnqueueCopyImageToBuffer = [](cl_command_queue queue, cl_mem image, cl_mem buffer, Triple origin,
                                        Triple region, size_t offset, auto... sync) {
    Enqueue call("clEnqueueCopyImageToBuffer", queue, {sync...});
    call.use_image(image, Access::read, origin, region);
    call.use(buffer, Access::write, offset, bytes_of(image, region));
    return call.send(driver.clEnqueueCopyImageToBuffer, image, buffer, origin, region, offset);
  };
  table.clEnqueueCopyBufferToImage = [](cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                        Triple origin, Triple region, auto... sync) {
    Enqueue call("clEnqueueCopyBufferToImage", queue, {sync...});
    call.use(buffer, Access::read, offset, bytes_of(image, region));
    call.use_image(image, Access::write, origin, region);
    return call.send(driver.clEnqueueCopyBufferToImage, buffer, image, offset, origin, region);
  };
}

}  // namespace

void track_transfers(Table& table) {
  track_linear<&Table::clEnqueueReadBuffer, Access::read>(table, "clEnqueueReadBuffer");
  track_linear<&Table::clEnqueueWriteBuffer, Access::write>(table, "clEnqueueWriteBuffer");
  track_rectangle<&Table::clEnqueueReadBufferRect, Access::read>(table, "clEnqueueReadBufferRect");
  track_rectangle<&Table::clEnqueueWriteBufferRect, Access::write>(table, "clEnqueueWriteBufferRect");
  track_image<&Table::clEnqueueReadImage, Access::read>(table, "clEnqueueReadImage");
  track_image<&Table::clEnqueueWriteImage, Access::write>(table, "clEnqueueWriteImage");
  track_hand_over<&Table::clEnqueueAcquireGLObjects>(table, "clEnqueueAcquireGLObjects");
  track_hand_over<&Table::clEnqueueReleaseGLObjects>(table, "clEnqueueReleaseGLObjects");
  track_hand_over<&Table::clEnqueueAcquireEGLObjectsKHR>(table, "clEnqueueAcquireEGLObjectsKHR");
  track_hand_over<&Table::clEnqueueReleaseEGLObjectsKHR>(table, "clEnqueueReleaseEGLObjectsKHR");
  track_copies(table);
  table.clEnqueueFillBuffer = [](cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_size,
                                 size_t offset, size_t size, auto... sync) {
    Enqueue call("clEnqueueFillBuffer", queue, {sync...});
    call.use(buffer, Access::write, offset, size);
    if (call.judged()) judge_fill(*call.command, offset, size, pattern_size);
    return call.send(driver.clEnqueueFillBuffer, buffer, pattern, pattern_size, offset, size);
  };
  table.clEnqueueFillImage = [](cl_command_queue queue, cl_mem image, const void* colour, Triple origin, Triple region,
                                auto... sync) {
    Enqueue call("clEnqueueFillImage", queue, {sync...});
    call.use_image(image, Access::write, origin, region);
    return call.send(driver.clEnqueueFillImage, image, colour, origin, region);
  };
  table.clEnqueueMigrateMemObjects = [](cl_command_queue queue, cl_uint count, const cl_mem* objects,
                                        cl_mem_migration_flags flags, auto... sync) {
    Enqueue call("clEnqueueMigrateMemObjects", queue, {sync...});
    for (cl_uint i = 0; objects != nullptr && i < count; ++i) call.use(objects[i], Access::none);
    call.migrate(flags);
    return call.send(driver.clEnqueueMigrateMemObjects, count, objects, flags);
  };
}

}  // namespace checker
