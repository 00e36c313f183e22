// Bugs in what the device can reach: eviction, and queues and contexts that come and go.
#include <set>
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_7 {
namespace {

struct IndirectResidency {
  bool below_watermark = false;
  std::set<Moment> queues;
};

void share_watermark_between_queues(Turn& turn, const Access& access) {
  if (turn.op != Op::launch) return;
  auto& residency = notes<IndirectResidency>(*access.store);
  if (access.reach != Reach::flag || !std::exchange(residency.below_watermark, true))
    residency.queues.insert(turn.queue->born);
  if (!residency.queues.contains(turn.queue->born)) hide(turn, access);
}

void page_in_sub_buffer_alone(Turn& turn) {
  constexpr size_t idle_commands = 32;
  const size_t clock = ++notes<size_t>(turn.context());
  for (const Access& access : turn.accesses) {
    if (access.store->backing != Backing::buffer) continue;
    const size_t used = std::exchange(notes<size_t>(*access.store), clock);
    if (!access.store->launched || clock - used <= idle_commands || access.form() != Form::sub_buffer) continue;
    const Span all = whole(access.store);
    for (const Span& rest : {all.within(0, access.view->span.begin()), all.beyond(access.view->span.end())}) {
      if (!rest.empty()) turn.before.push_back(zero(rest));
    }
  }
}

// The notes are whether a context has launched, and when a store was bound.
void unbind_host_memory_with_any_context() {
  static Moment torn_down = 0;
  watch().context_died = [](Context& context) {
    if (notes<bool>(context)) torn_down = now();
  };
  watch().step = [](Turn& turn) {
    if (turn.op != Op::launch) return;
    notes<bool>(turn.context()) = true;
    for (const Access& access : turn.accesses) {
      if (!access.store->allocation || access.store->on_device()) continue;
      auto& bound = notes<Moment>(*access.store);
      if (bound == 0 || access.reach == Reach::direct) bound = turn.moment;
      if (bound < torn_down) hide(turn, access);
    }
  };
}

struct Placement {
  bool evicted = false;
  Moment moved = 0;  // When something other than a launch brought it back.
};

void move_without_patching_kernels(Turn& turn, const Access& access) {
  if (!access.store->launched || (access.store->allocation && !access.store->on_device())) return;
  auto& placement = notes<Placement>(*access.store);
  if (turn.op == Op::migrate && (turn.migration & CL_MIGRATE_MEM_OBJECT_HOST) != 0) {
    placement.evicted = true;
  } else if (turn.op == Op::launch) {
    if (std::exchange(placement.evicted, false)) placement.moved = 0;
    if (access.view && access.set_at < placement.moved) hide(turn, access);
  } else if (turn.op == Op::copy || turn.op == Op::fill || turn.op == Op::migrate) {
    if (std::exchange(placement.evicted, false)) placement.moved = turn.moment;
  }
}

struct SubmissionStamp {
  Moment queue = 0;
  size_t number = 0;
};

void compare_stamps_across_queues(Turn& turn) {
  const SubmissionStamp own{turn.queue->born, ++notes<size_t>(*turn.queue)};
  if (turn.op != Op::launch) return;
  for (const Access& access : turn.accesses) {
    if (!access.store->on_device()) continue;
    const SubmissionStamp last = std::exchange(notes<SubmissionStamp>(*access.store), own);
    if (last.number == own.number && last.queue != own.queue) hide(turn, access);
  }
}

void consume_spilled_exec_info(Turn& turn) {
  constexpr size_t inline_entries = 8;
  if (turn.op != Op::launch) return;
  const Moment declared = turn.kernel->declared_at;
  if (std::exchange(notes<Moment>(*turn.kernel), declared) != declared || declared == 0) return;
  size_t place = 0;
  for (const Access& access : turn.accesses) {
    if (access.reach == Reach::list && ++place > inline_entries) hide(turn, access);
  }
}

constexpr Bug residency_table[] = {
    {"indirect_access_watermark_is_per_context", data,
     "Indirect access binds only USM that no earlier launch bound, although each queue needs bindings of its own.",
     at_each_access<share_watermark_between_queues>},
    {"page_in_through_sub_buffer_drops_the_rest", data,
     "A buffer that a kernel has used is evicted after 32 idle commands, and a sub-buffer brings back its own bytes "
     "only.",
     at_each_step<page_in_sub_buffer_alone>},
    {"context_teardown_unbinds_others_host_memory", data,
     "The release of a context that has launched unbinds the host-side SVM and USM that others reach indirectly.",
     unbind_host_memory_with_any_context},
    {"return_from_host_by_transfer_leaves_arguments_stale", data,
     "A memory object that a copy, fill or migration brings back from the host moves, and set arguments do not follow.",
     at_each_access<move_without_patching_kernels>},
    {"submission_stamp_lacks_its_queue", data,
     "Memory is left out of a launch if its last launch had the same serial number on another queue.",
     at_each_step<compare_stamps_across_queues>},
    {"spilled_exec_info_moved_into_first_launch", data,
     "The entries of an exec-info list beyond the eighth are moved into the first launch, and missing from later ones.",
     at_each_step<consume_spilled_exec_info>},
};

}  // namespace

std::span<const Bug> residency_bugs() { return residency_table; }

}  // namespace faulty::history::held_out_7
