// Bugs that reach the bytes which share a row, a page or a cache line with those meant.
#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_5 {
namespace {

void write_back_whole_image_rows() {
  widen_write_backs([](const Access& access) {
    if (access.form() != Form::image || access.view->span.flat()) return Span{};
    const Span& image = access.view->span;
    return image.within(image.offset + round_down(access.begin() - image.offset, image.row_pitch),
                        image.offset + round_up(access.end() - image.offset, image.row_pitch));
  });
}

void scrub_by_size_class() {
  pool_in_slabs(64 * KiB, [](const Store& store) { return store.backing == Backing::coarse && store.size <= page; });
  watch().store_died = [](const StoreRef& store) {
    const SlabRef slab = notes<SlabRef>(*store);
    const size_t room = round_up(store->size, slab_alignment), scrubbed = std::bit_ceil(store->size);
    if (!slab || !store->launched || scrubbed <= room) return;
    const auto own = std::ranges::find_if(slab->blocks, [&](const auto& block) { return block.lock() == store; });
    if (own == slab->blocks.end() || own + 1 == slab->blocks.end()) return;
    if (const StoreRef next = own[1].lock()) spoil_before_next_use(whole(next).within(0, scrubbed - room));
  };
}

void discard_whole_pages(Turn& turn, const Access& access) {
  if (turn.op != Op::migrate || (turn.migration & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) == 0) return;
  if (!access.store->launched) return;
  for (const Span& edge : edges_around(access, page)) turn.after.push_back(zero(edge));
}

struct MergeLine {
  Span line{nullptr, 0, 0};
  Snapshot stale;
};

void merge_into_stale_line(Turn& turn, const Access& access) {
  if (!access.writes || !access.store->on_device()) return;
  auto& merge = notes<MergeLine>(*access.store);
  const size_t start = round_down(access.begin(), cache_line);
  if (turn.op == Op::write && access.flat() && access.size() < cache_line && access.end() <= start + cache_line) {
    const Span line = whole(access.store).within(start, start + cache_line);
    if (!merge.stale.span.empty() && line.same_bytes(merge.line)) {
      for (const Span& edge : edges_around(access, cache_line)) turn.after.push_back(put_back(merge.stale, edge));
    }
    merge = {line, {}};
  } else if (turn.op != Op::launch) {
    merge = {};
  } else if (merge.stale.span.empty() && access.overlaps(merge.line)) {
    merge.stale = snapshot_before(turn, merge.line);
  }
}

void unpin_shared_host_page() {
  watch().store_died = [](const StoreRef& dead) {
    if (!dead->over_host_pointer() || !dead->launched) return;
    const auto address = [](const StoreRef& store) { return reinterpret_cast<uintptr_t>(store->host); };
    const size_t first = round_down(address(dead), page), last = round_up(address(dead) + dead->size, page);
    for (const auto& [born, store] : dead->context->stores) {
      if (!store->over_host_pointer() || !store->launched || address(store) >= last) continue;
      const Span unpinned = whole(store).within(first - std::min<size_t>(first, address(store)), last - address(store));
      if (!unpinned.empty()) notes<Span>(*store) = unpinned;
    }
  };
  watch().step = [](Turn& turn) {
    if (turn.op != Op::launch) return;
    for (const Access& access : turn.accesses) hide(turn, std::exchange(notes<Span>(*access.store), {}).within(access));
  };
}

void invalidate_line_of_earlier_read(Turn& turn) {
  const auto downloads = [](const Step& step) {
    return step.op == Op::read && step.source().store->on_device() && step.target().flat() &&
           step.target().store->backing == Backing::host;
  };
  const Step* last = turn.previous();
  if (last == nullptr || !turn.queue->in_order || !downloads(turn) || !downloads(*last)) return;
  const Access& earlier = last->target();
  const size_t start = turn.target().address(), line = round_down(start, cache_line);
  const size_t end = earlier.address() + earlier.size();
  if (end <= line || end > start) return;
  turn.after.push_back(zero(earlier.beyond(line - std::min<size_t>(line, earlier.address()))));
}

constexpr Bug neighbour_list[] = {
    {"image_unmap_returns_full_rows", data, "an image's unmap writes back whole rows, and undoes a map beside it",
     write_back_whole_image_rows},
    {"free_scrubs_size_class", data,
     "freeing a small SVM block that a kernel used scrubs a power of two, into the next block", scrub_by_size_class},
    {"discard_rounds_out_to_pages", data,
     "a migration that discards part of memory that a kernel used discards whole pages",
     at_each_access<discard_whole_pages>},
    {"merge_line_outlives_launch", data,
     "a second write to part of a cache line restores the rest as it was before a launch",
     at_each_access<merge_into_stale_line>},
    {"release_unpins_neighbours_page", data,
     "releasing a buffer over host memory unpins a page that another one shares", unpin_shared_host_page},
    {"download_invalidates_earlier_tail", data,
     "a read discards what the pending read before it put in the same host cache line",
     at_each_step<invalidate_line_of_earlier_read>},
};

}  // namespace

std::span<const Bug> neighbour_bugs() { return neighbour_list; }

}  // namespace faulty::history::held_out_5
