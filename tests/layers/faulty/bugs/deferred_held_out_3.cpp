// Bugs in work that is put off: what it waits for, and what it holds meanwhile.
#include <algorithm>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_3 {
namespace {

// When the event's command was enqueued, if it is pending in another queue than `own`; else 0.
Moment stamp_in_other_queue(cl_event event, const QueueRef& own) {
  const QueueRef queue = event != nullptr ? queue_behind(event) : nullptr;
  if (!queue || queue == own) return 0;
  const Step* step = queue->latest([&](const Step& one) { return one.event == event; });
  return step != nullptr ? step->moment : 0;
}

void keep_one_stamp_for_all_queues(Turn& turn) {
  if (!turn.queue->in_order) return;
  auto& highest = notes<Moment>(*turn.queue);
  const Moment passed = highest;
  std::erase_if(turn.waits, [&](cl_event event) {
    const Moment stamp = stamp_in_other_queue(event, turn.queue);
    highest = std::max(highest, stamp);
    return stamp != 0 && stamp < passed;
  });
}

void free_at_once_in_idle_queue() {
  watch();
  edit<SvmEnqueueFree>([](SvmEnqueueFree& call) {
    const auto lock = lock_model();
    const QueueRef queue = find_queue(call.queue);
    if (!queue || !queue->pending.empty() || call.pointers == nullptr || call.waits == nullptr) return;
    const auto submitted = [&](cl_event event) { return stamp_in_other_queue(event, queue) != 0; };
    if (call.wait_count == 0 || !std::all_of(call.waits, call.waits + call.wait_count, submitted)) return;
    if (call.callback == nullptr) {
      // Really freeing the memory would crash the commands that still use it.
      for (cl_uint i = 0; i < call.count; ++i) zeroing(call.pointers[i])();
      return;
    }
    call.wait_count = 0;
    call.waits = nullptr;
  });
}

struct LastWrite {
  Moment moment = 0;
  Snapshot older;
};

void read_in_place_if_own_name_is_idle(Turn& turn, const Access& access) {
  const Store& store = *access.store;
  if (store.views.size() + (store.allocation ? 1 : 0) < 2 || turn.map) return;
  auto& last = notes<LastWrite>(*access.store);
  if (access.writes) last = {turn.moment, snapshot_before(turn, access)};
  if (turn.op != Op::read || access.writes || !turn.blocking || access.size() > page || !turn.waits.empty()) return;
  const auto by_this_name = [&](const Step& step) {
    return std::ranges::any_of(step.accesses,
                               [&](const Access& use) { return use.store == access.store && use.view == access.view; });
  };
  if (!turn.queue->in_order || turn.queue->latest(by_this_name) != nullptr) return;
  if (turn.queue->latest([&](const Step& step) { return step.moment == last.moment; }) != nullptr)
    show_old(turn, last.older, access);
}

void recycle_source_of_queued_copy() {
  watch().store_born = [](const StoreRef& store) {
    if (store->backing != Backing::buffer) return;
    for (const QueueRef& queue : store->context->queues) {
      const Step* last_use = queue->latest([&](const Step& step) {
        return !step.accesses.empty() && step.source().store->born == store->predecessor.born;
      });
      if (last_use != nullptr && last_use->op == Op::copy && !queue->overwrote(*last_use))
        spoil_before_next_use(last_use->target());
    }
  };
}

// The new map takes the staging block over as it is, and with it the duty to write back, which a read map has not.
void cancel_unmap_at_next_map(Turn& turn, const Access& access) {
  if (turn.op != Op::map || !access.store->on_device() || access.store->over_host_pointer()) return;
  auto& unpublished = notes<Snapshot>(*access.store);
  if (turn.map->writes()) {
    unpublished = snapshot_before(turn, access);
    return;
  }
  const Step* unmap = turn.previous();
  if (unmap == nullptr || unmap->op != Op::unmap || !unmap->map->writes() || !unmap->source().same_bytes(access))
    return;
  if (!unpublished.span.same_bytes(access)) return;
  turn.map->at_unmap.emplace_back([undo = put_back(unpublished)](Turn& last) { last.after.push_back(undo); });
}

constexpr Bug deferred_family[] = {
    {"one_stamp_for_all_other_queues", ordering,
     "a queue that has waited for a command of another queue drops later waits for older commands of any queue",
     at_each_step<keep_one_stamp_for_all_queues>},
    {"barrier_behind_barrier_loses_waits", ordering,
     "a barrier right behind a pending barrier is folded into it, without its wait list",
     at_each_step<fold_barrier_into_the_last>},
    {"idle_queue_frees_at_once", ordering,
     "clEnqueueSVMFree in an idle queue does not wait for the commands of other queues in its wait list",
     free_at_once_in_idle_queue},
    {"small_read_overtakes_alias_write", ordering,
     "a blocking read of up to a page goes ahead of a queued write through another name for the same bytes",
     at_each_access<read_in_place_if_own_name_is_idle>},
    {"queued_copy_does_not_hold_source", data,
     "the block of a released buffer goes to the next new one while a queued copy has yet to read it",
     recycle_source_of_queued_copy},
    {"read_map_cancels_queued_write_back", data,
     "a read map right behind the unmap of the same range shows the written bytes, but they never reach the device",
     at_each_access<cancel_unmap_at_next_map>},
};

}  // namespace

std::span<const Bug> deferred_bugs() { return deferred_family; }

}  // namespace faulty::history::held_out_3
