// Choosing memory, ranges and queues, and offering a step to the model.
#include "harness/explore/generator/moves.hpp"

namespace svmcheck::explore {

// 0 when there is none. It leans toward the memory last used, since faults come from what follows what.
Id Generator::pick(const Filter& fits, bool image) {
  std::vector<Id> ids;
  for (const auto& [id, memory] : model_.objects()) {
    if (memory.live && (memory.kind == &image_kind) == image && fits(memory))
      ids.insert(ids.end(), memory.extent.root == recent_ ? 2 : 1, id);
  }
  if (ids.empty()) return 0;
  const Id id = dice_.one_of(ids);
  recent_ = object(id).extent.root;
  return id;
}

Id Generator::pick_kind(bool (*fits)(const Kind*)) {
  return pick([&](const Object& memory) { return fits(memory.kind); });
}

Id Generator::pick_shared() {
  return pick([](const Object& memory) { return memory.kind != &host_kind; });
}

Number Generator::length_within(Number most) {
  if (scale_ >= 4 * mib || dice_.percent(35))
    return most - (dice_.percent(50) ? 0 : dice_.edgy(std::min(most - 1, 4 * kib)));
  return std::max<Number>(dice_.edgy(most), 1);
}

Number Generator::offset_within(Number slack) {
  return dice_.percent(40) ? dice_.one_of<Number>({0, slack}) : dice_.edgy(slack);
}

Span Generator::span_within(Number whole) {
  const Number size = length_within(whole);
  return {offset_within(whole - size), size};
}

// The step's label, or 0 if it is not legal now.
Id Generator::add(Step step) {
  if (steps_.size() + 2 > most_steps) return 0;
  step.id = next_id_ += 2;
  if (has_field(step.op, "thread")) step.thread = flag(threading_);
  return append_in_order(model_, steps_, step) ? step.id : 0;
}

Id Generator::enqueue(Step step) {
  step.queue = any_queue();
  if (step.op == Op::unmap && model_.has_two_devices()) {
    const bool second = model_.mappings().at(step.memory).queue == second_device_queue;
    step.queue = second ? second_device_queue : step.queue % second_device_queue;
  }
  if (step.queue == out_of_order_queue && (step.pieces > 0 || step.mode == Mode::discard)) step.queue = 0;
  if (has_field(step.op, "gated") && step.gated == 0) step.gated = flag(gating_);
  if (has_field(step.op, "blocking") && step.gated == 0 && !model_.timeline().latch_shut())
    step.blocking = flag(blocking_);
  if (has_field(step.op, "again") && step.pieces + step.again == 0 &&
      dice_.percent(step.op == Op::map ? 2 * repeating_ : repeating_)) {
    step.again = dice_.one_of<Number>({1, 2, 8, 16, 32, 64, 64, 128, 128, 256});
    if (step.queue == out_of_order_queue) step.queue = 0;
    if (step.op == Op::map) step.blocking = 1;
  }
  // Events that do not matter come first, so that a wait list that is cut short loses one that does.
  const auto& commands = model_.timeline().commands();
  for (Number count = dice_.percent(20) ? dice_.one_of<Number>({1, 1, 2, 4, 8}) : 0; count > 0 && !commands.empty();
       --count) {
    const Id id = commands[dice_.below(commands.size())].id;
    if (std::find(step.after.begin(), step.after.end(), id) == step.after.end()) step.after.push_back(id);
  }
  if (const Id id = add(step)) return id;
  if (step.blocking + step.again + step.gated == 0) return 0;
  step.blocking = step.again = step.gated = 0;
  return add(step);
}

void Generator::open_latch() {
  if (model_.timeline().latch_shut()) add({.op = Op::open});
}

std::vector<Id> Generator::several(const Filter& fits, Number most) {
  std::vector<Id> ids;
  for (Number count = dice_.from(1, most); count > 0; --count) {
    const Id id = pick([&](const Object& memory) {
      return fits(memory) && std::none_of(ids.begin(), ids.end(),
                                          [&](Id other) { return object(other).extent.overlaps(memory.extent); });
    });
    if (id != 0) ids.push_back(id);
  }
  return ids;
}

// Gives a step two ranges of one size, which do not overlap.
bool Generator::choose_ranges(Step& step) {
  const Number target = object(step.memory).size();
  const Number source = object(step.source).size();
  const bool same = step.memory == step.source;
  if (same && target < 2) return false;
  step.size = length_within(same ? target / 2 : std::min(target, source));
  step.offset = offset_within(target - step.size * (same ? 2 : 1));
  const Number least = same ? step.offset + step.size : 0;
  step.source_offset = least + offset_within(source - step.size - least);
  if (same && dice_.percent(50)) std::swap(step.offset, step.source_offset);
  return true;
}

// A step over some of the memory, in whole units.
Step Generator::ranged(Op op, Id id, Number unit) {
  if (id == 0 || object(id).size() < unit) return {.op = op};
  const Span span = span_within(object(id).size());
  Step step{
      .op = op, .memory = id, .offset = span.offset / unit * unit, .size = std::max(span.size / unit * unit, unit)};
  if (has_field(op, "key")) step.key = key();
  return step;
}

void Generator::synchronize() {
  const Op op = dice_.one_of({Op::marker, Op::marker, Op::barrier, Op::finish});
  if (op == Op::finish) {
    add({.op = op, .queue = any_queue()});
  } else if (const Id id = enqueue({.op = op}); id != 0 && dice_.percent(50)) {
    add({.op = Op::wait, .after = {id}});
  }
}

}  // namespace svmcheck::explore
