// Held-out bugs in moving, filling and freeing whole units of which an object owns a part.
#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_11 {
namespace {

void lose_page_to_sibling(Turn& turn, const Access& access) {
  if (turn.op != Op::launch || !access.writes || access.form() != Form::sub_buffer || !turn.waits.empty()) return;
  for (const QueueRef& queue : turn.context().queues) {
    const Step* rival =
        queue->latest([&](const Step& step) { return step.op == Op::launch && step.uses(access.store); });
    if (queue == turn.queue || rival == nullptr) continue;
    for (const Access& sibling : rival->accesses) {
      if (sibling.store == access.store && sibling.writes && !sibling.overlaps(access))
        lose_writes(turn, access.within(round_down(sibling.begin(), page), round_up(sibling.end(), page)));
    }
  }
}

// The bytes of `store` in the first or last cache line of `owner`, if the two are apart.
Span in_edge_lines(const StoreRef& store, const Store& owner) {
  const auto begin = reinterpret_cast<uintptr_t>(store->host), first = reinterpret_cast<uintptr_t>(owner.host);
  const uintptr_t last = first + owner.size;
  if (last <= begin) return whole(store).within(0, std::max(round_up(last, cache_line), begin) - begin);
  if (begin + store->size <= first) return whole(store).beyond(std::max(round_down(first, cache_line), begin) - begin);
  return {};
}

struct EdgeLines {
  bool on_device = false;
  std::vector<Snapshot> foreign;  // Youngest first.
};

void download_whole_lines(Turn& turn, const Access& access) {
  if (!access.store->over_host_pointer() || turn.op == Op::unmap) return;
  auto& own = notes<EdgeLines>(*access.store);
  if (turn.op == Op::map) {
    for (const Snapshot& old : own.foreign) turn.before.push_back(put_back(old));
    own = {};
  }
  if (!access.writes && (turn.op != Op::map || !turn.map->writes())) return;
  own.on_device |= turn.op == Op::launch;
  for (const auto& [born, other] : turn.context().stores) {
    if (!other->over_host_pointer()) continue;
    auto& theirs = notes<EdgeLines>(*other);
    const Span shared = access.within(in_edge_lines(access.store, *other));
    if (theirs.on_device && !shared.empty() && theirs.foreign.size() < 16)
      theirs.foreign.insert(theirs.foreign.begin(), snapshot_before(turn, shared));
  }
}

void carry_page_mates_along(Turn& turn, const Access& access) {
  const SlabRef slab = notes<SlabRef>(*access.store);
  if (turn.op != Op::launch || !slab) return;
  for (const StoreRef& mate : slab->live_blocks()) {
    const bool busy = std::ranges::any_of(turn.context().queues, [&](const QueueRef& queue) {
      return queue->latest([&](const Step& step) { return step.uses(mate); }) != nullptr;
    });
    if (!busy && !turn.uses(mate)) turn.after.push_back(put_back(snapshot_now(whole(mate))));
  }
}

void migrate_pooled_shared_by_pages() {
  pool_in_slabs(page, [](const Store& store) { return store.backing == Backing::usm_shared && store.size <= KiB; });
  at_each_access<carry_page_mates_along>();
}

void decommit_last_page_at_free() {
  using Heap = std::map<size_t, StoreRef>;  // By offset.
  static constexpr auto pooled = [](const Store& store) {
    return store.on_device() && !store.over_host_pointer() && store.size <= 64 * KiB;
  };
  watch().store_born = [](const StoreRef& store) {
    if (!pooled(*store)) return;
    auto& heap = notes<Heap>(*store->context);
    const size_t top = heap.empty() ? 0 : round_up(heap.rbegin()->first + heap.rbegin()->second->size, slab_alignment);
    heap[top] = store;
    notes<size_t>(*store) = top;
  };
  watch().store_died = [](const StoreRef& store) {
    if (!pooled(*store)) return;
    auto& heap = notes<Heap>(*store->context);
    const size_t offset = notes<size_t>(*store), reach = round_up(offset + store->size, page);
    if (heap.erase(offset) == 0 || store->size < page) return;
    for (auto next = heap.upper_bound(offset); next != heap.end() && next->first < reach; ++next)
      spoil_before_next_use(whole(next->second).within(0, reach - next->first));
  };
}

void pad_write_when_enqueued(Turn& turn) {
  if (turn.op != Op::write || turn.blocking || !turn.target().flat() || !turn.target().store->on_device()) return;
  for (const Span& padding : edges_around(turn.target(), sizeof(cl_uint))) {
    const Step* writer = turn.queue->latest([&](const Step& step) { return step.writes_to(padding); });
    if (writer != nullptr && writer->op != Op::write && writer->op != Op::unmap) turn.after.push_back(zero(padding));
  }
}

void commit_pages_without_pattern(Turn& turn, const Access& access) {
  if (!access.store->on_device() || access.store->size < 64 * KiB) return;
  const bool fills_all = turn.op == Op::fill && access.size() == access.store->size;
  const bool unresolved = std::exchange(notes<bool>(*access.store), fills_all);
  if (!unresolved || !access.writes || !turn.transfers()) return;
  for (const Span& edge : edges_around(access, page)) turn.after.push_back(zero(edge));
}

constexpr Bug neighbour_table[] = {
    {"sibling_launches_on_two_queues_share_page", data,
     "When launches on two queues are pending on separate sub-buffers that meet inside a page, the earlier writes the "
     "whole page back over the later one's part.",
     at_each_access<lose_page_to_sibling>},
    {"host_buffer_map_downloads_next_doors_line", data,
     "The map of a host-pointer object that a kernel wrote downloads whole cache lines, and undoes what has since "
     "been written to another such object in its first or last line.",
     at_each_access<download_whole_lines>},
    {"shared_usm_page_returns_over_host_stores", data,
     "Shared USM of up to 1 KiB shares pages, and a launch on one block undoes what the host stores to idle blocks "
     "beside it before the launch ends.",
     migrate_pooled_shared_by_pages},
    {"heap_free_decommits_head_of_next_block", data,
     "Device memory of up to 64 KiB is packed in a heap, and freeing a block of a page or more gives back all of its "
     "last page, with the start of the blocks after it.",
     decommit_last_page_at_free},
    {"odd_write_padded_before_pending_writer_ran", data,
     "A non-blocking write that starts or ends inside a word is padded when it is enqueued, which loses what a pending "
     "launch, fill or copy puts in the rest of the word.",
     at_each_step<pad_write_when_enqueued>},
    {"lazy_fill_lost_around_first_partial_write", data,
     "A fill of all of 64 KiB or more of device memory is only recorded, and if the next use is a write or copy into "
     "a part, the rest of its first and last pages never gets the pattern.",
     at_each_access<commit_pages_without_pattern>},
};

}  // namespace

std::span<const Bug> neighbour_bugs() { return neighbour_table; }

}  // namespace faulty::history::held_out_11
