// Rectangles and patterns that a driver may take for simpler ones.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "suites/boundaries.hpp"
#include "suites/rectangle.hpp"
#include "suites/staging/rules.hpp"

namespace svmcheck {
namespace {

enum class RectangleMove { write, read, copy };

const Parameters<RectangleMove> rectangle_moves{
    {"write", RectangleMove::write}, {"read", RectangleMove::read}, {"copy", RectangleMove::copy}};

void move_rectangle(Case& test, RectangleMove call, Memory& memory, const Memory& source, const Rectangle& shape) {
  const auto words = [](const Side& side) {
    return fmt::format("origin {} with pitches {} and {}", fmt::join(side.origin, ","), side.row_pitch,
                       side.slice_pitch);
  };
  history() = fmt::format("A region of {}, from {} to {}.", fmt::join(shape.region, " x "), words(shape.source),
                          words(shape.destination));
  if (call == RectangleMove::read) return read_rectangle(test, test.now(), memory, shape).expect_right();
  if (call == RectangleMove::write) write_rectangle(test, test.later(), memory, shape);
  if (call == RectangleMove::copy) copy_rectangle(test.later(), source, memory, shape);
  memory.expect_read_gives();
}

// Rows, slices, both or neither follow each other without a gap; and pitches that are left to the driver.
std::vector<Side> layouts_of(const Triple& region) {
  const std::size_t tight = region[0];
  const std::size_t wide = tight + 4;
  return {{{}, 0, 0},
          {{}, tight, tight * region[1]},
          {{}, tight, tight * (region[1] + 1)},
          {{}, wide, 0},
          {{}, wide, wide * (region[1] + 2)}};
}

// Rectangles that are contiguous but for one pitch or origin.
SCENARIO(staging, nearly_linear_rectangles, any_size_and_shape, over(any::plain_buffer).with(rectangle_moves)) {
  Memory& memory = allocate(4_KiB);
  const Memory& source = allocate(4_KiB);
  const auto some_origin = [&](std::size_t turn) {
    Triple origin{};
    for (std::size_t axis = 0; axis < 3; ++axis) origin.at(axis) = (turn >> axis & 1) * (1 + random().below(3));
    return origin;
  };
  for (const Triple& region :
       {Triple{37, 1, 1}, Triple{1, 9, 1}, Triple{16, 5, 1}, Triple{12, 1, 4}, Triple{1, 1, 5}, Triple{8, 4, 3}}) {
    for (Side from : layouts_of(region)) {
      for (Side to : layouts_of(region)) {
        for (const std::size_t turn : {7 * random().below(2), 1 + random().below(6)}) {
          from.origin = some_origin(turn);
          to.origin = some_origin(turn == 7 ? 7 : random().below(8));
          move_rectangle(*this, parameter(), memory, source, {region, from, to});
        }
      }
    }
  }
}

// Rectangles of many rows whose pitch is their width rounded up to a word, a line or a page.
// A driver may take such gaps for padding, and move all the rows as one run.
SCENARIO(staging, padded_rows, any_size_and_shape, over(any::plain_buffer).with(rectangle_moves)) {
  for (const std::size_t pitch : {4, 16, 64, 128, 256, 4096}) {
    const std::size_t most_rows = pitch < 4096 ? 260 : 18;
    Memory& memory = allocate(pitch * most_rows);
    const Memory& source = allocate(memory.size());
    for (const std::size_t width : {pitch - 1, pitch * 3 / 4, pitch / 2}) {
      for (const Triple& region : {Triple{width, most_rows, 1}, Triple{width, 16, 1}, Triple{width, most_rows / 2, 2}})
        move_rectangle(*this, parameter(), memory, source, {region, {{}, pitch}, {{}, pitch}});
    }
  }
}

// Rectangles with thousands of rows or slices, or very large pitches.
// A copy engine counts rows, slices and pitches in fields of 11 to 19 bits, and a staging block ends inside a row.
SCENARIO(staging, long_rectangles, any_size_and_shape, over(any::plain_buffer).with(rectangle_moves)) {
  Memory& memory = allocate(2_MiB + 256_KiB);
  const Memory& source = parameter() == RectangleMove::copy ? allocate(memory.size()) : memory;
  for (const Rectangle& shape :
       std::initializer_list<Rectangle>{{{3, 66000, 1}, {{1, 2, 0}, 5}, {{0, 1, 0}, 4}},
                                        {{16, 4096, 1}, {{}, 32}, {{4, 0, 0}, 20}},
                                        {{5, 3, 4100}, {{0, 0, 1}, 5, 20}, {{1, 1, 0}, 7, 28}},
                                        {{70001, 3, 1}, {{3, 0, 0}, 70004}, {{1, 1, 0}, 512_KiB + 3}},
                                        {{33, 2, 2}, {{7, 1, 0}, 256_KiB + 4, 1_MiB + 16}, {{}, 64_KiB, 1_MiB}},
                                        {{1021, 700, 3}, {{2, 1, 0}, 1024, 1024 * 702}, {{5, 0, 0}, 1031, 1031 * 701}}})
    move_rectangle(*this, parameter(), memory, source, shape);
}

// Each pattern repeats with a shorter period, or does so but for one byte. It fills a little more than `least` bytes.
void fill_with_nearly_shorter_patterns(Case& test, std::size_t least) {
  Memory& memory = test.allocate(least + 1_KiB);
  const HostBlock& bytes = test.keep(HostBlock(128, Placement{128}));
  for (std::size_t size = 2; size <= test.device().largest_type; size *= 2) {
    // A period of 0 stands for zeros.
    for (std::size_t period = 0; period < size; period = std::max<std::size_t>(2 * period, 1)) {
      for (const std::size_t odd_one : {size, std::size_t{0}, period, size / 2 + size / 8, size - 1}) {
        history() = fmt::format("A fill whose pattern of {} bytes {}{}.", size,
                                period == 0 ? "was zero" : fmt::format("repeated after {}", period),
                                odd_one < size ? fmt::format(", but for byte {}", odd_one) : "");
        const std::span<Byte> unit = bytes.part({0, size});
        std::ranges::fill(unit, 0);
        if (period > 0) repeat_pattern(unit, test.pattern(period));
        if (odd_one < size) unit[odd_one] ^= 0x80;
        const Range range{size * test.random().below(3), least + size * (1 + test.random().below(5))};
        const char* call = check(memory.raw().fill(test.later(), range, unit.data(), size));
        repeat_pattern(memory.changed_by(call, range), unit);
        memory.expect_read_gives();
      }
    }
  }
}

// Fill patterns that almost repeat with a shorter period.
SCENARIO(staging, nearly_shorter_patterns, any_size_and_shape,
         over(any::plain_buffer | any::host_ptr_buffer | any::allocated_svm | any::device_usm)) {
  fill_with_nearly_shorter_patterns(*this, 0);
}

// Large fills with patterns that are almost zero, or almost repeat with a shorter period.
// A driver may have a fast way to clear, and take it only where that pays.
SCENARIO(staging, nearly_shorter_patterns_at_length, any_size_and_shape, over(device_side_kinds())) {
  fill_with_nearly_shorter_patterns(*this, 128_KiB);
}

}  // namespace
}  // namespace svmcheck
