// Bugs in keeping memory on the device while other memory, queues and contexts come and go.
#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_6 {
namespace {

struct SharedPages {
  Snapshot on_device;
  Span prefetched;
};

void trust_partial_prefetch(Turn& turn, const Access& access) {
  if (access.store->backing != Backing::fine) return;
  auto& pages = notes<SharedPages>(*access.store);
  if (turn.op == Op::migrate && turn.migration == 0 && pages.prefetched.empty()) {
    pages.prefetched = access;
    return;
  }
  if (turn.op == Op::launch && !pages.prefetched.empty()) {
    show_old(turn, pages.on_device, access.within(0, round_down(pages.prefetched.begin(), page)));
    show_old(turn, pages.on_device, access.within(round_up(pages.prefetched.end(), page), SIZE_MAX));
  }
  if (access.writes || turn.op == Op::launch || turn.op == Op::migrate) pages = {};
}

void mark_all_resident_at_prefetch() {
  at_each_access<trust_partial_prefetch>();
  watch().waited = [](const Step& step) {
    for (const Access& access : step.accesses) {
      if (!access.alive() || access.store->backing != Backing::fine || !access.writes) continue;
      notes<SharedPages>(*access.store).on_device = step.op == Op::launch ? snapshot_now(access) : Snapshot{};
    }
  };
}

struct Stamp {
  Moment queue = 0;
  size_t launch = 0;
};

// The stamp is meant to keep memory from being listed twice in one submission.
void trust_stamp_of_other_queue(Turn& turn) {
  if (turn.op != Op::launch) return;
  const Stamp own{turn.queue->born, ++notes<size_t>(*turn.queue)};
  for (const Access& access : turn.accesses) {
    if (!access.store->on_device()) continue;
    const Stamp last = std::exchange(notes<Stamp>(*access.store), own);
    if (last.launch == own.launch && last.queue != own.queue) hide(turn, access);
  }
}

struct Backup {
  size_t last_launch = 0;
  Snapshot as_loaded;
};

void evict_read_only_without_saving(Turn& turn) {
  constexpr size_t idle_launches = 16;
  auto& launches = notes<size_t>(turn.context());
  if (turn.op == Op::launch) ++launches;
  for (const Access& access : turn.accesses) {
    if (!access.store->on_device() || (access.store->flags & CL_MEM_READ_ONLY) == 0) continue;
    auto& backup = notes<Backup>(*access.store);
    if (backup.last_launch != 0 && launches - backup.last_launch > idle_launches) {
      if (!backup.as_loaded.span.empty()) turn.before.push_back(put_back(backup.as_loaded));
      backup = {};
    }
    if (turn.op == Op::launch) backup.last_launch = launches;
    if (access.writes && backup.last_launch != 0 && backup.as_loaded.span.empty())
      backup.as_loaded = snapshot_before(turn, whole(access.store));
  }
}

// Contexts share the device's table of pinned pages.
void unpin_all_with_one_context() {
  static Moment unpinned_at = 0;
  watch().step = [](Turn& turn) {
    if (turn.op != Op::launch) return;
    for (const Access& access : turn.accesses) {
      if (!access.store->over_host_pointer() && access.store->backing != Backing::usm_host) continue;
      notes<bool>(turn.context()) = true;
      auto& pinned_at = notes<Moment>(*access.store);
      if (pinned_at == 0) pinned_at = turn.moment;
      if (pinned_at < unpinned_at) hide(turn, access);
    }
  };
  watch().context_died = [](Context& context) {
    if (notes<bool>(context)) unpinned_at = context.died;
  };
}

void leave_indirect_memory_on_host(Turn& turn, const Access& access) {
  if (!access.store->on_device()) return;
  auto& evicted_at = notes<Moment>(*access.store);
  if (turn.op == Op::migrate) {
    evicted_at = (turn.migration & CL_MIGRATE_MEM_OBJECT_HOST) != 0 && access.store->launched ? turn.moment : 0;
  } else if (turn.op == Op::launch && access.reach != Reach::direct && access.set_at < evicted_at) {
    hide(turn, access);
  } else if (turn.op == Op::launch) {
    evicted_at = 0;
  }
}

struct Seat {
  std::optional<size_t> index;
  bool unseated = false;
};
using Seats = std::vector<Moment>;

void take_seat(Turn& turn, const Access& access) {
  if (turn.op != Op::launch || !access.store->on_device()) return;
  auto& seat = notes<Seat>(*access.store);
  if (seat.unseated) hide(turn, access);
  if (seat.index) return;
  auto& seats = notes<Seats>(*access.store->context);
  seat.index = seats.size();
  seats.push_back(access.store->born);
}

void remove_by_stale_index() {
  at_each_access<take_seat>();
  watch().store_died = [](const StoreRef& store) {
    Context& context = *store->context;
    auto& seats = notes<Seats>(context);
    const auto own = std::ranges::find(seats, store->born);
    if (own == seats.end()) return;
    const size_t believed = notes<Seat>(*store).index.value_or(seats.size());
    const auto other = believed < seats.size() ? context.stores.find(seats[believed]) : context.stores.end();
    if (other != context.stores.end()) notes<Seat>(*other->second).unseated = true;
    *own = seats.back();
    seats.pop_back();
  };
}

constexpr Bug residency_table[] = {
    {"partial_prefetch_marks_all_resident", data,
     "Migrating part of fine SVM marks all of it as on the device, so a kernel misses host stores to other pages.",
     mark_all_resident_at_prefetch},
    {"residency_stamp_ignores_queue", data,
     "Memory last used by one queue's nth launch is taken to be resident already for another queue's nth launch.",
     at_each_step<trust_stamp_of_other_queue>},
    {"idle_read_only_memory_evicted_unsaved", data,
     "Read-only memory is evicted unsaved after 16 launches without it, and loses what commands wrote while resident.",
     at_each_step<evict_read_only_without_saving>},
    {"context_release_unpins_other_contexts", data,
     "Releasing a context whose kernels used host memory also unpins what other contexts' kernels have used.",
     unpin_all_with_one_context},
    {"host_migration_evicts_declared_memory", data,
     "Memory that is migrated to the host after a launch is not brought back for exec info that was set earlier.",
     at_each_access<leave_indirect_memory_on_host>},
    {"residency_index_stale_after_swap", data,
     "A freed resident's seat goes to the last one, which keeps its old index and so, when freed, evicts another.",
     remove_by_stale_index},
};

}  // namespace

std::span<const Bug> residency_bugs() { return residency_table; }

}  // namespace faulty::history::held_out_6
