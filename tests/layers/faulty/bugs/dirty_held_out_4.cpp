// Bugs in tracking which bytes have changed, and under which name.
#include <algorithm>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_4 {
namespace {

void keep_read_ahead_over_fill() {
  keep_second_copy(
      [](const Turn& turn, const Access& access) {
        return turn.op == Op::read && access.reads && access.store->on_device() && access.size() <= 256;
      },
      [](const Turn& turn, const Access& write, const Access& user) {
        return only_if(turn.op == Op::fill, write.within(round_down(user.begin(), page), round_up(user.end(), page)));
      });
}

void keep_texels_over_copy() {
  keep_second_copy(
      [](const Turn& turn, const Access& access) {
        return turn.op == Op::launch && access.form() == Form::image && access.view->parent != nullptr;
      },
      [](const Turn& turn, const Access& write, const Access&) {
        return only_if(turn.op == Op::copy && write.form() != Form::image, write);
      });
}

void keep_svm_shadow_over_buffer_write() {
  keep_second_copy(
      [](const Turn& turn, const Access& access) {
        return turn.map != nullptr && turn.api == Api::svm && access.store->backing == Backing::coarse;
      },
      [](const Turn&, const Access& write, const Access&) { return only_if(write.view != nullptr, write); });
}

void keep_cleared_mark(Turn& turn, const Access& access) {
  if (!access.writes || !access.store->on_device() || access.reach != Reach::direct) return;
  auto& cleared_to = notes<Bytes>(*access.store);
  const bool clears = !turn.pattern.empty() && access.same_bytes(whole(access.store));
  if (clears && cleared_to == turn.pattern) lose_writes(turn, access);
  cleared_to = clears ? turn.pattern : Bytes{};
}

struct DirtyExtent {
  size_t start = 0, length = 0;
  std::vector<Snapshot> on_host;  // Youngest first.
};

void slide_dirty_extent(Turn& turn, const Access& access) {
  constexpr size_t most_snapshots = 16;
  if (access.store->backing != Backing::buffer || !access.store->over_host_pointer()) return;
  auto& dirty = notes<DirtyExtent>(*access.store);
  if (turn.op == Op::map) {
    const Span missed = only_if(access.reads, access.within(dirty.start + dirty.length, SIZE_MAX));
    for (const Snapshot& older : dirty.on_host) show_old(turn, older, missed);
    dirty = {};
  } else if (access.writes && turn.op != Op::unmap) {
    dirty.start = dirty.length == 0 ? access.begin() : std::min(dirty.start, access.begin());
    dirty.length = std::max(dirty.length, access.end() - dirty.start);
    if (dirty.on_host.size() < most_snapshots)
      dirty.on_host.insert(dirty.on_host.begin(), snapshot_before(turn, access));
  }
}

void write_back_by_last_flags(Turn& turn, const Access& access) {
  if (!turn.map || !access.store->on_device()) return;
  if (turn.op == Op::map) {
    if (turn.map->writes()) notes<Snapshot>(*turn.map) = snapshot_before(turn, access);
    return;
  }
  auto& on_device = notes<std::vector<Snapshot>>(*access.store);
  if (access.store->open_maps.size() > 1) {
    if (turn.map->writes()) on_device.insert(on_device.begin(), notes<Snapshot>(*turn.map));
    return;
  }
  for (const Snapshot& older : std::exchange(on_device, {})) {
    if (!turn.map->writes()) turn.after.push_back(put_back(older));
  }
}

}  // namespace

std::span<const Bug> dirty_bugs() {
  static constexpr Bug bugs[] = {
      {"read_ahead_outlasts_fill", data,
       "A small read fetches its whole page for the next ones, and a fill does not discard that page.",
       keep_read_ahead_over_fill},
      {"texels_outlast_copy_to_buffer", data,
       "Once a kernel has read an image over a buffer, the next one misses a copy into that buffer.",
       keep_texels_over_copy},
      {"svm_shadow_outlasts_buffer_write", data,
       "Once coarse SVM has been mapped, the next SVM map misses writes through a buffer over it.",
       keep_svm_shadow_over_buffer_write},
      {"cleared_mark_outlasts_indirect_write", data,
       "A repeated fill of all the memory is skipped though a kernel has written it through exec info since.",
       at_each_access<keep_cleared_mark>},
      {"dirty_extent_slides_down", data,
       "A write below a host-pointer buffer's dirty range moves its start but not its length, so a map misses its end.",
       at_each_access<slide_dirty_extent>},
      {"closing_read_map_cancels_write_back", data,
       "Maps that are open together are written back at the last unmap, and only if that map was for writing.",
       at_each_access<write_back_by_last_flags>},
  };
  return bugs;
}

}  // namespace faulty::history::held_out_4
