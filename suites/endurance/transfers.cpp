// The player's reads, writes, fills and copies.
#include <algorithm>

#include "suites/endurance/pixels.hpp"
#include "suites/endurance/player.hpp"

namespace svmcheck::endurance {
namespace {

// Rows and slices that lie in `range`, with their padding. A linear transfer is one row.
Rectangle draw_rectangle(Lots lots, Range range, bool rectangle) {
  if (!rectangle) return {{range.size, 1, 1}, {}, {{range.offset, 0, 0}}};
  const std::size_t slices = lots.one_in(2) ? 1 : lots.size_up_to(std::min<std::size_t>(range.size, 9));
  const std::size_t rows = lots.size_up_to(std::min<std::size_t>(range.size / slices, 70));
  const std::size_t pitch = range.size / slices / rows;
  const Triple region{lots.one_in(3) ? pitch : pitch + 1 - lots.size_up_to(pitch), rows - (rows > 1 && lots.one_in(3)),
                      slices};
  const std::size_t other_pitch = lots.among({region[0], region[0], pitch, pitch - (pitch > region[0])});
  Triple origin{range.offset, 0, 0};
  if (range.offset % pitch + region[0] <= pitch) origin = {range.offset % pitch, range.offset / pitch, 0};
  return {region, {{}, other_pitch, other_pitch * lots.among({rows, region[1]})}, {origin, pitch, rows * pitch}};
}

// Calls action(place at the source, range at the destination).
template <class Action>
void each_row(const Rectangle& shape, std::size_t destination_start, Action action) {
  for (std::size_t slice = 0; slice < shape.region[2]; ++slice) {
    for (std::size_t row = 0; row < shape.region[1]; ++row) {
      action(shape.source.offset_of(shape.region, row, slice),
             Range{destination_start + shape.destination.offset_of(shape.region, row, slice), shape.region[0]});
    }
  }
}

// The buffer is the shape's destination, whichever way the bytes go.
template <class Call>
const char* transfer_rectangle(const Call& call, cl::On on, const Name& name, const Rectangle& shape, Byte* host) {
  const Passed passed({shape.source.origin, shape.destination.origin, shape.region});
  return check(call(on.queue, name.calls->buffer(), on.blocking, passed.to(), passed.from(), passed.region(),
                    shape.destination.row_pitch, shape.destination.slice_pitch, shape.source.row_pitch,
                    shape.source.slice_pitch, host, SVMCHECK_EVENTS(on)));
}

bool takes_rectangles(const Name& name) { return name.form == Form::buffer || name.form == Form::sub_buffer; }

std::size_t start_of(const Name& name) { return name.form == Form::pointer ? 0 : name.range.offset; }

}  // namespace

// New bytes, zeros, the same as whenever the step has this number, or those with one byte or one half changed.
void Player::give_data(const Step& step, std::span<Byte> bytes) {
  const std::size_t sort = step.is_plain(Dimension::data) ? 5 : step.lots(Dimension::data).below(6);
  if (sort == 0) return static_cast<void>(std::ranges::fill(bytes, 0));
  fill_pattern(bytes, sort > 4 ? fresh_.next() : step[Dimension::data]);
  if (sort == 1) alter(bytes.subspan(fresh_.below(bytes.size()), 1), fresh_.next());
  if (sort == 2) alter(bytes.subspan(bytes.size() / 2), fresh_.next());
}

void Player::write(const Step& step, const Name& name, Range range, bool rectangle) {
  rectangle = rectangle && takes_rectangles(name);
  const Rectangle shape = draw_rectangle(step.lots(Dimension::shape), name.own(range), rectangle);
  const std::size_t size = shape.source.extent(shape.region);
  std::span<Byte> own;
  const Mark mark = issue(step, {{name, range, true}}, Blocks::maybe_early, [&](cl::On on) {
    Lots place = step.lots(Dimension::host);
    std::span<Byte> source = place.one_in(6) ? ledger_.borrow(size, place) : std::span<Byte>();
    if (source.empty()) give_data(step, own = source = ledger_.carve(size, place));
    each_row(shape, start_of(name), [&](std::size_t from, Range row) {
      std::copy_n(&source[from], row.size, name.store.change(row).begin());
    });
    const char* call = rectangle ? transfer_rectangle(cl::api::clEnqueueWriteBufferRect, on, name, shape, source.data())
                                 : check(name.calls->write(on, name.own(range), source.data()));
    if (on.blocking != CL_FALSE) alter(std::exchange(own, {}), 1);
    return call;
  });
  ledger_.sent(mark, own);
  name.store.last_changed = range;
}

void Player::read(const Step& step, const Name& name, Range range, bool rectangle) {
  rectangle = rectangle && takes_rectangles(name);
  const Rectangle shape = draw_rectangle(step.lots(Dimension::shape), name.own(range), rectangle);
  looks_.push_back(issue(step, {{name, range, false}}, Blocks::maybe, [&](cl::On on) {
    const std::span<Byte> got = ledger_.carve(shape.source.extent(shape.region), step.lots(Dimension::host));
    ledger_.start_reading(name.store, got);
    each_row(shape, start_of(name), [&](std::size_t place, Range row) { ledger_.announce(place, name.store, row); });
    return rectangle ? transfer_rectangle(cl::api::clEnqueueReadBufferRect, on, name, shape, got.data())
                     : check(name.calls->read(on, name.own(range), got.data()));
  }));
  ledger_.finish_reading(looks_.back());
}

// The range shrinks to whole patterns.
void Player::fill(const Step& step, const Name& name, Range range) {
  std::size_t size = std::min(std::size_t{1} << step.lots(Dimension::shape).below(8), test_.device().largest_type);
  if (name.form == Form::image) size = pixel_size;
  while (size > range.size) size /= 2;
  range = {range.offset - name.own(range).offset % size, range.size / size * size};
  issue(step, {{name, range, true}}, Blocks::never, [&](cl::On on) {
    alignas(128) std::array<Byte, 128> room{};
    const std::span<Byte> pattern(room.data(), size);
    give_data(step, pattern);
    repeat_pattern(name.store.change(range), pattern);
    const char* call = check(name.calls->fill(on, name.own(range), pattern.data(), size));
    alter(pattern, 1);
    return call;
  });
  name.store.last_used = name.store.last_changed = range;
}

// So that no undefined byte spreads.
void Player::define(const Step& step, Store& store, Range range) {
  if (store.is_defined(range)) return;
  const Name& name = *store.names[0];
  issue(step, {{name, range, true}}, Blocks::never, [&](cl::On on) {
    const Byte value = fresh_.next();
    std::ranges::fill(store.change(range), value);
    return check(name.calls->fill(on, range, &value, 1));
  });
}

void Player::copy(const Step& step, Ends ends, bool rectangle) {
  const Name &to = *ends.to, &from = *ends.from;
  if (!ends.source) return fill(step, to, ends.target);
  if ((to.form == Form::pointer) != (from.form == Form::pointer)) return launch(step, ends, false, false);
  const Range source = *ends.source;
  define(step, from.store, source);
  rectangle = rectangle && takes_rectangles(to) && takes_rectangles(from) && &to.store != &from.store && is_safe(to) &&
              is_safe(from);
  Rectangle shape = draw_rectangle(step.lots(Dimension::shape), to.own(ends.target), rectangle);
  shape.source.origin = {from.own(source).offset, 0, 0};

  issue(step, {{from, source, false}, {to, ends.target, true}}, Blocks::never, [&](cl::On on) {
    each_row(shape, start_of(to), [&](std::size_t place, Range row) {
      std::copy_n(&from.store.expected[start_of(from) + place], row.size, to.store.change(row).begin());
    });
    if (from.form == Form::image && to.form != Form::image)
      return check(copy_pixels_to_buffer(on, *from.calls, source.offset, *to.calls, to.own(ends.target)));
    if (!rectangle) return check(to.calls->copy_from(on, to.own(ends.target), *from.calls, from.own(source).offset));
    const Passed passed({shape.source.origin, shape.destination.origin, shape.region});
    return check(cl::api::clEnqueueCopyBufferRect(on.queue, from.calls->buffer(), to.calls->buffer(), passed.from(),
                                                  passed.to(), passed.region(), shape.source.row_pitch,
                                                  shape.source.slice_pitch, shape.destination.row_pitch,
                                                  shape.destination.slice_pitch, SVMCHECK_EVENTS(on)));
  });
  to.store.last_changed = ends.target;
}

}  // namespace svmcheck::endurance
