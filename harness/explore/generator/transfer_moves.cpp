// Moves that copy, fill and read.
#include "harness/explore/generator/moves.hpp"

namespace svmcheck::explore {

void Generator::copy_between(Id target, Id source) {
  Step step{.op = Op::copy, .memory = target, .source = source};
  if (target == 0 || source == 0 || !choose_ranges(step) || enqueue(step) == 0) return;
  // The host uses its memory the moment that it may, which shows a call that returns too early.
  if (is_direct(object(source).kind) && dice_.percent(30)) touch_memory(source, true);
  if (is_direct(object(target).kind) && dice_.percent(40)) touch_memory(target, false);
}

void Generator::copy() {
  const Id target = pick_shared();
  copy_between(target, pick_shared());
}

void Generator::transfer() {
  const Id host = host_memory();
  const Id other = dice_.percent(12) ? host_memory() : pick_shared();
  if (dice_.percent(50))
    copy_between(host, other);
  else
    copy_between(other, host);
}

// Many small commands in a row, none of which makes up for the loss of another.
void Generator::stream() {
  Step step{.op = Op::copy, .memory = pick_shared()};
  step.source = dice_.percent(60) ? host_memory() : pick_shared();
  if (dice_.percent(35)) std::swap(step.memory, step.source);
  if (step.memory == 0 || step.source == 0 || !choose_ranges(step)) return;
  step.pieces = std::min(step.size, dice_.one_of<Number>({2, 3, 9, 17, 33, 65, 130, 260}));
  step.size -= step.size % step.pieces;
  if (dice_.percent(25))
    step = {.op = Op::fill,
            .memory = step.memory,
            .offset = step.offset,
            .size = step.size,
            .key = key(),
            .pattern = 1,
            .pieces = step.pieces};
  enqueue(step);
}

void Generator::stage_through_map() {
  Step mapping = ranged(Op::map, pick_kind(is_buffer));
  mapping.mode = dice_.among(Mode::read, Mode::read_write);
  const Id mapped = enqueue(mapping);
  for (Number count = dice_.from(1, 2); count > 0 && mapped != 0; --count) {
    const Id other = pick([&](const Object& memory) {
      return (is_buffer(memory.kind) || is_svm(memory.kind)) &&
             memory.extent.root != object(mapping.memory).extent.root;
    });
    if (other == 0) return;
    Step step{.op = Op::copy, .memory = other, .source = mapped};
    step.size = length_within(std::min(mapping.size, object(other).size()));
    step.offset = offset_within(object(other).size() - step.size);
    step.source_offset = dice_.percent(50) ? 0 : offset_within(mapping.size - step.size);
    if (mapping.mode != Mode::read && dice_.percent(60)) {
      std::swap(step.memory, step.source);
      std::swap(step.offset, step.source_offset);
    }
    open_latch();
    enqueue(step);
  }
}

// Places the step's region somewhere in `whole` bytes.
void Generator::lay_out(const Step& step, Number whole, Number& x, Number& y, Number& z, Number& row_pitch,
                        Number& slice_pitch) {
  for (int tries = 0; tries < 4; ++tries) {
    row_pitch = dice_.percent(30) ? 0 : step.size + dice_.edgy(step.size / 2 + 8);
    const Number row = row_pitch != 0 ? row_pitch : step.size;
    slice_pitch = dice_.percent(45) ? 0 : row * (step.rows + dice_.below(3));
    const Number slice = slice_pitch != 0 ? slice_pitch : row * step.rows;
    const Number length = (step.slices - 1) * slice + (step.rows - 1) * row + step.size;
    if (length > whole) continue;
    const Number start = offset_within(whole - length);
    z = std::min<Number>(start / slice, 4096);
    y = std::min<Number>((start - z * slice) / row, 4096);
    x = start - z * slice - y * row;
    return;
  }
  row_pitch = slice_pitch = 0;
}

void Generator::rectangle() {
  Step step{.op = Op::rect, .memory = pick_kind(is_buffer)};
  if (step.memory == 0) return;
  step.source = dice_.percent(35) ? pick_kind(is_buffer) : host_memory();
  if (step.source == 0) return;
  if (dice_.percent(50)) std::swap(step.memory, step.source);
  step.rows = dice_.one_of<Number>({1, 2, 3, 4, 7, 16, 33});
  step.slices = dice_.one_of<Number>({1, 1, 2, 3, 5});
  const Number room = std::min(object(step.memory).size(), object(step.source).size()) / (step.rows * step.slices);
  step.size = std::max<Number>(dice_.edgy(room * 2 / 3), 1);
  lay_out(step, object(step.memory).size(), step.offset, step.y, step.z, step.row_pitch, step.slice_pitch);
  lay_out(step, object(step.source).size(), step.source_offset, step.source_y, step.source_z, step.source_row_pitch,
          step.source_slice_pitch);
  if (step.memory == step.source) {
    step.source_row_pitch = step.row_pitch;
    step.source_slice_pitch = step.slice_pitch;
    step.offset = step.source_offset = step.y = step.source_y = step.z = step.source_z = 0;
    (dice_.percent(50) ? step.z : step.source_z) = step.slices;
  }
  if (enqueue(step) != 0 && is_direct(object(step.memory).kind) && dice_.percent(50)) touch_memory(step.memory, false);
}

void Generator::fill() {
  if (pattern_ == 0 || dice_.percent(60)) pattern_ = Number{1} << dice_.below(8);
  Step step = ranged(Op::fill, pick_shared(), pattern_);
  step.pattern = pattern_;
  enqueue(step);
}

void Generator::check() {
  Step step = ranged(Op::check, pick_shared());
  step.skew = dice_.one_of<Number>({0, 0, 0, 1, 4, 17, 64});
  if (step.memory != 0 && object(step.memory).kind->has(trait::host_ptr) && sometimes(30)) {
    step.mode = Mode::in_place;
    step.skew = 0;
  }
  enqueue(step);
}

}  // namespace svmcheck::explore
