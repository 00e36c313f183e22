// Bugs in which memory the device can reach, as queues, contexts and allocations come and go.
#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_3 {
namespace {

struct Binding {
  QueueRef first;           // Its page tables hold the memory,
  std::set<Moment> guests;  // and these queues found it resident.
};

void unbind_with_first_queue(Turn& turn, const Access& access) {
  if (turn.op != Op::launch || !access.store->on_device()) return;
  auto& binding = notes<Binding>(*access.store);
  if (binding.first && binding.first->alive()) {
    binding.guests.insert(turn.queue->born);
    return;
  }
  if (binding.guests.contains(turn.queue->born)) hide(turn, access);
  binding = {turn.queue, {}};
}

void split_batch_inside_launch(Turn& turn) {
  constexpr size_t most_entries = 64;
  auto& listed = notes<std::set<Moment>>(*turn.queue);
  if (turn.queue->pending.empty()) listed.clear();
  if (turn.op != Op::launch) return;
  // A launch that fits no batch is submitted alone, with a list of its own.
  if (turn.accesses.size() > most_entries) return listed.clear();
  for (const Access& access : turn.accesses) {
    if (listed.size() == most_entries && !listed.contains(access.store->born)) listed.clear();
    listed.insert(access.store->born);
  }
  for (const Access& access : turn.accesses) {
    if (!listed.contains(access.store->born)) hide(turn, access);
  }
}

struct Tenancy {
  size_t loaded_at_last_use = 0;  // The bytes that the context had loaded by then; 0 before any use.
  Snapshot backing_copy;
};

void evict_once_with_write_back(Turn& turn, const Access& access) {
  constexpr size_t budget = 64 * MiB;
  if (!access.store->on_device() || access.store->size >= budget || !access.store->open_maps.empty()) return;
  auto& loaded = notes<size_t>(turn.context());
  auto& tenancy = notes<Tenancy>(*access.store);
  const bool first_use = tenancy.loaded_at_last_use == 0;
  const bool evicted = !first_use && loaded - tenancy.loaded_at_last_use >= budget;
  if (evicted && tenancy.backing_copy.span.empty()) {
    tenancy.backing_copy = snapshot_before(turn, whole(access.store));
  } else if (evicted) {
    turn.before.push_back(put_back(tenancy.backing_copy));
  }
  if (first_use || evicted) loaded += access.store->size;
  tenancy.loaded_at_last_use = loaded;
}

struct IndirectSet {
  size_t count = 0;
  Moment built = 0;
};

void rebuild_indirect_set_when_count_changes(Turn& turn) {
  const auto by_flag = [](const Access& access) { return access.reach == Reach::flag; };
  if (std::ranges::none_of(turn.accesses, by_flag)) return;
  const size_t count = std::ranges::count_if(turn.context().stores,
                                             [](const auto& entry) { return entry.second->allocation != nullptr; });
  auto& set = notes<IndirectSet>(*turn.kernel);
  if (count != set.count || turn.kernel->declared_at > set.built) set = {count, turn.moment};
  for (const Access& access : turn.accesses) {
    if (by_flag(access) && access.store->born > set.built) hide(turn, access);
  }
}

// Arguments are bound at every launch, and a list at the first launch after it was set.
void drop_lists_with_other_context() {
  static Moment reset_at = 0;
  watch().context_died = [](Context& context) {
    if (notes<bool>(context)) reset_at = now();
  };
  watch().step = [](Turn& turn) {
    if (turn.op != Op::launch) return;
    notes<bool>(turn.context()) = true;
    auto& bound_at = notes<Moment>(*turn.kernel);
    if (bound_at <= turn.kernel->declared_at) bound_at = turn.moment;
    for (const Access& access : turn.accesses) {
      if (access.reach == Reach::list && bound_at < reset_at) hide(turn, access);
    }
  };
}

void skip_residency_of_unchanged_arguments(Turn& turn) {
  const bool leaves = turn.op == Op::migrate && (turn.migration & CL_MIGRATE_MEM_OBJECT_HOST) != 0;
  const Moment last_launch = turn.kernel ? std::exchange(notes<Moment>(*turn.kernel), turn.moment) : 0;
  for (const Access& access : turn.accesses) {
    if (!access.store->on_device() || turn.map || turn.op == Op::read) continue;
    auto& on_host = notes<bool>(*access.store);
    if (on_host && access.set_at < last_launch) {
      hide(turn, access);
    } else {
      on_host = leaves;
    }
  }
}

constexpr Bug residency_family[] = {
    {"first_queue_takes_binding_along", data,
     "memory that kernels of two queues have used is gone for the second's next launch once the first is released",
     at_each_access<unbind_with_first_queue>},
    {"full_batch_splits_a_launch", data,
     "a batch lists 64 allocations, and the launch that overflows it leaves its first ones in the old batch",
     at_each_step<split_batch_inside_launch>},
    {"later_evictions_skip_write_back", data,
     "memory that is evicted again, under a budget of 64 MiB, comes back as its first eviction left it",
     at_each_access<evict_once_with_write_back>},
    {"indirect_set_goes_by_count", data,
     "what a kernel reaches by a USM flag is listed anew only if the number of allocations has changed",
     at_each_step<rebuild_indirect_set_when_count_changes>},
    {"dying_context_unbinds_all_lists", data,
     "the release of a context that ran kernels unbinds the pointer lists that other contexts have launched",
     drop_lists_with_other_context},
    {"relaunch_leaves_memory_on_host", data,
     "a kernel that is launched again with its arguments unchanged does not fetch what was migrated to the host",
     at_each_step<skip_residency_of_unchanged_arguments>},
};

}  // namespace

std::span<const Bug> residency_bugs() { return residency_family; }

}  // namespace faulty::history::held_out_3
