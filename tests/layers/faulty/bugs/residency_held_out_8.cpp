// Bugs in what the device can reach, as memory is evicted and queues and contexts come and go.
#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_8 {
namespace {

struct IndirectSet {
  Moment built = 0;
  size_t allocations = 0;
};

void rebuild_indirect_set_by_count(Turn& turn) {
  if (std::ranges::none_of(turn.accesses, [](const Access& access) { return access.reach == Reach::flag; })) return;
  const size_t allocations = std::ranges::count_if(
      turn.context().stores, [](const auto& entry) { return entry.second->allocation != nullptr; });
  auto& set = notes<IndirectSet>(*turn.kernel);
  if (set.allocations != allocations || set.built < turn.kernel->declared_at) set = {turn.moment, allocations};
  for (const Access& access : turn.accesses) {
    if (access.reach == Reach::flag && access.store->born > set.built) hide(turn, access);
  }
}

// Stores are named by their births.
struct HardwareSlot {
  bool taken = false;
  std::set<Moment> bound, inherited;
};

struct FreeSlot {
  Moment freed = 0;
  std::set<Moment> bound;
};

void trust_inherited_bits(Turn& turn, const Access& access) {
  if (turn.op != Op::launch || !access.store->on_device()) return;
  auto& slot = notes<HardwareSlot>(*turn.queue);
  auto& spare = notes<FreeSlot>(turn.context());
  if (!std::exchange(slot.taken, true) && spare.freed < turn.queue->born)
    slot.inherited = std::exchange(spare.bound, {});
  if (slot.inherited.erase(access.store->born) != 0) hide(turn, access);
  slot.bound.insert(access.store->born);
}

void hand_slot_to_next_queue() {
  at_each_access<trust_inherited_bits>();
  watch().queue_died = [](Queue& queue) {
    notes<FreeSlot>(*queue.context) = {now(), std::move(notes<HardwareSlot>(queue).bound)};
  };
}

void fill_without_paging_in(Turn& turn) {
  constexpr size_t idle_launches = 32;
  auto& launches = notes<size_t>(turn.context());
  if (turn.op == Op::launch) ++launches;
  for (const Access& access : turn.accesses) {
    if (!access.store->on_device()) continue;
    const size_t last_use = std::exchange(notes<size_t>(*access.store), launches);
    if (turn.op != Op::fill || !access.store->launched || launches - last_use < idle_launches) continue;
    turn.before.push_back(zero(whole(access.store).within(0, access.begin())));
    turn.before.push_back(zero(whole(access.store).within(access.end(), SIZE_MAX)));
  }
}

void evict_mapped_memory_for_large_allocation() {
  watch().store_born = [](const StoreRef& large) {
    if (large->size < 8 * MiB || !large->on_device() || large->over_host_pointer()) return;
    for (const auto& [born, store] : large->context->stores) {
      if (!store->on_device() || !store->launched || store->over_host_pointer()) continue;
      for (const MapRef& map : store->open_maps) {
        if (map->writes() && map->at_unmap.empty())
          map->at_unmap.emplace_back([](Turn& unmap) { unmap.after.push_back(zero(unmap.target())); });
      }
    }
  };
}

Moment aperture_closed = 0;  // Guarded by the model's lock.

void reach_through_closed_aperture(Turn& turn, const Access& access) {
  if (turn.op != Op::launch || (access.store->backing != Backing::fine && access.store->backing != Backing::usm_host))
    return;
  notes<bool>(turn.context()) = true;
  const Moment bound = std::exchange(notes<Moment>(*access.store), turn.moment);
  if (bound != 0 && bound < aperture_closed) hide(turn, access);
}

void close_aperture_with_any_context() {
  at_each_access<reach_through_closed_aperture>();
  watch().context_died = [](Context& context) {
    if (notes<bool>(context)) aperture_closed = now();
  };
}

// Setting an argument binds its store again.
void miss_store_unbound_by_alias(Turn& turn, const Access& access) {
  if (turn.op != Op::launch || !access.view) return;
  auto& unbound = notes<Moment>(*access.store);
  if (access.set_at > unbound) unbound = 0;
  if (unbound != 0 && access.view->launched) hide(turn, access);
}

void unbind_store_with_its_alias() {
  at_each_access<miss_store_unbound_by_alias>();
  watch().view_died = [](const ViewRef& view) {
    if (view->parent && view->launched) notes<Moment>(*view->span.store) = now();
  };
}

constexpr Bug residency_table[] = {
    {"indirect_set_rebuilt_only_when_count_changes", data,
     "A kernel's set of indirect USM is rebuilt when the number of allocations changes, so one that replaces a freed "
     "one is missing.",
     at_each_step<rebuild_indirect_set_by_count>},
    {"new_queue_inherits_resident_bits_of_slot", data,
     "A queue takes the slot of a released one with its residency bits, so its first launch misses the memory that one "
     "used.",
     hand_slot_to_next_queue},
    {"partial_fill_revives_evicted_memory_blank", data,
     "Memory left idle for 32 launches is evicted. If a fill is its next use, the bytes outside the fill are not paged "
     "in.",
     at_each_step<fill_without_paging_in>},
    {"large_allocation_evicts_under_write_map", data,
     "An allocation of 8 MiB or more evicts memory that kernels have used even while it is mapped, and what is written "
     "to the map is lost.",
     evict_mapped_memory_for_large_allocation},
    {"host_aperture_closed_by_any_context", data,
     "Releasing a context that used fine SVM or host USM unbinds that of all contexts, and the next kernel misses it.",
     close_aperture_with_any_context},
    {"released_alias_unbinds_standing_argument", data,
     "Releasing a sub-buffer or image that a kernel used unbinds its buffer for the kernels whose arguments are not "
     "set again.",
     unbind_store_with_its_alias},
};

}  // namespace

std::span<const Bug> residency_bugs() { return residency_table; }

}  // namespace faulty::history::held_out_8
