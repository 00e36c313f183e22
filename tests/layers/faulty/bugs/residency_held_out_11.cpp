// Held-out bugs in the books that say what the device can reach.
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/emulation/kernels.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_11 {
namespace {

struct SubmissionStamp {
  Moment queue = 0;
  size_t number = 0;
};

void trust_stamp_of_other_queue(Turn& turn) {
  if (turn.op != Op::launch) return;
  const size_t number = ++notes<size_t>(*turn.queue);
  for (const Access& access : turn.accesses) {
    if (!access.store->on_device()) continue;
    auto& stamp = notes<SubmissionStamp>(*access.store);
    if (stamp.number != number) {
      stamp = {turn.queue->born, number};
    } else if (stamp.queue != turn.queue->born) {
      hide(turn, access);
    }
  }
}

void flag_only_the_migrated_view(Turn& turn, const Access& access) {
  if (!access.view || turn.map || turn.op == Op::read) return;
  auto& flagged_view = notes<Moment>(*access.store);
  if (turn.op == Op::launch && flagged_view != 0 && flagged_view != access.view->born && access.view->launched)
    hide(turn, access);
  flagged_view = (turn.migration & CL_MIGRATE_MEM_OBJECT_HOST) != 0 ? access.view->born : 0;
}

void unmap_host_pages_of_all_contexts() {
  static Moment torn_down_at = 0;
  watch().context_died = [](Context& context) {
    if (notes<bool>(context)) torn_down_at = context.died;
  };
  watch().step = [](Turn& turn) {
    if (turn.op != Op::launch) return;
    notes<bool>(turn.context()) = true;
    for (const Access& access : turn.accesses) {
      if (access.store->on_device() && !access.store->over_host_pointer()) continue;
      const Moment mapped_at = std::exchange(notes<Moment>(*access.store), turn.moment);
      if (mapped_at != 0 && mapped_at < torn_down_at) hide(turn, access);
    }
  };
}

struct Tenancy {
  Moment last_use = 0;  // Zero while it is not on the device.
  bool backed_up = false;
  std::vector<Snapshot> in_backup;  // Youngest first.
};

struct DeviceBudget {
  std::map<Moment, StoreRef> by_last_use;
  size_t used = 0;

  void remove(Store& store) {
    if (by_last_use.erase(std::exchange(notes<Tenancy>(store).last_use, 0)) != 0) used -= store.size;
  }
};

void move_in(Turn& turn, const Access& access) {
  auto& budget = notes<DeviceBudget>(turn.context());
  auto& tenancy = notes<Tenancy>(*access.store);
  if (tenancy.last_use == 0) {
    for (const Snapshot& old : std::exchange(tenancy.in_backup, {})) turn.before.push_back(put_back(old));
  }
  budget.remove(*access.store);
  tenancy.last_use = now();
  budget.by_last_use[tenancy.last_use] = access.store;
  budget.used += access.store->size;
  if (!access.writes) return;
  if (turn.op != Op::fill && turn.op != Op::copy) {
    tenancy.backed_up = false;
    tenancy.in_backup.clear();
  } else if (tenancy.backed_up && tenancy.in_backup.size() < 16) {
    tenancy.in_backup.insert(tenancy.in_backup.begin(), snapshot_before(turn, access));
  }
}

void evict_without_saving_blits() {
  watch().store_died = [](const StoreRef& store) { notes<DeviceBudget>(*store->context).remove(*store); };
  watch().step = [](Turn& turn) {
    for (const Access& access : turn.accesses) {
      if (access.store->on_device()) move_in(turn, access);
    }
    auto& budget = notes<DeviceBudget>(turn.context());
    while (budget.used > 32 * MiB && budget.by_last_use.begin()->first < turn.moment) {
      const StoreRef oldest = budget.by_last_use.begin()->second;
      budget.by_last_use.erase(budget.by_last_use.begin());
      budget.used -= oldest->size;
      notes<Tenancy>(*oldest).last_use = 0;
      notes<Tenancy>(*oldest).backed_up = true;
    }
  };
}

void split_batch_inside_launch(Turn& turn) {
  if (turn.op != Op::launch) return;
  auto& listed = notes<std::set<Moment>>(*turn.queue);
  bool can_split = turn.queue->latest([](const Step& step) { return step.op == Op::launch; }) != nullptr;
  if (!can_split) listed.clear();
  for (size_t i = 0; i < turn.accesses.size(); ++i) {
    const Moment store = turn.accesses[i].store->born;
    if (can_split && listed.size() >= 64 && !listed.contains(store)) {
      can_split = false;
      listed.clear();
      for (size_t earlier = 0; earlier < i; ++earlier) hide(turn, turn.accesses[earlier]);
    }
    listed.insert(store);
  }
}

void miss_unpinned_list_entry(Turn& turn, const Access& access) {
  if (turn.op != Op::launch) return;
  auto& unpinned_at = notes<Moment>(*access.store);
  if (access.reach == Reach::list && access.set_at < unpinned_at) {
    hide(turn, access);
  } else {
    unpinned_at = 0;
  }
}

void unpin_list_without_counting() {
  at_each_access<miss_unpinned_list_entry>();
  watch().kernel_died = [](const KernelRef& kernel) {
    const Declarations declared = kernel_records.get(kernel->handle).declared;
    for (const Pointers* list : {&declared.svm, &declared.usm}) {
      for (const void* pointer : *list) {
        if (const StoreRef store = find_allocation(pointer)) notes<Moment>(*store) = kernel->died;
      }
    }
  };
}

constexpr Bug residency_table[] = {
    {"residency_stamp_matches_other_queues_number", data,
     "Device memory is stamped with the number of its last launch but not the queue, so it is left out of a launch "
     "that has the same number on another queue.",
     at_each_step<trust_stamp_of_other_queue>},
    {"host_migration_of_alias_strands_other_views", data,
     "Migrating a memory object to the host moves its whole allocation but flags only that object, so the next launch "
     "on an alias that kernels used before finds nothing.",
     at_each_access<flag_only_the_migrated_view>},
    {"context_teardown_unmaps_others_host_pages", data,
     "Releasing a context that has run kernels unmaps from the device the host-resident memory that kernels of other "
     "contexts have used, and the next launch on each misses it.",
     unmap_host_pages_of_all_contexts},
    {"second_eviction_trusts_backup_despite_blits", data,
     "Beyond 32 MiB the least recently used memory is evicted, and when that happens again its first backup counts as "
     "current if only fills and copies have written to it, which are then undone.",
     evict_without_saving_blits},
    {"full_residency_list_splits_batch_mid_launch", data,
     "When a queue's pending launches come to a 65th allocation a new batch starts, without the memory that the "
     "launch at hand had listed up to there.",
     at_each_step<split_batch_inside_launch>},
    {"kernel_release_unpins_entries_others_list", data,
     "Releasing a kernel unpins all in its exec-info lists, and other kernels that had listed the same memory, such "
     "as clones, no longer reach it.",
     unpin_list_without_counting},
};

}  // namespace

std::span<const Bug> residency_bugs() { return residency_table; }

}  // namespace faulty::history::held_out_11
