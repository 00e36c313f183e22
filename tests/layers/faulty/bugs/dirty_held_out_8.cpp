// Bugs in knowing which copy of some bytes is the newest.
#include <algorithm>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_8 {
namespace {

struct DirtyRun {
  size_t begin, end;
};

void overflow_dirty_runs(Turn& turn, const Access& access) {
  constexpr size_t most_runs = 8;
  if (!access.store->on_device() || !access.store->launched) return;
  auto& runs = notes<std::vector<DirtyRun>>(*access.store);
  if (turn.op != Op::write || !access.writes) return runs.clear();
  const auto touching = std::ranges::find_if(
      runs, [&](const DirtyRun& run) { return run.begin <= access.end() && access.begin() <= run.end; });
  if (touching != runs.end()) {
    *touching = {std::min(touching->begin, access.begin()), std::max(touching->end, access.end())};
  } else if (runs.size() < most_runs) {
    runs.push_back({access.begin(), access.end()});
  } else {
    runs.back().end = std::max(runs.back().end, access.end());
    lose_writes(turn, access.within(0, runs.back().begin));
  }
}

struct UniformMark {
  Bytes pattern;
  bool outdated = false;
};

void skip_fill_of_uniform_memory(Turn& turn, const Access& access) {
  if (!access.writes || !access.store->allocation) return;
  auto& mark = notes<UniformMark>(*access.store);
  if (access.reach != Reach::direct) {
    mark.outdated = true;
  } else if (turn.op != Op::fill) {
    mark = {};
  } else if (!mark.pattern.empty() && mark.pattern == turn.pattern) {
    if (mark.outdated) lose_writes(turn, access);
  } else {
    mark = {access.size() == access.store->size ? turn.pattern : Bytes{}};
  }
}

void miss_blits_under_a_texture() {
  keep_second_copy(
      [](const Turn& turn, const Access& access) { return turn.op == Op::launch && access.form() == Form::image; },
      [](const Turn& turn, const Access& write, const Access&) {
        return only_if(turn.op == Op::copy && write.form() != Form::image, write);
      });
}

struct HostResidence {
  bool current = false;
  std::vector<Snapshot> before_fills;  // Youngest first.
};

void fill_behind_migrated_copy(Turn& turn, const Access& access) {
  constexpr size_t most_snapshots = 8;
  if (!access.store->on_device()) return;
  auto& host = notes<HostResidence>(*access.store);
  if (turn.op == Op::fill && host.current && host.before_fills.size() < most_snapshots) {
    host.before_fills.insert(host.before_fills.begin(), snapshot_before(turn, access));
    return;
  }
  if (turn.op == Op::map && access.reads) {
    for (const Snapshot& snapshot : host.before_fills) show_old(turn, snapshot, access);
  }
  host = {turn.op == Op::migrate && turn.migration == CL_MIGRATE_MEM_OBJECT_HOST};
}

void leave_prefetched_pages_unprotected(Turn& turn, const Access& access) {
  if (access.store->backing != Backing::usm_shared || !access.store->launched) return;
  auto& on_device = notes<Snapshot>(*access.store);
  if (turn.op == Op::launch) show_old(turn, on_device, access);
  const bool prefetches = turn.op == Op::migrate && (turn.migration & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) == 0;
  on_device = prefetches ? snapshot_before(turn, access) : Snapshot{};
}

struct DeviceNewer {
  Snapshot on_host;
  Span downloaded;
};

void clear_parent_mark_for_one_child(Turn& turn, const Access& access) {
  const Store& store = *access.store;
  if (store.backing != Backing::buffer || !store.over_host_pointer() || store.views.size() < 2) return;
  auto& mark = notes<DeviceNewer>(*access.store);
  if (turn.op == Op::launch && access.writes) {
    mark = {snapshot_before(turn, access.within(0, MiB))};
  } else if (turn.op != Op::map) {
    if (access.writes && !access.same_bytes(mark.downloaded)) mark = {};
  } else if (!mark.downloaded.empty()) {
    if (access.reads && !access.overlaps(mark.downloaded)) show_old(turn, std::exchange(mark, {}).on_host, access);
  } else if (access.form() == Form::sub_buffer) {
    mark.downloaded = access.view->span;
  } else {
    mark = {};
  }
}

constexpr Bug dirty_table[] = {
    {"full_dirty_table_grows_last_run_upwards", data,
     "Writes between two uses are kept as 8 dirty runs. Further ones only raise the end of the last, so those below it "
     "are lost.",
     at_each_access<overflow_dirty_runs>},
    {"uniform_mark_survives_indirect_kernel", data,
     "A fill is skipped if the allocation is marked as holding its pattern, and a kernel that reaches it through exec "
     "info leaves the mark.",
     at_each_access<skip_fill_of_uniform_memory>},
    {"texture_copy_misses_blit_to_its_buffer", data,
     "Once a kernel has read an image, a copy into the buffer under it does not reach the next kernel that reads it.",
     miss_blits_under_a_texture},
    {"host_copy_of_migration_survives_fill", data,
     "After a migration to the host, a fill leaves the host's copy marked as current, and a map shows that copy.",
     at_each_access<fill_behind_migrated_copy>},
    {"prefetch_of_used_shared_usm_disarms_faults", data,
     "Migrating shared USM that a kernel has used leaves its pages writable, so the next kernel misses the host's "
     "later stores.",
     at_each_access<leave_prefetched_pages_unprotected>},
    {"child_map_clears_device_newer_mark_of_parent", data,
     "After a kernel, mapping a sub-buffer of a USE_HOST_PTR buffer marks all of it as downloaded, and a map of "
     "another part is stale.",
     at_each_access<clear_parent_mark_for_one_child>},
};

}  // namespace

std::span<const Bug> dirty_bugs() { return dirty_table; }

}  // namespace faulty::history::held_out_8
