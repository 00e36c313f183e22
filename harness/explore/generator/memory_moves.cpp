// Moves that make, free, migrate and map memory.
#include "harness/explore/generator/moves.hpp"

namespace svmcheck::explore {

Id Generator::allocate(const Kind* kind, Number size) {
  open_latch();
  Step step{.op = Op::alloc, .kind = kind, .size = size, .key = key()};
  if (size == 0) {
    step.size =
        scale_ + (dice_.percent(25) && scale_ < 4 * mib ? 0 : dice_.edgy(std::min(scale_ + scale_ / 2, mib / 2)));
    if (scale_ >= 4 * mib)
      step.size += 8 * kib;
    else if (dice_.percent(12))
      step.size = 1 + dice_.edgy(scale_);
  }
  if (is_opaque(kind)) return add(step);
  if (is_plain(kind) || takes_host_ptr(kind)) {
    step.align = dice_.one_of<Number>({0, 4096});
    if (dice_.percent(50)) step.skew = dice_.one_of<Number>({1, 1, 2, 3, 4, 8, 16, 32, 63, 64});
  } else if (!is_buffer(kind) && dice_.percent(35)) {
    step.align = dice_.one_of<Number>({1, 4, 8, 16, 32, 64, 128, 128});
  }
  if (size == 0 && scale_ < 4 * mib && (is_buffer(kind) || is_svm(kind)) &&
      dice_.percent(takes_host_ptr(kind) ? 25 : 10))
    step.mode = dice_.among(Mode::read_only, takes_host_ptr(kind) ? Mode::host_no_access : Mode::write_only);
  if (is_buffer(kind) && features_.opencl_3_0 && sometimes(15)) step.properties = 1;
  if (kind == &host_kind && sometimes(12)) step.mode = Mode::read_only;
  return add(step);
}

Id Generator::host_memory() {
  const Id id = pick([](const Object& memory) { return memory.kind == &host_kind; });
  return id != 0 && (model_.timeline().latch_shut() || dice_.percent(85)) ? id : allocate(&host_kind);
}

void Generator::view() {
  const Id parent = pick(
      [](const Object& memory) { return is_coarse(memory.kind) || (is_buffer(memory.kind) && !memory.sub_buffer); });
  if (parent == 0) return;
  const Number whole = object(parent).size();
  const Number unit = features_.base_alignment;
  const Number origin = is_buffer(object(parent).kind) ? dice_.edgy(whole - 1) / unit * unit : 0;
  add({.op = Op::view, .memory = parent, .offset = origin, .size = length_within(whole - origin)});
}

void Generator::release() {
  const Id id = pick([](const Object& memory) { return !is_plain(memory.kind); });
  if (id == 0) return;
  open_latch();
  if (is_svm(object(id).kind) && sometimes(15)) add({.op = Op::free});
  const bool by_command = is_svm(object(id).kind) && dice_.percent(50);
  const Id freed = by_command ? enqueue({.op = Op::free, .mode = Mode::enqueued, .memory = id})
                              : add({.op = Op::free, .memory = id});
  // The same size is the likeliest to get the same address, and with it whatever the driver still remembers.
  const Number size = dice_.percent(50) ? object(id).size() : 0;
  if (freed != 0 && object(id).extent.root == id) allocate(dice_.one_of(kinds_), size);
}

// A command keeps a buffer alive. Other work stands in front of it, so that it is still to run at the release.
void Generator::release_in_use() {
  const Id id = pick_kind(is_buffer);
  const Id other = pick([&](const Object& memory) {
    return id != 0 && is_buffer(memory.kind) && memory.extent.root != object(id).extent.root;
  });
  Step step{.op = Op::copy, .memory = other, .source = id};
  if (other == 0 || scale_ > 64 * kib || !choose_ranges(step)) return;
  open_latch();
  add({.op = Op::mix,
       .mode = Mode::overwrite,
       .memory = other,
       .size = object(other).size(),
       .key = key(),
       .again = 64});
  if (add(step) != 0 && add({.op = Op::free, .memory = id}) != 0) allocate(dice_.one_of(kinds_));
}

void Generator::hand_over() {
  enqueue({.op = Op::hand_over, .list = several([](const Object& memory) { return is_svm(memory.kind); }, 3)});
}

void Generator::migrate() {
  const Id first = pick_shared();
  if (first == 0) return;
  const Kind* kind = object(first).kind;
  if (sometimes(25) && enqueue({.op = Op::migrate, .mode = Mode::discard, .key = key(), .list = {first}}) != 0) return;
  Step step{.op = Op::migrate, .mode = is_usm(kind) || dice_.percent(50) ? Mode::to_host : Mode::none, .list = {first}};
  if (!is_usm(kind))
    step.list = several([&](const Object& memory) { return (is_buffer(kind) ? is_buffer : is_svm)(memory.kind); }, 3);
  if (!step.list.empty() && !is_buffer(kind) && (is_usm(kind) || dice_.percent(60))) {
    const Span span = span_within(object(step.list[0]).size());
    step.offset = is_usm(kind) ? 0 : span.offset;
    step.size = span.size;
  }
  enqueue(step);
}

void Generator::map() {
  Step step = ranged(Op::map, pick_kind([](const Kind* kind) { return kind->has(trait::maps); }));
  for (Number count = dice_.one_of<Number>({1, 1, 2, 3}); count > 0 && step.memory != 0; --count) {
    step.mode = dice_.among(Mode::read, Mode::invalidate);
    const Id mapping = enqueue(step);
    if (mapping != 0 && dice_.percent(70)) use_mapping(mapping);
    // The next one starts where this one ends.
    step.offset += step.size;
    if (step.offset >= object(step.memory).size()) return;
    step.size = length_within(object(step.memory).size() - step.offset);
  }
}

void Generator::use_mapping(Id id) {
  const Mapping mapping = model_.mappings().at(id);
  const Number size = mapping.extent.end - mapping.extent.begin;
  if (!model_.timeline().is_complete(id)) open_latch();
  if (!mapping.undefined && (mapping.mode == Mode::read || dice_.percent(60)))
    add({.op = Op::look, .memory = id, .size = size});
  if (mapping.mode == Mode::read) return;
  const Span span = mapping.undefined ? Span{0, size} : span_within(size);
  add({.op = Op::store, .memory = id, .offset = span.offset, .size = span.size, .key = key()});
}

bool Generator::unmap_one() {
  if (model_.mappings().empty()) return false;
  const auto [id, mapping] = *std::next(model_.mappings().begin(), dice_.below(model_.mappings().size()));
  if (mapping.user != 0) open_latch();
  if (mapping.undefined || dice_.percent(35)) use_mapping(id);
  return enqueue({.op = Op::unmap, .memory = id}) != 0;
}

void Generator::touch_memory(Id id, bool writes) {
  if (id != 0) add(writes ? ranged(Op::store, id) : Step{.op = Op::look, .memory = id, .size = object(id).size()});
}

void Generator::touch() {
  const Id id = pick_kind(is_direct);
  touch_memory(id, dice_.percent(60));
}

}  // namespace svmcheck::explore
