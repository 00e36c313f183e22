// Bugs in knowing which copy of a store is the newer one.
#include <algorithm>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_5 {
namespace {

struct DirtyRanges {
  std::vector<Span> listed;
  std::vector<Snapshot> unlisted;
};

void overflow_dirty_ranges(Turn& turn, const Access& access) {
  constexpr size_t most_ranges = 8, most_snapshots = 16;
  if (!access.store->on_device() || !access.store->launched) return;
  auto& dirty = notes<DirtyRanges>(*access.store);
  if (turn.op == Op::launch) {
    for (const Snapshot& old : dirty.unlisted) show_old(turn, old, access);
    dirty = {};
  } else if (turn.op == Op::write) {
    const auto touched = std::ranges::find_if(
        dirty.listed, [&](const Span& span) { return span.begin() <= access.end() && access.begin() <= span.end(); });
    if (touched != dirty.listed.end()) {
      *touched = whole(access.store)
                     .within(std::min(touched->begin(), access.begin()), std::max(touched->end(), access.end()));
    } else if (dirty.listed.size() < most_ranges) {
      dirty.listed.push_back(access);
    } else if (dirty.unlisted.size() < most_snapshots) {
      dirty.unlisted.push_back(snapshot_before(turn, access));
    }
  } else if (access.writes) {
    dirty = {};
  }
}

void stay_cleared_over_indirect_write(Turn& turn, const Access& access) {
  if (!access.writes || !access.store->on_device()) return;
  enum class Contents { unknown, cleared, thought_cleared };
  auto& contents = notes<Contents>(*access.store);
  const bool clears = turn.op == Op::fill && !turn.pattern.empty() && access.same_bytes(whole(access.store)) &&
                      std::ranges::all_of(turn.pattern, [](unsigned char byte) { return byte == 0; });
  if (clears && contents == Contents::thought_cleared) {
    lose_writes(turn, access);
  } else if (clears) {
    contents = Contents::cleared;
  } else if (access.reach == Reach::direct) {
    contents = Contents::unknown;
  } else if (contents == Contents::cleared) {
    contents = Contents::thought_cleared;
  }
}

void keep_shadow_over_self_copy() {
  keep_second_copy(
      [](const Turn& turn, const Access& access) { return turn.op == Op::map && access.store->on_device(); },
      [](const Turn& turn, const Access& write, const Access&) {
        return only_if(turn.op == Op::copy && turn.source().store == write.store, write);
      });
}

void keep_sub_buffer_over_sibling_write() {
  keep_second_copy(
      [](const Turn& turn, const Access& access) { return turn.op == Op::launch && access.form() == Form::sub_buffer; },
      [](const Turn& turn, const Access& write, const Access& user) {
        const bool sibling = write.form() == Form::sub_buffer && write.view != user.view;
        return only_if(sibling && (turn.transfers() || turn.op == Op::fill), write.within(user));
      });
}

void share_map_flags(Turn& turn, const Access& access) {
  if (turn.op != Op::map || !access.store->on_device()) return;
  if (turn.map->writes()) {
    notes<Snapshot>(*turn.map) = snapshot_before(turn, access);
    return;
  }
  for (const MapRef& open : access.store->open_maps) {
    if (!open->writes() || open->access.view != access.view) continue;
    // The harm waits for the unmap, and only the youngest map's flags count by then.
    open->at_unmap.emplace_back([undo = put_back(notes<Snapshot>(*open)), reader = turn.map](Turn& unmap) {
      if (unmap.source().store->open_maps.back() == reader) unmap.after.push_back(undo);
    });
  }
}

struct HostStay {
  bool on_host = false;
  Snapshot before_fill;
};

void migrate_back_over_fill(Turn& turn, const Access& access) {
  if (!access.store->on_device()) return;
  auto& stay = notes<HostStay>(*access.store);
  if (turn.op == Op::migrate) {
    if (turn.migration == 0 && !stay.before_fill.span.empty()) turn.after.push_back(put_back(stay.before_fill, access));
    stay = {turn.migration == CL_MIGRATE_MEM_OBJECT_HOST, {}};
  } else if (turn.op == Op::fill && stay.on_host) {
    if (stay.before_fill.span.empty()) stay.before_fill = snapshot_before(turn, access);
  } else if (access.writes) {
    stay = {};
  }
}

constexpr Bug dirty_list[] = {
    {"ninth_dirty_range_not_uploaded", data,
     "of the separate ranges written between two launches, the second launch sees only eight",
     at_each_access<overflow_dirty_ranges>},
    {"cleared_flag_survives_indirect_write", data,
     "a second fill with zeros is skipped if only kernels that got the memory by exec info wrote between",
     at_each_access<stay_cleared_over_indirect_write>},
    {"self_copy_leaves_shadow_valid", data,
     "after a map and a copy within the same memory, the next map shows the old bytes", keep_shadow_over_self_copy},
    {"sibling_write_misses_sub_buffer", data,
     "a sub-buffer that a kernel has read misses a transfer to a sibling that overlaps it",
     keep_sub_buffer_over_sibling_write},
    {"read_map_overwrites_map_flags", data,
     "a write map is not written back while a younger read map of the object is open", at_each_access<share_map_flags>},
    {"return_migration_undoes_fill", data,
     "a fill of memory that was migrated to the host is undone by the migration back",
     at_each_access<migrate_back_over_fill>},
};

}  // namespace

std::span<const Bug> dirty_bugs() { return dirty_list; }

}  // namespace faulty::history::held_out_5
