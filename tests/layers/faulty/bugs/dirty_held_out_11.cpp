// Held-out bugs in the marks that say which copy of some bytes is out of date.
#include <algorithm>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_11 {
namespace {

// Youngest first, so that the oldest bytes win when all are shown.
void remember_old_bytes(std::vector<Snapshot>& old, Turn& turn, const Span& span) {
  constexpr size_t most_snapshots = 32;
  if (old.size() < most_snapshots) old.insert(old.begin(), snapshot_before(turn, span));
}

bool maps_device_memory(const Turn& turn, const Access& access) {
  return turn.op == Op::map && access.store->on_device();
}

struct DirtyTable {
  bool mapped = false;
  std::vector<std::pair<size_t, size_t>> ranges;
  std::vector<Snapshot> unlisted;

  // Whether the table covers the span afterwards.
  bool add(const Span& span) {
    for (auto& [begin, end] : ranges) {
      if (span.begin() > end || span.end() < begin) continue;
      begin = std::min(begin, span.begin());
      end = std::max(end, span.end());
      return true;
    }
    if (ranges.size() < 8) ranges.emplace_back(span.begin(), span.end());
    ranges.back().second = std::max(ranges.back().second, span.end());
    return span.begin() >= ranges.back().first;
  }
};

void stretch_last_dirty_range(Turn& turn, const Access& access) {
  if (!access.store->on_device() || turn.op == Op::unmap) return;
  auto& table = notes<DirtyTable>(*access.store);
  const auto touched = [&](const Snapshot& old) { return old.span.overlaps(access); };
  if (turn.op == Op::map) {
    for (const Snapshot& old : table.unlisted) show_old(turn, old, only_if(access.reads, access));
    if (turn.map->writes()) std::erase_if(table.unlisted, touched);
    table.mapped = true;
    table.ranges.clear();
  } else if (access.writes && table.mapped) {
    if (table.add(access)) {
      std::erase_if(table.unlisted, touched);
    } else {
      remember_old_bytes(table.unlisted, turn, access);
    }
  }
}

struct ClearedImage {
  ViewRef image;
  std::vector<Snapshot> as_cleared;
};

void keep_clear_colour(Turn& turn, const Access& access) {
  auto& cleared = notes<ClearedImage>(*access.store);
  const bool writes = access.writes || (turn.op == Op::map && turn.map->writes());
  if (turn.op == Op::fill && access.form() == Form::image && access.size() == access.view->span.size()) {
    cleared = {access.view, {}};
  } else if (!cleared.image || turn.op == Op::unmap) {
    return;
  } else if (access.view == cleared.image) {
    for (const Snapshot& old : cleared.as_cleared) show_old(turn, old, only_if(access.reads, access));
    if (writes) cleared = {};
  } else if (writes && cleared.image->alive()) {
    remember_old_bytes(cleared.as_cleared, turn, access.within(cleared.image->span));
  }
}

void mark_dirty_when_binding_only() {
  keep_second_copy(maps_device_memory, [](const Turn& turn, const Access& write, const Access&) {
    return only_if(turn.op == Op::launch && write.set_at < notes<Moment>(*turn.kernel), write);
  });
  watch().step = [track = watch().step](Turn& turn) {
    track(turn);
    if (turn.op == Op::launch) notes<Moment>(*turn.kernel) = turn.moment;
  };
}

void store_state_of_source_last() {
  keep_second_copy(maps_device_memory, [](const Turn& turn, const Access& write, const Access&) {
    return only_if(turn.op == Op::copy && turn.source().store == write.store, write);
  });
}

void miss_indirect_writes_under_buffer() {
  keep_second_copy(
      [](const Turn& turn, const Access& access) {
        return turn.op != Op::launch && access.view && access.store->allocation;
      },
      [](const Turn&, const Access& write, const Access&) { return only_if(write.reach != Reach::direct, write); });
}

struct OwedUpload {
  std::vector<Snapshot> on_device;
  bool flagged = false;
};

void assign_upload_flag_at_unmap(Turn& turn, const Access& access) {
  if (!access.store->on_device()) return;
  auto& owed = notes<OwedUpload>(*access.store);
  if (turn.op == Op::map) {
    if (turn.map->writes()) remember_old_bytes(owed.on_device, turn, access);
  } else if (turn.op == Op::unmap) {
    owed.flagged = turn.map->writes();
  } else {
    for (const Snapshot& old : std::exchange(owed.on_device, {})) {
      if (!owed.flagged && access.store->open_maps.empty()) turn.before.push_back(put_back(old));
    }
  }
}

constexpr Bug dirty_table[] = {
    {"full_dirty_table_stretches_only_upwards", data,
     "Memory that has been mapped lists 8 dirty ranges and then moves only the end of the last, so the next map misses "
     "further separate writes that lie below that one.",
     at_each_access<stretch_last_dirty_range>},
    {"image_clear_colour_outlives_write_to_buffer", data,
     "An image that was filled whole keeps reading as its fill colour after its bytes are written through the buffer "
     "under it, or another alias.",
     at_each_access<keep_clear_colour>},
    {"relaunch_without_rebinding_leaves_map_clean", data,
     "Only a kernel's first launch after an argument or list is set marks that memory dirty, so after a map, the next "
     "map misses what a repeated launch wrote.",
     mark_dirty_when_binding_only},
    {"copy_inside_one_allocation_ends_marked_clean", data,
     "A copy whose source and target are in one allocation stores the source's clean state last, so memory that was "
     "mapped before shows the old target at its next map.",
     store_state_of_source_last},
    {"buffer_over_svm_misses_write_by_exec_info", data,
     "Transfers and maps of a buffer over SVM or USM that they have used before miss what a kernel has since written "
     "there through its exec info alone.",
     miss_indirect_writes_under_buffer},
    {"read_unmap_cancels_upload_owed_to_write_map", data,
     "The upload after a write map waits for the next command on the device, and the unmap of a read map in between "
     "clears its flag, which loses the host's writes.",
     at_each_access<assign_upload_flag_at_unmap>},
};

}  // namespace

std::span<const Bug> dirty_bugs() { return dirty_table; }

}  // namespace faulty::history::held_out_11
