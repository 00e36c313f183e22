// Held-out bugs in short cuts that are safe only when nothing is pending.
#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_12 {
namespace {

const Step* pending_step_of(const QueueRef& queue, cl_event event) {
  return queue ? queue->latest([event](const Step& step) { return step.event == event; }) : nullptr;
}

// On an in-order queue the first waiter does hold back the second.
void wait_once_for_each_foreign_event(Turn& turn) {
  if (turn.queue->in_order) return;
  std::erase_if(turn.waits, [&](cl_event event) {
    const QueueRef other = queue_behind(event);
    const Step* awaited = pending_step_of(other, event);
    if (awaited == nullptr || other == turn.queue) return false;
    const auto names_it = [&](const auto& name) { return name.second == awaited->moment; };
    return turn.queue->latest([&](const Step& step) { return std::ranges::any_of(step.follows, names_it); }) != nullptr;
  });
}

void retire_by_highest_ticket(Turn& turn) {
  using Tickets = std::deque<Moment>;
  constexpr size_t most_tickets = 1024;
  std::erase_if(turn.waits, [](cl_event event) {
    const QueueRef queue = queue_behind(event);
    const Step* awaited = pending_step_of(queue, event);
    if (awaited == nullptr || queue->in_order) return false;
    const auto younger = [&](Moment moment) { return moment > awaited->moment; };
    return std::ranges::count_if(notes<Tickets>(*queue), younger) >
           std::ranges::count_if(queue->pending, younger, &Step::moment);
  });
  if (turn.queue->in_order) return;
  turn.accepted = [queue = turn.queue, moment = turn.moment] {
    auto& issued = notes<Tickets>(*queue);
    issued.push_back(moment);
    if (issued.size() > most_tickets) issued.pop_front();
  };
}

void capture_source_before_relay_arrives(Turn& turn) {
  if (turn.op != Op::write || turn.blocking) return;
  const Access& host = turn.source();
  if (host.store->backing != Backing::host || !host.flat() || !turn.target().flat() || host.size() > 64 * KiB) return;
  for (cl_event event : turn.waits) {
    const QueueRef other = queue_behind(event);
    if (!other || other == turn.queue) continue;
    for (const Step& read : other->pending) {
      if (read.op != Op::read || !read.target().flat()) continue;
      const uintptr_t first = std::max(host.address(), read.target().address());
      const uintptr_t last = std::min(host.address() + host.size(), read.target().address() + read.target().size());
      if (first >= last) continue;
      turn.after.push_back(zero({turn.target().store, turn.target().offset + (first - host.address()), last - first}));
    }
  }
}

bool is_busy(const StoreRef& store) {
  return std::ranges::any_of(store->context->queues, [&](const QueueRef& queue) {
    return queue->latest([&](const Step& step) { return step.uses(store); }) != nullptr;
  });
}

struct Orphan {
  Moment replaced_at = 0;
  Snapshot contents;
};

// Rather than wait for a busy buffer whose contents are not wanted, the driver gives it a new block.
void leave_arguments_on_orphaned_block(Turn& turn, const Access& access) {
  if (access.store->backing != Backing::buffer || access.store->over_host_pointer()) return;
  auto& orphan = notes<Orphan>(*access.store);
  if (turn.op == Op::map && !access.reads && access.size() == access.store->size && is_busy(access.store))
    orphan = {turn.moment, snapshot_before(turn, access)};
  if (turn.op != Op::launch || access.set_at > orphan.replaced_at) return;
  lose_writes(turn, access);
  turn.before.push_back(put_back(orphan.contents, access));
}

// An in-order queue lets commands overlap, with a barrier before one that uses what another has written.
struct HazardTable {
  Moment last_barrier = 0;
  std::deque<Moment> written;
};

void drop_oldest_hazard(Turn& turn) {
  constexpr size_t most_hazards = 16;
  if (!turn.queue->in_order) return;
  auto& table = notes<HazardTable>(*turn.queue);
  const auto tracked = [&](const Access& access) { return std::ranges::count(table.written, access.store->born) > 0; };
  if (turn.queue->pending.empty() || turn.map || turn.accesses.empty() || !turn.waits.empty() ||
      std::ranges::any_of(turn.accesses, tracked)) {
    table = {turn.moment, {}};
  }
  for (const Access& access : turn.accesses) {
    if (access.store->backing == Backing::host) continue;
    const auto races = [&](const Step& step) { return step.moment >= table.last_barrier && step.writes_to(access); };
    if (access.reads && turn.queue->latest(races) != nullptr) hide(turn, access);
    if (access.writes) table.written.push_back(access.store->born);
    if (table.written.size() > most_hazards) table.written.pop_front();
  }
}

void spoil_results_of_users(const Queue& queue, const StoreRef& freed) {
  for (const Step& step : queue.pending) {
    if (!step.uses(freed)) continue;
    for (const Access& result : step.accesses) {
      if (result.writes && result.store != freed && !queue.overwrote(step)) spoil_before_next_use(result);
    }
  }
}

void free_at_once_on_idle_queue() {
  watch();
  edit<SvmEnqueueFree>([](auto& call) {
    const auto lock = lock_model();
    const QueueRef queue = find_queue(call.queue);
    if (!queue || !queue->pending.empty() || call.wait_count == 0) return;
    if (call.callback != nullptr || call.pointers == nullptr) return;
    for (cl_uint i = 0; i < call.count; ++i) {
      const StoreRef store = find_allocation(call.pointers[i]);
      if (!store) continue;
      for (const QueueRef& other : queue->context->queues) spoil_results_of_users(*other, store);
    }
  });
}

constexpr Bug deferred_table[] = {
    {"unordered_queue_waits_once_for_a_foreign_event", ordering,
     "A command on an out-of-order queue does not wait for another queue's event if a pending command of its own queue "
     "already waits for it.",
     at_each_step<wait_once_for_each_foreign_event>},
    {"wait_for_younger_command_retires_unordered_elders", ordering,
     "Once the host has waited for a command of an out-of-order queue, the events of that queue's older commands are "
     "left out of wait lists as if complete.",
     at_each_step<retire_by_highest_ticket>},
    {"relay_write_captured_before_other_queues_read", ordering,
     "A non-blocking write of up to 64 KiB takes its host bytes when enqueued, though it waits for another queue on "
     "which a pending read has yet to deliver them.",
     at_each_step<capture_source_before_relay_arrives>},
    {"discarding_map_of_busy_buffer_orphans_arguments", data,
     "An invalidating map of the whole of a buffer with pending commands moves it to a new block, and kernel arguments "
     "that were set before go on using the old one.",
     at_each_access<leave_arguments_on_orphaned_block>},
    {"hazard_table_drops_oldest_writer_without_barrier", ordering,
     "After independent pending commands of an in-order queue have written 16 other allocations, a command that reads "
     "what an earlier one writes does not wait for it.",
     at_each_step<drop_oldest_hazard>},
    {"svm_free_on_idle_queue_passes_over_its_wait_list", ordering,
     "An SVM free that is enqueued on an idle queue happens at once despite its wait list, so pending commands of "
     "other "
     "queues that use the memory give wrong results.",
     free_at_once_on_idle_queue},
};

}  // namespace

std::span<const Bug> deferred_bugs() { return deferred_table; }

}  // namespace faulty::history::held_out_12
