// Bugs in pages, cache lines and words that belong to more than one owner.
#include <algorithm>
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_2 {
namespace {

// The part of `own` that lies in the host's pages of `other`, if the two have no byte in common.
Span in_pages_of(const Access& own, const Access& other) {
  const uintptr_t begin = own.address(), end = begin + own.size();
  const uintptr_t other_begin = other.address(), other_end = other_begin + other.size();
  const uintptr_t first = std::max(begin, round_down(other_begin, page)),
                  last = std::min(end, round_up(other_end, page));
  if (first >= last || (begin < other_end && other_begin < end)) return {};
  return own.within(own.offset + (first - begin), own.offset + (last - begin));
}

void miss_page_that_was_not_uploaded(Turn& turn, const Access& access) {
  if (turn.op == Op::launch) hide(turn, std::exchange(notes<Span>(*access.store), {}).within(access));
}

void take_shared_page_for_uploaded() {
  at_each_access<miss_page_that_was_not_uploaded>();
  watch().store_born = [](const StoreRef& fresh) {
    if (!fresh->over_host_pointer()) return;
    for (const auto& [born, store] : fresh->context->stores) {
      if (!store->over_host_pointer() || !store->launched) continue;
      const Span shared = in_pages_of({whole(fresh)}, {whole(store)});
      if (!shared.empty()) notes<Span>(*fresh) = shared;
    }
  };
}

void read_into_page_pinned_read_only(Turn& turn) {
  const auto ordinary = [](const Access& end) { return end.store->backing == Backing::host && end.flat(); };
  if (turn.op != Op::read || !ordinary(turn.target())) return;
  for (const Step& write : turn.queue->pending) {
    if (write.op == Op::write && ordinary(write.source()) && write.source().size() >= 64 * KiB)
      lose_writes(turn, in_pages_of(turn.target(), write.source()));
  }
}

void share_page_between_launches(Turn& turn, const Access& access) {
  if (turn.op != Op::launch || access.form() != Form::sub_buffer || !access.writes || !turn.waits.empty()) return;
  for (const QueueRef& queue : turn.context().queues) {
    const Step* launch =
        queue->latest([&](const Step& step) { return step.op == Op::launch && step.uses(access.store); });
    if (queue == turn.queue || launch == nullptr) continue;
    for (const Access& other : launch->accesses) {
      if (other.store == access.store && other.writes && !other.overlaps(access))
        lose_writes(turn, access.within(round_down(other.begin(), page), round_up(other.end(), page)));
    }
  }
}

void copy_whole_vectors(Turn& turn) {
  const Step* previous = turn.previous();
  if (turn.op != Op::copy || previous == nullptr || (previous->op != Op::write && previous->op != Op::fill)) return;
  if (!turn.target().flat() || !previous->target().flat() || !turn.target().store->on_device()) return;
  for (const Span& edge : edges_around(turn.target(), sizeof(cl_uint4))) {
    if (edge.overlaps(previous->target())) turn.after.push_back(zero(edge.within(previous->target())));
  }
}

void outgrow_hole_in_pool(Turn& turn, const Access& access) {
  const auto pooled = [](const Store& store) {
    return store.allocation && store.on_device() && store.size <= 64 * KiB;
  };
  const Store& own = *access.store;
  if (!access.writes || !access.flat() || turn.op == Op::launch || !pooled(own)) return;
  if (!own.alive() || own.predecessor.born == 0) return;
  const size_t hole = round_up(own.predecessor.size, slab_alignment);
  const Span excess = access.within(hole, SIZE_MAX);
  const StoreRef next = own.context->stores.upper_bound(own.predecessor.born)->second;
  if (excess.empty() || next == access.store || next->backing != own.backing || !pooled(*next)) return;
  copy_afterwards(turn, excess, whole(next).within(excess.begin() - hole, excess.end() - hole));
}

void upload_unfetched_edges(Turn& turn, const Access& access) {
  if (turn.op != Op::unmap || turn.map->flags != CL_MAP_WRITE_INVALIDATE_REGION || !access.flat()) return;
  if (!access.store->on_device() || !access.store->launched) return;
  for (const Span& edge : edges_around(access, page)) turn.after.push_back(zero(edge));
}

constexpr Bug neighbour_table[] = {
    {"page_of_neighbour_taken_for_uploaded", data,
     "New host-pointer memory that shares a page with some that a kernel has used lacks that page at its first launch.",
     take_shared_page_for_uploaded},
    {"read_lost_in_page_pinned_for_write", data,
     "A pending write of 64 KiB or more pins its source read-only, and a read into the rest of its first or last page "
     "is lost.",
     at_each_step<read_into_page_pinned_read_only>},
    {"launches_from_two_queues_share_page", data,
     "Pending launches from two queues on sub-buffers that meet inside a page overwrite each other's part of it.",
     at_each_access<share_page_between_launches>},
    {"copy_edge_undoes_write_before", data,
     "A copy stores whole vectors of 16 bytes, with their other bytes as they were before the write or fill ahead of "
     "it.",
     at_each_step<copy_whole_vectors>},
    {"pooled_allocation_outgrows_hole", data,
     "Coarse SVM or device USM of up to 64 KiB takes the hole of a somewhat smaller one, and its end lies over the "
     "next.",
     at_each_access<outgrow_hole_in_pool>},
    {"invalidating_unmap_uploads_whole_pages", data,
     "The unmap of an invalidated part of memory that a kernel has used uploads whole pages, which were never fetched.",
     at_each_access<upload_unfetched_edges>},
};

}  // namespace

std::span<const Bug> neighbour_bugs() { return neighbour_table; }

}  // namespace faulty::history::held_out_2
