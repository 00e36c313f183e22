// Records of which copy of the bytes is the newer, and of what need not be done again.
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_9 {
namespace {

// The host's copy of memory that has been mapped before.
struct Mirror {
  bool exists = false;
  Snapshot behind;  // What it holds of the first write since the last map.
  Span forgotten;   // The part of that which the driver no longer knows to be dirty.
  int writes = 0;
};

// Null where there is nothing for a bug to decide: at a map, and for memory without a mirror.
Mirror* follow_mirror(Turn& turn, const Access& access) {
  if (!access.store->on_device() || turn.op == Op::unmap) return nullptr;
  auto& mirror = notes<Mirror>(*access.store);
  if (turn.op == Op::map) {
    if (access.reads) show_old(turn, mirror.behind, mirror.forgotten.within(access));
    mirror = {true};
    return nullptr;
  }
  if (!mirror.exists) return nullptr;
  if (access.writes && ++mirror.writes == 1) mirror.behind = snapshot_before(turn, access);
  if (access.writes && access.overlaps(mirror.forgotten)) mirror.forgotten = {};
  return &mirror;
}

void cut_range_at_nested_write(Turn& turn, const Access& access) {
  Mirror* mirror = follow_mirror(turn, access);
  if (mirror == nullptr || !access.writes || mirror->writes != 2) return;
  const Span& outer = mirror->behind.span;
  if (access.begin() > outer.begin() && access.end() < outer.end())
    mirror->forgotten = outer.within(access.end(), SIZE_MAX);
}

void take_access_of_first_alias(Turn& turn, const Access& access) {
  Mirror* mirror = follow_mirror(turn, access);
  if (mirror == nullptr || turn.op != Op::launch || !access.writes || mirror->writes != 1) return;
  if (!std::ranges::find(turn.accesses, access.store, &Access::store)->writes) mirror->forgotten = access;
}

void clean_parent_with_migrated_part(Turn& turn, const Access& access) {
  Mirror* mirror = follow_mirror(turn, access);
  if (mirror == nullptr || turn.op != Op::migrate || turn.migration != CL_MIGRATE_MEM_OBJECT_HOST) return;
  if (access.form() != Form::sub_buffer || mirror->writes != 1) return;
  const Span& dirty = mirror->behind.span;
  const Span above = dirty.within(access.end(), SIZE_MAX);
  mirror->forgotten = above.empty() ? dirty.within(0, access.begin()) : above;
}

void trust_cleared_mark(Turn& turn, const Access& access) {
  if (!access.writes || !access.store->on_device() || access.reach != Reach::direct) return;
  const bool clears = turn.op == Op::fill && !turn.pattern.empty() &&
                      std::ranges::all_of(turn.pattern, [](unsigned char byte) { return byte == 0; });
  bool& cleared = notes<bool>(*access.store);
  if (clears && cleared) {
    lose_writes(turn, access);
  } else {
    cleared = clears && access.size() == access.store->size;
  }
}

struct LastCopy {
  Moment written = 0;  // Of the store itself, as far as the driver has noticed.
  Moment copied = 0;
  std::weak_ptr<Store> source;
  size_t source_offset = 0, offset = 0, size = 0;
};

void skip_repeated_copy(Turn& turn, const Access& access) {
  if (!access.writes || !access.store->on_device()) return;
  auto& last = notes<LastCopy>(*access.store);
  const Access& from = turn.source();
  if (turn.op != Op::copy || !from.flat() || !access.flat() || !from.store->on_device() || from.store == access.store) {
    last.written = turn.moment;
    if (turn.op != Op::unmap) last.copied = 0;
    return;
  }
  if (last.copied > notes<LastCopy>(*from.store).written && last.source.lock() == from.store &&
      last.source_offset == from.offset && last.offset == access.offset && last.size == access.size()) {
    lose_writes(turn, access);
  }
  last = {turn.moment, turn.moment, from.store, from.offset, access.offset, access.size()};
}

void take_rectangle_for_all(Turn& turn, const Access& access) {
  if (access.store->backing != Backing::buffer || turn.op == Op::unmap) return;
  auto& device_copy = notes<Snapshot>(*access.store);
  if (turn.op == Op::map) {
    if (turn.map->writes()) device_copy = snapshot_before(turn, access);
    return;
  }
  const Snapshot old = std::exchange(device_copy, {});
  if (!old.span.empty() && access.writes && turn.api == Api::rect && access.size() < access.store->size &&
      access.begin() <= old.span.begin() && access.end() >= old.span.end()) {
    turn.before.push_back(put_back(old));
  }
}

constexpr Bug dirty_table[] = {
    {"nested_write_cuts_dirty_range", data,
     "In memory that was mapped before, a write inside the dirty range moves its end down, and the next map shows old "
     "bytes beyond.",
     at_each_access<cut_range_at_nested_write>},
    {"read_only_alias_speaks_for_launch", data,
     "A launch that names a buffer first by a read-only alias and then by a writable one leaves it clean, so a "
     "repeated map shows old bytes.",
     at_each_access<take_access_of_first_alias>},
    {"migrated_sub_buffer_cleans_parent", data,
     "Migrating a sub-buffer to the host marks all of its parent clean, so a repeated map shows old bytes beside it.",
     at_each_access<clean_parent_with_migrated_part>},
    {"cleared_mark_survives_indirect_write", data,
     "A zero fill of memory that is marked as cleared is skipped, and a kernel that reaches it through exec info "
     "leaves the mark.",
     at_each_access<trust_cleared_mark>},
    {"repeated_copy_overlooks_mapped_target", data,
     "A repeated copy from an unchanged source is skipped although the host has written to the target through a map.",
     at_each_access<skip_repeated_copy>},
    {"rectangle_hull_cancels_upload", data,
     "A rectangle whose first and last bytes enclose what a map has just written cancels its upload, so the gaps go "
     "back to older bytes.",
     at_each_access<take_rectangle_for_all>},
};

}  // namespace

std::span<const Bug> dirty_bugs() { return dirty_table; }

}  // namespace faulty::history::held_out_9
