// Bugs in pages, cache lines and words that belong to more than one owner.
#include <algorithm>

#include "tests/layers/faulty/catalogue.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history {
namespace {

void write_back_whole_rows() {
  widen_write_backs([](const Access& map) -> Span {
    if (map.form() != Form::image || map.slices > 1 || map.width == map.view->span.width) return {};
    const Span& image = map.view->span;
    const size_t left = (map.offset - image.offset) % image.slice_pitch % image.row_pitch;
    return {map.store, map.offset - left, map.rows * map.row_pitch};
  });
}

// The other command reads the unit, changes its own part and writes it all back, over this one's part.
void lose_unit_shared_with(Turn& turn, const Access& other, size_t unit) {
  const Access& own = turn.target();
  if (!own.flat() || !other.flat()) return;
  const uintptr_t begin = own.address(), end = begin + own.size();
  const uintptr_t other_begin = other.address(), other_end = other_begin + other.size();
  if (other_end <= begin && round_up(other_end, unit) > begin) {
    lose_writes(turn, own.within(0, own.offset + round_up(other_end, unit) - begin));
  } else if (end <= other_begin && round_down(other_begin, unit) < end) {
    lose_writes(turn, own.beyond(std::max(round_down(other_begin, unit), begin) - begin));
  }
}

void share_word_between_queues(Turn& turn) {
  if (turn.op != Op::fill || !turn.target().store->allocation) return;
  for (const QueueRef& queue : turn.context().queues) {
    for (const Step& step : queue->pending) {
      if (queue != turn.queue && step.op == Op::fill && step.uses(turn.target().store))
        lose_unit_shared_with(turn, step.target(), sizeof(cl_uint));
    }
  }
}

void share_line_between_reads(Turn& turn) {
  const Step* previous = turn.previous();
  if (turn.op == Op::read && previous != nullptr && previous->op == Op::read)
    lose_unit_shared_with(turn, previous->target(), cache_line);
}

void undo_at_unmap_of_neighbour(Turn& turn, const Access& access) {
  const SlabRef slab = notes<SlabRef>(*access.store);
  if (!slab || !access.writes || turn.op == Op::unmap) return;
  for (const StoreRef& neighbour : slab->live_blocks()) {
    for (const MapRef& map : neighbour->open_maps) {
      if (neighbour == access.store || !map->writes()) continue;
      const Chore undo = put_back(snapshot_before(turn, access));
      map->at_unmap.emplace_back([undo](Turn& unmap) { unmap.after.insert(unmap.after.begin(), undo); });
    }
  }
}

void write_back_page_of_pooled_svm() {
  pool_in_slabs(page, [](const Store& store) { return store.backing == Backing::coarse && store.size <= KiB; });
  at_each_access<undo_at_unmap_of_neighbour>();
}

void fill_into_next_block(Turn& turn, const Access& access) {
  const SlabRef slab = notes<SlabRef>(*access.store);
  if (!slab || turn.pattern.empty() || access.end() != access.store->size) return;
  const size_t reached = access.offset + round_up(access.size(), 256), slot = round_up(access.end(), slab_alignment);
  auto block = std::ranges::find(slab->blocks, access.store, &std::weak_ptr<Store>::lock);
  if (reached <= slot || ++block == slab->blocks.end()) return;
  if (const StoreRef next = block->lock())
    turn.after.push_back(paint(whole(next).within(0, reached - slot), turn.pattern));
}

void spill_fills_of_pooled_buffers() {
  pool_in_slabs(64 * KiB, [](const Store& store) {
    return store.backing == Backing::buffer && !store.over_host_pointer() && store.size <= page;
  });
  at_each_access<fill_into_next_block>();
}

void discard_pages_at_migration(Turn& turn, const Access& access) {
  if ((turn.migration & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) == 0 || !access.store->launched) return;
  for (const Span& edge : edges_around(access, page)) turn.after.push_back(zero(edge));
}

constexpr Bug neighbour_table[] = {
    {"image_unmap_writes_back_whole_rows", data,
     "An image's unmap writes back whole rows, over what a map beside it has published meanwhile.",
     write_back_whole_rows},
    {"fills_from_two_queues_share_word", data,
     "Pending fills of SVM or USM from two queues that meet inside a word overwrite each other's part of it.",
     at_each_step<share_word_between_queues>},
    {"adjacent_reads_share_line", data,
     "Of two reads in a row whose host ranges meet inside a cache line, the first writes the line back last.",
     at_each_step<share_line_between_reads>},
    {"pooled_svm_unmap_writes_back_neighbour", data,
     "Coarse SVM of up to 1 KiB shares pages, and an unmap undoes what the device wrote to a neighbour during the map.",
     write_back_page_of_pooled_svm},
    {"pooled_buffer_fill_spills_over", data,
     "Buffers of up to a page are packed in a pool, and a fill to the end of one runs on to a multiple of 256 bytes.",
     spill_fills_of_pooled_buffers},
    {"undefined_migration_discards_edge_pages", data,
     "Migrating part of memory that a kernel has used with CONTENT_UNDEFINED discards the rest of its pages too.",
     at_each_access<discard_pages_at_migration>},
};

}  // namespace

std::span<const Bug> neighbour_bugs() { return neighbour_table; }

}  // namespace faulty::history
