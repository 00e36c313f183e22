// Moves that make and use images.
#include "harness/explore/generator/moves.hpp"

namespace svmcheck::explore {

// Pitches of host memory for the step's pixels.
void Generator::pad_pixels(Step& step, bool three_dimensions) {
  if (dice_.percent(65)) step.row_pitch = (step.size + dice_.edgy(step.size / 2 + 8)) * pixel_size;
  if (three_dimensions && dice_.percent(60))
    step.slice_pitch = std::max(step.row_pitch, step.size * pixel_size) * (step.rows + dice_.below(3));
}

Id Generator::make_image() {
  open_latch();
  const Id parent = dice_.percent(30) ? pick_kind(is_buffer) : 0;
  if (parent != 0) {
    const Number width = length_within(std::clamp<Number>(object(parent).size() / pixel_size, 1, 2048));
    if (const Id id = add({.op = Op::image, .memory = parent, .size = width, .rows = 1, .slices = 1})) return id;
  }
  Step step{.op = Op::image,
            .kind = dice_.one_of(kinds_named({"use_host_ptr", "use_host_ptr", "copy_host_ptr", "alloc_copy_host_ptr"})),
            .key = key(),
            .rows = dice_.one_of<Number>({1, 2, 3, 8, 17}),
            .slices = dice_.one_of<Number>({1, 1, 2, 5})};
  step.size = 1 + dice_.edgy(std::min<Number>(scale_ / (pixel_size * step.rows * step.slices), 2047));
  pad_pixels(step, step.slices > 1);
  return add(step);
}

Step Generator::whole_image(Op op, Id id) const {
  const Object& image = object(id);
  return {.op = op, .memory = id, .size = image.row_size() / pixel_size, .rows = image.rows, .slices = image.slices};
}

void Generator::use_image() {
  // PoCL crashes at the first map of an image on a sub-device. `multi.image_map` shows that; here it would end
  // every search for a first finding.
  if (!features_.images || model_.has_two_devices()) return;
  Id id = pick([](const Object& /*image*/) { return true; }, true);
  if (id == 0 || dice_.percent(15)) id = make_image();
  if (id == 0) return;
  Step step = whole_image(dice_.one_of({Op::image_map, Op::image_copy}), id);
  for (const auto& [origin, length] :
       {std::pair(&step.offset, &step.size), {&step.y, &step.rows}, {&step.z, &step.slices}}) {
    const Span span = span_within(*length);
    *origin = span.offset;
    *length = span.size;
  }
  if (step.op == Op::image_map) {
    step.mode = dice_.among(Mode::read, Mode::invalidate);
    step.key = key();
    open_latch();
  } else {
    pad_pixels(step, object(id).slices > 1);
    step.source_offset = dice_.edgy(32) * pixel_size;
    const Number size = step.source_offset + host_box(step).length;
    step.source = pick([&](const Object& memory) {
      return memory.kind == &host_kind && memory.size() >= size && memory.alignment >= pixel_size;
    });
    if (step.source == 0) step.source = allocate(&host_kind, size);
    if (dice_.percent(50)) std::swap(step.memory, step.source);
  }
  enqueue(step);
  if (dice_.percent(8)) add({.op = Op::free, .memory = id});
}

}  // namespace svmcheck::explore
