// The tenth held-out set: copies that a driver wrongly takes to be current.
#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_10 {
namespace {

// What the host's copy of a store lacks, from the first map on.
struct HostCopy {
  bool exists = false;
  std::vector<Span> dirty;
  std::vector<Snapshot> missed;  // Youngest first.
};

void show_missed(Turn& turn, const Access& access, const HostCopy& copy) {
  for (const Snapshot& snapshot : copy.missed) show_old(turn, snapshot, only_if(access.reads, access));
}

void overflow_interval_table(Turn& turn, const Access& access) {
  constexpr size_t slots = 8, most_missed = 16;
  if (!access.store->on_device() || turn.op == Op::unmap) return;
  auto& copy = notes<HostCopy>(*access.store);
  if (turn.op == Op::map) {
    show_missed(turn, access, copy);
    copy = {true, {}, {}};
  }
  if (!access.writes || !copy.exists) return;
  const auto touching = std::ranges::find_if(
      copy.dirty, [&](const Span& span) { return span.begin() <= access.end() && access.begin() <= span.end(); });
  if (touching != copy.dirty.end()) {
    const size_t begin = std::min(touching->begin(), access.begin()), end = std::max(touching->end(), access.end());
    *touching = {access.store, begin, end - begin};
    std::erase_if(copy.missed, [&](const Snapshot& snapshot) { return snapshot.span.overlaps(*touching); });
  } else if (copy.dirty.size() < slots) {
    copy.dirty.push_back(access);
  } else if (copy.missed.size() < most_missed) {
    copy.missed.insert(copy.missed.begin(), snapshot_before(turn, access));
  }
}

struct KernelResults {
  bool mapped = false, taken_as_fetched = false;
  Snapshot overwritten;
  Span replaced;
};

void validate_by_invalidating_map(Turn& turn, const Access& access) {
  if (!access.store->on_device() || turn.op == Op::unmap) return;
  auto& results = notes<KernelResults>(*access.store);
  if (turn.op == Op::launch && access.writes) {
    if (results.taken_as_fetched) results = {true, false, {}, {}};
    if (results.mapped && results.overwritten.span.empty()) results.overwritten = snapshot_before(turn, access);
  } else if (turn.op == Op::map && !access.reads && !results.taken_as_fetched && !results.overwritten.span.empty()) {
    results.taken_as_fetched = true;
    results.replaced = access;
  } else if (turn.op == Op::map || access.writes) {
    if (results.taken_as_fetched && access.reads) {
      show_old(turn, results.overwritten, access.within(0, results.replaced.begin()));
      show_old(turn, results.overwritten, access.within(results.replaced.end(), SIZE_MAX));
    }
    results = {results.mapped || turn.op == Op::map, false, {}, {}};
  }
}

void skip_repeated_clear(Turn& turn, const Access& access) {
  if (!access.writes || !access.store->on_device() || access.reach != Reach::direct) return;
  auto& uniform = notes<Bytes>(*access.store);
  const bool clears = turn.op == Op::fill && !turn.pattern.empty() && access.same_bytes(whole(access.store));
  if (clears && uniform == turn.pattern) lose_writes(turn, access);
  uniform = clears ? turn.pattern : Bytes{};
}

void discard_parent_with_part(Turn& turn, const Access& access) {
  if (turn.op != Op::migrate || (turn.migration & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) == 0) return;
  if (!access.store->on_device() || !access.store->launched) return;
  turn.after.push_back(zero(whole(access.store).within(0, access.begin())));
  turn.after.push_back(zero(whole(access.store).within(access.end(), SIZE_MAX)));
}

void miss_copy_onto_itself() {
  keep_second_copy(
      [](const Turn& turn, const Access& access) { return turn.op == Op::map && access.store->on_device(); },
      [](const Turn& turn, const Access& write, const Access&) {
        return only_if(turn.op == Op::copy && turn.source().store == write.store, write);
      });
}

void miss_copy_into_constants() {
  keep_second_copy(
      [](const Turn& turn, const Access& access) {
        return turn.op == Op::launch && !access.writes && access.form() != Form::image && access.store->on_device() &&
               access.size() <= 64 * KiB;
      },
      [](const Turn& turn, const Access& write, const Access&) { return only_if(turn.op == Op::copy, write); });
}

constexpr Bug dirty_table[] = {
    {"dirty_interval_table_drops_overflow", data,
     "Between two maps a store records eight separate dirty intervals, and the second map lacks any further ones.",
     at_each_access<overflow_interval_table>},
    {"invalidating_map_marks_rest_fetched", data,
     "An invalidating map of a part marks the whole host copy as current, so the next map lacks a kernel's results.",
     at_each_access<validate_by_invalidating_map>},
    {"uniform_mark_survives_indirect_write", data,
     "A repeated fill of a whole allocation is skipped, although a kernel has since written to it by exec info.",
     at_each_access<skip_repeated_clear>},
    {"undefined_part_discards_resident_whole", data,
     "Once a kernel has used a store, migrating a part of it with undefined contents discards all of it.",
     at_each_access<discard_parent_with_part>},
    {"copy_within_store_recorded_as_read", data,
     "A copy within one store is recorded as a read only, so a host copy left by an earlier map is not refreshed.",
     miss_copy_onto_itself},
    {"constant_bank_blind_to_copy_engine", data,
     "Read-only arguments of up to 64 KiB stay in a constant bank, which a copy on the device does not invalidate.",
     miss_copy_into_constants},
};

}  // namespace

std::span<const Bug> dirty_bugs() { return dirty_table; }

}  // namespace faulty::history::held_out_10
