// Bugs in caches of arguments, addresses and freed blocks.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_2 {
namespace {

void match_recycled_sub_buffer(Turn& turn, const Access& access) {
  if (turn.op != Op::launch || access.reach != Reach::direct) return;
  ViewRef& bound = notes<std::map<cl_uint, ViewRef>>(*turn.kernel)[access.index];
  const bool recycled = bound && !bound->alive() && access.form() == Form::sub_buffer &&
                        access.view->born > bound->died && access.view->parent == bound->parent &&
                        access.size() == bound->span.size();
  if (recycled && access.offset != bound->span.offset) {
    hide(turn, access);
  } else {
    bound = access.view;
  }
}

void skip_repeated_copy(Turn& turn) {
  using Ends = std::pair<Span, Span>;
  const Ends last = notes<Ends>(*turn.queue);
  for (const QueueRef& queue : turn.context().queues) {
    auto& ends = notes<Ends>(*queue);
    if (turn.writes_to(ends.first) || (turn.op != Op::launch && turn.writes_to(ends.second))) ends = {};
  }
  const auto plain = [](const Access& end) { return end.flat() && end.store->on_device(); };
  if (turn.op != Op::copy || !std::ranges::all_of(turn.accesses, plain)) return;
  if (last.first.same_bytes(turn.source()) && last.second.same_bytes(turn.target())) lose_writes(turn, turn.target());
  notes<Ends>(*turn.queue) = {turn.source(), turn.target()};
}

void flush_old_lines_over_write(Turn& turn, const Access& access) {
  if (!access.store->on_device() || access.store->over_host_pointer()) return;
  const Predecessor& earlier = access.store->predecessor;
  const bool inherited = notes<std::set<Moment>>(*access.store->context).erase(earlier.born) > 0;
  if (inherited && turn.op == Op::write) lose_writes(turn, access.within(0, earlier.size));
  notes<bool>(*access.store) = turn.op == Op::launch && access.writes;
}

void recycle_blocks_with_dirty_lines() {
  at_each_access<flush_old_lines_over_write>();
  watch().store_died = [](const StoreRef& store) {
    if (notes<bool>(*store)) notes<std::set<Moment>>(*store->context).insert(store->born);
  };
}

void compare_inline_arguments_only(Turn& turn) {
  constexpr cl_uint inline_arguments = 8;
  if (turn.op != Op::launch) return;
  auto& sent = notes<Arguments>(*turn.kernel);
  const auto seems_same = [](const auto& one, const auto& other) {
    return one.first == other.first && (one.first >= inline_arguments || one.second.same_argument(other.second));
  };
  if (std::ranges::equal(sent, turn.kernel->arguments, seems_same)) {
    for (const auto& entry : sent) use_old_argument(turn, entry.second);
  } else {
    sent = turn.kernel->arguments;
  }
}

void key_patterns_by_first_word(Turn& turn) {
  constexpr size_t word = sizeof(cl_uint);
  if (turn.pattern.size() <= word) return;
  auto& uploaded = notes<Bytes>(*turn.queue);
  if (uploaded.size() != turn.pattern.size() ||
      !std::equal(uploaded.data(), uploaded.data() + word, turn.pattern.data()))
    uploaded = turn.pattern;
  if (uploaded != turn.pattern) turn.after.push_back(paint(turn.target(), uploaded));
}

void keep_origin_of_previous_tile(Turn& turn) {
  const Step* previous = turn.previous();
  if (turn.op != Op::copy || previous == nullptr || previous->op != Op::copy) return;
  const Access &tile = turn.source(), &last = previous->source();
  if (tile.form() != Form::image || tile.view != last.view || tile.store == turn.target().store) return;
  if (tile.width == last.width && tile.rows == last.rows && tile.slices == last.slices && tile.offset != last.offset)
    copy_afterwards(turn, last, turn.target());
}

constexpr Bug cache_table[] = {
    {"argument_cache_matches_recycled_sub_buffer", data,
     "An argument is not bound again when its sub-buffer was released and a new one of that size lies elsewhere in the "
     "parent.",
     at_each_access<match_recycled_sub_buffer>},
    {"repeated_copy_skipped_after_kernel", data,
     "A repeat of a queue's last copy is skipped while its source is unchanged, though a kernel has written to its "
     "target.",
     at_each_step<skip_repeated_copy>},
    {"recycled_block_keeps_dirty_lines", data,
     "Memory that takes the block of memory freed with a kernel's results unread loses the write that it starts with.",
     recycle_blocks_with_dirty_lines},
    {"late_arguments_not_compared", data,
     "A launch looks for changed memory among the first eight arguments only, and else reuses all of the last launch.",
     at_each_step<compare_inline_arguments_only>},
    {"pattern_cache_keyed_by_first_word", data,
     "A fill whose pattern has the size and the first four bytes of the queue's last long one uses that one.",
     at_each_step<key_patterns_by_first_word>},
    {"image_copy_keeps_previous_origin", data,
     "Of two copies in a row of equal regions out of one image, the second takes the origin of the first.",
     at_each_step<keep_origin_of_previous_tile>},
};

}  // namespace

std::span<const Bug> cache_bugs() { return cache_table; }

}  // namespace faulty::history::held_out_2
