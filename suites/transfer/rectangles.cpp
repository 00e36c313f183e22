// Reads, writes and copies of rectangles.
#include "suites/commands.hpp"
#include "suites/rectangle.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

Rule rectangle_rule(std::string_view key) {
  return enqueue_call(key).rule(
      "data", FaultClass::data,
      "follows both origins and all four pitches, takes 0 for a tight pitch, and leaves the padding alone.");
}

struct RectangleCase {
  Rectangle shape;
  std::size_t spare;  // Bytes of a buffer beyond the rectangle's last.
};

const Kinds main_buffers = any::plain_buffer | any::host_ptr_buffer;

const auto rectangles =
    over(any::buffer_storage | kinds_with(trait::unaligned) | any::plain_sub_buffer | any::buffer_over_svm)
        .with(Parameters<RectangleCase>{
            {"one_byte", {{{1, 1, 1}, {{5, 2, 1}, 16, 64}, {{3, 1, 2}, 8, 32}}, 100}, main_buffers},
            {"padded_2d", {{{13, 7, 1}, {{3, 2, 0}, 29, 0}, {{5, 1, 0}, 41, 0}}, 400}},
            {"padded_3d", {{{13, 7, 5}, {{3, 2, 1}, 29, 290}, {{5, 1, 2}, 41, 369}}, 800}},
            {"zero_pitches", {{{13, 7, 5}, {}, {}}, 100}},
            {"zero_pitches_with_origins", {{{13, 7, 5}, {{0, 0, 1}}, {{0, 0, 2}}}, 100}, main_buffers},
            {"tight_source", {{{16, 6, 3}, {}, {{4, 1, 1}, 32, 256}}, 500}, main_buffers},
            {"tight_destination", {{{16, 6, 3}, {{4, 1, 1}, 32, 256}, {}}, 500}, main_buffers},
            {"zero_slice_pitches", {{{10, 4, 3}, {{2, 0, 1}, 24, 0}, {{1, 0, 0}, 17, 0}}, 200}, main_buffers},
            {"zero_row_pitches", {{{10, 4, 3}, {{0, 1, 0}, 0, 60}, {{0, 2, 1}, 0, 80}}, 200}, main_buffers},
            {"equal_pitches", {{{20, 4, 3}, {{0, 0, 0}, 32, 192}, {{0, 0, 0}, 32, 192}}, 200}, main_buffers},
            {"one_column", {{{1, 70, 2}, {{2, 0, 0}, 3, 0}, {{6, 0, 0}, 7, 0}}, 100}, main_buffers},
            {"ends_on_last_byte", {{{13, 7, 3}, {{3, 2, 1}, 29, 290}, {{5, 1, 2}, 41, 369}}, 0}},
            {"wide_rows",
             {{{64_KiB + 1, 3, 1}, {{1, 0, 0}, 64_KiB + 7, 0}, {{2, 1, 0}, 64_KiB + 64, 0}}, 64_KiB},
             main_buffers},
            {"past_1mib",
             {{{1025, 300, 4}, {{1, 1, 0}, 1030, 1030 * 301}, {{7, 0, 0}, 1088, 1088 * 302}}, 4000},
             main_buffers},
        });

// clEnqueueWriteBufferRect writes a 2D or 3D region (strided, pitched).
SCENARIO(transfer, write_rectangle, rectangle_rule("write_rect"), rectangles) {
  const auto& [shape, spare] = parameter();
  Memory& memory = allocate(shape.destination.extent(shape.region) + spare);
  memory.scramble(later(), memory.whole());

  write_rectangle(*this, later(), memory, shape);

  memory.expect_kernel_sees();
  memory.expect_host_sees();
}

// clEnqueueReadBufferRect reads a 2D or 3D region (strided, pitched).
SCENARIO(transfer, read_rectangle, rectangle_rule("read_rect"), rectangles) {
  const auto& [shape, spare] = parameter();
  Memory& memory = allocate(shape.source.extent(shape.region) + spare);
  memory.scramble(later(), memory.whole());

  read_rectangle(*this, now(), memory, shape).expect_right();
}

// clEnqueueCopyBufferRect copies a 2D or 3D region (strided, pitched).
SCENARIO(transfer, copy_rectangle, rectangle_rule("copy_rect"), rectangles) {
  const auto& [shape, spare] = parameter();
  Memory& source = allocate(shape.source.extent(shape.region) + spare);
  Memory& destination = allocate(shape.destination.extent(shape.region) + spare);
  source.scramble(later(), source.whole());

  copy_rectangle(later(), source, destination, shape);

  destination.expect_kernel_sees();
  destination.expect_host_sees();
}

// A rectangle is copied within one buffer.
// Their rows interleave, so the spans overlap although no byte does.
SCENARIO(transfer, copy_rectangle_within, rectangle_rule("copy_rect"), over(main_buffers)) {
  Memory& memory = allocate();

  copy_rectangle(later(), memory, memory, {{16, 8, 3}, {{0, 0, 0}, 64, 1024}, {{16, 1, 0}, 64, 1024}});

  memory.expect_everywhere();
}

}  // namespace
}  // namespace svmcheck
