#include "harness/explore/generator.hpp"

#include "harness/explore/generator/moves.hpp"

namespace svmcheck::explore {

Generator::Generator(const Features& features, Number seed, Number index)
    : features_(features), model_(features), dice_(seed, index), wide_(index >= settled_sequences) {
  scale_ = dice_.one_of<Number>(
      {256, 256, 4 * kib, 4 * kib, 4 * kib, 8 * kib, 8 * kib, 16 * kib, 64 * kib, 64 * kib, 128 * kib, 256 * kib});
  if (dice_.percent(7)) scale_ = dice_.one_of({mib, mib, mib, 2 * mib});
  // The few that cost a hundred times more come at fixed places, so that every short search has its share.
  const Number period = index < 600 ? 100 : 400;
  if (index % period == 50) scale_ = dice_.one_of({4 * mib, 4 * mib, 8 * mib, 16 * mib});
  if (index % period == 99) scale_ = 32 * mib;
  scale_ = std::min(scale_, features.max_allocation / 4);
  queues_ = dice_.one_of<Number>({1, 1, 2, 2, 3, 3});
  if (!features.out_of_order) queues_ = std::min(queues_, out_of_order_queue);
  blocking_ = dice_.one_of<Number>({10, 50, 90});
  gating_ = dice_.one_of<Number>({0, 0, 15, 40});
  threading_ = dice_.one_of<Number>({0, 0, 0, 0, 30});
  repeating_ = scale_ <= 8 * kib && dice_.percent(18) ? 20 : 0;
  if (scale_ <= 64 * kib && sometimes(7)) {
    model_ = Model(features, dice_.one_of<Number>({2, 3, 4}));
    gating_ = threading_ = 0;
  } else if (scale_ < 4 * mib && sometimes(14)) {
    context_ = features.second_device && dice_.percent(75) ? Mode::two_devices : Mode::none;
  }
  choose_kinds(index);
}

Sequence Generator::run() {
  if (scale_ >= 4 * mib) {
    bulk();
  } else {
    wander();
  }
  check_everything();
  return renumbered({steps_, 1, model_.threads()});
}

void Generator::choose_kinds(Number index) {
  // The settled sequences draw from these and no others. A kind that stands twice is twice as likely.
  std::vector<Kinds> families{
      kinds_named({"buffer", "copy_host_ptr", "alloc_host_ptr", "alloc_copy_host_ptr", "use_host_ptr", "use_host_ptr",
                   "device_address"}),
      kinds_named({"svm_coarse", "svm_coarse", "svm_coarse", "svm_fine", "svm_fine", "svm_atomics", "svm_system"}),
      kinds_named({"usm_host", "usm_device", "usm_shared"})};
  for (const Kind* kind : all_kinds()) {
    Kinds& family = families[is_buffer(kind) ? 0 : is_usm(kind) ? 2 : 1];
    if (wide_ && is_allocatable(kind)) family = family | Kinds{kind};
  }
  for (auto& family : families) std::erase_if(family, [&](const Kind* kind) { return !features_.offers(kind); });
  Kinds all;
  for (const auto& family : families) all.insert(all.end(), family.begin(), family.end());
  Number family = dice_.one_of<Number>({0, 0, 0, 1, 1, 1, 2, 3, 3, 4});
  if (scale_ >= 4 * mib) family = index / 100 % 3;
  if (family == 4) std::erase_if(all, [](const Kind* kind) { return !has_address(kind); });
  const Kinds& pool = family < 3 ? families[family] : all;
  for (Number count = dice_.from(family < 3 ? 1 : 3, 4); count > 0; --count)
    kinds_.push_back(dice_.one_of(pool.empty() ? families[0] : pool));
}

void Generator::wander() {
  std::vector<Move> all{&Generator::copy,      &Generator::transfer,    &Generator::rectangle,
                        &Generator::fill,      &Generator::migrate,     &Generator::map,
                        &Generator::map,       &Generator::mix,         &Generator::mix,
                        &Generator::chase,     &Generator::chase,       &Generator::view,
                        &Generator::release,   &Generator::touch,       &Generator::update_atomically,
                        &Generator::hand_over, &Generator::synchronize, &Generator::work_behind_latch};
  if (wide_) {
    all.insert(all.end(), {&Generator::use_image, &Generator::stage_through_map, &Generator::relaunch,
                           &Generator::sum_records, &Generator::release_in_use, &Generator::stream});
  }
  std::vector<Move> moves{&Generator::check};
  for (Number count = dice_.from(3, 9); count > 0; --count) moves.push_back(dice_.one_of(all));
  if (context_) change_context(moves);
  for (Number count = dice_.from(2, 4); count > 0; --count) allocate(dice_.one_of(kinds_));
  if (dice_.percent(40)) view();
  const Number length =
      steps_.size() + (scale_ >= mib ? dice_.from(6, 16) : dice_.one_of<Number>({12, 24, 24, 40, 80}));
  for (Number tries = 0; steps_.size() < length && tries < 2 * length; ++tries) {
    (this->*dice_.one_of(moves))();
    if (dice_.percent(25)) open_latch();
    if (dice_.percent(35)) unmap_one();
  }
}

// What the driver keeps of a first context should not matter in a second.
void Generator::change_context(const std::vector<Move>& moves) {
  if (context_ == Mode::none || dice_.percent(20)) {
    allocate(dice_.one_of(kinds_));
    for (Number count = dice_.below(4); count > 0; --count) (this->*dice_.one_of(moves))();
    settle();
  }
  add({.op = Op::context, .mode = context_.value_or(Mode::none)});
  if (!model_.has_two_devices()) return;
  for (const Kind*& kind : kinds_) {
    if (is_usm(kind) || kind->has(trait::one_device))
      kind = &kind_named(is_usm(kind) && features_.svm ? "svm_coarse" : "buffer");
  }
}

// Few steps, each over nearly all of much memory.
void Generator::bulk() {
  blocking_ = 50;
  const Id first = allocate(kinds_.front());
  const Id second = allocate(kinds_.back());
  if (first == 0 || second == 0) return wander();
  for (const Move move : {&Generator::fill, &Generator::map, &Generator::mix}) {
    if (dice_.percent(30)) (this->*move)();
    while (!model_.mappings().empty() && unmap_one()) continue;
  }
  copy_between(first, second);
}

void Generator::settle() {
  for (Number tries = 0; tries < most_steps && !model_.mappings().empty(); ++tries) unmap_one();
  open_latch();
}

void Generator::check_everything() {
  settle();
  gating_ = repeating_ = 0;
  // A copy, since the loop allocates.
  const std::map<Id, Object> objects = model_.objects();
  for (const auto& [id, memory] : objects) {
    if (!memory.live) continue;
    if (memory.kind == &image_kind) {
      Step step = whole_image(Op::image_map, id);
      step.mode = Mode::read;
      enqueue(step);
    } else if (is_direct(memory.kind) && (memory.kind == &host_kind || dice_.percent(70))) {
      touch_memory(id, false);
    } else if (enqueue({.op = Op::check, .memory = id, .size = memory.size()}) == 0) {
      const Id readable = allocate(&kind_named("buffer"), memory.size());
      enqueue({.op = Op::copy, .memory = readable, .source = id, .size = memory.size()});
      enqueue({.op = Op::check, .memory = readable, .size = memory.size()});
    }
  }
}

Sequence generate(const Features& features, Number seed, Number index) {
  return Generator(features, seed, index).run();
}

}  // namespace svmcheck::explore
