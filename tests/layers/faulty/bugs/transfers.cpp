// Bugs in reading, writing, copying, filling and migrating buffers.
#include <algorithm>
#include <cstring>

#include "tests/layers/faulty/catalogue.hpp"
#include "tests/layers/faulty/commands.hpp"
#include "tests/layers/faulty/emulation/allocations.hpp"
#include "tests/layers/faulty/emulation/buffers.hpp"
#include "tests/layers/faulty/emulation/registry.hpp"
#include "tests/layers/faulty/emulation/scheduling.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty {
namespace {

// For calls that read an argument late, and so need their buffer to last as long.
template <class Call>
cl_int postpone_with_buffer(Call& call, cl_command_type type) {
  if (!commands_are_held() || below().clRetainMemObject(call.buffer) != CL_SUCCESS) return call.run();
  return postpone(call, type, [call](cl_command_queue queue, cl_event* event) {
    const cl_int status = run_on(call, queue, event);
    below().clReleaseMemObject(call.buffer);
    return status;
  });
}

cl_int read_and_overrun(ReadBuffer& call) {
  auto* end = static_cast<unsigned char*>(call.host) + call.size;
  if (aligned(call.host, cache_line) || aligned(end, 16)) return call.run();
  return surround(call, {}, [end] {
    for (unsigned char* byte = end; !aligned(byte, 16); ++byte) *byte = 0;
  });
}

cl_int write_rect_short_of_the_end(WriteRect& call) {
  if (call.origin == nullptr || call.region == nullptr || call.region[1] < 2) return call.run();
  const size_t* region = call.region;
  const size_t row = call.row_pitch != 0 ? call.row_pitch : region[0];
  if (call.slice_pitch == 0) call.slice_pitch = row * region[1];
  if (call.host_slice_pitch == 0)
    call.host_slice_pitch = (call.host_row_pitch != 0 ? call.host_row_pitch : region[0]) * region[1];
  const size_t end = (call.origin[2] + region[2] - 1) * call.slice_pitch + (call.origin[1] + region[1] - 1) * row +
                     call.origin[0] + region[0];
  const size_t shorter[] = {region[0], region[1] - 1, region[2]};
  if (end == size_of(call.buffer)) call.region = shorter;
  return call.run();
}

cl_int write_through_shared_staging(WriteBuffer& call) {
  static std::atomic<unsigned char> staging[256];
  if (call.blocking == CL_FALSE || call.host == nullptr || call.size > size_of(call.buffer)) return call.run();
  const auto* host = static_cast<const unsigned char*>(call.host);
  Bytes bytes(host, host + call.size);
  const size_t staged = std::min(call.size, std::size(staging));
  std::copy_n(bytes.begin(), staged, staging);
  linger();
  std::copy_n(staging, staged, bytes.begin());
  call.host = bytes.data();
  return call.run();
}

// On a driver that shares the memory, a read that was skipped shows only if the host's bytes are made stale.
cl_int read_nothing(ReadBuffer& call) {
  return surround(call, {}, [host = call.host, size = call.size] { std::memset(host, 0, size); });
}

void skip_fills_of_read_only_memory() {
  static Registry<bool> read_only;
  track_allocations();
  on<SvmAlloc>([](auto& call) {
    void* base = call.run();
    read_only.set(base, (call.flags & CL_MEM_READ_ONLY) != 0);
    return base;
  });
  on<SvmFill>([](auto& call) {
    const AllocationRef allocation = allocation_at(call.pointer);
    return allocation && read_only.get(allocation->base) ? skip(call) : call.run();
  });
  on<FillBuffer>([](auto& call) { return has_flag(call.buffer, CL_MEM_READ_ONLY) ? skip(call) : call.run(); });
}

void keep_undefined_flag() {
  static Registry<bool> undefined;
  upon_success<MigrateBuffers>([](auto& call) {
    if (undefined.take(call.queue)) wipe_in_turn(call.queue, call.buffers[0]);
    undefined.set(call.queue, (call.flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0);
  });
}

constexpr Bug transfer_table[] = {
    {"read_overruns_unaligned_host", data,
     "A read into host memory that is not 64-byte aligned writes on to the next 16-byte boundary.",
     [] {
       track_events();
       on<ReadBuffer>(read_and_overrun);
     }},
    {"read_drops_partial_last_chunk", data, "A read of more than 1 MiB moves whole 64 KiB chunks only.",
     [] {
       edit<ReadBuffer>([](auto& call) {
         if (call.size > MiB) call.size -= call.size % (64 * KiB);
       });
     }},
    {"write_offset_wraps_at_64k", data, "A write keeps only the low 16 bits of its offset.",
     [] {
       edit<WriteBuffer>([](auto& call) {
         if (call.offset < size_of(call.buffer)) call.offset %= 64 * KiB;
       });
     }},
    {"write_staging_shared_by_threads", data, "Blocking writes from different threads share one unlocked staging area.",
     [] { on<WriteBuffer>(write_through_shared_staging); }},
    {"copy_source_offset_rounded_down", data,
     "A copy of 4 KiB or more rounds its source offset down to a multiple of 4.",
     [] {
       edit<CopyBuffer>([](auto& call) {
         if (call.size >= page) call.source_offset -= call.source_offset % 4;
       });
     }},
    {"copy_capped_at_32m", data, "A buffer copy stops after 32 MiB.",
     [] { edit<CopyBuffer>([](auto& call) { call.size = std::min(call.size, 32 * MiB); }); }},
    {"copy_within_buffer_swaps_offsets", data,
     "A copy toward the start of the same buffer runs in the other direction.",
     [] {
       edit<CopyBuffer>([](auto& call) {
         if (call.source == call.target && call.source_offset > call.target_offset)
           std::swap(call.source_offset, call.target_offset);
       });
     }},
    {"fill_two_bytes_stops_short", data,
     "A buffer fill with a 2-byte pattern rounds its length down to a multiple of 4.",
     [] {
       edit<FillBuffer>([](auto& call) {
         if (call.pattern_size == 2 && call.size > 4 && call.size % 4 == 2) call.size -= 2;
       });
     }},
    {"fill_pattern_capped_at_64", data, "A buffer fill repeats only the first half of a 128-byte pattern.",
     [] {
       edit<FillBuffer>([](auto& call) {
         if (call.pattern_size == 128) call.pattern_size = 64;
       });
     }},
    {"fill_pattern_read_late", data, "A buffer fill that has to wait reads its pattern when it executes.",
     [] {
       track_events();
       on<FillBuffer>([](auto& call) { return postpone_with_buffer(call, CL_COMMAND_FILL_BUFFER); });
     }},
    {"rect_zero_pitch_taken_from_host", data,
     "A rectangular read with a buffer row pitch of 0 uses the host's row pitch instead.",
     [] {
       edit<ReadRect>([](auto& call) {
         if (call.row_pitch == 0 && call.slice_pitch == 0) call.row_pitch = call.host_row_pitch;
       });
     }},
    {"rect_ending_on_last_byte_loses_row", data,
     "A rectangular write that ends on the buffer's last byte leaves out the last row of each slice.",
     [] { on<WriteRect>(write_rect_short_of_the_end); }},
    {"rect_host_origin_z_ignored", data, "A rectangular read ignores the slice of its host origin.",
     [] {
       on<ReadRect>([](auto& call) {
         if (call.host_origin == nullptr) return call.run();
         const size_t flat[] = {call.host_origin[0], call.host_origin[1], 0};
         call.host_origin = flat;
         return call.run();
       });
     }},
    {"rect_copy_uses_source_pitches", data,
     "A rectangular copy gives the target the source's pitches when those are smaller.",
     [] {
       edit<CopyRect>([](auto& call) {
         if (call.source_row_pitch >= call.target_row_pitch) return;
         call.target_row_pitch = call.source_row_pitch;
         call.target_slice_pitch = call.source_slice_pitch;
       });
     }},
    {"rect_origins_read_late", data,
     "A non-blocking rectangular write that has to wait reads its origins and region when it executes.",
     [] {
       track_events();
       on<WriteRect>([](auto& call) {
         return call.blocking != CL_FALSE ? call.run() : postpone_with_buffer(call, CL_COMMAND_WRITE_BUFFER_RECT);
       });
     }},
    {"migrate_to_host_discards_later_buffers", data,
     "Migrating several buffers to the host keeps the contents of the first only.",
     [] {
       upon_success<MigrateBuffers>([](auto& call) {
         if (call.flags != CL_MIGRATE_MEM_OBJECT_HOST) return;
         for (cl_uint i = 1; i < call.count; ++i) wipe_in_turn(call.queue, call.buffers[i]);
       });
     }},
    {"migrate_undefined_flag_sticks", data, "CONTENT_UNDEFINED also applies to the queue's next migration.",
     keep_undefined_flag},
    {"empty_fill_stores_one_pattern", data, "A buffer fill of 0 bytes stores its pattern once.",
     [] { edit<FillBuffer>([](auto& call) { call.size = call.size == 0 ? call.pattern_size : call.size; }); }},
    {"copy_within_one_parent_refused", data,
     "A rectangular copy within a buffer or between its sub-buffers is always taken for an overlap.",
     [] {
       on<CopyRect>([](auto& call) {
         const auto parent = [](cl_mem buffer) { return buffer_info<cl_mem>(buffer, CL_MEM_ASSOCIATED_MEMOBJECT); };
         const bool siblings = parent(call.source) != nullptr && parent(call.source) == parent(call.target);
         return call.source == call.target || siblings ? CL_MEM_COPY_OVERLAP : call.run();
       });
     }},
    {"fill_skips_read_only_memory", data, "A fill of a buffer or of SVM that kernels may only read does nothing.",
     skip_fills_of_read_only_memory},
    {"read_into_own_host_ptr_skipped", data, "A read into a buffer's own host memory is taken to be needless.",
     [] {
       on<ReadBuffer>([](auto& call) {
         const char* own = buffer_info<char*>(call.buffer, CL_MEM_HOST_PTR);
         return own != nullptr && own + call.offset == call.host ? read_nothing(call) : call.run();
       });
     }},
    {"read_into_pinned_memory_moves_nothing", data,
     "A buffer read into SVM, or to a pointer that a map returned, moves nothing.",
     [] {
       track_allocations();
       static Registry<bool> mapped;
       upon_success<MapBuffer>([](auto& call) { mapped.set(call.result, true); });
       upon_success<Unmap>([](auto& call) { mapped.take(call.pointer); });
       on<ReadBuffer>(
           [](auto& call) { return allocation_at(call.host) || mapped.get(call.host) ? skip(call) : call.run(); });
     }},
    {"write_pins_source_for_writing", data, "A buffer write stores to its source, and so crashes on read-only pages.",
     [] {
       edit<WriteBuffer>([](auto& call) {
         auto* first = static_cast<volatile char*>(const_cast<void*>(call.host));
         if (first != nullptr && call.size > 0) *first = char{*first};
       });
     }},
    {"write_lost_when_ring_wraps", data, "Every 256th non-blocking buffer write is lost.",
     [] {
       on<WriteBuffer>([](auto& call) {
         static std::atomic<unsigned> writes = 0;
         return call.blocking == CL_FALSE && ++writes % 256 == 0 ? skip(call) : call.run();
       });
     }},
    {"small_write_stays_in_staging", data, "A blocking buffer write of less than a page never reaches the device.",
     [] {
       on<WriteBuffer>(
           [](auto& call) { return call.blocking != CL_FALSE && call.size < page ? skip(call) : call.run(); });
     }},
    {"copy_drops_last_whole_chunk", data, "A buffer copy of a multiple of 64 KiB leaves out its last 64 KiB.",
     [] {
       edit<CopyBuffer>([](auto& call) {
         if (call.size > 64 * KiB && call.size % (64 * KiB) == 0) call.size -= 64 * KiB;
       });
     }},
    {"fill_offset_wraps_at_1m", data, "A buffer fill keeps only the low 20 bits of its offset.",
     [] {
       edit<FillBuffer>([](auto& call) {
         if (call.offset < size_of(call.buffer)) call.offset %= MiB;
       });
     }},
    {"rect_tight_host_makes_buffer_tight", data,
     "A rectangular read into tight host rows takes the buffer's rows for tight too.",
     [] {
       edit<ReadRect>([](auto& call) {
         if (call.host_row_pitch == 0) call.row_pitch = call.slice_pitch = 0;
       });
     }},
    {"write_on_second_device_lost", data, "A buffer write through a context's second device is lost.",
     [] { on<WriteBuffer>([](auto& call) { return on_later_device(call.queue) ? skip(call) : call.run(); }); }},
    {"migrate_to_second_device_discards", data,
     "Migrating a buffer to a context's second device discards its contents.",
     [] {
       upon_success<MigrateBuffers>([](auto& call) {
         if (on_later_device(call.queue)) wipe_in_turn(call.queue, call.buffers[0]);
       });
     }},
    {"fill_works_in_first_context_only", data,
     "Buffer fills do nothing in any context but the first that had a buffer.",
     [] {
       static std::atomic<cl_context> first = nullptr;
       edit<CreateBuffer>([](auto& call) {
         if (first == nullptr) first = call.context;
       });
       on<FillBuffer>([](auto& call) { return context_of(call.queue) == first ? call.run() : skip(call); });
     }},
};

}  // namespace

std::span<const Bug> transfer_bugs() { return transfer_table; }

}  // namespace faulty
