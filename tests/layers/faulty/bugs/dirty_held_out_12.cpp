// Held-out bugs in noticing that bytes have changed since they were last copied.
#include <algorithm>
#include <cstdint>
#include <tuple>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_12 {
namespace {

bool maps_a_mirror(const Turn& turn, const Access& access) {
  return turn.op == Op::map && (access.store->on_device() || access.store->backing == Backing::host_image);
}

void dirty_rectangles_as_if_tight() {
  keep_second_copy(maps_a_mirror, [](const Turn& turn, const Access& write, const Access&) {
    return only_if(turn.transfers() || turn.op == Op::fill, write.beyond(write.size()));
  });
}

void take_access_from_first_alias() {
  keep_second_copy(maps_a_mirror, [](const Turn& turn, const Access& write, const Access&) {
    const auto first = std::ranges::find(turn.accesses, write.store, &Access::store);
    return only_if(turn.op == Op::launch && !first->writes, write);
  });
}

struct Generations {
  uint8_t device = 0, host = 0;
  bool mirrored = false;
  Snapshot mirror;  // Taken at the first write after a map.
};

void compare_wrapping_generations(Turn& turn, const Access& access) {
  if (!access.store->on_device()) return;
  auto& seen = notes<Generations>(*access.store);
  if (turn.op == Op::map) {
    if (access.reads && seen.device <= seen.host) show_old(turn, seen.mirror, access);
    seen = {seen.device, seen.device, true, {}};
  } else if (access.writes && turn.op != Op::unmap) {
    if (seen.mirrored && seen.mirror.span.empty()) seen.mirror = snapshot_before(turn, whole(access.store));
    ++seen.device;
  }
}

// The source object, both offsets and the size.
using CopyKey = std::tuple<Moment, size_t, size_t, size_t>;

struct LastWrite {
  Moment moment = 0;
  CopyKey copy{};
};

void elide_copy_between_unchanged_objects(Turn& turn) {
  if (turn.op != Op::copy || turn.api != Api::buffer) {
    for (const Access& access : turn.accesses) {
      if (access.view && access.writes) notes<LastWrite>(*access.view) = {turn.moment};
    }
    return;
  }
  const Access &source = turn.source(), &target = turn.target();
  const CopyKey key{source.view->born, source.offset, target.offset, target.size()};
  auto& last = notes<LastWrite>(*target.view);
  if (last.copy == key && notes<LastWrite>(*source.view).moment < last.moment) {
    lose_writes(turn, target);
  } else {
    last = {turn.moment, key};
  }
}

struct UniformContents {
  bool known = false;
  Snapshot filled;
};

void stay_uniform_after_indirect_write(Turn& turn, const Access& access) {
  if (!access.store->allocation || !access.store->on_device()) return;
  auto& uniform = notes<UniformContents>(*access.store);
  if (!access.writes) {
    if (turn.transfers()) show_old(turn, uniform.filled, access);
  } else if (access.reach == Reach::direct) {
    uniform = {turn.op == Op::fill && access.size() == access.store->size, {}};
  } else if (uniform.known && uniform.filled.span.empty()) {
    uniform.filled = snapshot_before(turn, access);
  }
}

struct ReadAhead {
  Span asked;
  Snapshot fetched;
};

void watch_only_the_bytes_asked_for(Turn& turn, const Access& access) {
  if (!access.store->on_device()) return;
  auto& ahead = notes<ReadAhead>(*access.store);
  static const ReadAhead none;
  if (access.writes && access.overlaps(ahead.asked)) ahead = none;
  if (turn.op != Op::read || !turn.blocking || !access.flat()) return;
  const size_t first = round_down(access.begin(), page);
  if (access.end() > first + page) return;
  if (access.overlaps(ahead.fetched.span)) {
    show_old(turn, ahead.fetched, access);
  } else {
    ahead = {access, snapshot_before(turn, whole(access.store).within(first, first + page))};
  }
}

constexpr Bug dirty_table[] = {
    {"pitched_write_dirties_only_its_byte_count", data,
     "A write, copy or fill of padded rows marks as many bytes dirty as it moves, counted from its origin, so memory "
     "that was mapped before shows old bytes in the later rows at its next map.",
     dirty_rectangles_as_if_tight},
    {"read_only_alias_listed_first_hides_kernel_write", data,
     "A launch whose first argument in some memory is read-only does not mark that memory dirty for a later, writable "
     "argument in it, so a repeated map misses what the kernel wrote.",
     take_access_from_first_alias},
    {"write_count_wraps_below_that_of_the_host_mirror", data,
     "Device writes to an allocation are counted in 8 bits, and a map is not refreshed when the count has wrapped to "
     "no more than it was at the map before.",
     at_each_access<compare_wrapping_generations>},
    {"repeated_copy_elided_despite_write_through_alias", data,
     "A buffer copy is skipped when it repeats the last write of its target and neither object was written since, "
     "though their bytes were, through a parent, a sub-buffer, an image or SVM.",
     at_each_step<elide_copy_between_unchanged_objects>},
    {"filled_state_survives_indirect_kernel_write", data,
     "Coarse SVM or device USM that was filled whole is still copied out as the pattern after a kernel has written it "
     "by way of exec info.",
     at_each_access<stay_uniform_after_indirect_write>},
    {"read_ahead_page_watches_only_the_requested_bytes", data,
     "A blocking read within one page caches that page until the bytes it asked for are written, so later such reads "
     "miss writes to the rest of the page.",
     at_each_access<watch_only_the_bytes_asked_for>},
};

}  // namespace

std::span<const Bug> dirty_bugs() { return dirty_table; }

}  // namespace faulty::history::held_out_12
