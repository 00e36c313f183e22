// Held-out bugs in the waits that a driver thinks it can do without.
#include <algorithm>
#include <map>
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_11 {
namespace {

// Takes out the waits for those pending steps of other queues that needless(queue, step) names.
template <class Test>
void drop_foreign_waits(Turn& turn, const Test& needless) {
  std::erase_if(turn.waits, [&](cl_event event) {
    const QueueRef queue = queue_behind(event);
    if (!queue || queue == turn.queue) return false;
    const Step* awaited = queue->latest([&](const Step& step) { return step.event == event; });
    return awaited != nullptr && needless(*queue, *awaited);
  });
}

void skip_waits_below_watermark(Turn& turn) {
  if (!turn.queue->in_order || turn.waits.empty()) return;
  auto& watermarks = notes<std::map<Moment, Moment>>(*turn.queue);
  auto reached = watermarks;
  drop_foreign_waits(turn, [&](const Queue& queue, const Step& step) {
    watermarks[queue.born] = std::max(watermarks[queue.born], step.moment);
    return step.moment < reached[queue.born];
  });
}

void stage_source_before_foreign_read(Turn& turn) {
  if (turn.op != Op::write || turn.waits.empty() || !turn.source().flat() || !turn.target().flat()) return;
  const uintptr_t source = turn.source().address();
  for (const QueueRef& queue : turn.context().queues) {
    for (const Step& read : queue->pending) {
      if (queue == turn.queue || read.op != Op::read || !read.target().flat()) continue;
      const uintptr_t begin = std::max(source, read.target().address());
      const uintptr_t end = std::min(source + turn.source().size(), read.target().address() + read.target().size());
      const size_t offset = turn.target().offset;
      if (begin < end) turn.after.push_back(zero(turn.target().within(offset + begin - source, offset + end - source)));
    }
  }
}

struct Timeline {
  bool has_worked = false;
  Moment hollow_marker = 0;
};

void give_marker_the_finished_count(Turn& turn) {
  drop_foreign_waits(
      turn, [](Queue& queue, const Step& step) { return notes<Timeline>(queue).hollow_marker == step.moment; });
  auto& timeline = notes<Timeline>(*turn.queue);
  if (turn.op != Op::marker && turn.op != Op::barrier) {
    timeline.has_worked = true;
  } else if (timeline.has_worked && turn.queue->pending.empty()) {
    timeline.hollow_marker = turn.moment;
  }
}

bool share_an_argument(const Step& one, const Step& other) {
  return std::ranges::any_of(one.accesses, [&](const Access& own) {
    return own.reach == Reach::direct && std::ranges::any_of(other.accesses, [&](const Access& theirs) {
             return theirs.reach == Reach::direct && theirs.store == own.store;
           });
  });
}

void overlap_launches_by_arguments(Turn& turn) {
  if (turn.op != Op::launch || !turn.queue->in_order) return;
  const Step* previous = turn.previous();
  const bool overlaps = previous != nullptr && turn.waits.empty() && !share_an_argument(turn, *previous);
  for (const Access& access : turn.accesses) {
    auto& last_write = notes<std::pair<Moment, Snapshot>>(*access.store);
    const auto [written_at, old] = std::exchange(last_write, {});
    if (access.writes && access.reach != Reach::direct) last_write = {turn.moment, snapshot_before(turn, access)};
    if (overlaps && written_at == previous->moment) show_old(turn, old, access);
  }
}

void hand_out_mapping_under_readers(Turn& turn) {
  if (turn.op != Op::map || !turn.source().store->on_device()) return;
  const Access& mapped = turn.source();
  const bool has_mapping = std::exchange(notes<bool>(*mapped.store), true);
  if (!has_mapping || turn.map->flags != CL_MAP_WRITE_INVALIDATE_REGION || !turn.waits.empty()) return;
  for (const Step& copy : turn.queue->pending) {
    if (copy.op != Op::copy || !copy.source().flat() || !copy.target().flat() || turn.queue->overwrote(copy)) continue;
    const Span discarded = copy.source().within(mapped);
    if (discarded.empty()) continue;
    const size_t begin = copy.target().offset + discarded.begin() - copy.source().offset;
    turn.before.push_back(zero(copy.target().within(begin, begin + discarded.end() - discarded.begin())));
  }
}

bool is_unset_user_event(cl_event event) {
  return ask<cl_command_type>(below().clGetEventInfo, event, CL_EVENT_COMMAND_TYPE) == CL_COMMAND_USER &&
         ask<cl_int>(below().clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE;
}

void chain_behind_first_gate() {
  // By the birth of the queue that they block. Never freed: a driver's threads may call in while the process exits.
  static auto& gates = *new std::multimap<Moment, cl_event>;
  watch().step = [](Turn& turn) {
    if (!turn.queue->in_order) return;
    if (gates.contains(turn.queue->born)) std::erase_if(turn.waits, is_unset_user_event);
    for (cl_event event : turn.waits) {
      if (is_unset_user_event(event)) gates.emplace(turn.queue->born, event);
    }
  };
  upon_success<SetUserEvent>([](auto& call) {
    const auto lock = lock_model();
    std::erase_if(gates, [&](const auto& gate) { return gate.second == call.event; });
  });
}

constexpr Bug deferred_table[] = {
    {"wait_watermark_applied_to_out_of_order_queue", ordering,
     "An in-order queue that has waited for a command of another queue skips later waits for that queue's older "
     "commands, even when that queue is out of order.",
     at_each_step<skip_waits_below_watermark>},
    {"write_staged_before_other_queues_read_lands", ordering,
     "A write looks for pending reads into its host source on its own queue only, so it takes the source too early "
     "when it waits by an event for such a read on another.",
     at_each_step<stage_source_before_foreign_read>},
    {"marker_on_drained_queue_inherits_done_count", ordering,
     "A marker or barrier on a queue whose earlier work has all been waited for takes that work's count, so other "
     "queues that wait for it do not wait for its wait list.",
     at_each_step<give_marker_the_finished_count>},
    {"launch_barrier_elided_despite_indirect_write", ordering,
     "Two launches in a row that share no argument are run with no barrier, so the second misses what the first "
     "writes through its exec info.",
     at_each_step<overlap_launches_by_arguments>},
    {"repeat_invalidating_map_ignores_pending_copy", ordering,
     "A map with WRITE_INVALIDATE_REGION of memory that has been mapped before discards the bytes at once, though a "
     "pending copy has yet to read them.",
     at_each_step<hand_out_mapping_under_readers>},
    {"blocked_queue_forgets_second_user_event", ordering,
     "A command on an in-order queue that a user event already blocks is only chained behind it, and does not wait "
     "for user events of its own.",
     chain_behind_first_gate},
};

}  // namespace

std::span<const Bug> deferred_bugs() { return deferred_table; }

}  // namespace faulty::history::held_out_11
