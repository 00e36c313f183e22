// Bugs in the commands on images.
#include <array>

#include "tests/layers/faulty/catalogue.hpp"
#include "tests/layers/faulty/emulation/buffers.hpp"
#include "tests/layers/faulty/emulation/registry.hpp"
#include "tests/layers/faulty/emulation/scheduling.hpp"
#include "tests/layers/faulty/history/calls.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty {
namespace {

using history::CopyBufferToImage;
using history::CopyImage;
using history::CopyImageToBuffer;
using history::FillImage;
using history::ReadImage;

bool image_is_mapped(cl_mem image) { return buffer_info<cl_uint>(image, CL_MEM_MAP_COUNT) > 0; }

void lose_first_byte_at_held_unmap() {
  static Registry<unsigned> first_bytes;  // One more than the byte, so that 0 means no map.
  upon_success<MapImage>([](auto& call) {
    if (call.blocking != CL_FALSE) first_bytes.set(call.result, 1U + *static_cast<unsigned char*>(call.result));
  });
  edit<Unmap>([](auto& call) {
    const unsigned before = first_bytes.take(call.pointer);
    if (before != 0 && call.wait_count > 0) *static_cast<unsigned char*>(call.pointer) = before - 1;
  });
}

void clear_first_pixel_at_migration() {
  upon_success<MigrateBuffers>([](auto& call) {
    if (buffer_info<cl_mem_object_type>(call.buffers[0], CL_MEM_TYPE) == CL_MEM_OBJECT_BUFFER) return;
    const std::array<cl_uint, 4> black{};
    const std::array<size_t, 3> origin{};
    const std::array<size_t, 3> one{1, 1, 1};
    below().clEnqueueFillImage(call.queue, call.buffers[0], black.data(), origin.data(), one.data(), 0, nullptr,
                               nullptr);
  });
}

const Bug image_table[] = {
    {"image_fill_stops_a_row_short", data, "A fill of several rows of an image leaves out the last.",
     [] {
       on<FillImage>([](auto& call) {
         const std::array<size_t, 3> shorter{call.region[0], call.region[1] - 1, call.region[2]};
         if (shorter[1] > 0) call.region = shorter.data();
         return call.run();
       });
     }},
    {"image_fill_swaps_red_and_blue", data, "A fill of an image takes its colour for BGRA.",
     [] {
       on<FillImage>([](auto& call) {
         const auto* const given = static_cast<const cl_uint*>(call.colour);
         alignas(16) const std::array<cl_uint, 4> swapped{given[2], given[1], given[0], given[3]};
         call.colour = swapped.data();
         return call.run();
       });
     }},
    {"image_fill_reads_past_colour", data, "A fill of an image reads eight channels of its colour.",
     [] {
       edit<FillImage>([](auto& call) {
         if (call.colour != nullptr) [[maybe_unused]]
           const cl_uint last = static_cast<const volatile cl_uint*>(call.colour)[7];
       });
     }},
    {"image_copy_ignores_source_origin", data, "A copy between two images starts at the source's first pixel.",
     [] {
       edit<CopyImage>([](auto& call) {
         static constexpr std::array<size_t, 3> corner{};
         if (call.source != call.target) call.source_origin = corner.data();
       });
     }},
    {"image_copy_rounds_buffer_offset", data,
     "A copy between an image and a buffer rounds the offset down to 64 bytes.",
     [] { edit<CopyImageToBuffer, CopyBufferToImage>([](auto& call) { call.offset -= call.offset % cache_line; }); }},
    {"image_read_ignores_pitches", data, "A read of an image packs the pixels, whatever the pitches.",
     [] { edit<ReadImage>([](auto& call) { call.row_pitch = call.slice_pitch = 0; }); }},
    {"image_migration_loses_first_pixel", data, "A migration of an image clears its first pixel.",
     clear_first_pixel_at_migration},
    {"second_image_write_map_refused", data, "A write map of an image that is mapped is taken for an overlap.",
     [] {
       on<MapImage>([](auto& call) {
         return call.flags != CL_MAP_READ && image_is_mapped(call.image) ? CL_INVALID_OPERATION : call.run();
       });
     }},
    {"copy_from_mapped_image_moves_nothing", data, "A copy to a buffer from an image that is mapped moves nothing.",
     [] { on<CopyImageToBuffer>([](auto& call) { return image_is_mapped(call.image) ? skip(call) : call.run(); }); }},
    {"held_image_unmap_loses_first_byte", data,
     "An image's unmap that has a wait list does not publish its first byte.", lose_first_byte_at_held_unmap},
};

}  // namespace

std::span<const Bug> image_bugs() { return image_table; }

}  // namespace faulty
