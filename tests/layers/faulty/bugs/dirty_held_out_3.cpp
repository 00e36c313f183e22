// Bugs in knowing which copy of some bytes is the newest.
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_3 {
namespace {

struct StalePart {
  Snapshot older;
  Span part;
};

// The bytes that maps show, where those are not the device's own.
struct HostCopy {
  bool exists = false;
  bool marked_dirty = false;
  size_t dirty_begin = 0;
  std::vector<StalePart> stale;  // Youngest first.

  void fall_behind(Turn& turn, const Span& span) {
    constexpr size_t most_snapshots = 16;
    if (!span.empty() && stale.size() < most_snapshots)
      stale.insert(stale.begin(), {snapshot_before(turn, span), span});
  }
  void show(Turn& turn, const Access& mapped) const {
    for (const auto& [older, part] : stale) show_old(turn, older, only_if(mapped.reads, part.within(mapped)));
  }
  void refresh(const Span& mapped) {
    for (const auto& [older, part] : std::exchange(stale, {})) {
      for (const Span& rest : {part.within(0, mapped.begin()), part.within(mapped.end(), SIZE_MAX)}) {
        if (!rest.empty()) stale.push_back({older, rest});
      }
    }
  }
};

void grow_dirty_range_upwards_only(Turn& turn, const Access& access) {
  if (!access.store->on_device() || turn.op == Op::unmap) return;
  auto& copy = notes<HostCopy>(*access.store);
  if (turn.op == Op::map) {
    copy.show(turn, access);
    copy = {};
    copy.exists = true;
  } else if (access.writes && copy.exists) {
    if (!copy.marked_dirty) copy.dirty_begin = access.begin();
    copy.marked_dirty = true;
    copy.fall_behind(turn, access.within(0, copy.dirty_begin));
  }
}

void call_host_pointer_fresh_after_partial_map(Turn& turn, const Access& access) {
  if (!access.store->over_host_pointer() || turn.op == Op::unmap) return;
  auto& copy = notes<HostCopy>(*access.store);
  if (access.writes) {
    copy.marked_dirty = true;
    copy.fall_behind(turn, access);
  }
  if (turn.op != Op::map) return;
  if (!copy.marked_dirty) copy.show(turn, access);
  copy.marked_dirty = false;
  copy.refresh(access);
}

void tell_parent_but_not_siblings() {
  keep_second_copy(
      [](const Turn& turn, const Access& access) { return turn.op == Op::launch && access.form() == Form::sub_buffer; },
      [](const Turn&, const Access& write, const Access& user) {
        return only_if(write.form() == Form::sub_buffer && write.view != user.view, write.within(user));
      });
}

void mark_pixels_as_if_bytes() {
  keep_second_copy(
      [](const Turn& turn, const Access& access) { return turn.op == Op::map && access.form() != Form::image; },
      [](const Turn& turn, const Access& write, const Access&) {
        if (write.form() != Form::image || turn.api != Api::image) return Span{};
        return write.beyond((write.end() - write.begin()) / write.view->pixel);
      });
}

struct LastFill {
  Access filled;
  Bytes pattern;
};

void skip_fill_of_unchanged_name(Turn& turn, const Access& access) {
  if (!access.writes || !access.store->on_device()) return;
  auto& last = notes<LastFill>(*access.store);
  const bool same_name = access.view == last.filled.view && access.reach == Reach::direct;
  if (turn.pattern.empty()) {
    if (same_name) last = {};
  } else if (same_name && access.same_bytes(last.filled) && turn.pattern == last.pattern) {
    lose_writes(turn, access);
  } else {
    last = {access, turn.pattern};
  }
}

// Only a write on the device makes the contents count as defined again.
void keep_contents_undefined_after_map(Turn& turn, const Access& access) {
  if (!access.store->on_device()) return;
  auto& undefined = notes<bool>(*access.store);
  if (turn.op == Op::migrate) {
    undefined = (turn.migration & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0 && access.size() == access.store->size;
  } else if (turn.op == Op::launch && undefined) {
    turn.before.push_back(zero(whole(access.store)));
    undefined = false;
  } else if (access.writes && turn.op != Op::unmap) {
    undefined = false;
  }
}

constexpr Bug dirty_family[] = {
    {"dirty_range_grows_upwards_only", data,
     "between two maps, a write below the start of the first write is left out of the range that is fetched",
     at_each_access<grow_dirty_range_upwards_only>},
    {"partial_map_calls_host_pointer_fresh", data,
     "a map of a part of USE_HOST_PTR memory clears the dirty flag of all of it, so a map of the rest is stale",
     at_each_access<call_host_pointer_fresh_after_partial_map>},
    {"overlapping_sibling_is_not_told", data,
     "a sub-buffer that a kernel has used misses later writes through a sibling that overlaps it",
     tell_parent_but_not_siblings},
    {"image_write_dirties_pixels_as_bytes", data,
     "a write to an image over a once-mapped buffer marks one byte per pixel, so the next map is partly stale",
     mark_pixels_as_if_bytes},
    {"repeated_fill_misses_alias_write", data,
     "a fill that repeats the last one is skipped, though another name for the bytes has been written since",
     at_each_access<skip_fill_of_unchanged_name>},
    {"undefined_mark_outlives_write_map", data,
     "after a migration with CONTENT_UNDEFINED, what a map writes is not uploaded for the next kernel",
     at_each_access<keep_contents_undefined_after_map>},
};

}  // namespace

std::span<const Bug> dirty_bugs() { return dirty_family; }

}  // namespace faulty::history::held_out_3
