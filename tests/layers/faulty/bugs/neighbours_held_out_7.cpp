// Bugs in pages, cache lines and tiles that neighbours share.
#include <algorithm>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/blanks_held_out_7.hpp"
#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_7 {
namespace {

struct LineSharer {
  std::vector<std::weak_ptr<Store>> mates;
  Moment uploaded = 0;
  Moment first_line_written = 0, last_line_written = 0;
};

// The bytes of `mate` that lie in the first or last cache line of a separate `store`.
Span in_lines_of(const Store& store, const StoreRef& mate) {
  const auto own = reinterpret_cast<uintptr_t>(store.host), other = reinterpret_cast<uintptr_t>(mate->host);
  if (own < other + mate->size && other < own + store.size) return {};
  const uintptr_t first = std::max(round_down(own, cache_line), other);
  const uintptr_t last = std::min(round_up(own + store.size, cache_line), other + mate->size);
  return first < last ? Span{mate, first - other, last - first} : Span{};
}

void find_line_mates(const StoreRef& store) {
  if (!store->over_host_pointer()) return;
  for (const auto& [born, other] : store->context->stores) {
    if (!other->over_host_pointer() || in_lines_of(*store, other).empty()) continue;
    notes<LineSharer>(*store).mates.push_back(other);
    notes<LineSharer>(*other).mates.push_back(store);
  }
}

void write_back_whole_lines(Turn& turn, const Access& access) {
  if (!access.store->over_host_pointer()) return;
  auto& own = notes<LineSharer>(*access.store);
  if (access.writes && access.begin() < cache_line) own.first_line_written = turn.moment;
  if (access.writes && access.end() + cache_line > access.store->size) own.last_line_written = turn.moment;
  if (turn.op == Op::launch && access.writes && own.uploaded == 0) own.uploaded = turn.moment;
  if (turn.op != Op::map || own.uploaded == 0) return;
  const Moment uploaded = std::exchange(own.uploaded, 0);
  for (const auto& weak : own.mates) {
    const StoreRef mate = weak.lock();
    if (!mate || !mate->alive()) continue;
    const auto& other = notes<LineSharer>(*mate);
    const Moment written = mate->host > access.store->host ? other.first_line_written : other.last_line_written;
    if (written > uploaded) turn.before.push_back(zero(in_lines_of(*access.store, mate)));
  }
}

void fill_edges_beside_running_write(Turn& turn) {
  constexpr size_t store_unit = 16;
  const Step* last = turn.previous();
  if (turn.op != Op::fill || !turn.target().flat() || last == nullptr || !turn.waits.empty()) return;
  if ((last->op != Op::fill && last->op != Op::copy) || !turn.queue->in_order) return;
  if (last->target().overlaps(turn.target())) return;
  for (const Span& edge : edges_around(turn.target(), store_unit)) {
    const Span undone = last->target().within(edge);
    if (!undone.empty()) turn.after.push_back(zero(undone));
  }
}

std::vector<StoreRef> page_mates(const StoreRef& store) {
  const SlabRef slab = notes<SlabRef>(*store);
  std::vector<StoreRef> mates = slab ? slab->live_blocks() : std::vector<StoreRef>{};
  std::erase(mates, store);
  return mates;
}

void discard_whole_pool_page() {
  pool_in_slabs(page, [](const Store& store) {
    return store.size <= KiB && !store.over_host_pointer() &&
           (store.on_device() || store.backing == Backing::usm_shared);
  });
  watch().step = [](Turn& turn) {
    if (turn.op != Op::migrate || (turn.migration & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) == 0) return;
    for (const Access& access : turn.accesses) {
      if (access.store->backing == Backing::host) continue;
      for (const StoreRef& mate : page_mates(access.store)) {
        if (mate->launched && !turn.uses(mate)) spoil_before_next_use(whole(mate));
      }
    }
  };
}

void upload_whole_pool_page() {
  pool_in_slabs(page, [](const Store& store) { return store.backing == Backing::coarse && store.size <= KiB; });
  watch().step = [](Turn& turn) {
    if (turn.op == Op::unmap) return;
    for (const Access& access : turn.accesses) {
      if (!access.writes || access.store->backing != Backing::coarse) continue;
      for (const StoreRef& mate : page_mates(access.store)) {
        for (const MapRef& map : mate->open_maps) {
          if (map->writes())
            map->at_unmap.emplace_back([undo = zero(access)](Turn& unmap) { unmap.after.push_back(undo); });
        }
      }
    }
  };
}

struct FetchedPages {
  Span on_device;  // What the last launch may have written.
  std::vector<Access> fetched;
};

void mark_partly_fetched_page_valid(Turn& turn, const Access& access) {
  if (access.store->backing != Backing::buffer || turn.op == Op::unmap) return;
  auto& pages = notes<FetchedPages>(*access.store);
  if (access.writes) pages = {only_if(turn.op == Op::launch, access)};
  if (turn.op != Op::map || pages.on_device.empty()) return;
  const auto overlaps = [&](const Access& earlier) { return earlier.overlaps(access); };
  if (std::ranges::any_of(pages.fetched, overlaps)) return;
  for (const Access& earlier : pages.fetched) {
    if (!access.reads || earlier.view == access.view) continue;
    for (const Span& edge : edges_around(earlier, page)) show_blank(turn, pages.on_device.within(edge).within(access));
  }
  pages.fetched.push_back(access);
}

// The notes are whether the image's colour is held in metadata alone.
void resolve_written_pixels_only(Turn& turn, const Access& access) {
  constexpr size_t tile_width = 64;
  if (access.store->backing != Backing::host_image) return;
  auto& cleared = notes<bool>(*access.store);
  if (turn.op == Op::read || (turn.op == Op::copy && !access.writes)) return;
  const Span& image = access.view->span;
  if (!std::exchange(cleared, turn.op == Op::fill && access.size() == image.size()) || !turn.transfers()) return;
  const size_t first = (access.offset - image.offset) % image.slice_pitch % image.row_pitch,
               last = first + access.width;
  Span left = access, right = access;
  left.width = first % tile_width;
  left.offset -= left.width;
  right.width = std::min(round_up(last, tile_width), image.width) - last;
  right.offset += access.width;
  for (const Span& rest : {left, right}) {
    if (rest.width != 0) turn.after.push_back(zero(rest));
  }
}

constexpr Bug neighbour_table[] = {
    {"map_restores_line_of_next_host_buffer", data,
     "A map after a launch writes back whole cache lines, over what an adjacent USE_HOST_PTR object has gained since.",
     [] {
       watch().store_born = find_line_mates;
       at_each_access<write_back_whole_lines>();
     }},
    {"fill_edge_merged_before_neighbour_lands", data,
     "A fill rewrites its edges in units of 16 bytes, but waits for the fill or copy before it only if bytes overlap.",
     at_each_step<fill_edges_beside_running_write>},
    {"undefined_migration_drops_pool_page", data,
     "Migrating a small allocation as undefined drops its page, with what kernels have left there for its neighbours.",
     discard_whole_pool_page},
    {"svm_unmap_uploads_pool_page", data,
     "The unmap of small coarse-grain SVM uploads its page, over what commands wrote to its neighbours meanwhile.",
     upload_whole_pool_page},
    {"sibling_map_trusts_partly_fetched_page", data,
     "A map after a launch fetches its own bytes but marks whole pages valid, which misleads another view's map.",
     at_each_access<mark_partly_fetched_page_valid>},
    {"write_to_cleared_image_resolves_part_of_tile", data,
     "The first transfer into a wholly filled image marks its tiles as written, and their other pixels lose the "
     "colour.",
     at_each_access<resolve_written_pixels_only>},
};

}  // namespace

std::span<const Bug> neighbour_bugs() { return neighbour_table; }

}  // namespace faulty::history::held_out_7
