// Moves that launch kernels, and those that prepare a chase.
#include "harness/explore/generator/moves.hpp"

namespace svmcheck::explore {

Step Generator::mixing(Id target) {
  Step step = ranged(Op::mix, target);
  if (target == 0) return step;
  if (dice_.percent(55)) step.source = pick_shared();
  if (step.source != 0 && !choose_ranges(step)) step.source = 0;
  if (object(target).mode == Mode::write_only || dice_.percent(15)) step.mode = Mode::overwrite;
  step.kernel = flag(20);
  return step;
}

// A kernel's arguments last from one launch to the next, and a clone has them too.
void Generator::relaunch() {
  const auto launches = [](const Step& step) { return step.op == Op::mix || step.op == Op::chase; };
  if (std::none_of(steps_.begin(), steps_.end(), launches)) return dice_.percent(50) ? chase() : mix();
  Step step = *std::find_if(steps_.rbegin(), steps_.rend(), launches);
  step.after.clear();
  step.gated = step.again = 0;
  step.keep = 1;
  if (dice_.percent(50)) step.key = key();
  const Number spare = dice_.below(kernel_slots);
  if (step.op == Op::chase && add({.op = Op::clone, .key = step.kernel, .kernel = spare}) != 0) step.kernel = spare;
  enqueue(step);
}

// The host works on fine-grain memory while a kernel that uses it is held back: on its bytes, or just beside them.
void Generator::work_behind_latch() {
  Step step = mixing(pick_kind(is_fine));
  step.gated = 1;
  if (enqueue(step) == 0) return;
  const Number end = step.offset + step.size;
  if (dice_.percent(50) && end < object(step.memory).size()) {
    add({.op = Op::store,
         .memory = step.memory,
         .offset = end,
         .size = length_within(object(step.memory).size() - end),
         .key = key()});
  } else {
    const Id id = step.source != 0 && dice_.percent(50) ? step.source : step.memory;
    touch_memory(id, dice_.percent(80));
  }
}

void Generator::update_atomically() {
  Step step = ranged(Op::atomic, pick_shared(), 8);
  step.mode = dice_.among(Mode::add, wide_ ? Mode::flag : Mode::contend);
  enqueue(step);
}

Place Generator::place_for_link() {
  const Id id = pick([](const Object& memory) { return has_address(memory.kind) && memory.size() >= 4 * link_size; });
  return {id, id == 0 ? 0 : offset_within(object(id).size() - link_size) / 8 * 8};
}

void Generator::lay_links() {
  Place from = place_for_link();
  for (Number count = dice_.from(1, 3); count > 0 && from.memory != 0; --count) {
    Place to = place_for_link();
    if (to.memory == from.memory) to = place_for_link();
    Step step{
        .op = Op::link, .memory = from.memory, .offset = from.offset, .source = to.memory, .source_offset = to.offset};
    if (dice_.percent(30)) step.mode = Mode::by_kernel;
    if (step.mode == Mode::none) open_latch();
    if (step.mode == Mode::none && is_direct(object(from.memory).kind))
      add(step);
    else
      enqueue(step);
    from = to;
  }
}

// Declares what `needed` is, with some of the rest of its family.
void Generator::declare(Number kernel, const std::vector<Id>& needed, const Kind* kind) {
  if (kind->has(trait::system) || (is_usm(kind) && dice_.percent(35))) {
    add({.op = Op::allow, .kind = kind, .kernel = kernel});
    return;
  }
  Step step{.op = Op::declare, .kernel = kernel};
  for (const auto& [id, memory] : model_.objects()) {
    const bool related = is_svm(kind) ? is_svm(memory.kind) : is_usm(kind) ? is_usm(memory.kind) : memory.kind == kind;
    if (!memory.live || !related || (std::find(needed.begin(), needed.end(), id) == needed.end() && dice_.percent(60)))
      continue;
    step.list.insert(step.list.begin() + dice_.below(step.list.size() + 1), id);
  }
  if (is_svm(kind) && dice_.percent(30)) step.offset = dice_.edgy(scale_);
  if (is_svm(kind) && dice_.percent(30)) step.pad = dice_.one_of<Number>({8, 32, 128, 256, 1024, 2048, 4096});
  if (is_svm(kind) && sometimes(25)) step.edge = 1;
  add(step);
}

void Generator::chase() {
  if (model_.links().empty() || dice_.percent(20)) lay_links();
  if (model_.links().empty()) return;
  const Place head = std::next(model_.links().begin(), dice_.below(model_.links().size()))->first;
  const std::vector<Place> path = model_.path(head, dice_.from(1, 4));
  Number kernel = dice_.percent(70) ? kernel_ : dice_.below(kernel_slots);
  std::vector<Id> needed;
  for (const Place& place : path) {
    if (place.memory != head.memory) needed.push_back(place.memory);
  }
  const Kind* first = object(head.memory).kind;
  if (sometimes(20))
    add({.op = Op::forbid, .kind = is_usm(first) ? first : &kind_named("svm_system"), .kernel = kernel});
  if (first->has(trait::system) && !model_.reaches(kernel, head.memory)) declare(kernel, needed, first);
  for (const Id id : needed) {
    if (!model_.reaches(kernel, id)) declare(kernel, needed, object(id).kind);
  }
  // What should leave the declarations as they are: other exec info, another kernel's, and cloning.
  if (dice_.percent(25)) declare(kernel, needed, dice_.one_of(kinds_));
  if (dice_.percent(10)) declare(kernel, needed, dice_.one_of(kinds_named({"svm_system", "usm_shared"})));
  if (dice_.percent(15)) declare((kernel + 1) % kernel_slots, {}, object(head.memory).kind);
  const Number spare = dice_.below(kernel_slots);
  if (dice_.percent(20) && add({.op = Op::clone, .key = kernel, .kernel = spare}) != 0) kernel = spare;
  kernel_ = kernel;
  Step step{.op = Op::chase,
            .memory = head.memory,
            .offset = head.offset,
            .key = key(),
            .hops = path.size() - 1,
            .kernel = kernel};
  if (step.hops > 1 && dice_.percent(25))
    step.mode = Mode::relink;
  else
    step.size = length_within(object(path.back().memory).size() - path.back().offset);
  enqueue(step);
}

}  // namespace svmcheck::explore
