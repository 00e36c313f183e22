// The tenth held-out set: memory that is not on the device when the driver believes so.
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_10 {
namespace {

struct ResidencyStamp {
  Moment queue = 0;
  size_t task = 0;
};

void stamp_without_queue(Turn& turn) {
  if (turn.op != Op::launch) return;
  const size_t task = ++notes<size_t>(*turn.queue);
  for (const Access& access : turn.accesses) {
    if (access.reach == Reach::direct || !access.store->on_device()) continue;
    auto& stamp = notes<ResidencyStamp>(*access.store);
    if (stamp.task == task && stamp.queue != turn.queue->born) hide(turn, access);
    stamp = {turn.queue->born, task};
  }
}

void fill_without_paging_in(Turn& turn) {
  constexpr size_t idle_limit = 96;
  const size_t clock = ++notes<size_t>(turn.context());
  for (const Access& access : turn.accesses) {
    if (!access.store->on_device() || access.store->over_host_pointer()) continue;
    const size_t last_use = std::exchange(notes<size_t>(*access.store), clock);
    if (turn.op == Op::fill && last_use != 0 && clock - last_use > idle_limit && access.store->open_maps.empty())
      turn.before.push_back(zero(whole(access.store)));
  }
}

// A kernel's notes are the stores that its list made resident, and a store's the moment at which it was dropped.
void unlist_with_any_kernel() {
  using Listed = std::vector<StoreRef>;
  watch().step = [](Turn& turn) {
    if (turn.op != Op::launch) return;
    const Listed known = std::exchange(notes<Listed>(*turn.kernel), {});
    for (const Access& access : turn.accesses) {
      if (access.reach != Reach::list || !access.store->on_device()) continue;
      notes<Listed>(*turn.kernel).push_back(access.store);
      auto& dropped = notes<Moment>(*access.store);
      if (dropped > access.set_at && std::ranges::find(known, access.store) != known.end()) {
        hide(turn, access);
      } else {
        dropped = 0;
      }
    }
  };
  watch().kernel_died = [](const KernelRef& kernel) {
    for (const StoreRef& store : notes<Listed>(*kernel)) notes<Moment>(*store) = now();
  };
}

struct IndirectSet {
  size_t count = 0;
  Moment gathered = 0;
};

void regather_by_count(Turn& turn) {
  if (turn.op != Op::launch) return;
  const size_t count = std::ranges::count_if(turn.context().stores,
                                             [](const auto& entry) { return entry.second->allocation != nullptr; });
  auto& set = notes<IndirectSet>(*turn.kernel);
  if (set.count != count || set.gathered < turn.kernel->declared_at) set = {count, turn.moment};
  for (const Access& access : turn.accesses) {
    if (access.reach == Reach::flag && access.store->born > set.gathered) hide(turn, access);
  }
}

struct Eviction {
  Moment by_queue = 0;
  bool unbound = false;
};

void return_without_binding(Turn& turn, const Access& access) {
  if (!access.store->on_device()) return;
  auto& eviction = notes<Eviction>(*access.store);
  if (turn.op != Op::migrate) {
    if (turn.op == Op::launch && eviction.unbound) hide(turn, access);
    eviction = {};
  } else if ((turn.migration & CL_MIGRATE_MEM_OBJECT_HOST) != 0) {
    eviction = {access.store->launched ? turn.queue->born : 0, false};
  } else {
    eviction.unbound = eviction.by_queue != 0 && eviction.by_queue != turn.queue->born;
  }
}

struct DeviceCopy {
  Moment owner = 0;
  bool orphaned = false;
  Snapshot on_host;
};

void follow_device_copy(Turn& turn, const Access& access) {
  if (access.store->backing != Backing::buffer || !access.store->over_host_pointer()) return;
  auto& copy = notes<DeviceCopy>(*access.store);
  if (copy.orphaned) turn.before.push_back(put_back(copy.on_host));
  if (copy.orphaned || turn.op != Op::launch || copy.owner != turn.queue->born) copy = {};
  if (turn.op == Op::launch && access.writes && copy.owner == 0)
    copy = {turn.queue->born, false, snapshot_before(turn, access)};
}

void drop_copies_with_queue() {
  at_each_access<follow_device_copy>();
  watch().queue_died = [](Queue& queue) {
    for (const auto& [born, store] : queue.context->stores) {
      auto& copy = notes<DeviceCopy>(*store);
      if (copy.owner == queue.born) copy.orphaned = true;
    }
  };
}

constexpr Bug residency_table[] = {
    {"residency_stamp_lacks_its_queue", data,
     "Memory reached by exec info is stamped with a queue's launch count, and passed over by another queue that is at "
     "the same count.",
     at_each_step<stamp_without_queue>},
    {"fill_gives_idle_store_fresh_pages", data,
     "A store that was idle for 96 commands is evicted, and a fill of a part brings it back without its contents.",
     at_each_step<fill_without_paging_in>},
    {"kernel_release_unlists_for_all", data,
     "Releasing a kernel evicts what it listed in exec info, also for a kernel that has run with the same in its list.",
     unlist_with_any_kernel},
    {"indirect_set_regathered_by_count", data,
     "A kernel with indirect access gathers allocations again only if their number has changed, and so misses one that "
     "replaced another.",
     at_each_step<regather_by_count>},
    {"return_by_other_queue_leaves_unbound", data,
     "Memory that one queue migrated to the host and another brought back is not bound for the next kernel.",
     at_each_access<return_without_binding>},
    {"queue_takes_device_copies_along", data,
     "Releasing a queue drops, unwritten, the device copies of host-pointer buffers that its kernels were last to use.",
     drop_copies_with_queue},
};

}  // namespace

std::span<const Bug> residency_bugs() { return residency_table; }

}  // namespace faulty::history::held_out_10
