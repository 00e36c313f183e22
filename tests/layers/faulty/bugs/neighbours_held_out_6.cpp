// Bugs in pages, cache lines and words that belong to more than one owner.
#include <algorithm>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_6 {
namespace {

void miss_unpinned_pages(Turn& turn, const Access& access) {
  if (turn.op != Op::launch) return;
  for (const Span& unpinned : notes<std::vector<Span>>(*access.store)) hide(turn, access.within(unpinned));
}

// Pins are not counted.
void unpin_pages_of_neighbours() {
  at_each_access<miss_unpinned_pages>();
  watch().store_died = [](const StoreRef& store) {
    if (!store->over_host_pointer() || !store->launched) return;
    const auto address = reinterpret_cast<uintptr_t>(store->host);
    const uintptr_t begin = round_down(address, page), end = round_up(address + store->size, page);
    for (const auto& [born, other] : store->context->stores) {
      const auto start = reinterpret_cast<uintptr_t>(other->host);
      if (!other->over_host_pointer() || !other->launched || start >= end || start + other->size <= begin) continue;
      notes<std::vector<Span>>(*other).push_back(whole(other).within(std::max(begin, start) - start, end - start));
    }
  };
}

void refresh_whole_pages_at_map(Turn& turn, const Access& access) {
  const bool in_place = access.store->over_host_pointer() || access.store->backing == Backing::coarse;
  if (turn.op != Op::map || !in_place || !access.flat()) return;
  if (turn.map->writes()) notes<Snapshot>(*turn.map) = snapshot_before(turn, access);
  if (!access.reads) return;
  for (const MapRef& open : access.store->open_maps) {
    for (const Span& edge : edges_around(access, page)) {
      if (open->writes() && open->access.overlaps(edge)) turn.after.push_back(put_back(notes<Snapshot>(*open), edge));
    }
  }
}

void share_page_between_launches(Turn& turn, const Access& access) {
  if (turn.op != Op::launch || !access.writes || access.form() != Form::sub_buffer || !turn.waits.empty()) return;
  for (const QueueRef& queue : turn.context().queues) {
    if (queue == turn.queue) continue;
    const Step* launch =
        queue->latest([&](const Step& step) { return step.op == Op::launch && step.uses(access.store); });
    if (launch == nullptr) continue;
    for (const Access& other : launch->accesses) {
      if (!other.writes || other.overlaps(access)) continue;
      for (const Span& edge : edges_around(other, page)) lose_writes(turn, access.within(edge));
    }
  }
}

bool has_pending_user(const StoreRef& store) {
  return std::ranges::any_of(store->context->queues, [&](const QueueRef& queue) {
    return queue->latest([&](const Step& step) { return step.uses(store); }) != nullptr;
  });
}

// The device takes the bytes that `borrowed` returns along with a command's own, and gives them back as it found them.
template <std::vector<Span> (*borrowed)(const Turn&, const Access&)>
void give_back_borrowed_bytes() {
  static auto& loans = *new std::vector<std::pair<Moment, Snapshot>>;
  watch().step = [](Turn& turn) {
    std::erase_if(
        loans, [&](const auto& loan) { return !loan.second.span.store->alive() || turn.uses(loan.second.span.store); });
    for (const Access& access : turn.accesses) {
      for (const Span& span : borrowed(turn, access)) {
        if (!has_pending_user(span.store)) loans.emplace_back(turn.moment, snapshot_now(span));
      }
    }
  };
  watch().waited = [](const Step& step) {
    for (const auto& [moment, snapshot] : loans) {
      const StoreRef& store = snapshot.span.store;
      if (moment == step.moment && store->alive()) put_back(snapshot).run(store->host);
    }
    std::erase_if(loans, [&](const auto& loan) { return loan.first == step.moment; });
  };
}

std::vector<Span> rest_of_pooled_page(const Turn& turn, const Access& access) {
  std::vector<Span> rest;
  const SlabRef slab = notes<SlabRef>(*access.store);
  if (turn.op != Op::launch || !slab) return rest;
  for (const StoreRef& neighbour : slab->live_blocks()) {
    if (!turn.uses(neighbour)) rest.push_back(whole(neighbour));
  }
  return rest;
}

void migrate_pooled_page_as_one() {
  pool_in_slabs(page, [](const Store& store) { return store.backing == Backing::usm_shared && store.size <= KiB; });
  give_back_borrowed_bytes<rest_of_pooled_page>();
}

std::vector<Span> rest_of_written_lines(const Turn& turn, const Access& access) {
  const bool shared = access.store->backing == Backing::fine || access.store->backing == Backing::usm_host;
  if (!shared || !access.writes || turn.blocking || (turn.op != Op::fill && turn.op != Op::copy)) return {};
  return edges_around(access, cache_line);
}

void retile_from_before_last_write(Turn& turn) {
  constexpr size_t tile_rows = 8;
  if (turn.op != Op::write || turn.api != Api::image || turn.target().view->span.rows == 1) return;
  const Access& own = turn.target();
  auto& [written_at, untouched] = notes<std::pair<Moment, Snapshot>>(*own.store);
  if (turn.previous() != nullptr && turn.previous()->moment == written_at && turn.queue->in_order) {
    const size_t first = own.view->span.offset, band = tile_rows * own.row_pitch;
    const Span tiles = whole(own.store).within(first + round_down(own.begin() - first, band),
                                               first + round_up(own.end() - first, band));
    turn.before.push_back(put_back(untouched, tiles));
  }
  written_at = turn.moment;
  untouched = turn.blocking ? Snapshot{} : snapshot_before(turn, own);
}

constexpr Bug neighbour_table[] = {
    {"release_unpins_page_of_live_neighbour", data,
     "Releasing host-pointer memory that a kernel used unpins a page that it shares with other such memory.",
     unpin_pages_of_neighbours},
    {"map_refreshes_page_under_open_map", data,
     "A map of host-pointer memory or coarse SVM fetches whole pages, over the stores made to an open map beside it.",
     at_each_access<refresh_whole_pages_at_map>},
    {"launches_on_siblings_share_page", data,
     "Of pending launches from two queues on sub-buffers that meet inside a page, the first writes it back last.",
     at_each_access<share_page_between_launches>},
    {"pooled_shared_page_undoes_host_store", data,
     "Shared USM of up to 1 KiB shares pages, and a launch on one undoes the host's stores to another meanwhile.",
     migrate_pooled_page_as_one},
    {"written_line_undoes_host_store_beside", data,
     "A fill or copy into fine SVM or host USM writes back whole cache lines, over the host's stores meanwhile.",
     give_back_borrowed_bytes<rest_of_written_lines>},
    {"image_writes_share_band_of_tiles", data,
     "An image write rebuilds its bands of 8 rows from the pixels as they were before the pending write ahead of it.",
     at_each_step<retile_from_before_last_write>},
};

}  // namespace

std::span<const Bug> neighbour_bugs() { return neighbour_table; }

}  // namespace faulty::history::held_out_6
