// Bugs that harm the bytes next door, in the same page or cache line.
#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_4 {
namespace {

void refresh_mapped_sibling(Turn& turn, const Access& access) {
  if (access.form() != Form::sub_buffer) return;
  if (turn.op == Op::map && turn.map->writes()) notes<Snapshot>(*turn.map) = snapshot_before(turn, access);
  if (turn.map || !access.writes) return;
  for (const MapRef& map : access.store->open_maps) {
    if (!map->writes() || map->access.form() != Form::sub_buffer || map->access.view == access.view) continue;
    for (const Span& edge : edges_around(access, page)) {
      if (!edge.overlaps(map->access)) continue;
      map->at_unmap.emplace_back(
          [undo = put_back(notes<Snapshot>(*map), edge)](Turn& unmap) { unmap.after.push_back(undo); });
    }
  }
}

bool packed_on_device(const Store& store) {
  return store.on_device() && !store.over_host_pointer() && store.size <= page / 2;
}

std::vector<StoreRef> slab_mates(const StoreRef& store) {
  const SlabRef& slab = notes<SlabRef>(*store);
  std::vector<StoreRef> mates = slab ? slab->live_blocks() : std::vector<StoreRef>{};
  std::erase(mates, store);
  return mates;
}

void discard_whole_page(Turn& turn, const Access& access) {
  if (turn.op != Op::migrate || (turn.migration & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) == 0) return;
  if (access.size() != access.store->size) return;
  for (const StoreRef& mate : slab_mates(access.store)) spoil_before_next_use(whole(mate));
}

void close_whole_page(Turn& turn, const Access& access) {
  if (turn.op != Op::unmap || access.store->backing != Backing::coarse) return;
  for (const StoreRef& mate : slab_mates(access.store)) {
    for (const MapRef& map : mate->open_maps) {
      if (!map->writes() || std::exchange(notes<bool>(*map), true)) continue;
      map->at_unmap.emplace_back(
          [undo = put_back(snapshot_now(map->access))](Turn& unmap) { unmap.after.push_back(undo); });
    }
  }
}

template <void (*bug)(Turn&, const Access&)>
void in_packed_pages() {
  pool_in_slabs(page, packed_on_device);
  at_each_access<bug>();
}

void scrub_size_class() {
  pool_in_slabs(64 * KiB, packed_on_device);
  watch().store_died = [](const StoreRef& store) {
    const SlabRef& slab = notes<SlabRef>(*store);
    if (!slab || !store->launched) return;
    const size_t room = round_up(store->size, slab_alignment), scrubbed = std::bit_ceil(store->size);
    auto next = std::ranges::find_if(slab->blocks, [&](const auto& block) { return block.lock() == store; });
    if (scrubbed <= room || next == slab->blocks.end() || ++next == slab->blocks.end()) return;
    if (const StoreRef victim = next->lock()) spoil_before_next_use(whole(victim).within(0, scrubbed - room));
  };
}

void unpin_shared_pages() {
  watch().store_died = [](const StoreRef& store) {
    if (!store->over_host_pointer() || !store->launched) return;
    const auto start = reinterpret_cast<uintptr_t>(store->host);
    const uintptr_t first = round_down(start, page), last = round_up(start + store->size, page);
    for (const auto& [born, other] : store->context->stores) {
      const auto base = reinterpret_cast<uintptr_t>(other->host);
      if (!other->over_host_pointer() || !other->launched || base >= last || base + other->size <= first) continue;
      notes<std::vector<Span>>(*other).push_back(whole(other).within(std::max(first, base) - base, last - base));
    }
  };
  watch().step = [](Turn& turn) {
    if (turn.op != Op::launch) return;
    for (const Access& access : turn.accesses) {
      for (const Span& unpinned : notes<std::vector<Span>>(*access.store)) hide(turn, access.within(unpinned));
    }
  };
}

bool writes_one_run(const Step& step) { return (step.transfers() || step.op == Op::fill) && step.target().flat(); }

void write_back_whole_lines(Turn& turn) {
  if (!writes_one_run(turn) || !turn.target().store->allocation || !turn.waits.empty()) return;
  for (const Span& edge : edges_around(turn.target(), cache_line)) {
    for (const QueueRef& queue : turn.context().queues) {
      if (queue == turn.queue) continue;
      const Step* rival = queue->latest([&](const Step& step) { return step.writes_to(edge); });
      if (rival != nullptr && writes_one_run(*rival)) spoil_before_next_use(edge.within(rival->target()));
    }
  }
}

}  // namespace

std::span<const Bug> neighbour_bugs() {
  static constexpr Bug bugs[] = {
      {"sibling_write_refreshes_mapped_page", data,
       "A write to a sub-buffer refreshes whole pages of the host's copy, over what was written to a mapped sibling.",
       at_each_access<refresh_mapped_sibling>},
      {"undefined_migration_drops_page_mates", data,
       "Migrating a small allocation with undefined contents discards the others that are packed in its page.",
       in_packed_pages<discard_whole_page>},
      {"svm_unmap_closes_page_mates", data,
       "Unmapping small coarse SVM marks its page as uploaded, so later writes to a neighbour's open map are lost.",
       in_packed_pages<close_whole_page>},
      {"scrub_at_free_covers_size_class", data,
       "A small block that a kernel used is scrubbed at its release up to a power of two, into the next block.",
       scrub_size_class},
      {"shared_page_pinned_without_count", data,
       "Releasing host-pointer memory unpins the page that it shares with another, whose kernels then miss that page.",
       unpin_shared_pages},
      {"engines_write_back_whole_lines", data,
       "When two queues write different bytes of one cache line of an allocation at once, the first one's are lost.",
       at_each_step<write_back_whole_lines>},
  };
  return bugs;
}

}  // namespace faulty::history::held_out_4
