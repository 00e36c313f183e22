// Bugs in what waits for what, while commands are pending.
#include <algorithm>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_6 {
namespace {

// Right for an in-order queue only.
void drop_waits_of_command_before(Turn& turn) {
  if (turn.queue->in_order) return;
  const auto last = std::exchange(notes<std::vector<cl_event>>(*turn.queue), turn.waits);
  if (turn.previous() == nullptr) return;
  std::erase_if(turn.waits, [&](cl_event event) { return std::ranges::find(last, event) != last.end(); });
}

void complete_map_with_nothing_to_copy(Turn& turn, const Access& access) {
  if (turn.op != Op::map) return;
  const bool has_window = std::exchange(notes<bool>(*access.store), true);
  if (has_window && !access.reads) turn.waits.clear();
}

using StagedWrites = std::vector<std::pair<Moment, Span>>;

// The ring's tail moves to the end of whichever write completes, past older ones that have not.
void reuse_slot_of_overtaken_write(Turn& turn) {
  constexpr size_t most_slots = 64;
  if (turn.queue->in_order || turn.op != Op::write || !turn.target().store->on_device()) return;
  auto& staged = notes<StagedWrites>(*turn.queue);
  const auto retired = [&](const auto& write) {
    return turn.queue->latest([&](const Step& step) { return step.moment == write.first; }) == nullptr;
  };
  const auto tail = std::find_if(staged.rbegin(), staged.rend(), retired).base();
  const auto overtaken = std::find_if_not(staged.begin(), tail, retired);
  if (overtaken != tail) spoil_before_next_use(overtaken->second);
  staged.erase(staged.begin(), tail);
  if (staged.size() < most_slots) staged.emplace_back(turn.moment, turn.target());
}

void note_last_queue(Turn& turn, const Access& access) { notes<Moment>(*access.store) = turn.queue->born; }

void free_after_last_queue_alone() {
  at_each_access<note_last_queue>();
  edit<UsmBlockingFree>([](auto& call) {
    const auto lock = lock_model();
    const StoreRef store = find_allocation(call.pointer);
    if (!store) return;
    for (const QueueRef& queue : store->context->queues) {
      if (queue->born == notes<Moment>(*store)) continue;
      for (const Step& step : queue->pending) {
        if (!step.uses(store)) continue;
        for (const Access& access : step.accesses) {
          if (access.writes && access.reach == Reach::direct) spoil_before_next_use(access);
        }
      }
    }
  });
}

// A flush is owed after a launch, and is paid by the next command. A marker sends nothing, but takes the debt.
void lose_flush_to_marker(Turn& turn, const Access& access) {
  if (!access.store->on_device() || !turn.queue->in_order) return;
  auto& [launched_at, in_memory] = notes<std::pair<Moment, Snapshot>>(*access.store);
  const auto& pending = turn.queue->pending;
  if (turn.transfers() && access.reads && pending.size() >= 2 && pending.back().op == Op::marker &&
      pending[pending.size() - 2].moment == launched_at) {
    show_old(turn, in_memory, access);
  }
  if (!access.writes) return;
  const bool cached = turn.op == Op::launch && access.size() <= MiB;
  launched_at = turn.moment;
  in_memory = cached ? snapshot_before(turn, access) : Snapshot{};
}

void trim_fill_by_bounds_of_rectangle(Turn& turn) {
  const Step* fill = turn.previous();
  if (!turn.transfers() || turn.target().flat() || !turn.queue->in_order) return;
  if (fill == nullptr || fill->op != Op::fill || turn.source().store == turn.target().store) return;
  const Span trimmed = fill->target().within(turn.target());
  if (!trimmed.empty()) turn.before.push_back(zero(trimmed));
}

constexpr Bug deferred_table[] = {
    {"unordered_queue_elides_repeated_wait", ordering,
     "An out-of-order queue drops the wait for an event that its pending command before waits for too.",
     at_each_step<drop_waits_of_command_before>},
    {"warm_invalidating_map_skips_wait_list", ordering,
     "A write-invalidate map of memory that was mapped before has nothing to copy, and so ignores its wait list.",
     at_each_access<complete_map_with_nothing_to_copy>},
    {"staging_retired_past_unfinished_write", ordering,
     "Once a later write of an out-of-order queue is done, the next takes the staging of an earlier, pending one.",
     at_each_step<reuse_slot_of_overtaken_write>},
    {"blocking_free_waits_for_last_queue_only", ordering,
     "A blocking free of USM waits for the queue that used it last, so pending commands of others read freed memory.",
     free_after_last_queue_alone},
    {"marker_swallows_flush_after_launch", ordering,
     "A marker between a pending launch and a transfer loses the cache flush, for results of up to 1 MiB.",
     at_each_access<lose_flush_to_marker>},
    {"pending_fill_trimmed_by_rectangle_bounds", ordering,
     "A pending fill is skipped from the first to the last byte of a rectangle written next, between its rows too.",
     at_each_step<trim_fill_by_bounds_of_rectangle>},
};

}  // namespace

std::span<const Bug> deferred_bugs() { return deferred_table; }

}  // namespace faulty::history::held_out_6
