// Bugs in keeping memory within the device's reach.
#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_4 {
namespace {

void match_list_by_head(Turn& turn) {
  if (turn.op != Op::launch) return;
  std::vector<Moment> listed;
  for (const Access& access : turn.accesses) {
    if (access.reach == Reach::list) listed.push_back(access.store->born);
  }
  auto& resident = notes<std::vector<Moment>>(*turn.kernel);
  if (listed.empty() || listed.size() != resident.size() || listed.front() != resident.front()) resident = listed;
  for (const Access& access : turn.accesses) {
    if (access.reach == Reach::list && std::ranges::count(resident, access.store->born) == 0) hide(turn, access);
  }
}

void keep_undefined_mark(Turn& turn, const Access& access) {
  if (!access.store->on_device()) return;
  bool& undefined = notes<bool>(*access.store);
  const bool all = access.size() == access.store->size;
  if (turn.op != Op::migrate) {
    if (access.writes && all) undefined = false;
  } else if ((turn.migration & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0) {
    undefined = undefined || all;
  } else if (std::exchange(undefined, false)) {
    turn.before.push_back(zero(access));
  }
}

struct IndirectPack {
  ptrdiff_t allocations = 0;
  Moment built = 0;
};

void rebuild_pack_by_count(Turn& turn) {
  if (std::ranges::count(turn.accesses, Reach::flag, &Access::reach) == 0) return;
  const ptrdiff_t allocations = std::ranges::count_if(
      turn.context().stores, [](const auto& entry) { return entry.second->allocation != nullptr; });
  auto& pack = notes<IndirectPack>(*turn.kernel);
  if (pack.allocations != allocations) pack = {allocations, turn.moment};
  for (const Access& access : turn.accesses) {
    if (access.reach == Reach::flag && access.store->born > pack.built) hide(turn, access);
  }
}

struct QueueBindings {
  std::set<Moment> queues;
  bool unbound = false;
};

void launch_on_old_binding(Turn& turn, const Access& access) {
  if (!access.store->on_device()) return;
  auto& bindings = notes<QueueBindings>(*access.store);
  if (turn.op != Op::launch || bindings.queues.insert(turn.queue->born).second) bindings.unbound = false;
  if (bindings.unbound) hide(turn, access);
}

void unbind_with_queue() {
  at_each_access<launch_on_old_binding>();
  watch().queue_died = [](Queue& queue) {
    for (const auto& entry : queue.context->stores) {
      auto& bindings = notes<QueueBindings>(*entry.second);
      if (bindings.queues.erase(queue.born) > 0) bindings.unbound = true;
    }
  };
}

// A kernel asks for residency only for the arguments that were set since its last launch.
void evict_with_alias() {
  watch().view_died = [](const ViewRef& view) {
    if (view->parent && view->launched) notes<bool>(*view->span.store) = true;
  };
  watch().step = [](Turn& turn) {
    if (turn.op != Op::launch) return;
    const Moment last_launch = std::exchange(notes<Moment>(*turn.kernel), turn.moment);
    for (const Access& access : turn.accesses) {
      if (access.set_at > last_launch) notes<bool>(*access.store) = false;
    }
    for (const Access& access : turn.accesses) {
      if (notes<bool>(*access.store)) hide(turn, access);
    }
  };
}

void purge_lists_with_any_context() {
  static Moment purged = 0;
  watch().store_born = [](const StoreRef& store) {
    if (store->allocation) notes<bool>(*store->context) = true;
  };
  watch().context_died = [](Context& context) {
    if (notes<bool>(context)) purged = now();
  };
  watch().step = [](Turn& turn) {
    for (const Access& access : turn.accesses) {
      if (access.reach == Reach::list && access.set_at < purged && access.store->context->alive()) hide(turn, access);
    }
  };
}

}  // namespace

std::span<const Bug> residency_bugs() {
  static constexpr Bug bugs[] = {
      {"list_matched_by_length_and_head", data,
       "A new exec-info list with the length and first entry of the last one makes nothing more resident.",
       at_each_step<match_list_by_head>},
      {"undefined_mark_outlasts_partial_write", data,
       "After a migration with undefined contents, partial writes leave the mark, so the next migration drops them.",
       at_each_access<keep_undefined_mark>},
      {"indirect_pack_checked_by_count", data,
       "A kernel's set of indirect allocations is rebuilt only when their number changes, so one in place of another "
       "is left out.",
       at_each_step<rebuild_pack_by_count>},
      {"dying_queue_unbinds_shared_memory", data,
       "A released queue unbinds the memory that its kernels used, and other queues still take it for bound.",
       unbind_with_queue},
      {"released_alias_evicts_parent", data,
       "Releasing a sub-buffer or image that a kernel used evicts its buffer, until that is set as an argument again.",
       evict_with_alias},
      {"dying_context_purges_all_lists", data,
       "Releasing a context that had allocations empties the exec-info lists of kernels in other contexts.",
       purge_lists_with_any_context},
  };
  return bugs;
}

}  // namespace faulty::history::held_out_4
