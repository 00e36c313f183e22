// Bugs that come from handling a whole page or cache line for the sake of some of its bytes.
#include <algorithm>
#include <bit>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_3 {
namespace {

struct CopiedEnds {
  Moment moment = 0;
  std::vector<Snapshot> older;
};

// Copies to disjoint bytes get no barrier between them, and each writes its first and last line whole.
void overlap_copies_that_share_a_line(Turn& turn) {
  if (turn.op != Op::copy || !turn.target().flat() || !turn.target().store->on_device()) return;
  const Access& target = turn.target();
  auto& ends = notes<CopiedEnds>(*target.store);
  const Step* last = turn.previous();
  if (last != nullptr && last->moment == ends.moment && !last->writes_to(target) && !last->writes_to(turn.source())) {
    for (const Span& edge : edges_around(target, cache_line)) {
      for (const Snapshot& older : ends.older) turn.after.push_back(put_back(older, edge));
    }
  }
  ends = {turn.moment,
          {snapshot_before(turn, target.within(0, round_up(target.begin(), cache_line))),
           snapshot_before(turn, target.within(round_down(target.end(), cache_line), SIZE_MAX))}};
}

void write_back_sub_buffers_by_page(Turn& turn, const Access& access) {
  if (turn.op != Op::launch || access.form() != Form::sub_buffer || !access.writes) return;
  for (const QueueRef& queue : turn.context().queues) {
    const Step* other = queue->latest([&](const Step& step) { return step.uses(access.store); });
    if (queue == turn.queue || other == nullptr || other->op != Op::launch) continue;
    for (const Access& sibling : other->accesses) {
      if (!sibling.writes || sibling.overlaps(access)) continue;
      for (const Span& edge : edges_around(access, page)) {
        if (edge.overlaps(sibling)) spoil_before_next_use(edge.within(sibling));
      }
    }
  }
}

void unpin_pages_without_counting() {
  using Unpinned = std::vector<Span>;
  watch().store_died = [](const StoreRef& dead) {
    if (!dead->over_host_pointer() || !dead->launched) return;
    const auto start = reinterpret_cast<uintptr_t>(dead->host);
    const uintptr_t first = round_down(start, page), last = round_up(start + dead->size, page);
    for (const auto& [born, store] : dead->context->stores) {
      const auto base = reinterpret_cast<uintptr_t>(store->host);
      if (!store->over_host_pointer() || !store->launched || base >= last || base + store->size <= first) continue;
      notes<Unpinned>(*store).push_back(whole(store).within(std::max(first, base) - base, last - base));
    }
  };
  watch().step = [](Turn& turn) {
    if (turn.op != Op::launch) return;
    for (const Access& access : turn.accesses) {
      for (const Span& span : notes<Unpinned>(*access.store)) hide(turn, span.within(access));
    }
  };
}

void keep_one_mapped_flag_per_page() {
  pool_in_slabs(page, [](const Store& store) { return store.backing == Backing::coarse && store.size <= page / 2; });
  watch().step = [](Turn& turn) {
    if (turn.op != Op::unmap) return;
    const SlabRef slab = notes<SlabRef>(*turn.source().store);
    if (!slab) return;
    for (const StoreRef& neighbour : slab->live_blocks()) {
      if (neighbour == turn.source().store) continue;
      for (const MapRef& map : neighbour->open_maps) {
        if (!map->writes() || !map->at_unmap.empty()) continue;
        map->at_unmap.emplace_back(
            [undo = put_back(snapshot_now(map->access))](Turn& unmap) { unmap.after.push_back(undo); });
      }
    }
  };
}

void scrub_freed_block_by_size_class() {
  pool_in_slabs(64 * KiB, [](const Store& store) {
    return store.on_device() && !store.over_host_pointer() && store.size <= page;
  });
  watch().store_died = [](const StoreRef& dead) {
    const SlabRef slab = notes<SlabRef>(*dead);
    const size_t room = round_up(dead->size, slab_alignment);
    // A block that no kernel has seen needs no scrubbing.
    if (!slab || !dead->launched || std::bit_ceil(room) == room) return;
    auto place = std::ranges::find_if(slab->blocks, [&](const auto& block) { return block.lock() == dead; });
    const StoreRef next = ++place == slab->blocks.end() ? nullptr : place->lock();
    if (next) spoil_before_next_use(whole(next).within(0, std::bit_ceil(room) - room));
  };
}

// The bytes that pad a command to whole lines are read from shared memory when it is enqueued.
void pad_lines_at_enqueue(Turn& turn) {
  if (turn.op != Op::fill && turn.op != Op::write) return;
  const Access& target = turn.target();
  const Backing backing = target.store->backing;
  if ((backing != Backing::fine && backing != Backing::usm_host) || !target.flat() || !target.store->launched) return;
  for (const Span& edge : edges_around(target, cache_line)) {
    if (turn.queue->latest([&](const Step& step) { return step.writes_to(edge); }) == nullptr)
      turn.after.push_back(put_back(snapshot_now(edge)));
  }
}

constexpr Bug neighbour_family[] = {
    {"copies_in_a_row_fight_over_a_line", data,
     "of two queued copies that end and begin in one cache line, the second undoes the first's bytes in it",
     at_each_step<overlap_copies_that_share_a_line>},
    {"siblings_in_two_queues_fight_over_a_page", data,
     "kernels pending in two queues on sub-buffers that share a page leave only the later one's part of it",
     at_each_access<write_back_sub_buffers_by_page>},
    {"release_unpins_page_of_other_buffer", data,
     "releasing USE_HOST_PTR memory unpins its pages, also for kernels on a live neighbour in one of them",
     unpin_pages_without_counting},
    {"unmap_closes_all_maps_in_the_page", data,
     "the unmap of a small SVM allocation ends the maps of its page, so later writes to a neighbour are lost",
     keep_one_mapped_flag_per_page},
    {"scrub_runs_into_next_block", data,
     "a small pooled block that a kernel used is scrubbed up to a power of two when freed, into its neighbour",
     scrub_freed_block_by_size_class},
    {"line_padding_undoes_host_store", data,
     "a queued fill or write of host-shared memory that kernels use undoes later host stores in its end lines",
     at_each_step<pad_lines_at_enqueue>},
};

}  // namespace

std::span<const Bug> neighbour_bugs() { return neighbour_family; }

}  // namespace faulty::history::held_out_3
