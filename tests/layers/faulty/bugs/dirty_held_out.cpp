// Bugs in knowing which copy of some bytes is the newest.
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out {
namespace {

struct DirtyRange {
  bool mapped_before = false;
  Snapshot last{}, forgotten{};
};

void replace_dirty_range(Turn& turn, const Access& access) {
  if (!access.store->over_host_pointer() && access.store->backing != Backing::coarse) return;
  auto& dirty = notes<DirtyRange>(*access.store);
  if (turn.op == Op::map) {
    show_old(turn, dirty.forgotten, only_if(access.reads, access));
    dirty = {true};
  } else if (!access.writes || turn.op == Op::unmap || !dirty.mapped_before) {
    return;
  } else if (turn.op == Op::launch || access.size() == access.store->size) {
    dirty = {};
  } else {
    dirty.forgotten = dirty.last.span.overlaps(access) ? Snapshot{} : dirty.last;
    dirty.last = snapshot_before(turn, access);
  }
}

void miss_writes_through_lists() {
  keep_second_copy(
      [](const Turn& turn, const Access& access) {
        return turn.op == Op::map && !turn.map->writes() && access.store->backing == Backing::coarse;
      },
      [](const Turn&, const Access& write, const Access&) { return only_if(write.reach == Reach::list, write); });
}

void miss_svm_commands_under_buffers() {
  keep_second_copy(
      [](const Turn& turn, const Access& access) {
        return turn.op == Op::launch && access.view && access.store->allocation;
      },
      [](const Turn& turn, const Access& write, const Access&) {
        return only_if(!write.view && (turn.op == Op::fill || turn.transfers()), write);
      });
}

void forget_fast_clear(Turn& turn, const Access& access) {
  const Snapshot uncleared = std::exchange(notes<Snapshot>(*access.store), {});
  if (access.form() != Form::image || !access.writes) return;
  if (access.size() < access.view->span.size()) {
    if (turn.transfers() && !uncleared.span.empty()) turn.before.push_back(put_back(uncleared));
  } else if (turn.op == Op::fill) {
    notes<Snapshot>(*access.store) = snapshot_before(turn, access);
  }
}

void let_last_unmap_decide(Turn& turn, const Access& access) {
  const auto& open = access.store->open_maps;
  if (turn.op != Op::unmap || !access.writes || open.size() != 2 || access.store->backing == Backing::fine) return;
  Map& last = *(open.front() == turn.map ? open.back() : open.front());
  if (!last.writes()) last.at_unmap.emplace_back([lose = zero(access)](Turn& unmap) { unmap.after.push_back(lose); });
}

void measure_rectangles_as_tight() {
  keep_second_copy(
      [](const Turn& turn, const Access& access) { return turn.op == Op::launch && access.store->over_host_pointer(); },
      [](const Turn& turn, const Access& write, const Access&) {
        return only_if(turn.api == Api::rect, write.beyond(write.size()));
      });
}

constexpr Bug dirty_table[] = {
    {"dirty_range_replaced_not_joined", data,
     "Of two separate partial writes between maps of host-pointer memory or coarse SVM, the map fetches the later "
     "only.",
     at_each_access<replace_dirty_range>},
    {"read_map_misses_write_through_list", data,
     "Coarse SVM that was mapped for reading is not refreshed after a kernel has written to it through its list.",
     miss_writes_through_lists},
    {"buffer_over_svm_misses_svm_command", data,
     "A kernel that has used a buffer over SVM does not see a later fill or copy by the SVM pointer.",
     miss_svm_commands_under_buffers},
    {"fast_clear_lost_by_partial_write", data,
     "A fill of a whole image is only noted, and a write or copy to part of it that comes next drops the note.",
     at_each_access<forget_fast_clear>},
    {"last_unmap_decides_write_back", data,
     "The write-back waits for the last open map, and is skipped if that one is for reading.",
     at_each_access<let_last_unmap_decide>},
    {"rect_marks_tight_range_dirty", data,
     "A kernel that has used a host-pointer buffer sees a later rectangle only as far as tight rows would reach.",
     measure_rectangles_as_tight},
};

}  // namespace

std::span<const Bug> dirty_bugs() { return dirty_table; }

}  // namespace faulty::history::held_out
