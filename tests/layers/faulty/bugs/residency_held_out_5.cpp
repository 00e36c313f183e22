// Bugs in what is resident on the device, as memory ages and queues, kernels and contexts come and go.
#include <algorithm>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_5 {
namespace {

void evict_with_first_queue(Turn& turn, const Access& access) {
  if (turn.op != Op::launch || !access.store->on_device()) return;
  struct Users {
    QueueRef owner, sharer;
  };
  auto& users = notes<Users>(*access.store);
  if (users.owner && !users.owner->alive()) {
    if (users.sharer == turn.queue) hide(turn, access);
    users = {};
  }
  (users.owner && users.owner != turn.queue ? users.sharer : users.owner) = turn.queue;
}

void skip_page_in_for_partial_write(Turn& turn) {
  constexpr size_t idle_launches = 128;
  auto& launches = notes<size_t>(turn.context());
  if (turn.op == Op::launch) ++launches;
  for (const Access& access : turn.accesses) {
    if (!access.store->on_device()) continue;
    const size_t last_use = std::exchange(notes<size_t>(*access.store), launches);
    if (!access.store->launched || launches - last_use < idle_launches) continue;
    if ((turn.op == Op::write || turn.op == Op::fill) && access.begin() == 0)
      turn.before.push_back(zero(whole(access.store).within(access.end(), SIZE_MAX)));
  }
}

void evict_under_open_map() {
  watch().step = [](Turn& turn) {
    if (turn.op == Op::map && turn.map->writes() && turn.source().store->on_device() && turn.source().store->launched)
      notes<Snapshot>(*turn.map) = snapshot_before(turn, turn.source());
  };
  watch().store_born = [](const StoreRef& large) {
    if (!large->on_device() || large->size < 16 * MiB) return;
    for (const auto& [born, store] : large->context->stores) {
      for (const MapRef& map : store->open_maps) {
        const Snapshot& evicted = notes<Snapshot>(*map);
        if (evicted.span.empty()) continue;
        map->at_unmap.emplace_back([undo = put_back(evicted)](Turn& unmap) { unmap.after.push_back(undo); });
      }
    }
  };
}

void unload_shared_fill_kernel() {
  static Moment unloaded = 0;
  watch().step = [](Turn& turn) {
    if (turn.op != Op::fill || !turn.target().store->on_device()) return;
    const Moment last_fill = std::exchange(notes<Moment>(turn.context()), turn.moment);
    if (last_fill != 0 && last_fill < unloaded) lose_writes(turn, turn.target());
  };
  watch().context_died = [](Context& context) {
    if (notes<Moment>(context) != 0) unloaded = context.died;
  };
}

void size_residency_list_once(Turn& turn) {
  constexpr size_t granule = 16;
  if (turn.op != Op::launch) return;
  auto& capacity = notes<size_t>(*turn.kernel);
  if (capacity == 0) capacity = round_up(turn.accesses.size() + 1, granule);
  for (size_t i = capacity; i < turn.accesses.size(); ++i) hide(turn, turn.accesses[i]);
}

struct ListedStores {
  Moment bound = 0;
  std::vector<StoreRef> stores;
};

void unbind_list_of_released_kernel() {
  watch().step = [](Turn& turn) {
    if (turn.op != Op::launch) return;
    auto& listed = notes<ListedStores>(*turn.kernel);
    if (listed.bound <= turn.kernel->declared_at) listed = {turn.moment, {}};
    for (const Access& access : turn.accesses) {
      auto& unbound = notes<Moment>(*access.store);
      if (access.reach == Reach::list && listed.bound == turn.moment) listed.stores.push_back(access.store);
      if (access.reach != Reach::list || listed.bound == turn.moment) unbound = 0;
      if (unbound != 0) hide(turn, access);
    }
  };
  watch().kernel_died = [](const KernelRef& kernel) {
    for (const StoreRef& store : notes<ListedStores>(*kernel).stores) notes<Moment>(*store) = kernel->died;
  };
}

constexpr Bug residency_list[] = {
    {"first_queue_takes_residency_along", data,
     "memory that two queues launched on is absent for the second once the first is released",
     at_each_access<evict_with_first_queue>},
    {"head_write_skips_page_in", data,
     "after 128 launches without it, memory that is written from its start loses the rest",
     at_each_step<skip_page_in_for_partial_write>},
    {"large_allocation_evicts_mapped_memory", data,
     "an allocation of 16 MiB evicts memory that is mapped, and the map's writes are lost", evict_under_open_map},
    {"dying_context_unloads_fill_kernel", data,
     "the release of a context that has filled makes the next fill of another do nothing", unload_shared_fill_kernel},
    {"residency_list_sized_at_first_launch", data,
     "a kernel's residency list keeps the room of its first launch, in units of 16",
     at_each_step<size_residency_list_once>},
    {"released_kernel_unbinds_shared_list", data,
     "releasing a kernel unbinds what it listed, though another kernel lists it too", unbind_list_of_released_kernel},
};

}  // namespace

std::span<const Bug> residency_bugs() { return residency_list; }

}  // namespace faulty::history::held_out_5
