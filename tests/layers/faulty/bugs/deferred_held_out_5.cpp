// Bugs in what a command waits for, and in what it holds until it has run.
#include <algorithm>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_5 {
namespace {

void keep_last_listed_event_per_queue(Turn& turn) {
  std::vector<cl_event> kept;
  for (auto event = turn.waits.begin(); event != turn.waits.end(); ++event) {
    const QueueRef queue = queue_behind(*event);
    const auto same_queue = [&](cl_event later) { return queue_behind(later) == queue; };
    if (!queue || !queue->in_order || std::none_of(event + 1, turn.waits.end(), same_queue)) kept.push_back(*event);
  }
  turn.waits = kept;
}

void wait_once_per_queue(Turn& turn) {
  if (turn.queue->in_order) return;
  std::erase_if(turn.waits, [&](cl_event event) {
    const QueueRef other = queue_behind(event);
    if (!other || other == turn.queue) return false;
    const Step* awaited = other->latest([&](const Step& step) { return step.event == event; });
    return awaited != nullptr && turn.queue->latest([&](const Step& step) {
      return std::ranges::any_of(step.follows, [&](const auto& name) { return name.second == awaited->moment; });
    }) != nullptr;
  });
}

void write_ahead_of_batched_fill(Turn& turn) {
  if (turn.op != Op::write || !turn.blocking || !turn.waits.empty() || !turn.queue->in_order) return;
  const Access& target = turn.target();
  if (!target.store->on_device() || !target.flat() || target.size() > page) return;
  if (turn.queue->latest([&](const Step& step) { return step.op != Op::fill && step.uses(target.store); })) return;
  if (const Step* fill = turn.queue->latest([&](const Step& step) { return step.writes_to(target); }))
    lose_writes(turn, target.within(fill->target()));
}

void fetch_ahead_of_write_back(Turn& turn, const Access& access) {
  if (turn.op != Op::map || !access.store->on_device()) return;
  auto& unwritten = notes<Snapshot>(*access.store);
  const Step* last = turn.previous();
  if (last != nullptr && last->op == Op::unmap && last->map->writes() && access.reads &&
      unwritten.span.same_bytes(last->target()) && !access.same_bytes(unwritten.span)) {
    show_old(turn, unwritten, access);
  }
  unwritten = turn.map->writes() ? snapshot_before(turn, access) : Snapshot{};
}

void recycle_under_pending_fill() {
  watch().store_born = [](const StoreRef& store) {
    if (store->backing != Backing::buffer || (store->flags & CL_MEM_COPY_HOST_PTR) == 0) return;
    for (const QueueRef& queue : store->context->queues) {
      const Step* last = queue->latest([&](const Step& step) {
        return std::ranges::any_of(step.accesses,
                                   [&](const Access& access) { return access.store->born == store->predecessor.born; });
      });
      if (last == nullptr || last->op != Op::fill) continue;
      spoil_before_next_use(whole(store).within(last->target().begin(), last->target().end()));
    }
  };
}

void fold_second_barrier(Turn& turn) {
  const Step* last = turn.previous();
  if (turn.op == Op::barrier && last != nullptr && last->op == Op::barrier) turn.waits.clear();
}

constexpr Bug deferred_list[] = {
    {"last_listed_event_stands_for_queue", ordering,
     "of several events of one in-order queue, a command waits for the last listed, not the youngest",
     at_each_step<keep_last_listed_event_per_queue>},
    {"foreign_event_awaited_once", ordering,
     "an out-of-order queue drops a wait for another queue's event that a pending command has too",
     at_each_step<wait_once_per_queue>},
    {"direct_write_passes_batched_fill", ordering,
     "a small blocking write goes ahead of the pending fills of its target", at_each_step<write_ahead_of_batched_fill>},
    {"map_fetch_passes_write_back", ordering,
     "a map of another range, straight after an unmap, fetches before the write-back",
     at_each_access<fetch_ahead_of_write_back>},
    {"pending_fill_holds_no_block", data,
     "a buffer released under a pending fill is recycled, and the fill lands in the next one",
     recycle_under_pending_fill},
    {"folded_barrier_sheds_waits", ordering,
     "a barrier straight after another is folded into it, without its wait list", at_each_step<fold_second_barrier>},
};

}  // namespace

std::span<const Bug> deferred_bugs() { return deferred_list; }

}  // namespace faulty::history::held_out_5
