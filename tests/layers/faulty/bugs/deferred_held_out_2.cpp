// Bugs in what waits for what, while commands are pending.
#include <algorithm>
#include <memory>
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_2 {
namespace {

// The command does not wait for those pending steps of other queues that fit.
template <class Test>
void take_for_complete(Turn& turn, const Test& fits) {
  std::erase_if(turn.waits, [&](cl_event event) {
    const QueueRef other = queue_behind(event);
    if (!other || other == turn.queue) return false;
    const Step* step = other->latest([&](const Step& one) { return one.event == event; });
    return step != nullptr && fits(*other, *step);
  });
}

void signal_marker_on_idle_engine(Turn& turn) {
  take_for_complete(turn, [](Queue& queue, const Step& step) { return notes<Moment>(queue) == step.moment; });
  if (turn.op != Op::marker || !turn.waits.empty() || !turn.queue->in_order || turn.previous() == nullptr) return;
  const auto on_copy_engine = [](const Step& step) { return step.transfers() || step.op == Op::fill; };
  if (std::ranges::all_of(turn.queue->pending, on_copy_engine)) notes<Moment>(*turn.queue) = turn.moment;
}

void complete_needless_migration_at_once(Turn& turn) {
  take_for_complete(turn, [](Queue&, const Step& step) {
    return step.op == Op::migrate && step.migration == 0 &&
           std::ranges::all_of(step.accesses, [](const Access& access) { return access.store->launched; });
  });
}

void launch_ahead_of_reading_copy(Turn& turn) {
  const Step* copy = turn.previous();
  if (turn.op != Op::launch || !turn.waits.empty() || copy == nullptr || copy->op != Op::copy) return;
  const Access &source = copy->source(), &target = copy->target();
  if (source.size() < 64 * KiB || !target.store->on_device() || turn.uses(target.store)) return;
  if (turn.queue->in_order && turn.writes_to(source)) copy_afterwards(turn, source, target);
}

void submit_held_fills_first(Turn& turn) {
  const auto is_unset = [](cl_event event) {
    return !queue_behind(event) &&
           ask<cl_int>(below().clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE;
  };
  auto& held_since = notes<Moment>(*turn.queue);
  if (!commands_are_held() || turn.queue->pending.empty()) held_since = 0;
  if (held_since == 0 && std::ranges::any_of(turn.waits, is_unset)) held_since = turn.moment;
  if (held_since == 0 || turn.op != Op::fill || !turn.queue->in_order || !turn.waits.empty()) return;
  const Step* write = turn.queue->latest([&](const Step& step) { return step.writes_to(turn.target()); });
  if (write != nullptr && write->op == Op::write && write->moment >= held_since && write->target().flat())
    lose_writes(turn, turn.target().within(write->target()));
}

void sort_held_commands_by_engine() {
  track_events();
  at_each_step<submit_held_fills_first>();
}

void fetch_ahead_of_write_back(Turn& turn, const Access& access) {
  if (!turn.map || !access.flat() || !access.store->on_device()) return;
  auto& [unmapped_at, on_device] = notes<std::pair<Moment, Snapshot>>(*access.store);
  if (turn.op == Op::unmap) {
    unmapped_at = turn.moment;
    on_device = notes<Snapshot>(*turn.map);
    return;
  }
  const Step* previous = turn.previous();
  if (previous != nullptr && previous->moment == unmapped_at && access.reads && !on_device.span.same_bytes(access))
    show_old(turn, on_device, access);
  if (turn.map->writes()) notes<Snapshot>(*turn.map) = snapshot_before(turn, access);
}

struct ListedLaunch {
  Moment moment = 0;
  Snapshot before{};
  bool orphaned = false;
};

void lose_results_of_orphaned_launch(Turn& turn, const Access& access) {
  const ListedLaunch last = std::exchange(notes<ListedLaunch>(*access.store), {});
  if (last.orphaned) turn.before.push_back(put_back(last.before));
  if (access.reach != Reach::list || !access.writes || !access.store->on_device()) return;
  notes<ListedLaunch>(*access.store) = {turn.moment, snapshot_before(turn, access)};
  notes<std::weak_ptr<Queue>>(*turn.kernel) = turn.queue;
}

void free_list_under_pending_launch() {
  at_each_access<lose_results_of_orphaned_launch>();
  watch().kernel_died = [](const KernelRef& kernel) {
    const QueueRef queue = notes<std::weak_ptr<Queue>>(*kernel).lock();
    const Step* launch = queue ? queue->latest([&](const Step& step) { return step.kernel == kernel; }) : nullptr;
    if (launch == nullptr) return;
    for (const Access& access : launch->accesses) {
      auto& last = notes<ListedLaunch>(*access.store);
      if (last.moment == launch->moment) last.orphaned = true;
    }
  };
}

constexpr Bug deferred_table[] = {
    {"marker_behind_transfers_signals_early", ordering,
     "A marker behind nothing but transfers and fills goes to the idle compute engine, so other queues do not wait for "
     "them.",
     at_each_step<signal_marker_on_idle_engine>},
    {"needless_migration_completes_at_once", ordering,
     "A migration to the device of memory that kernels have used is complete at once for other queues that wait for "
     "it.",
     at_each_step<complete_needless_migration_at_once>},
    {"launch_overtakes_copy_of_its_output", ordering,
     "A launch does not wait for a copy of 64 KiB or more that only reads its memory, so the copy carries the kernel's "
     "results.",
     at_each_step<launch_ahead_of_reading_copy>},
    {"held_fill_submitted_before_held_write", ordering,
     "Of the commands that gather behind a user event, fills are submitted before the writes ahead of them.",
     sort_held_commands_by_engine},
    {"map_fetches_ahead_of_write_back", ordering,
     "A map right behind the pending unmap of another, overlapping range fetches its bytes before the write-back.",
     at_each_access<fetch_ahead_of_write_back>},
    {"kernel_release_frees_list_of_pending_launch", ordering,
     "Releasing a kernel frees the list of its pending launch, whose writes through that list are lost.",
     free_list_under_pending_launch},
};

}  // namespace

std::span<const Bug> deferred_bugs() { return deferred_table; }

}  // namespace faulty::history::held_out_2
