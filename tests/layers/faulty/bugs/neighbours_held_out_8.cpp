// Bugs in pages, tiles and cache lines that neighbours share.
#include <algorithm>
#include <memory>
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_8 {
namespace {

void write_back_lines_of_other_queue(Turn& turn, const Access& access) {
  if (!access.writes || !access.flat() || !access.store->allocation || !(turn.transfers() || turn.op == Op::fill))
    return;
  for (const QueueRef& other : turn.context().queues) {
    if (other == turn.queue) continue;
    for (const Span& edge : edges_around(access, cache_line)) {
      const Step* step = other->latest([&](const Step& one) { return one.writes_to(edge); });
      if (step != nullptr && step->op != Op::launch && !step->target().overlaps(access))
        turn.after.push_back(zero(step->target().within(edge)));
    }
  }
}

void overhang_reused_hole(Turn& turn, const Access& access) {
  const Store& store = *access.store;
  if (!access.writes || store.predecessor.born == 0 || store.size > page || !store.on_device()) return;
  const size_t hole = round_up(store.predecessor.size, slab_alignment);
  const Span overhang = access.within(hole, SIZE_MAX);
  if (overhang.empty()) return;
  const auto next = store.context->stores.upper_bound(store.predecessor.born);
  if (next == store.context->stores.end() || next->first >= store.born) return;
  const StoreRef& neighbour = next->second;
  if (neighbour->backing == store.backing && neighbour->size <= page && !neighbour->over_host_pointer())
    turn.after.push_back(zero(whole(neighbour).within(overhang.begin() - hole, overhang.end() - hole)));
}

void inherit_rights_of_pinned_page(Turn& turn, const Access& access) {
  const Store& own = *access.store;
  if (turn.op != Op::launch || !access.writes || !own.over_host_pointer()) return;
  const auto start = reinterpret_cast<uintptr_t>(own.host);
  for (const auto& [born, other] : turn.context().stores) {
    if (born >= own.born) break;
    if (!other->over_host_pointer() || (other->flags & CL_MEM_READ_ONLY) == 0) continue;
    const auto address = reinterpret_cast<uintptr_t>(other->host);
    const uintptr_t first = std::max(round_down(address, page), start), last = round_up(address + other->size, page);
    if (first < last) lose_writes(turn, access.within(first - start, last - start));
  }
}

void share_mapped_flag_in_slab() {
  pool_in_slabs(64 * KiB, [](const Store& store) { return store.backing == Backing::coarse && store.size <= page; });
  watch().step = [](Turn& turn) {
    if (turn.op != Op::unmap || turn.map->writes()) return;
    const SlabRef slab = notes<SlabRef>(*turn.source().store);
    if (!slab) return;
    for (const StoreRef& mate : slab->live_blocks()) {
      if (mate == turn.source().store) continue;
      for (const MapRef& map : mate->open_maps) {
        if (map->writes() && map->at_unmap.empty())
          map->at_unmap.emplace_back([](Turn& unmap) { unmap.after.push_back(zero(unmap.target())); });
      }
    }
  };
}

void discard_whole_pages(Turn& turn, const Access& access) {
  if (turn.op != Op::migrate || (turn.migration & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) == 0) return;
  if (!access.store->on_device() || !access.store->launched) return;
  for (const Span& edge : edges_around(access, page)) turn.after.push_back(zero(edge));
}

void resolve_cleared_tiles_in_part(Turn& turn, const Access& access) {
  if (!access.writes) return;
  const bool through_image = access.form() == Form::image;
  const bool clears = turn.op == Op::fill && through_image && access.same_bytes(access.view->span);
  const bool was_cleared = std::exchange(notes<bool>(*access.store), clears);
  if (!was_cleared || !through_image || !turn.transfers()) return;
  const Span& image = access.view->span;
  const size_t left = (access.offset - image.offset) % image.slice_pitch % image.row_pitch, right = left + access.width;
  Span margin = access;
  margin.width = left % cache_line;
  margin.offset = access.offset - margin.width;
  if (margin.width != 0) turn.after.push_back(zero(margin));
  margin.width = std::min(round_up(right, cache_line), image.width) - right;
  margin.offset = access.offset + access.width;
  if (margin.width != 0) turn.after.push_back(zero(margin));
}

constexpr Bug neighbour_table[] = {
    {"edge_line_undoes_transfer_of_other_queue", data,
     "A copy or fill by pointer writes back its first and last cache line whole, over what another queue has pending "
     "there.",
     at_each_access<write_back_lines_of_other_queue>},
    {"reused_hole_overhangs_next_block", data,
     "A small allocation takes a freed hole of its power of two even if that is shorter, and its tail lies over the "
     "next block.",
     at_each_access<overhang_reused_hole>},
    {"page_mate_inherits_read_only_pin", data,
     "A page that a READ_ONLY USE_HOST_PTR object has pinned stays read-only for kernels that write a later object in "
     "it.",
     at_each_access<inherit_rights_of_pinned_page>},
    {"read_unmap_clears_write_flag_of_slab", data,
     "Small coarse SVM shares a slab's map state: ending a read map of one block cancels the upload of another's open "
     "write map.",
     share_mapped_flag_in_slab},
    {"undefined_migration_drops_bordering_bytes", data,
     "Once a kernel has used the memory, migrating a part with CONTENT_UNDEFINED also discards the rest of its first "
     "and last page.",
     at_each_access<discard_whole_pages>},
    {"write_into_cleared_tile_drops_its_colour", data,
     "Filling a whole image only marks its 64-byte tiles. A transfer to part of a tile unmarks it without painting the "
     "rest.",
     at_each_access<resolve_cleared_tiles_in_part>},
};

}  // namespace

std::span<const Bug> neighbour_bugs() { return neighbour_table; }

}  // namespace faulty::history::held_out_8
