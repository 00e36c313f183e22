// Bugs in knowing which copy of some bytes is the newest.
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_6 {
namespace {

bool has_host_copy(const Store& store) { return store.on_device() || store.backing == Backing::host_image; }

struct DirtyRange {
  bool mapped_before = false;
  Snapshot on_host;  // Of the range that the device has written.
  Span forgotten;
};

void end_dirty_range_at_last_write(Turn& turn, const Access& access) {
  if (!has_host_copy(*access.store) || turn.op == Op::unmap) return;
  auto& dirty = notes<DirtyRange>(*access.store);
  if (turn.op == Op::map) {
    if (access.reads) show_old(turn, dirty.on_host, dirty.forgotten.within(access));
    dirty = {true, {}, {}};
  } else if (access.writes && dirty.mapped_before) {
    const Span range = dirty.on_host.span;
    if (!range.empty() && access.begin() >= range.begin() && access.end() < range.end()) {
      dirty.forgotten = range.within(access.end(), SIZE_MAX);
    } else {
      dirty = {true, snapshot_before(turn, access), {}};
    }
  }
}

struct ParentState {
  bool mapped_before = false;
  Snapshot on_host;
  Span refreshed;
};

void clean_parent_at_map_of_part(Turn& turn, const Access& access) {
  if (access.store->backing != Backing::buffer || turn.op == Op::unmap) return;
  auto& state = notes<ParentState>(*access.store);
  if (turn.op != Op::map) {
    if (access.writes && state.mapped_before) state = {true, snapshot_before(turn, access), {}};
    return;
  }
  state.mapped_before = true;
  if (state.refreshed.empty()) {
    if (access.form() == Form::sub_buffer) state.refreshed = access.view->span;
    if (access.form() != Form::sub_buffer) state.on_host = {};
    return;
  }
  if (access.reads) {
    show_old(turn, state.on_host, access.within(0, state.refreshed.begin()));
    show_old(turn, state.on_host, access.within(state.refreshed.end(), SIZE_MAX));
  }
  if (turn.map->writes()) state = {true, {}, {}};
}

void miss_indirect_writes_in_read_cache() {
  keep_second_copy(
      [](const Turn& turn, const Access& access) {
        return turn.op == Op::read && access.reads && access.store->on_device() && access.size() <= 64 * KiB;
      },
      [](const Turn& turn, const Access& write, const Access& user) {
        return only_if(turn.op == Op::launch && write.reach != Reach::direct, write.within(user));
      });
}

void copy_under_fast_clear(Turn& turn, const Access& access) {
  auto& under_clear = notes<Snapshot>(*access.store);
  if (turn.op == Op::copy && access.reads) return show_old(turn, under_clear, access);
  const bool fast = turn.op == Op::fill && access.form() == Form::image && access.view->launched &&
                    access.same_bytes(access.view->span);
  under_clear = fast ? snapshot_before(turn, access) : Snapshot{};
}

void miss_pointer_writes_under_buffer() {
  keep_second_copy(
      [](const Turn& turn, const Access& access) {
        return turn.op == Op::launch && access.view && access.store->allocation;
      },
      [](const Turn& turn, const Access& write, const Access&) {
        return only_if(!write.view && (turn.op == Op::fill || turn.transfers()), write);
      });
}

void upload_copy_left_on_host(Turn& turn, const Access& access) {
  if (!has_host_copy(*access.store)) return;
  auto& on_host = notes<Snapshot>(*access.store);
  if (turn.op == Op::launch || turn.map) on_host = {};
  if (turn.op != Op::migrate) return;
  if (turn.migration == 0 && !on_host.span.empty()) turn.after.push_back(put_back(on_host, access));
  on_host = turn.migration == CL_MIGRATE_MEM_OBJECT_HOST ? snapshot_before(turn, access) : Snapshot{};
}

constexpr Bug dirty_table[] = {
    {"dirty_range_ends_at_nested_write", data,
     "A write inside the range that is dirty since the last map moves its end, so the next map is stale beyond it.",
     at_each_access<end_dirty_range_at_last_write>},
    {"sub_buffer_map_marks_parent_clean", data,
     "A map of a sub-buffer refreshes its own bytes but marks all of a parent that was mapped before as fresh.",
     at_each_access<clean_parent_at_map_of_part>},
    {"read_cache_misses_indirect_write", data,
     "A read of up to 64 KiB is kept on the host, and a kernel that writes through exec info does not drop it.",
     miss_indirect_writes_in_read_cache},
    {"fast_clear_unresolved_for_copy", data,
     "A whole fill of an image that a kernel has used is only noted, and a copy out of it takes the older pixels.",
     at_each_access<copy_under_fast_clear>},
    {"buffer_over_svm_misses_write_by_pointer", data,
     "A kernel that has used a buffer over SVM does not see a later fill or copy that names the SVM pointer.",
     miss_pointer_writes_under_buffer},
    {"migration_back_uploads_stale_host_copy", data,
     "Fills and transfers leave the host as the owner after a migration to it, so a migration back undoes them.",
     at_each_access<upload_copy_left_on_host>},
};

}  // namespace

std::span<const Bug> dirty_bugs() { return dirty_table; }

}  // namespace faulty::history::held_out_6
