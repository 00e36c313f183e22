// The calls that enqueue a command. They name their queue, wait list and event alike.
#pragma once

#include <type_traits>

#include "tests/layers/faulty/calls.hpp"

#define FAULTY_EVENTS    \
  cl_uint wait_count;    \
  const cl_event* waits; \
  cl_event* event;

#define FAULTY_COMMAND(function, ...) FAULTY_EVENTS FAULTY_CALL(function, queue, __VA_ARGS__, wait_count, waits, event)

#define FAULTY_MAP_COMMAND(function, ...) \
  FAULTY_EVENTS FAULTY_CREATION(void*, function, queue, __VA_ARGS__, wait_count, waits, event)

namespace faulty {

using FreeCallback = void(CL_CALLBACK*)(cl_command_queue, cl_uint, void**, void*);

template <class Host, auto function>
struct BufferTransfer {
  cl_command_queue queue;
  cl_mem buffer;
  cl_bool blocking;
  size_t offset, size;
  Host* host;
  FAULTY_EVENTS
  std::remove_reference_t<decltype(hooked_table->*function)> next;
  static auto& slot() { return hooked_table->*function; }
  cl_int run() const { return next(queue, buffer, blocking, offset, size, host, wait_count, waits, event); }
};
using ReadBuffer = BufferTransfer<void, &cl_icd_dispatch::clEnqueueReadBuffer>;
using WriteBuffer = BufferTransfer<const void, &cl_icd_dispatch::clEnqueueWriteBuffer>;

template <class Host, auto function>
struct RectTransfer {
  cl_command_queue queue;
  cl_mem buffer;
  cl_bool blocking;
  const size_t *origin, *host_origin, *region;
  size_t row_pitch, slice_pitch, host_row_pitch, host_slice_pitch;
  Host* host;
  FAULTY_EVENTS
  std::remove_reference_t<decltype(hooked_table->*function)> next;
  static auto& slot() { return hooked_table->*function; }
  cl_int run() const {
    return next(queue, buffer, blocking, origin, host_origin, region, row_pitch, slice_pitch, host_row_pitch,
                host_slice_pitch, host, wait_count, waits, event);
  }
};
using ReadRect = RectTransfer<void, &cl_icd_dispatch::clEnqueueReadBufferRect>;
using WriteRect = RectTransfer<const void, &cl_icd_dispatch::clEnqueueWriteBufferRect>;

struct CopyBuffer {
  cl_command_queue queue;
  cl_mem source;
  cl_mem target;
  size_t source_offset;
  size_t target_offset;
  size_t size;
  FAULTY_COMMAND(clEnqueueCopyBuffer, source, target, source_offset, target_offset, size)
};

struct CopyRect {
  cl_command_queue queue;
  cl_mem source;
  cl_mem target;
  const size_t* source_origin;
  const size_t* target_origin;
  const size_t* region;
  size_t source_row_pitch;
  size_t source_slice_pitch;
  size_t target_row_pitch;
  size_t target_slice_pitch;
  FAULTY_COMMAND(clEnqueueCopyBufferRect, source, target, source_origin, target_origin, region, source_row_pitch,
                 source_slice_pitch, target_row_pitch, target_slice_pitch)
};

struct FillBuffer {
  cl_command_queue queue;
  cl_mem buffer;
  const void* pattern;
  size_t pattern_size;
  size_t offset;
  size_t size;
  FAULTY_COMMAND(clEnqueueFillBuffer, buffer, pattern, pattern_size, offset, size)
};

struct MapBuffer {
  cl_command_queue queue;
  cl_mem buffer;
  cl_bool blocking;
  cl_map_flags flags;
  size_t offset;
  size_t size;
  FAULTY_MAP_COMMAND(clEnqueueMapBuffer, buffer, blocking, flags, offset, size)
};

struct MapImage {
  cl_command_queue queue;
  cl_mem image;
  cl_bool blocking;
  cl_map_flags flags;
  const size_t* origin;
  const size_t* region;
  size_t* row_pitch;
  size_t* slice_pitch;
  FAULTY_MAP_COMMAND(clEnqueueMapImage, image, blocking, flags, origin, region, row_pitch, slice_pitch)
};

struct Unmap {
  cl_command_queue queue;
  cl_mem buffer;
  void* pointer;
  FAULTY_COMMAND(clEnqueueUnmapMemObject, buffer, pointer)
};

struct MigrateBuffers {
  cl_command_queue queue;
  cl_uint count;
  const cl_mem* buffers;
  cl_mem_migration_flags flags;
  FAULTY_COMMAND(clEnqueueMigrateMemObjects, count, buffers, flags)
};

struct SvmEnqueueFree {
  cl_command_queue queue;
  cl_uint count;
  void** pointers;
  FreeCallback callback;
  void* user_data;
  FAULTY_COMMAND(clEnqueueSVMFree, count, pointers, callback, user_data)
};

struct SvmCopy {
  cl_command_queue queue;
  cl_bool blocking;
  void* target;
  const void* source;
  size_t size;
  FAULTY_COMMAND(clEnqueueSVMMemcpy, blocking, target, source, size)
};

struct SvmFill {
  cl_command_queue queue;
  void* pointer;
  const void* pattern;
  size_t pattern_size;
  size_t size;
  FAULTY_COMMAND(clEnqueueSVMMemFill, pointer, pattern, pattern_size, size)
};

struct SvmMap {
  cl_command_queue queue;
  cl_bool blocking;
  cl_map_flags flags;
  void* pointer;
  size_t size;
  FAULTY_COMMAND(clEnqueueSVMMap, blocking, flags, pointer, size)
};

struct SvmUnmap {
  cl_command_queue queue;
  void* pointer;
  FAULTY_COMMAND(clEnqueueSVMUnmap, pointer)
};

struct SvmMigrate {
  cl_command_queue queue;
  cl_uint count;
  const void** pointers;
  const size_t* sizes;
  cl_mem_migration_flags flags;
  FAULTY_COMMAND(clEnqueueSVMMigrateMem, count, pointers, sizes, flags)
};

struct Marker {
  cl_command_queue queue;
  FAULTY_EVENTS
  FAULTY_CALL(clEnqueueMarkerWithWaitList, queue, wait_count, waits, event)
};

struct Barrier {
  cl_command_queue queue;
  FAULTY_EVENTS
  FAULTY_CALL(clEnqueueBarrierWithWaitList, queue, wait_count, waits, event)
};

struct Launch {
  cl_command_queue queue;
  cl_kernel kernel;
  cl_uint dimensions;
  const size_t* offset;
  const size_t* global;
  const size_t* local;
  FAULTY_COMMAND(clEnqueueNDRangeKernel, kernel, dimensions, offset, global, local)
};

}  // namespace faulty
