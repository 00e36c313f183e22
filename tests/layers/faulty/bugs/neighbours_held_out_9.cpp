// Pages and cache lines that hold the bytes of more than one owner.
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_9 {
namespace {

// The part of a host-pointer store in the units that another's span touches.
Span sharing_units(const StoreRef& store, const Span& other, size_t unit) {
  if (store == other.store || !store->over_host_pointer() || !other.store->over_host_pointer()) return {};
  const auto base = reinterpret_cast<uintptr_t>(store->host), beside = reinterpret_cast<uintptr_t>(other.store->host);
  const uintptr_t first = round_down(beside + other.begin(), unit), last = round_up(beside + other.end(), unit);
  return last <= base ? Span{} : whole(store).within(std::max(first, base) - base, last - base);
}

void unpin_page_of_neighbour() {
  watch().store_died = [](const StoreRef& dead) {
    if (!dead->launched) return;
    for (const auto& entry : dead->context->stores) {
      const Span shared = sharing_units(entry.second, whole(dead), page);
      if (entry.second->launched && !shared.empty()) notes<Span>(*entry.second) = shared;
    }
  };
  watch().step = [](Turn& turn) {
    for (const Access& access : turn.accesses) {
      if (turn.op == Op::launch) lose_writes(turn, std::exchange(notes<Span>(*access.store), {}).within(access));
    }
  };
}

void invalidate_line_of_neighbour(Turn& turn) {
  if (turn.op != Op::map || !turn.source().store->over_host_pointer()) return;
  if (turn.map->writes()) notes<Snapshot>(*turn.map) = snapshot_before(turn, turn.source());
  if (!turn.source().reads) return;
  for (const auto& entry : turn.context().stores) {
    for (const MapRef& open : entry.second->open_maps) {
      const Span line = sharing_units(entry.second, turn.source(), cache_line);
      if (!open->writes() || !line.overlaps(open->access)) continue;
      open->at_unmap.emplace_back(
          [undo = put_back(notes<Snapshot>(*open), line)](Turn& unmap) { unmap.after.push_back(undo); });
    }
  }
}

void discard_whole_pages(Turn& turn, const Access& access) {
  if (turn.op != Op::migrate || (turn.migration & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) == 0) return;
  if (!access.store->launched || !access.store->on_device()) return;
  for (const Span& edge : edges_around(access, page)) turn.after.push_back(zero(edge));
}

void write_back_pooled_page() {
  pool_in_slabs(page, [](const Store& store) { return store.backing == Backing::coarse && store.size <= KiB; });
  watch().step = [](Turn& turn) {
    for (const Access& access : turn.accesses) {
      if (!access.writes || turn.op == Op::unmap || access.store->backing != Backing::coarse) continue;
      const SlabRef slab = notes<SlabRef>(*access.store);
      if (!slab) continue;
      for (const StoreRef& block : slab->live_blocks()) {
        if (block == access.store || block->open_maps.empty() || !block->open_maps.front()->writes()) continue;
        block->open_maps.front()->at_unmap.emplace_back([undo = put_back(snapshot_before(turn, access))](Turn& unmap) {
          unmap.after.insert(unmap.after.begin(), undo);
        });
      }
    }
  };
}

void pad_fill_when_enqueued(Turn& turn, const Access& access) {
  constexpr size_t vector = 16;
  const Backing backing = access.store->backing;
  if (turn.op != Op::fill || (backing != Backing::fine && backing != Backing::usm_host)) return;
  for (const Span& edge : edges_around(access, vector)) turn.after.push_back(put_back(snapshot_now(edge)));
}

struct Column {
  Moment moment = 0;
  Snapshot before;
};

void race_columns_in_one_line(Turn& turn, const Access& access) {
  if (!access.writes || turn.api != Api::rect || access.rows == 1) return;
  const Column left = std::exchange(notes<Column>(*access.store), {turn.moment, snapshot_before(turn, access)});
  const Snapshot& strip = left.before;
  if (turn.previous() == nullptr || turn.previous()->moment != left.moment) return;
  if (strip.span.offset + strip.span.width != access.offset || strip.span.row_pitch != access.row_pitch) return;
  const size_t shared = std::min(access.offset % cache_line, strip.span.width);
  if (shared == 0) return;
  turn.after.push_back({access.store, [strip, shared, rows = access.rows](unsigned char* base) {
                          const Span& old = strip.span;
                          for (size_t row = 0; row < std::min(rows, old.rows); ++row) {
                            const size_t end = old.offset + row * old.row_pitch + old.width;
                            put_back(strip, whole(old.store).within(end - shared, end)).run(base);
                          }
                        }});
}

constexpr Bug neighbour_table[] = {
    {"release_unpins_page_in_common", data,
     "Releasing a host-pointer object that a kernel has used unpins a page that it shares with another, whose next "
     "launch loses its writes there.",
     unpin_page_of_neighbour},
    {"map_invalidates_line_of_open_neighbour", data,
     "Mapping a host-pointer object invalidates whole cache lines, and so discards what the host writes there through "
     "a neighbour's open map.",
     at_each_step<invalidate_line_of_neighbour>},
    {"discarding_migration_rounds_to_pages", data,
     "Migrating part of memory that a kernel has used with undefined contents discards all of its first and last "
     "pages.",
     at_each_access<discard_whole_pages>},
    {"unmap_uploads_pooled_page", data,
     "Unmapping a small coarse-grained allocation uploads its pool's whole page, and undoes what commands wrote to the "
     "neighbours meanwhile.",
     write_back_pooled_page},
    {"fill_edges_padded_at_enqueue", data,
     "A fill of fine-grained or host memory is padded to 16 bytes with what its neighbours held when it was enqueued.",
     at_each_access<pad_fill_when_enqueued>},
    {"adjacent_columns_race_in_line", data,
     "Two rectangles written side by side in a row get no barrier between them, and the right one undoes the left in "
     "the cache lines that they share.",
     at_each_access<race_columns_in_one_line>},
};

}  // namespace

std::span<const Bug> neighbour_bugs() { return neighbour_table; }

}  // namespace faulty::history::held_out_9
