// Bugs in keeping memory on the device while other memory, queues and contexts come and go.
#include <algorithm>
#include <array>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out {
namespace {

void overflow_list_of_batch(Turn& turn) {
  auto& listed = notes<std::set<Moment>>(*turn.queue);
  if (turn.queue->pending.empty()) listed.clear();
  if (turn.op != Op::launch) return;
  const bool sized_for_it = listed.empty();
  for (const Access& access : turn.accesses) {
    if (sized_for_it || listed.size() < 64) listed.insert(access.store->born);
    if (!listed.contains(access.store->born)) hide(turn, access);
  }
}

void note_writes_of_copy_engine(Turn& turn, const Access& access) {
  if (!access.store->on_device() || (!access.writes && turn.op != Op::launch)) return;
  notes<Span>(*access.store) = only_if(access.store->launched && (turn.op == Op::fill || turn.op == Op::copy), access);
}

void evict_as_clean_for_large_allocation() {
  at_each_access<note_writes_of_copy_engine>();
  watch().store_born = [](const StoreRef& large) {
    if (large->size < 16 * MiB) return;
    for (const auto& entry : large->context->stores) {
      const Span unsaved = std::exchange(notes<Span>(*entry.second), {});
      if (!unsaved.empty()) spoil_before_next_use(unsaved);
    }
  };
}

Moment last_context_release = 0;

void reload_from_host_pointer(Turn& turn, const Access& access) {
  if (!access.store->over_host_pointer() || access.size() > 4 * MiB) return;
  auto& [launched_at, on_host] = notes<std::pair<Moment, Snapshot>>(*access.store);
  const bool reloaded = launched_at != 0 && launched_at < last_context_release && turn.context().alive();
  if (reloaded) turn.before.push_back(put_back(on_host));
  launched_at = turn.op == Op::launch && access.writes ? turn.moment : 0;
  on_host = launched_at != 0 ? snapshot_before(turn, access) : Snapshot{};
}

void drop_all_pins_with_context() {
  at_each_access<reload_from_host_pointer>();
  watch().context_died = [](Context& context) { last_context_release = context.died; };
}

using ListedStores = std::vector<std::weak_ptr<Store>>;

void miss_memory_of_released_kernel(Turn& turn) {
  if (turn.op != Op::launch) return;
  auto& listed = notes<ListedStores>(*turn.kernel);
  listed.clear();
  for (const Access& access : turn.accesses) {
    if (access.reach != Reach::list) continue;
    listed.push_back(access.store);
    if (access.set_at < notes<Moment>(*access.store)) hide(turn, access);
  }
}

void evict_list_with_kernel() {
  at_each_step<miss_memory_of_released_kernel>();
  watch().kernel_died = [](const KernelRef& kernel) {
    for (const auto& listed : notes<ListedStores>(*kernel)) {
      if (const StoreRef store = listed.lock()) notes<Moment>(*store) = kernel->died;
    }
  };
}

void leave_migrated_part_on_host(Turn& turn, const Access& access) {
  auto& on_host = notes<Span>(*access.store);
  if (turn.op == Op::launch) hide(turn, std::exchange(on_host, {}).within(access));
  if (turn.op != Op::migrate) return;
  const bool partial = access.store->launched && access.size() < access.store->size;
  on_host = only_if(partial && turn.migration == CL_MIGRATE_MEM_OBJECT_HOST, access);
}

void share_residency_bits(Turn& turn, const Access& access) {
  constexpr size_t bits = 4;
  if (turn.op != Op::launch || !access.store->on_device()) return;
  const std::vector<QueueRef>& queues = turn.context().queues;
  const auto bit_of = [&](const QueueRef& queue) { return (std::ranges::find(queues, queue) - queues.begin()) % bits; };
  auto& holder = notes<std::array<std::weak_ptr<Queue>, bits>>(*access.store)[bit_of(turn.queue)];
  const QueueRef other = holder.lock();
  if (other && other != turn.queue && other->alive() && bit_of(other) == bit_of(turn.queue)) {
    hide(turn, access);
  } else {
    holder = turn.queue;
  }
}

constexpr Bug residency_table[] = {
    {"residency_list_of_batch_overflows", data,
     "Launches with no wait between them share a list of 64 resident objects, and those that do not fit are left out.",
     at_each_step<overflow_list_of_batch>},
    {"eviction_takes_copied_bytes_for_clean", data,
     "An allocation of 16 MiB or more evicts what kernels have used, without saving a fill or copy made since.",
     evict_as_clean_for_large_allocation},
    {"context_release_drops_all_pins", data,
     "Releasing another context reloads host-pointer memory from the host, over a kernel's unread results.",
     drop_all_pins_with_context},
    {"kernel_release_evicts_shared_list", data,
     "Releasing a kernel evicts the allocations in its list from under other kernels that had listed them too.",
     evict_list_with_kernel},
    {"partly_migrated_memory_counts_as_resident", data,
     "After part of memory that a kernel used has migrated to the host, the next launch does not fetch it back.",
     at_each_access<leave_migrated_part_on_host>},
    {"fifth_queue_shares_residency_bit", data,
     "Memory has four bits for the queues that it is resident for, so the fifth queue trusts that of the first.",
     at_each_access<share_residency_bits>},
};

}  // namespace

std::span<const Bug> residency_bugs() { return residency_table; }

}  // namespace faulty::history::held_out
