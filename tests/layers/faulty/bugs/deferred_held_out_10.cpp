// The tenth held-out set: waits that are pruned, and pending work that is optimised away.
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_10 {
namespace {

struct Producer {
  QueueRef queue;
  Moment moment = 0;  // 0 unless the event's command is pending.
};

Producer producer_of(cl_event event) {
  const QueueRef queue = queue_behind(event);
  const Step* step = queue ? queue->latest([&](const Step& one) { return one.event == event; }) : nullptr;
  return {queue, step != nullptr ? step->moment : 0};
}

void prune_by_one_watermark(Turn& turn) {
  if (!turn.queue->in_order) return;
  auto& watermark = notes<Moment>(*turn.queue);
  const Moment passed = watermark;
  std::erase_if(turn.waits, [&](cl_event event) {
    const Producer producer = producer_of(event);
    if (producer.moment == 0 || producer.queue == turn.queue) return false;
    watermark = std::max(watermark, producer.moment);
    return producer.moment < passed;
  });
}

void keep_youngest_wait_of_queue(Turn& turn) {
  std::map<QueueRef, Moment> youngest;
  for (cl_event event : turn.waits) {
    const Producer producer = producer_of(event);
    youngest[producer.queue] = std::max(youngest[producer.queue], producer.moment);
  }
  std::erase_if(turn.waits, [&](cl_event event) {
    const Producer producer = producer_of(event);
    return producer.moment != 0 && producer.queue != turn.queue && producer.moment < youngest[producer.queue];
  });
}

void cancel_unmap_by_remap(Turn& turn) {
  if (turn.op != Op::map || !turn.source().store->on_device()) return;
  auto& unpublished = notes<Snapshot>(*turn.source().store);
  if (turn.map->writes()) {
    unpublished = turn.source().store->launched ? snapshot_before(turn, turn.source()) : Snapshot{};
    return;
  }
  const Snapshot old = std::exchange(unpublished, {});
  const Step* last = turn.previous();
  if (last == nullptr || last->op != Op::unmap || !last->map->writes() || last->event != nullptr) return;
  if (!last->source().same_bytes(turn.source()) || !old.span.same_bytes(turn.source())) return;
  turn.map->at_unmap.emplace_back([old](Turn& unmap) { unmap.after.push_back(put_back(old)); });
}

void eliminate_fill_that_was_copied(Turn& turn) {
  if ((turn.op != Op::fill && turn.op != Op::write) || !turn.queue->in_order || !turn.target().flat()) return;
  const Step* fill = turn.queue->latest([&](const Step& step) { return step.writes_to(turn.target()); });
  if (fill == nullptr || fill->op != Op::fill || fill->event != nullptr || !fill->target().same_bytes(turn.target()))
    return;
  for (const Step& step : turn.queue->pending) {
    if (step.moment < fill->moment || step.op != Op::copy || turn.queue->overwrote(step)) continue;
    if (step.source().within(fill->target()).same_bytes(step.source())) turn.before.push_back(zero(step.target()));
  }
}

void stage_before_earlier_read(Turn& turn) {
  if (turn.op != Op::write || turn.blocking || turn.source().store->backing != Backing::host) return;
  if (!turn.source().flat() || !turn.target().flat() || turn.source().size() > 64 * KiB) return;
  const uintptr_t begin = turn.source().address(), end = begin + turn.source().size();
  const Step* read = turn.queue->latest([&](const Step& step) {
    return step.op == Op::read && step.target().flat() && step.target().address() <= begin &&
           end <= step.target().address() + step.target().size();
  });
  if (read != nullptr && read != turn.previous() && turn.waits.empty()) turn.after.push_back(zero(turn.target()));
}

// A store's notes say whether it is on the device.
void complete_idle_migration(Turn& turn) {
  const bool migrates = turn.op == Op::migrate;
  const bool to_device = turn.op == Op::launch || (migrates && (turn.migration & CL_MIGRATE_MEM_OBJECT_HOST) == 0);
  if (!migrates && turn.op != Op::launch && turn.op != Op::map) return;
  bool moves = false;
  for (const Access& access : turn.accesses) moves |= !std::exchange(notes<bool>(*access.store), to_device);
  if (migrates && to_device && !moves) turn.waits.clear();
}

constexpr Bug deferred_table[] = {
    {"one_watermark_for_all_producers", ordering,
     "A queue that has waited for one queue's command skips later waits for older commands of any other queue.",
     at_each_step<prune_by_one_watermark>},
    {"foreign_waits_reduced_to_youngest", ordering,
     "Of several events from one other queue only the youngest is waited for, even if that queue is out of order.",
     at_each_step<keep_youngest_wait_of_queue>},
    {"read_remap_cancels_pending_write_back", data,
     "In memory that a kernel has used, a read map takes over the region of a pending unmap, whose writes then never "
     "reach the device.",
     at_each_step<cancel_unmap_by_remap>},
    {"dead_fill_elimination_overlooks_copies", data,
     "A pending fill is dropped when its range is written again, although a copy in between reads it.",
     at_each_step<eliminate_fill_that_was_copied>},
    {"host_hazard_check_one_command_deep", ordering,
     "A small write takes its source at once, and notices a pending read into it only if that is the last command.",
     at_each_step<stage_before_earlier_read>},
    {"migration_of_resident_memory_skips_waits", ordering,
     "A migration of memory that is on the device already completes without its wait list.",
     at_each_step<complete_idle_migration>},
};

}  // namespace

std::span<const Bug> deferred_bugs() { return deferred_table; }

}  // namespace faulty::history::held_out_10
