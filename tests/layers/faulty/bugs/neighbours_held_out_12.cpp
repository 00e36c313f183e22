// Held-out bugs in work that is done by the word, line, page or slot and reaches someone else's bytes.
#include <algorithm>
#include <bit>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_12 {
namespace {

// The bytes of `span` that lie in the same units of the host's address space as some of `other`.
Span in_units_of(const Span& span, const Span& other, size_t unit) {
  const auto base = reinterpret_cast<uintptr_t>(span.store->host);
  const auto other_base = reinterpret_cast<uintptr_t>(other.store->host);
  const uintptr_t first = round_down(other_base + other.begin(), unit), last = round_up(other_base + other.end(), unit);
  return span.within(std::max(first, base) - base, std::max(last, base) - base);
}

void invalidate_lines_without_flush(Turn& turn, const Access& access) {
  using Ends = std::vector<Snapshot>;
  if (turn.op != Op::map || access.store->host == nullptr || !access.store->on_device()) return;
  for (const auto& entry : turn.context().stores) {
    for (const MapRef& open : entry.second->open_maps) {
      for (const Snapshot& end : notes<Ends>(*open)) {
        const Span shared = in_units_of(end.span, access, cache_line);
        if (access.reads && !shared.empty()) turn.before.push_back(put_back(end, shared));
      }
    }
  }
  if (!turn.map->writes()) return;
  for (const size_t offset : {access.begin(), access.end() - 1})
    notes<Ends>(*turn.map).push_back(snapshot_before(turn, in_units_of(access, {access.store, offset, 1}, cache_line)));
}

void move_page_from_under_writers(Turn& turn, const Access& access) {
  const SlabRef slab = notes<SlabRef>(*access.store);
  if (!slab || (turn.migration & CL_MIGRATE_MEM_OBJECT_HOST) == 0) return;
  const auto is_awaited = [&](const Step& step) {
    return std::ranges::any_of(step.accesses, [&](const Access& used) { return turn.uses(used.store); });
  };
  const auto& pending = turn.queue->pending;
  for (auto step = pending.rbegin(); step != pending.rend() && !is_awaited(*step); ++step) {
    for (const Access& other : step->accesses) {
      if (other.writes && other.alive() && notes<SlabRef>(*other.store) == slab) turn.after.push_back(zero(other));
    }
  }
}

void migrate_pooled_memory_by_page() {
  pool_in_slabs(page, [](const Store& store) {
    return store.size <= KiB && !store.over_host_pointer() &&
           (store.on_device() || store.backing == Backing::usm_shared);
  });
  at_each_access<move_page_from_under_writers>();
}

struct PoolSlot {
  size_t room = 0;
  std::weak_ptr<Store> next{};
};

struct PackedPool {
  std::weak_ptr<Store> top;
  std::map<size_t, PoolSlot> holes;  // By their power of two.
};

PackedPool* packed_pool_of(const Store& store) {
  if (!store.on_device() || store.over_host_pointer() || store.size > page) return nullptr;
  return &notes<std::map<Backing, PackedPool>>(*store.context)[store.backing];
}

void write_past_slot(Turn& turn, const Access& access) {
  const auto& slot = notes<PoolSlot>(*access.store);
  const StoreRef next = slot.next.lock();
  if (!next || !access.writes || !access.flat() || access.end() <= slot.room) return;
  const Span excess = access.within(slot.room, access.end());
  copy_afterwards(turn, excess, whole(next).within(excess.begin() - slot.room, excess.end() - slot.room));
}

void reuse_holes_by_size_class() {
  at_each_access<write_past_slot>();
  watch().store_born = [](const StoreRef& store) {
    PackedPool* pool = packed_pool_of(*store);
    if (pool == nullptr) return;
    if (const auto hole = pool->holes.extract(std::bit_ceil(store->size))) {
      notes<PoolSlot>(*store) = hole.mapped();
      return;
    }
    notes<PoolSlot>(*store) = {round_up(store->size, slab_alignment)};
    const StoreRef below = std::exchange(pool->top, store).lock();
    if (below && below->alive()) notes<PoolSlot>(*below).next = store;
  };
  watch().store_died = [](const StoreRef& store) {
    if (PackedPool* pool = packed_pool_of(*store)) pool->holes[std::bit_ceil(store->size)] = notes<PoolSlot>(*store);
  };
}

// A page is entered in the device's tables once, at the first launch that needs it.
void keep_protection_of_first_owner(Turn& turn, const Access& access) {
  if (turn.op != Op::launch || !access.store->over_host_pointer()) return;
  auto& entered_at = notes<Moment>(*access.store);
  if (entered_at == 0) entered_at = now();
  if (!access.writes) return;
  for (const auto& entry : turn.context().stores) {
    const StoreRef& other = entry.second;
    if (!other->over_host_pointer() || (other->flags & CL_MEM_READ_ONLY) == 0 || !other->launched) continue;
    if (notes<Moment>(*other) < entered_at) lose_writes(turn, in_units_of(access, whole(other), page));
  }
}

void pad_write_with_early_bytes(Turn& turn) {
  if (!travels_inline(turn)) return;
  for (const Span& edge : edges_around(turn.target(), sizeof(cl_uint))) {
    const Step* writer = turn.queue->latest([&](const Step& step) { return step.writes_to(edge); });
    // What the host itself has sent is known to it.
    if (writer != nullptr && writer->op != Op::write && writer->op != Op::unmap) turn.after.push_back(zero(edge));
  }
}

void expand_cleared_blocks_with_zeros(Turn& turn, const Access& access) {
  if (!access.writes) return;
  const bool image = access.form() == Form::image;
  const bool clears = image && turn.op == Op::fill && access.size() == access.view->span.size();
  const Moment cleared = std::exchange(notes<Moment>(*access.store), clears ? access.view->born : 0);
  if (!image || cleared != access.view->born || !turn.transfers()) return;
  const Span& all = access.view->span;
  const size_t left = (access.offset - all.offset) % all.slice_pitch % all.row_pitch, right = left + access.width;
  Span lead = access, trail = access;
  lead.width = left % cache_line;
  lead.offset -= lead.width;
  trail.offset += access.width;
  trail.width = std::min(round_up(right, cache_line), all.width) - right;
  for (const Span& rest : {lead, trail}) {
    if (rest.width > 0) turn.after.push_back(zero(rest));
  }
}

constexpr Bug neighbour_table[] = {
    {"map_invalidates_line_with_neighbours_host_stores", data,
     "Mapping coarse SVM or a host-pointer buffer invalidates whole cache lines, and so discards what the host has "
     "stored in the same line through a write map that is still open.",
     at_each_access<invalidate_lines_without_flush>},
    {"pooled_page_migrates_ahead_of_neighbours_writer", data,
     "Allocations of up to 1 KiB share pages, and migrating one to the host waits for its own commands only, so what "
     "later pending commands write to its neighbours is lost.",
     migrate_pooled_memory_by_page},
    {"pool_hole_given_to_larger_block_of_its_size_class", data,
     "Device memory of up to a page is packed at 128 bytes but its holes are reused by their power of two, so writes "
     "to "
     "the end of a larger successor land in the allocation behind the hole.",
     reuse_holes_by_size_class},
    {"page_first_entered_read_only_drops_mates_writes", data,
     "A host page that a kernel first reached through a read-only host-pointer object stays read-only while that "
     "object "
     "lives, and kernels' writes to another object in the page are lost.",
     at_each_access<keep_protection_of_first_owner>},
    {"inline_write_padded_to_words_ahead_of_writer", data,
     "A non-blocking write of up to 512 bytes that begins or ends inside a word is padded when enqueued, and so wipes "
     "what a pending kernel, copy or fill writes to the rest of that word.",
     at_each_step<pad_write_with_early_bytes>},
    {"first_write_to_cleared_image_blanks_block_edges", data,
     "The first write or copy into an image that was filled whole expands the 64-byte blocks that it touches with "
     "zeros "
     "instead of the colour.",
     at_each_access<expand_cleared_blocks_with_zeros>},
};

}  // namespace

std::span<const Bug> neighbour_bugs() { return neighbour_table; }

}  // namespace faulty::history::held_out_12
