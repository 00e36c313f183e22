// Bugs in knowing which copy of some bytes is the newest.
#include <algorithm>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_2 {
namespace {

struct Unfetched {
  Snapshot on_host{};
  Span fetched{};
};

void clean_all_at_partial_map(Turn& turn, const Access& access) {
  if (!access.store->over_host_pointer() && access.store->backing != Backing::coarse) return;
  auto& state = notes<Unfetched>(*access.store);
  if (access.writes) {
    state = {turn.op == Op::launch ? snapshot_before(turn, access) : Snapshot{}};
  } else if (turn.op == Op::map && access.reads) {
    if (state.fetched.empty()) state.fetched = access;
    if (!state.fetched.overlaps(access)) show_old(turn, state.on_host, access);
  }
}

void judge_by_first_argument() {
  keep_second_copy(
      [](const Turn& turn, const Access& access) {
        return (turn.op == Op::read || turn.op == Op::map) && access.view && access.store->on_device();
      },
      [](const Turn& turn, const Access& write, const Access&) {
        const auto first = std::ranges::find(turn.accesses, write.store, &Access::store);
        return only_if(turn.op == Op::launch && !first->writes, write);
      });
}

struct SampledImage {
  bool sampled = false;
  Snapshot stale{};
};

void keep_texels_across_partial_map(Turn& turn, const Access& access) {
  auto& cache = notes<SampledImage>(*access.store);
  const bool image = access.form() == Form::image;
  if (image && turn.op == Op::launch) {
    show_old(turn, cache.stale, access);
    cache = {true};
  } else if (turn.op == Op::map && turn.map->writes()) {
    const bool missed = cache.sampled && image && access.size() < access.view->span.size();
    cache = {missed, missed ? snapshot_before(turn, access) : Snapshot{}};
  } else if (access.writes && turn.op != Op::unmap) {
    cache = {};
  }
}

void start_new_view_from_host(Turn& turn, const Access& access) {
  if (!access.store->over_host_pointer() || !access.view) return;
  auto& [written_at, on_host] = notes<std::pair<Moment, Snapshot>>(*access.store);
  if (access.view->parent && access.view->born > written_at && access.reads) show_old(turn, on_host, access);
  written_at = turn.moment;
  on_host = turn.op == Op::launch && access.writes ? snapshot_before(turn, access) : Snapshot{};
}

void gather_eight_sub_buffers(Turn& turn, const Access& access) {
  constexpr size_t gathered = 8, most_snapshots = 64;
  auto& dirty = notes<std::vector<Snapshot>>(*access.store);
  if (access.form() != Form::sub_buffer) {
    for (size_t i = gathered; i < dirty.size(); ++i) show_old(turn, dirty[i], only_if(access.reads, access));
    dirty.clear();
  } else if (access.writes) {
    std::erase_if(dirty, [&](const Snapshot& earlier) { return earlier.span.overlaps(access); });
    if (turn.op == Op::launch && dirty.size() < most_snapshots) dirty.push_back(snapshot_before(turn, access));
  }
}

struct CachedLines {
  Moment kernel = 0, launch = 0;
  Snapshot cached{};
};

void skip_invalidation_at_relaunch(Turn& turn, const Access& access) {
  auto& lines = notes<CachedLines>(*access.store);
  const bool shared = access.store->backing == Backing::fine || access.store->backing == Backing::usm_host;
  if (turn.op != Op::launch || !shared || access.size() > 64 * KiB) {
    lines = {};
    return;
  }
  if (lines.kernel == turn.kernel->born && access.set_at < lines.launch && turn.waits.empty())
    show_old(turn, lines.cached, access);
  lines = {turn.kernel->born, turn.moment};
}

void keep_lines_between_launches() {
  at_each_access<skip_invalidation_at_relaunch>();
  watch().waited = [](const Step& step) {
    for (const Access& access : step.accesses) {
      if (step.op != Op::launch || !access.alive()) continue;
      auto& lines = notes<CachedLines>(*access.store);
      if (lines.launch == step.moment) lines.cached = snapshot_now(access);
    }
  };
}

constexpr Bug dirty_table[] = {
    {"partial_map_marks_all_fetched", data,
     "After a kernel, a map of part of host-pointer memory or coarse SVM marks all as fetched, so a map of another "
     "part is stale.",
     at_each_access<clean_all_at_partial_map>},
    {"first_argument_decides_dirty", data,
     "A buffer that the host has read is not marked dirty by a launch whose first argument in it is a read-only "
     "sub-buffer.",
     judge_by_first_argument},
    {"texture_cache_misses_partial_map", data,
     "A kernel does not see what a map of part of an image wrote since the last kernel used the image.",
     at_each_access<keep_texels_across_partial_map>},
    {"new_view_starts_from_host_copy", data,
     "A sub-buffer or image that is made over a host-pointer buffer with a kernel's unread results first shows the "
     "host's bytes.",
     at_each_access<start_new_view_from_host>},
    {"parent_gathers_eight_sub_buffers", data,
     "A buffer remembers eight sub-buffers that kernels have written, and its next use misses the others.",
     at_each_access<gather_eight_sub_buffers>},
    {"relaunch_skips_cache_invalidation", data,
     "A kernel that is launched again on fine SVM or host USM of up to 64 KiB, not set again, misses the host's stores "
     "since.",
     keep_lines_between_launches},
};

}  // namespace

std::span<const Bug> dirty_bugs() { return dirty_table; }

}  // namespace faulty::history::held_out_2
