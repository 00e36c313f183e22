// The tenth held-out set: harm to bytes that only share a line, a page or a slab.
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_10 {
namespace {

void flush_fill_edges_late(Turn& turn) {
  const Step* last = turn.previous();
  if (turn.op != Op::write && turn.op != Op::copy) return;
  if (last == nullptr || last->op != Op::fill || !last->target().flat() || !last->target().store->on_device()) return;
  for (const Span& edge : edges_around(last->target(), cache_line)) lose_writes(turn, turn.target().within(edge));
}

bool small_coarse_block(const Store& store) { return store.backing == Backing::coarse && store.size <= 2 * KiB; }

void scrub_past_slot() {
  pool_in_slabs(64 * KiB, small_coarse_block);
  watch().store_died = [](const StoreRef& store) {
    const SlabRef slab = notes<SlabRef>(*store);
    const size_t excess = round_up(store->size, 256) - round_up(store->size, slab_alignment);
    if (!slab || !store->launched || excess == 0) return;
    for (size_t i = 0; i + 1 < slab->blocks.size(); ++i) {
      const StoreRef next = slab->blocks[i + 1].lock();
      if (next && slab->blocks[i].lock() == store) spoil_before_next_use(whole(next).within(0, excess));
    }
  };
}

void undo_mapped_neighbours(Turn& turn, const Access& access) {
  const SlabRef slab = notes<SlabRef>(*access.store);
  if (!slab) return;
  if (turn.op == Op::map && turn.map->writes()) notes<Snapshot>(*turn.map) = snapshot_before(turn, access);
  if (turn.op != Op::launch) return;
  for (const StoreRef& neighbour : slab->live_blocks()) {
    if (turn.uses(neighbour)) continue;
    for (const MapRef& map : neighbour->open_maps) {
      const Snapshot old = std::exchange(notes<Snapshot>(*map), {});
      if (!old.span.empty()) map->at_unmap.emplace_back([old](Turn& unmap) { unmap.after.push_back(put_back(old)); });
    }
  }
}

void claim_page_for_kernel() {
  pool_in_slabs(page, small_coarse_block);
  at_each_access<undo_mapped_neighbours>();
}

void hide_unpinned_bytes(Turn& turn, const Access& access) {
  if (turn.op == Op::launch) hide(turn, access.within(std::exchange(notes<Span>(*access.store), {})));
}

void unpin_shared_page() {
  watch().store_died = [](const StoreRef& store) {
    if (!store->over_host_pointer() || !store->launched) return;
    const auto start = reinterpret_cast<uintptr_t>(store->host);
    const uintptr_t first = round_down(start, page), last = round_up(start + store->size, page);
    for (const auto& [born, other] : store->context->stores) {
      const auto base = reinterpret_cast<uintptr_t>(other->host);
      if (!other->over_host_pointer() || !other->launched || base >= last || base + other->size <= first) continue;
      notes<Span>(*other) = whole(other).within(std::max(first, base) - base, last - base);
    }
  };
  at_each_access<hide_unpinned_bytes>();
}

void write_across_narrow_gaps(Turn& turn) {
  if (turn.api != Api::rect || (turn.op != Op::write && turn.op != Op::copy)) return;
  const Access &from = turn.source(), &to = turn.target();
  if (to.rows < 16 || to.slices > 1 || from.row_pitch != to.row_pitch || from.store == to.store) return;
  if (to.row_pitch == to.width || round_up(to.width, cache_line) != to.row_pitch) return;
  const size_t length = to.end() - to.begin();
  copy_afterwards(turn, {from.store, from.offset, length}, {to.store, to.offset, length});
}

void refresh_pages_under_open_map(Turn& turn, const Access& access) {
  if (turn.op != Op::map || !access.store->on_device() || !access.store->launched || !access.flat()) return;
  if (turn.map->writes()) {
    notes<Snapshot>(*turn.map) = snapshot_before(turn, access);
    return;
  }
  for (const MapRef& open : access.store->open_maps) {
    for (const Span& edge : edges_around(access, page)) {
      if (edge.overlaps(notes<Snapshot>(*open).span)) turn.before.push_back(put_back(notes<Snapshot>(*open), edge));
    }
  }
}

constexpr Bug neighbour_table[] = {
    {"fill_edge_lines_flushed_over_transfer", data,
     "The partial cache lines at the ends of a pending fill are written back over the transfer that comes next.",
     at_each_step<flush_fill_edges_late>},
    {"slot_scrub_rounds_into_next_slot", data,
     "Freeing a small coarse-grain block that a kernel used scrubs it in units of 256 bytes, though slots have 128.",
     scrub_past_slot},
    {"launch_claims_page_of_mapped_neighbour", data,
     "A launch on a small coarse-grain block hands its page to the device, and a mapped neighbour's writes are lost.",
     claim_page_for_kernel},
    {"edge_page_pin_not_counted", data,
     "Releasing a host-pointer object unpins a page that it shares with another, whose next kernel cannot reach it.",
     unpin_shared_page},
    {"rows_padded_to_line_moved_as_one", data,
     "A rectangle of 16 rows or more whose two pitches are its width rounded up to a cache line is written as one run, "
     "gaps included.",
     at_each_step<write_across_narrow_gaps>},
    {"read_map_fetches_page_over_host_writes", data,
     "In memory that a kernel has used, a read map fetches whole pages, over what was written to an open map beside "
     "it.",
     at_each_access<refresh_pages_under_open_map>},
};

}  // namespace

std::span<const Bug> neighbour_bugs() { return neighbour_table; }

}  // namespace faulty::history::held_out_10
