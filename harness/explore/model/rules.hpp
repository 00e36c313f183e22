// What the rules of all steps are written with.
#pragma once

#include <algorithm>
#include <bit>

#include "harness/explore/model.hpp"

namespace svmcheck::explore {

inline constexpr Number largest_type = 128;

// Stands for the USM that is yet to be allocated: a kernel with indirect access counts as using that too.
inline constexpr Extent all_usm{};

inline void require(bool holds, const char* otherwise) {
  if (!holds) throw Illegal(otherwise);
}

inline void require_mode(const Step& step, Mode first, Mode last, bool optional = true) {
  require((optional && step.mode == Mode::none) || between(step.mode, first, last), "its mode is missing or wrong");
}

inline void require_host_access(const Object& memory, bool reads, bool writes) {
  require(memory.mode != Mode::host_no_access && !(reads && memory.mode == Mode::host_write_only) &&
              !(writes && memory.mode == Mode::host_read_only),
          "the buffer's flags forbid the host this access");
}

inline Extent part(const Extent& whole, Number offset, Number size) {
  require(size > 0 && offset + size <= whole.end - whole.begin, "the range is empty or out of bounds");
  return {whole.root, whole.begin + offset, whole.begin + offset + size};
}

inline bool is_aligned(const Object& memory, Number offset, Number alignment) {
  return memory.alignment >= alignment && offset % alignment == 0;
}

// A driver may need the host's memory below an image to start a page.
inline bool bears_image(const Object& buffer) {
  return is_buffer(buffer.kind) && !has_address(buffer.kind) && buffer.extent.root == buffer.id && !buffer.sub_buffer &&
         buffer.mode == Mode::none && (!buffer.kind->has(trait::host_ptr) || buffer.alignment == 4096);
}

inline void require_apart(const Object& target, const Access& written, const Object& source, const Access& read) {
  require(target.id == source.id ? !written.extent.overlaps(read.extent) : !target.extent.overlaps(source.extent),
          "the source and the target overlap");
}

inline Box box_of(const Step& step, Number x, Number y, Number z, Number row_pitch, Number slice_pitch) {
  const Number row = row_pitch != 0 ? row_pitch : step.size;
  const Number slice = slice_pitch != 0 ? slice_pitch : row * step.rows;
  require(step.size > 0 && step.rows > 0 && step.slices > 0, "the rectangle is empty");
  require(row >= step.size && slice >= row * step.rows && slice % row == 0, "the pitches do not fit the rectangle");
  return {x + y * row + z * slice, row, slice, (step.slices - 1) * slice + (step.rows - 1) * row + step.size};
}

}  // namespace svmcheck::explore
