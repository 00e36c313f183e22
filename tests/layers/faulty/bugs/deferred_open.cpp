// Bugs in what waits for what, while commands are pending.
#include <set>
#include <utility>
#include <vector>

#include "tests/layers/faulty/catalogue.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history {
namespace {

// The host does such a transfer itself when it sees nothing in the way.
bool done_by_host(const Turn& turn, Op op) {
  return turn.op == op && turn.blocking && turn.waits.empty() && turn.queue->in_order && turn.source().flat() &&
         turn.target().flat() && turn.target().size() <= page;
}

void write_ahead_of_copy(Turn& turn) {
  if (!done_by_host(turn, Op::write)) return;
  const Access& written = turn.target();
  if (turn.queue->latest([&](const Step& step) { return step.writes_to(whole(written.store)); }) != nullptr) return;
  for (const Step& copy : turn.queue->pending) {
    if (copy.op != Op::copy || !copy.source().flat() || !copy.target().flat() || turn.queue->overwrote(copy)) continue;
    const Span early = written.within(copy.source());
    if (!early.empty()) copy_afterwards(turn, early, copy.target().beyond(early.begin() - copy.source().offset));
  }
}

void read_ahead_of_alias(Turn& turn, const Access& access) {
  if (!access.view) return;
  auto& [written_at, before_write] = notes<std::pair<Moment, Snapshot>>(*access.store);
  if (access.writes && turn.op != Op::unmap && !turn.blocking && access.view->parent) {
    written_at = turn.moment;
    before_write = snapshot_before(turn, access);
  }
  if (!done_by_host(turn, Op::read)) return;
  bool alias_pending = false;
  for (const Step& step : turn.queue->pending) {
    if (std::ranges::any_of(step.accesses, [&](const Access& other) { return other.view == access.view; })) return;
    alias_pending |= step.moment == written_at;
  }
  if (alias_pending) show_old(turn, before_write, access);
}

void keep_last_event_of_each_queue(Turn& turn) {
  if (turn.waits.size() < 2) return;
  std::set<QueueRef> seen;
  std::vector<cl_event> kept;
  for (auto event = turn.waits.rbegin(); event != turn.waits.rend(); ++event) {
    const QueueRef queue = queue_behind(*event);
    if (!queue || queue == turn.queue || seen.insert(queue).second) kept.push_back(*event);
  }
  turn.waits = kept;
}

void write_back_after_fill(Turn& turn) {
  if (turn.op != Op::fill) return;
  const StoreRef& store = turn.target().store;
  const Step* last = turn.queue->latest([&](const Step& step) { return step.uses(store); });
  if (last == nullptr || last->op != Op::unmap || !last->map->writes() || last->target().size() == store->size) return;
  if (store->over_host_pointer() || store->backing == Backing::coarse)
    lose_writes(turn, turn.target().within(last->target()));
}

void drop_fill_that_is_filled_again(Turn& turn) {
  if (turn.op != Op::fill || !turn.queue->in_order) return;
  const Step* dropped = turn.queue->latest([&](const Step& step) { return step.writes_to(turn.target()); });
  if (dropped == nullptr || dropped->op != Op::fill || !dropped->target().same_bytes(turn.target())) return;
  for (const Step& copy : turn.queue->pending) {
    if (copy.moment < dropped->moment || copy.op != Op::copy || turn.queue->overwrote(copy)) continue;
    if (copy.source().within(turn.target()).same_bytes(copy.source())) turn.after.push_back(zero(copy.target()));
  }
}

void recycle_source_of_pending_copy() {
  watch().store_born = [](const StoreRef& store) {
    if (store->backing != Backing::buffer) return;
    for (const QueueRef& queue : store->context->queues) {
      for (const Step& copy : queue->pending) {
        if (copy.op != Op::copy || copy.source().store->born != store->predecessor.born) continue;
        if (!queue->overwrote(copy)) spoil_before_next_use(copy.target());
      }
    }
  };
}

constexpr Bug deferred_table[] = {
    {"small_write_overtakes_pending_copy", ordering,
     "A blocking write of up to a page waits for pending writers only, so a pending copy reads its bytes.",
     at_each_step<write_ahead_of_copy>},
    {"small_read_overtakes_write_to_alias", ordering,
     "A blocking read of up to a page waits for its own object only, not for a write through a sub-buffer or an image.",
     at_each_access<read_ahead_of_alias>},
    {"wait_list_keeps_one_event_per_queue", ordering,
     "Of several events from another queue, only the one listed last is waited for.",
     at_each_step<keep_last_event_of_each_queue>},
    {"unmap_lands_after_later_fill", ordering,
     "The write-back of a partial map of host-pointer memory or coarse SVM lands after a fill that directly follows "
     "it.",
     at_each_step<write_back_after_fill>},
    {"overwritten_fill_dropped_despite_reader", ordering,
     "A pending fill is dropped when the same bytes are filled again, though a copy between the two reads them.",
     at_each_step<drop_fill_that_is_filled_again>},
    {"released_buffer_recycled_too_soon", ordering,
     "The next buffer of like size takes the block of a released one that a pending copy has yet to read.",
     recycle_source_of_pending_copy},
};

}  // namespace

std::span<const Bug> deferred_bugs() { return deferred_table; }

}  // namespace faulty::history
