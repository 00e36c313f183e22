// Bugs in mapping and unmapping buffers, images and coarse-grain SVM.
#include <algorithm>

#include "tests/layers/faulty/catalogue.hpp"
#include "tests/layers/faulty/emulation/allocations.hpp"
#include "tests/layers/faulty/emulation/buffers.hpp"
#include "tests/layers/faulty/emulation/mappings.hpp"
#include "tests/layers/faulty/emulation/registry.hpp"
#include "tests/layers/faulty/emulation/scheduling.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty {
namespace {

bool over_host_pointer(const Mapping& map) { return !map.svm() && has_flag(map.buffer, CL_MEM_USE_HOST_PTR); }

Range partial_last_page(const Mapping& map) { return {map.offset + map.size - map.size % page, map.offset + map.size}; }

Range rest_of_last_line(const Mapping& map) {
  const size_t end = map.offset + map.size;
  return {end, std::min(map.owner_size, (end + cache_line - 1) / cache_line * cache_line)};
}

Range whole_map(const Mapping& map) { return whole_if(true, map); }

void write_fine_grain_back_at_unmap() {
  static Registry<Bytes> as_mapped;
  track_allocations();
  upon_success<SvmMap>([](auto& call) {
    const AllocationRef allocation = allocation_at(call.pointer);
    if (allocation && allocation->kind == Kind::fine && call.blocking != CL_FALSE && call.flags != CL_MAP_READ)
      as_mapped.set(call.pointer, contents_of(allocation));
  });
  on<SvmUnmap>([](auto& call) {
    return surround(call, {}, [allocation = allocation_at(call.pointer), old = as_mapped.take(call.pointer)] {
      touch(allocation,
            [&](unsigned char* live, size_t size) { std::copy_n(old.begin(), std::min(size, old.size()), live); });
    });
  });
}

constexpr Bug map_table[] = {
    {"map_does_not_refresh_host_ptr", data,
     "A map of a USE_HOST_PTR buffer leaves the host memory as the host last had it.",
     [] {
       leave_stale_at_map(
           [](auto& map) { return whole_if(over_host_pointer(map) && parent_of(map.buffer) == nullptr, map); });
     }},
    {"map_for_write_not_refreshed", data,
     "A buffer map with CL_MAP_WRITE alone is treated as invalidating, and shows old bytes.",
     [] { leave_stale_at_map([](auto& map) { return whole_if(!map.svm() && map.flags == CL_MAP_WRITE, map); }); }},
    {"map_second_open_not_refreshed", data, "A map made while another map of the same memory is open shows old bytes.",
     [] { leave_stale_at_map([](auto& map) { return whole_if(map.others_open > 0, map); }); }},
    {"map_host_ptr_returns_other_address", data,
     "A map of a USE_HOST_PTR buffer at an offset returns a staging copy, not the host pointer plus the offset.",
     [] { map_elsewhere([](auto& map) { return over_host_pointer(map) && map.offset != 0; }); }},
    {"map_sub_buffer_ignores_origin", data, "A map of a sub-buffer returns the same offset in its parent.",
     [] {
       upon_success<MapBuffer>(
           [](auto& call) { call.result = static_cast<char*>(call.result) - origin_of(call.buffer); });
       edit<Unmap>([](auto& call) { call.pointer = static_cast<char*>(call.pointer) + origin_of(call.buffer); });
     }},
    {"unmap_after_invalidate_not_published", data,
     "Unmapping a write-invalidate map of a buffer does not publish its bytes.",
     [] { revert_at_unmap([](auto& map) { return whole_if(!map.svm() && map.invalidates(), map); }); }},
    {"unmap_drops_partial_last_page", data, "Unmapping more than 64 KiB of a buffer publishes whole pages only.",
     [] {
       revert_at_unmap([](auto& map) { return !map.svm() && map.size > 64 * KiB ? partial_last_page(map) : Range{}; });
     }},
    {"unmap_publishes_first_open_map_only", data, "Writes through a buffer map made while another is open are lost.",
     [] { revert_at_unmap([](auto& map) { return whole_if(!map.svm() && map.others_open > 0, map); }); }},
    {"unmap_writes_back_whole_line", data,
     "An unmap also writes back the rest of its last cache line, as it was at the map.",
     [] { revert_at_unmap(rest_of_last_line); }},
    {"unmap_on_other_queue_not_published", data, "An unmap on another queue than the map's does not publish the bytes.",
     [] { revert_at_unmap(whole_map, [](auto& map, cl_command_queue queue) { return queue != map.queue; }); }},
    {"unmap_on_other_thread_not_published", data,
     "An unmap from another thread than the map's does not publish the bytes.",
     [] {
       revert_at_unmap(whole_map, [](auto& map, cl_command_queue) { return std::this_thread::get_id() != map.thread; });
     }},
    {"unmap_lost_after_many_maps", data, "From the 65th map of the same memory on, writes are not published.",
     [] { revert_at_unmap([](auto& map) { return whole_if(map.earlier >= 64, map); }); }},
    {"svm_map_for_read_not_refreshed", data, "A non-blocking map of coarse-grain SVM for reading shows old bytes.",
     [] { leave_stale_at_map([](auto& map) { return whole_if(map.svm() && !map.blocking && !map.writes(), map); }); }},
    {"svm_map_refreshes_first_1m_only", data, "A map of coarse-grain SVM brings only its first 1 MiB up to date.",
     [] {
       leave_stale_at_map([](auto& map) {
         return map.svm() ? Range{map.offset + MiB, map.offset + map.size} : Range{};
       });
     }},
    {"svm_unmap_after_invalidate_not_published", data,
     "Unmapping a write-invalidate map of coarse-grain SVM does not publish its bytes.",
     [] { revert_at_unmap([](auto& map) { return whole_if(map.svm() && map.invalidates(), map); }); }},
    {"svm_unmap_interior_publishes_from_base", data,
     "An SVM unmap publishes the mapped length counted from the start of the allocation.",
     [] {
       revert_at_unmap([](auto& map) {
         return map.svm() ? Range{std::max(map.offset, map.size), map.offset + map.size} : Range{};
       });
     }},
    {"image_map_ignores_origin_row", data, "A map of an image starts at row 0 whatever its origin.",
     [] {
       on<MapImage>([](auto& call) {
         if (call.origin == nullptr) return call.run();
         const size_t top[] = {call.origin[0], 0, call.origin[2]};
         call.origin = top;
         return call.run();
       });
     }},
    {"image_map_reports_packed_pitch", query,
     "A map of an image reports the width of the mapped region as its row pitch.",
     [] {
       upon_success<MapImage>([](auto& call) {
         *call.row_pitch = call.region[0] * ask<size_t>(below().clGetImageInfo, call.image, CL_IMAGE_ELEMENT_SIZE);
       });
     }},
    {"fine_grain_unmap_restores_old_bytes", data,
     "Unmapping fine-grain SVM writes back the bytes that it held at the map.", write_fine_grain_back_at_unmap},
    {"copy_from_mapped_buffer_moves_nothing", data, "A copy out of a buffer that is mapped for reading moves nothing.",
     [] {
       on<CopyBuffer>([](auto& call) {
         return buffer_info<cl_uint>(call.source, CL_MEM_MAP_COUNT) > 0 ? skip(call) : call.run();
       });
     }},
};

}  // namespace

std::span<const Bug> map_bugs() { return map_table; }

}  // namespace faulty
