// Histories of one allocation. A case fixes one act and its aliases, so that a fault in those fails few others.
#include <fmt/format.h>

#include "harness/explore/histories.hpp"

namespace svmcheck::explore {
namespace {

// One kind for each way in which a driver may hold the bytes. These get every alias.
Kinds main_kinds() { return kinds_named({"buffer", "use_host_ptr", "svm_coarse"}); }

Kinds usual_kinds() { return main_kinds() | kinds_named({"svm_fine", "usm_device", "usm_shared"}); }

Kinds varied_kinds() {
  return usual_kinds() |
         kinds_named({"alloc_host_ptr", "svm_system", "usm_host", "device_address", "use_host_ptr_unaligned"});
}

// Adds a history for each way from `first` to `last`, on the kinds that have it and can be written through `other`.
void for_each_way(std::vector<History>& histories, const Kinds& kinds, Way first, Way last, Alias alias, Alias other,
                  const std::string& name, void (*play)(Stage&, Act, Alias)) {
  for (int number = static_cast<int>(first); number <= static_cast<int>(last); ++number) {
    const Way way = static_cast<Way>(number);
    Kinds fitting = kinds_where(kinds, [&](const Kind* kind) {
      return !ways_of(kind, alias, way, way).empty() && !writes_of(kind, other).empty();
    });
    if (fitting.empty()) continue;
    histories.push_back({fmt::format(fmt::runtime(name), name_of(way)), std::move(fitting), [=](Stage& stage) {
                           stage.set({alias, other});
                           play(stage, {way, alias}, other);
                         }});
  }
}

// Some drivers crash on these whatever came before, which would fail every case that goes through all writes.
bool stands_apart(Way way, Alias alias) {
  if (alias == Alias::image) return way == Way::fill || way == Way::zero_fill || way == Way::kernel_write;
  return way == Way::copy_rect_in && (alias == Alias::sub_buffer || alias == Alias::sibling);
}

std::vector<Way> common_writes(const Kind* kind, Alias alias) {
  std::vector<Way> ways = writes_of(kind, alias);
  std::erase_if(ways, [&](Way way) { return stands_apart(way, alias); });
  return ways;
}

bool is_map(Way way) { return way == Way::map_write || way == Way::map_invalidate; }

// The read is the same each time, as a driver's cache would need: first small and blocking, and then neither.
void rewrite(Stage& stage, Act read, const std::vector<Way>& writes, Alias written, Number queue) {
  Number count = 0;
  for (const bool blocking : {true, false}) {
    read.where = blocking ? window : everything;
    read.blocking = blocking;
    stage.play(read);
    for (const Way way : writes) {
      stage.play({.way = way,
                  .alias = written,
                  .where = blocking ? everything : patch(count++),
                  .blocking = !blocking,
                  .queue = queue});
      stage.play(read);
    }
  }
}

template <Number queue>
void play_each_write(Stage& stage, Act read, Alias written) {
  rewrite(stage, read, common_writes(stage.kind(), written), written, queue);
}

void play_each_read(Stage& stage, Act write, Alias read) {
  for (const Way way : reads_of(stage.kind(), read)) rewrite(stage, {way, read}, {write.way}, write.alias, 0);
}

// The first write is the same call each time, and has to undo what the second did the time before.
void play_two_writes(Stage& stage, Act first, Alias other) {
  first.data = stage.fresh_key();
  Number count = 0;
  for (const Stretch where : {everything, window}) {
    first.where = where;
    for (const Way way : common_writes(stage.kind(), other)) {
      stage.play(first);
      stage.play({way, other, patch(count++), is_map(way)});
      const bool mapped = count % 2 == 0 && stage.kind()->has(trait::maps);
      stage.play({mapped ? Way::map_read : Way::read, Alias::whole, everything, true});
    }
    if (first.alias != other) break;
  }
}

// The kernel takes the memory to the device, wherever the last read left it.
void play_after_kernel(Stage& stage, Act read, Alias alias) {
  read.blocking = true;
  Number count = 0;
  for (const Way way : writes_of(stage.kind(), alias)) {
    stage.play({Way::kernel_write, alias, window});
    stage.play({way, alias, patch(count++), is_map(way)});
    stage.play(read);
  }
}

// The host waits for the read only after it has asked for the same bytes to be written again. The first time, a write
// is pending in front of the read too.
void play_pending_read(Stage& stage, Act read, Alias alias) {
  read.unobserved = true;
  Number count = 0;
  for (const Way way : writes_of(stage.kind(), alias)) {
    const Stretch where = patch(count++);
    stage.play({way, alias, where});
    for (const Stretch read_part : {where, window}) {
      read.where = read_part;
      stage.play(read);
      stage.play({way, alias, where, true});
      stage.settle();
    }
  }
}

// The first read brings only a part up to date.
void play_two_reads(Stage& stage, Act first, Alias other) {
  first.blocking = true;
  Number count = 0;
  for (const Way way : reads_of(stage.kind(), other)) {
    stage.play({Way::kernel_write});
    first.where = patch(count++);
    stage.play(first);
    stage.play({way, other, everything, true});
  }
}

void play_in_between(Stage& stage, Act middle, Alias alias) {
  std::vector reads{Way::read, Way::kernel_read};
  if (stage.kind()->has_any(trait::maps | trait::direct))
    reads.push_back(is_direct(stage.kind()) ? Way::look : Way::map_read);
  const std::vector<Way> writes = writes_of(stage.kind(), alias);
  Number count = 0;
  for (const Way read : reads) {
    for (const Way write : writes) {
      stage.play({write, alias, patch(count++), is_map(write)});
      stage.play(middle);
      stage.play({read, alias, everything, true});
    }
  }
  for (const Way write : writes) {
    stage.play(middle);
    stage.play({write, alias, patch(count++), true});
    stage.play({reads.back(), alias, everything, true});
  }
}

void play_one_change(Stage& stage, Act usual, Alias other) {
  usual.where = {window.offset, 512};
  usual.data = stage.fresh_key();
  const bool writes = usual.way <= Way::store;
  usual.blocking = !writes || is_map(usual.way);
  std::vector<Act> changed(8, usual);
  changed[1].where.offset += 256;
  changed[2].where.size += 256;
  changed[3].where.size -= 256;
  changed[4].data += 1;
  changed[5].alias = other;
  changed[6].queue = 1;
  changed[7].shape = 1;
  if (usual.way == Way::fill) changed.emplace_back(usual).shape = 2;
  for (const Act& act : changed) {
    if (!writes) stage.play({Way::kernel_write, act.alias, window});
    stage.play(usual);
    stage.play(act);
    if (writes) stage.play({Way::read, act.alias, everything, true});
  }
}

// The second act is enqueued while the first is held, so whatever the driver does for it at once is too early.
template <Number first_queue, Number second_queue>
void play_queued_pair(Stage& stage, Act first, Alias alias) {
  first.held = true;
  first.where = window;
  first.queue = first_queue;
  Number count = 0;
  for (const Way way : ways_of(stage.kind(), alias, Way::write, first.way <= Way::store ? Way::look : Way::store)) {
    if (way == Way::zero_fill || way == Way::map_read_write || way == Way::read_in_place) continue;
    stage.play(first);
    stage.play({.way = way, .alias = alias, .where = patch(count++), .queue = second_queue});
    stage.settle();
    if (way <= Way::store) stage.play({.way = Way::read, .where = window, .blocking = true, .queue = second_queue});
  }
}

// Each write has bytes of its own, so that none makes up for the loss of another.
void play_long_run(Stage& stage, Number queues, bool held) {
  stage.set({});
  std::vector<Way> ways = ways_of(stage.kind(), Alias::whole, Way::write, Way::fill);
  ways.push_back(Way::kernel_write);
  constexpr Number cell = 32;
  for (Number i = 0; i < 300; ++i) {
    Act act{.way = ways[i % ways.size()], .where = {i * cell, cell}, .queue = i / 5 % queues, .held = held && i == 0};
    if (act.way == Way::kernel_write) {
      act.where = {i / 8 * 8 * cell, (i % 8 + 1) * cell};
      act.shape = i / ways.size() % mixer_slots;
    }
    stage.play(act);
  }
}

}  // namespace

std::vector<History> each_write() {
  std::vector<History> histories;
  const auto add = [&](const Kinds& kinds, Alias written, Alias read) {
    for_each_way(histories, kinds, Way::read, Way::look, read, written,
                 fmt::format("to_{}.then_{{}}_of_{}", name_of(written), name_of(read)), play_each_write<0>);
    for (const Way way : writes_of(kinds[0], written)) {
      if (!stands_apart(way, written)) continue;
      for_each_way(histories, kinds, way, way, written, read,
                   fmt::format("{{}}_to_{}.then_each_of_{}", name_of(written), name_of(read)), play_each_read);
    }
  };
  for (const Alias written : {Alias::whole, Alias::buffer, Alias::sub_buffer, Alias::image, Alias::link}) {
    for (const Alias read : {Alias::whole, Alias::buffer, Alias::sub_buffer, Alias::image}) {
      const bool no_view = read == Alias::whole && (written == Alias::whole || written == Alias::link);
      const bool only_views = read != Alias::whole && written != Alias::whole && written != Alias::link;
      add(no_view      ? varied_kinds()
          : only_views ? kinds_named({"buffer", "use_host_ptr"})
                       : main_kinds(),
          written, read);
    }
  }
  add(kinds_named({"buffer", "use_host_ptr"}), Alias::sibling, Alias::sub_buffer);
  for (const Way way : {Way::read, Way::copy_out, Way::map_read, Way::kernel_read}) {
    for_each_way(histories, main_kinds() | kinds_named({"usm_device"}), way, way, Alias::whole, Alias::whole,
                 "in_another_queue.then_{}", play_each_write<1>);
  }
  for (const auto& [flags, read] : {std::pair(Mode::read_only, Way::kernel_read), {Mode::write_only, Way::map_read}}) {
    histories.push_back({fmt::format("to_{}_memory.then_{}", name_of(flags), name_of(read)), main_kinds(),
                         [flags = flags, read = read](Stage& stage) {
                           stage.set({}, flags);
                           rewrite(stage, {read}, ways_of(stage.kind(), Alias::whole, Way::write, Way::map_invalidate),
                                   Alias::whole, 0);
                         }});
  }
  return histories;
}

std::vector<History> two_writes() {
  std::vector<History> histories;
  const auto add = [&](const Kinds& kinds, Alias first, Alias second) {
    for_each_way(histories, kinds, Way::write, Way::store, first, second,
                 fmt::format("{{}}_of_{}.then_each_of_{}", name_of(first), name_of(second)), play_two_writes);
  };
  add(usual_kinds(), Alias::whole, Alias::whole);
  for (const auto& [kinds, view] : {std::pair(kinds_named({"buffer", "use_host_ptr"}), Alias::sub_buffer),
                                    {kinds_named({"svm_coarse"}), Alias::buffer}}) {
    add(kinds, Alias::whole, view);
    add(kinds, view, Alias::whole);
  }
  for (const Way way : {Way::read_rect, Way::copy_out, Way::kernel_read, Way::look})
    for_each_way(histories, usual_kinds(), way, way, Alias::whole, Alias::whole, "kernel_and_each.then_{}",
                 play_after_kernel);
  return histories;
}

std::vector<History> two_reads() {
  std::vector<History> histories;
  const auto add = [&](const Kinds& kinds, Alias first) {
    for_each_way(histories, kinds, Way::read, Way::look, first, Alias::whole,
                 fmt::format("{{}}_of_{}.then_each_of_whole", name_of(first)), play_two_reads);
  };
  add(usual_kinds(), Alias::whole);
  add(kinds_named({"use_host_ptr"}), Alias::sub_buffer);
  return histories;
}

std::vector<History> in_between() {
  std::vector<History> histories;
  for_each_way(histories, main_kinds() | kinds_named({"usm_shared"}), Way::migrate, Way::finish, Alias::whole,
               Alias::whole, "{}", play_in_between);
  return histories;
}

std::vector<History> one_change() {
  std::vector<History> histories;
  for_each_way(histories, main_kinds() | kinds_named({"usm_device"}), Way::write, Way::look, Alias::whole, Alias::twin,
               "{}", play_one_change);
  return histories;
}

std::vector<History> queued_pair() {
  std::vector<History> histories;
  const auto add = [&](const Kinds& kinds, const char* name, void (*play)(Stage&, Act, Alias)) {
    for (const Way way : {Way::write, Way::write_rect, Way::copy_in, Way::fill, Way::map_write, Way::kernel_write,
                          Way::read, Way::copy_out, Way::kernel_read})
      for_each_way(histories, kinds, way, way, Alias::whole, Alias::whole, name, play);
  };
  add(main_kinds() | kinds_named({"usm_device"}), "held_{}.then_each_in_its_queue", play_queued_pair<0, 0>);
  add(kinds_named({"use_host_ptr", "svm_coarse"}), "held_{}.then_each_in_another_queue", play_queued_pair<0, 1>);
  add(kinds_named({"buffer"}), "held_{}.then_each_out_of_order",
      play_queued_pair<out_of_order_queue, out_of_order_queue>);
  for (const Way way : {Way::read, Way::copy_out, Way::kernel_read}) {
    for_each_way(histories, main_kinds() | kinds_named({"usm_device"}), way, way, Alias::whole, Alias::whole,
                 "pending_{}.between_each_write_twice", play_pending_read);
  }
  return histories;
}

std::vector<History> long_run() {
  const Kinds kinds = kinds_named({"buffer", "svm_coarse", "usm_device"});
  return {{"one_queue", kinds, [](Stage& stage) { play_long_run(stage, 1, false); }},
          {"two_queues", kinds, [](Stage& stage) { play_long_run(stage, 2, false); }},
          {"held", kinds, [](Stage& stage) { play_long_run(stage, 1, true); }}};
}

}  // namespace svmcheck::explore
