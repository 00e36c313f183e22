// Bugs in the buffers and fast paths that carry bytes between the host and the device.
#include <algorithm>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_5 {
namespace {

bool takes_bounce_slot(const Step& step) {
  return step.op == Op::read && !step.blocking && step.source().store->on_device() && step.source().size() <= page;
}

void reuse_signalled_bounce_slot(Turn& turn) {
  constexpr size_t slots = 32;
  if (!takes_bounce_slot(turn)) return;
  size_t seen = 0;
  const Step* owner = turn.queue->latest([&](const Step& step) { return takes_bounce_slot(step) && ++seen == slots; });
  if (owner != nullptr && owner->source().alive()) copy_afterwards(turn, owner->source(), turn.target());
}

struct StagingUse {
  bool grown = false;
  size_t small_in_a_row = 0;
};

void trim_staging_but_not_capacity(Turn& turn) {
  constexpr size_t least = 64 * KiB, idle_transfers = 16;
  if (turn.op != Op::read && turn.op != Op::write) return;
  if (!turn.source().store->on_device() && !turn.target().store->on_device()) return;
  auto& use = notes<StagingUse>(*turn.queue);
  if (turn.target().size() <= least) {
    ++use.small_in_a_row;
    return;
  }
  if (use.grown && use.small_in_a_row >= idle_transfers && turn.target().flat())
    lose_writes(turn, turn.target().beyond(least));
  use = {true, 0};
}

void download_into_read_only_pin(Turn& turn) {
  constexpr size_t least_pinned = 256 * KiB, most_pins = 8;
  if ((turn.op != Op::read && turn.op != Op::write) || turn.target().size() < least_pinned) return;
  const Access& host = turn.op == Op::read ? turn.target() : turn.source();
  if (host.store->backing != Backing::host || !host.flat()) return;
  struct Pin {
    uintptr_t address;
    size_t size;
    bool writable;
  };
  auto& pins = notes<std::vector<Pin>>(*turn.queue);
  const auto hit = std::ranges::find_if(
      pins, [&](const Pin& pin) { return pin.address == host.address() && pin.size >= host.size(); });
  if (hit != pins.end()) {
    if (turn.op == Op::read && !hit->writable) lose_writes(turn, host);
    return;
  }
  if (pins.size() == most_pins) pins.erase(pins.begin());
  pins.push_back({host.address(), host.size(), turn.op == Op::read});
}

void reuse_packing_plan(Turn& turn) {
  if (turn.op != Op::write || turn.target().rows == 1 || turn.target().slices != 1) return;
  struct Plan {
    size_t width = 0, rows = 0, pitch = 0;
  };
  auto& plan = notes<Plan>(*turn.queue);
  Span rows = turn.source();
  if (plan.width != rows.width || plan.rows != rows.rows) {
    plan = {rows.width, rows.rows, rows.row_pitch};
  } else if (plan.pitch < rows.row_pitch) {  // A wider pitch would stray outside the host's memory.
    rows.row_pitch = plan.pitch;
    copy_afterwards(turn, rows, turn.target());
  }
}

void match_pattern_by_prefix(Turn& turn) {
  if (turn.op != Op::fill || turn.pattern.empty()) return;
  auto& uploaded = notes<Bytes>(*turn.queue);
  if (turn.pattern.size() < uploaded.size() && std::equal(turn.pattern.begin(), turn.pattern.end(), uploaded.begin())) {
    turn.after.push_back(paint(turn.target(), uploaded));
  } else {
    uploaded = turn.pattern;
  }
}

void append_after_packet_padding(Turn& turn) {
  const Step* last = turn.previous();
  if (last == nullptr || !travels_inline(turn) || !travels_inline(*last)) return;
  const Access &first = last->target(), &second = turn.target();
  const size_t padding = round_up(first.size(), sizeof(cl_uint)) - first.size();
  if (first.store != second.store || first.end() != second.begin() || padding == 0) return;
  turn.after.push_back(zero(second));
  copy_afterwards(turn, turn.source(), second.beyond(padding));
}

constexpr Bug staging_list[] = {
    {"bounce_slot_fence_not_rearmed", data,
     "the 33rd pending small read gets the bytes of the first, whose slot it takes",
     at_each_step<reuse_signalled_bounce_slot>},
    {"trimmed_staging_keeps_capacity", data,
     "16 small transfers shrink a grown staging buffer, and the next large one stops at 64 KiB",
     at_each_step<trim_staging_but_not_capacity>},
    {"upload_pin_serves_download", data, "a large read into host memory that an upload has pinned read-only is lost",
     at_each_step<download_into_read_only_pin>},
    {"row_packer_keyed_by_region", data,
     "a write of rows with the last one's region is packed with the last one's host pitch",
     at_each_step<reuse_packing_plan>},
    {"fill_pattern_matched_by_prefix", data, "a fill whose pattern begins the last, longer one paints the longer one",
     at_each_step<match_pattern_by_prefix>},
    {"joined_inline_write_keeps_padding", data,
     "a small write joined to the packet before it is shifted by that packet's padding",
     at_each_step<append_after_packet_padding>},
};

}  // namespace

std::span<const Bug> staging_bugs() { return staging_list; }

}  // namespace faulty::history::held_out_5
