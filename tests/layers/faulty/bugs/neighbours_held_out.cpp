// Bugs in pages, cache lines and words that belong to more than one owner.
#include <algorithm>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out {
namespace {

void miss_unpinned_page(Turn& turn, const Access& access) {
  if (turn.op == Op::launch) hide(turn, notes<Span>(*access.store).within(access));
}

void unpin_pages_of_neighbours() {
  at_each_access<miss_unpinned_page>();
  watch().store_died = [](const StoreRef& gone) {
    if (!gone->over_host_pointer()) return;
    const auto address = reinterpret_cast<uintptr_t>(gone->host);
    const uintptr_t first = round_down(address, page), last = round_up(address + gone->size, page);
    for (const auto& [born, store] : gone->context->stores) {
      const auto base = reinterpret_cast<uintptr_t>(store->host);
      if (!store->over_host_pointer() || !store->launched || base >= last || base + store->size <= first) continue;
      notes<Span>(*store) = whole(store).within(std::max(first, base) - base, last - base);
    }
  };
}

void refresh_whole_pages(Turn& turn, const Access& access) {
  if (turn.op != Op::map || !access.flat() || !access.store->on_device() || access.size() == access.store->size) return;
  for (const Span& edge : edges_around(access, page)) {
    for (const MapRef& other : access.store->open_maps) {
      const Snapshot& on_device = notes<Snapshot>(*other);
      if (access.reads && on_device.span.overlaps(edge)) turn.before.push_back(put_back(on_device, edge));
    }
  }
  if (turn.map->writes()) notes<Snapshot>(*turn.map) = snapshot_before(turn, access);
}

void pad_to_lines_at_enqueue(Turn& turn, const Access& access) {
  if (!access.writes || (turn.op != Op::fill && !turn.transfers()) || !access.flat()) return;
  if (!access.store->allocation || access.store->on_device()) return;
  for (const Span& edge : edges_around(access, cache_line)) {
    const auto changes_it = [&](const QueueRef& queue) {
      return queue->latest([&](const Step& step) { return step.writes_to(edge); }) != nullptr;
    };
    if (std::ranges::none_of(turn.context().queues, changes_it)) turn.after.push_back(put_back(snapshot_now(edge)));
  }
}

void write_back_pages_of_image(Turn& turn, const Access& access) {
  if (access.form() != Form::image || !access.view->parent) return;
  auto& shadow = notes<std::vector<Snapshot>>(*access.view);
  if (shadow.empty()) {
    for (const Span& edge : edges_around(access.view->span, page)) shadow.push_back(snapshot_before(turn, edge));
  } else if (access.writes && turn.op != Op::launch) {
    for (const Snapshot& edge : shadow) turn.after.push_back(put_back(edge));
  }
}

void take_rights_of_neighbour(Turn& turn, const Access& access) {
  const SlabRef slab = notes<SlabRef>(*access.store);
  const Step* previous = turn.previous();
  if (!slab || turn.op != Op::launch || !access.writes || previous == nullptr || previous->op != Op::launch) return;
  const auto first = std::ranges::find_if(previous->accesses, [&](const Access& other) {
    return other.store->alive() && notes<SlabRef>(*other.store) == slab;
  });
  if (first != previous->accesses.end() && !first->writes && first->store != access.store) lose_writes(turn, access);
}

void list_pool_once_in_batch() {
  pool_in_slabs(64 * KiB, [](const Store& store) {
    return store.on_device() && !store.over_host_pointer() && store.size <= page;
  });
  at_each_access<take_rights_of_neighbour>();
}

void send_gaps_with_rectangle(Turn& turn) {
  const Step* previous = turn.previous();
  if (turn.op != Op::write || turn.api != Api::rect || turn.target().flat() || previous == nullptr) return;
  if (previous->op == Op::write && previous->target().overlaps(turn.target()))
    turn.before.push_back(zero(previous->target().within(turn.target())));
}

constexpr Bug neighbour_table[] = {
    {"release_unpins_page_of_neighbour", data,
     "Releasing host-pointer memory unpins its pages, also for a neighbour in the same page that a kernel has used.",
     unpin_pages_of_neighbours},
    {"map_refreshes_page_of_open_map", data,
     "A map fetches whole pages, over what the host has written to an open map beside it.",
     at_each_access<refresh_whole_pages>},
    {"transfer_pads_lines_at_enqueue", data,
     "A fill or copy into memory that the host shares is padded to whole lines when enqueued, and undoes the host's "
     "later stores.",
     at_each_access<pad_to_lines_at_enqueue>},
    {"image_shadow_writes_back_whole_pages", data,
     "A write to an image over part of a buffer puts back the rest of its pages as they were at its first use.",
     at_each_access<write_back_pages_of_image>},
    {"pooled_memory_takes_rights_of_neighbour", data,
     "Memory of up to a page is pooled, and is read-only for a launch right behind one that used a read-only "
     "neighbour.",
     list_pool_once_in_batch},
    {"rect_write_undoes_write_between_rows", data,
     "A rectangular write sends the gaps between its rows too, as they were before the pending write ahead of it.",
     at_each_step<send_gaps_with_rectangle>},
};

}  // namespace

std::span<const Bug> neighbour_bugs() { return neighbour_table; }

}  // namespace faulty::history::held_out
