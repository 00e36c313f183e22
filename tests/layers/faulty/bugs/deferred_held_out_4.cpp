// Bugs in what a command waits for, and in what may change while it waits.
#include <algorithm>
#include <map>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_4 {
namespace {

void keep_last_listed_wait(Turn& turn) {
  std::map<QueueRef, cl_event> last_listed;
  for (cl_event event : turn.waits) last_listed[queue_behind(event)] = event;
  std::erase_if(turn.waits, [&](cl_event event) {
    const QueueRef other = queue_behind(event);
    return other && other->in_order && last_listed[other] != event;
  });
}

void overstate_last_join(Turn& turn) {
  if (!turn.queue->in_order) return;
  auto& joined_up_to = notes<std::map<Moment, Moment>>(*turn.queue);
  std::vector<Moment> joined_now;
  std::erase_if(turn.waits, [&](cl_event event) {
    const QueueRef other = queue_behind(event);
    if (!other || other == turn.queue || !other->in_order) return false;
    const Step* awaited = other->latest([&](const Step& step) { return step.event == event; });
    if (awaited == nullptr) return false;
    if (awaited->moment < joined_up_to[other->born]) return true;
    joined_now.push_back(other->born);
    return false;
  });
  for (const Moment other : joined_now) joined_up_to[other] = turn.moment;
}

void inline_source_early(Turn& turn) {
  if (turn.op != Op::copy || turn.waits.empty() || turn.source().size() > 512) return;
  const Access& source = turn.source();
  if (source.store->backing != Backing::fine && source.store->backing != Backing::usm_host) return;
  const auto will_write = [&](const QueueRef& queue) {
    return queue->latest([&](const Step& step) { return step.writes_to(source); }) != nullptr;
  };
  if (!will_write(turn.queue) && std::ranges::any_of(turn.context().queues, will_write))
    show_old(turn, snapshot_now(source), source);
}

void free_behind_last_queue() {
  watch().step = [](Turn& turn) {
    for (const Access& access : turn.accesses) notes<Moment>(*access.store) = turn.queue->born;
  };
  watch().store_died = [](const StoreRef& store) {
    if (store->allocation) return;
    for (const QueueRef& queue : store->context->queues) {
      if (queue->born == notes<Moment>(*store)) continue;
      for (const Step& step : queue->pending) {
        if (step.op == Op::copy && step.source().store == store && !queue->overwrote(step))
          spoil_before_next_use(step.target());
      }
    }
  };
}

bool spans_all_of(const Span& outer, const Span& inner) {
  return outer.flat() && inner.within(outer).same_bytes(inner);
}

void drop_overwritten_fill(Turn& turn) {
  if ((turn.op != Op::write && turn.op != Op::fill) || !turn.queue->in_order) return;
  const Queue& queue = *turn.queue;
  const Step* fill = queue.latest([&](const Step& step) {
    return step.writes_to(turn.target()) || (step.op != Op::copy && step.uses(turn.target().store));
  });
  if (fill == nullptr || fill->op != Op::fill || fill->event != nullptr || !spans_all_of(turn.target(), fill->target()))
    return;
  for (const Step& step : queue.pending) {
    if (step.moment > fill->moment && step.op == Op::copy && spans_all_of(fill->target(), step.source()) &&
        !queue.overwrote(step)) {
      turn.before.push_back(zero(step.target()));
    }
  }
}

}  // namespace

std::span<const Bug> deferred_bugs() {
  static constexpr Bug bugs[] = {
      {"wait_list_keeps_last_listed", ordering,
       "Of several events from one in-order queue, a command waits for the last in its list, not the youngest.",
       at_each_step<keep_last_listed_wait>},
      {"join_recorded_at_queue_tail", ordering,
       "A wait for another queue's event counts as one for all that queue then holds, so later waits for those are "
       "dropped.",
       at_each_step<overstate_last_join>},
      {"second_barrier_folded_away", ordering,
       "A barrier straight after a pending barrier is folded into it, without its wait list.",
       at_each_step<fold_barrier_into_the_last>},
      {"inline_copy_checks_own_queue_only", ordering,
       "A small copy from host-visible memory takes its bytes when enqueued, though it waits for a write on another "
       "queue.",
       at_each_step<inline_source_early>},
      {"release_fenced_on_last_queue_only", data,
       "Released memory is kept for the queue that used it last, and pending copies on other queues lose their source.",
       free_behind_last_queue},
      {"overwritten_fill_dropped_despite_copy", data,
       "A pending fill is dropped when a later command overwrites it, though a copy between them reads it.",
       at_each_step<drop_overwritten_fill>},
  };
  return bugs;
}

}  // namespace faulty::history::held_out_4
