// Held-out bugs in knowing what is on the device, and in saving what leaves it.
#include <algorithm>
#include <set>
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_12 {
namespace {

bool took_slot_of(const Queue& queue, const Queue& released) {
  if (released.alive()) return false;
  const auto& queues = queue.context->queues;
  const auto heir = std::ranges::find_if(queues, [&](const QueueRef& each) { return each->born > released.died; });
  return heir != queues.end() && heir->get() == &queue;
}

void trust_residency_of_reused_slot(Turn& turn, const Access& access) {
  if (!access.store->on_device()) return;
  const QueueRef last = std::exchange(notes<QueueRef>(*access.store), turn.queue);
  if (turn.op == Op::launch && access.store->launched && last && took_slot_of(*turn.queue, *last)) hide(turn, access);
}

bool migrates_to_host(const Step& step) { return (step.migration & CL_MIGRATE_MEM_OBJECT_HOST) != 0; }

struct Prefetch {
  bool evicted = false;
  Span brought_back;
};

void count_part_as_whole_resident(Turn& turn, const Access& access) {
  auto& prefetch = notes<Prefetch>(*access.store);
  if (migrates_to_host(turn)) {
    prefetch = {access.store->launched && access.size() == access.store->size, {}};
  } else if (turn.op == Op::migrate) {
    if (prefetch.evicted) prefetch = {false, access};
  } else if (turn.op == Op::launch) {
    const Span present = std::exchange(prefetch, {}).brought_back;
    if (present.empty()) return;
    hide(turn, access.within(0, present.begin()));
    hide(turn, access.within(present.end(), access.store->size));
  }
}

struct FormerArguments {
  Moment declared_at = 0;
  std::set<Moment> stores;
};

// The kernel has one set of resident allocations, with no count of the reasons for which each is in it.
void evict_listed_with_argument(Turn& turn, const Access& access) {
  if (turn.op != Op::launch || access.view) return;
  auto& former = notes<FormerArguments>(*turn.kernel);
  if (former.declared_at != turn.kernel->declared_at) former = {turn.kernel->declared_at, {}};
  if (access.reach == Reach::direct && former.declared_at != 0) former.stores.insert(access.store->born);
  if (access.reach == Reach::list && former.stores.contains(access.store->born)) hide(turn, access);
}

void empty_device_list_with_any_context() {
  static Moment emptied_at = 0;
  watch().context_died = [](Context& context) {
    if (notes<bool>(context)) emptied_at = context.died;
  };
  watch().step = [](Turn& turn) {
    if (turn.op != Op::launch) return;
    notes<bool>(turn.context()) = true;
    auto& registered_at = notes<Moment>(*turn.kernel);
    if (registered_at <= turn.kernel->declared_at) registered_at = turn.moment;
    for (const Access& access : turn.accesses) {
      if (access.reach != Reach::direct && registered_at < emptied_at) hide(turn, access);
    }
  };
}

struct SwapCopy {
  enum { outdated, evicted, seems_current } state = outdated;
  Snapshot saved;  // Taken at the first write that it does not hear of.
};

void skip_saving_what_no_kernel_wrote(Turn& turn, const Access& access) {
  if (!access.store->on_device()) return;
  auto& swap = notes<SwapCopy>(*access.store);
  if (migrates_to_host(turn)) {
    if (!swap.saved.span.empty()) turn.after.push_back(put_back(swap.saved, access));
    swap = {SwapCopy::evicted, {}};
  } else if (access.writes && (turn.op == Op::launch || turn.op == Op::unmap)) {
    swap = {};
  } else if (turn.op == Op::launch || turn.op == Op::migrate) {
    if (swap.state == SwapCopy::evicted) swap.state = SwapCopy::seems_current;
  } else if (access.writes && swap.state == SwapCopy::seems_current && swap.saved.span.empty()) {
    swap.saved = snapshot_before(turn, whole(access.store));
  }
}

void submit_batch_amid_launch(Turn& turn) {
  constexpr size_t most_in_batch = 128;
  auto& batch = notes<std::set<Moment>>(*turn.queue);
  if (turn.queue->pending.empty()) batch.clear();
  if (turn.op != Op::launch) return;
  bool has_work = !batch.empty();  // A batch without any grows to fit.
  for (auto access = turn.accesses.begin(); access != turn.accesses.end(); ++access) {
    if (has_work && batch.size() >= most_in_batch && !batch.contains(access->store->born)) {
      std::for_each(turn.accesses.begin(), access, [&](const Access& left_behind) { hide(turn, left_behind); });
      batch.clear();
      has_work = false;
    }
    batch.insert(access->store->born);
  }
}

constexpr Bug residency_table[] = {
    {"new_queue_trusts_residency_bits_of_reused_slot", data,
     "The first queue made after another's release takes its slot, and a launch there does not bring back memory that "
     "kernels have used and that the released queue touched last.",
     at_each_access<trust_residency_of_reused_slot>},
    {"partial_prefetch_counts_as_whole_allocation_back", data,
     "When memory that a kernel used was migrated to the host and then only part of it back, the next launch does not "
     "reach the rest.",
     at_each_access<count_part_as_whole_resident>},
    {"replaced_argument_takes_listed_allocation_along", data,
     "An allocation that is in a kernel's exec-info list and was also its argument in a launch stops being resident "
     "when the argument is replaced, until exec info is set again.",
     at_each_access<evict_listed_with_argument>},
    {"context_teardown_empties_device_wide_indirect_set", data,
     "Releasing a context that ran kernels evicts what launched kernels of other contexts reach by exec info, until "
     "they set it again.",
     empty_device_list_with_any_context},
    {"second_eviction_saves_only_after_kernel_writes", data,
     "Memory that went to the host and back is not saved at its next migration to the host unless a kernel or a map "
     "wrote it, so writes, copies and fills in between are undone.",
     at_each_access<skip_saving_what_no_kernel_wrote>},
    {"batch_filled_amid_launch_leaves_arguments_behind", data,
     "When a queue's launches since it was last idle come to a 129th allocation, the batch is submitted in the middle "
     "of a launch, which then lacks the allocations that it had already added.",
     at_each_step<submit_batch_amid_launch>},
};

}  // namespace

std::span<const Bug> residency_bugs() { return residency_table; }

}  // namespace faulty::history::held_out_12
