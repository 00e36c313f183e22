// Bugs on the way between host and device: pinned ranges, staging blocks, packets and shortcuts.
#include <algorithm>
#include <bit>
#include <deque>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_3 {
namespace {

struct Pin {
  uintptr_t begin, end;
};

void trust_pin_that_holds_the_start(Turn& turn) {
  constexpr size_t smallest_pinned = 128 * KiB, most_pins = 8;
  if (turn.op != Op::read && turn.op != Op::write) return;
  const Access& host = turn.op == Op::read ? turn.target() : turn.source();
  const Access& device = turn.op == Op::read ? turn.source() : turn.target();
  if (host.store->backing != Backing::host || !device.store->on_device()) return;
  if (!host.flat() || !device.flat() || host.size() < smallest_pinned) return;
  auto& pins = notes<std::deque<Pin>>(*turn.queue);
  if (turn.queue->pending.empty()) pins.clear();
  const uintptr_t start = host.address();
  const auto pin = std::ranges::find_if(pins, [&](const Pin& one) { return one.begin <= start && start < one.end; });
  if (pin != pins.end()) return lose_writes(turn, turn.target().beyond(pin->end - start));
  pins.push_back({round_down(start, page), round_up(start + host.size(), page)});
  if (pins.size() > most_pins) pins.pop_front();
}

// Memory that no kernel has used is still on the host, and is copied there row by row.
void copy_tight_rows_as_one_run(Turn& turn) {
  if (turn.api != Api::rect || !turn.transfers()) return;
  const Access &source = turn.source(), &target = turn.target();
  if (!source.store->launched && !target.store->launched) return;
  if (source.slices == 1 || source.row_pitch != source.width || target.row_pitch != target.width) return;
  const size_t slice = source.width * source.rows;
  if (source.slice_pitch == slice && target.slice_pitch == slice) return;
  lose_writes(turn, target);
  copy_afterwards(turn, {source.store, source.offset, source.size()}, {target.store, target.offset, target.size()});
}

void join_packets_with_their_padding(Turn& turn) {
  constexpr size_t word = 4;
  const Step* first = turn.previous();
  if (first == nullptr || !travels_inline(turn) || !travels_inline(*first) || !turn.waits.empty()) return;
  const Access &head = first->target(), &tail = turn.target();
  const size_t padding = std::min(round_up(head.size(), word) - head.size(), tail.size());
  if (head.store != tail.store || head.end() != tail.begin() || padding == 0) return;
  copy_afterwards(turn, tail.within(0, tail.end() - padding), tail.beyond(padding));
  turn.after.push_back(zero(tail.within(0, tail.begin() + padding)));
}

bool goes_through_staging(const Step& step) {
  return step.op == Op::write && step.target().store->on_device() && !travels_inline(step) &&
         step.source().store->backing == Backing::host && step.target().size() <= 4 * MiB;
}

void regrow_staging_under_queued_write(Turn& turn) {
  constexpr size_t first_capacity = 64 * KiB;
  if (!goes_through_staging(turn)) return;
  auto& capacity = notes<size_t>(*turn.queue);
  if (turn.target().size() <= std::max(capacity, first_capacity)) return;
  capacity = std::bit_ceil(turn.target().size());
  const Step* waiting = turn.previous();
  if (waiting != nullptr && goes_through_staging(*waiting)) turn.before.push_back(zero(waiting->target()));
}

// A pattern of up to four bytes is part of the packet.
bool needs_pattern_slot(const Step& step) { return step.op == Op::fill && step.pattern.size() > 4; }

void lap_pattern_slots(Turn& turn) {
  constexpr size_t slots = 16;
  if (!needs_pattern_slot(turn)) return;
  size_t seen = 0;
  const Step* lapped =
      turn.queue->latest([&](const Step& step) { return needs_pattern_slot(step) && ++seen == slots; });
  if (lapped == nullptr || turn.queue->overwrote(*lapped)) return;
  Bytes slot = lapped->pattern;
  std::copy_n(turn.pattern.begin(), std::min(slot.size(), turn.pattern.size()), slot.begin());
  turn.before.push_back(paint(lapped->target(), slot));
}

void advance_chunks_without_host_pitch(Turn& turn) {
  constexpr size_t chunk = 256 * KiB;
  if (turn.op != Op::write) return;
  const Access &host = turn.source(), &target = turn.target();
  if (host.slices > 1 || host.row_pitch <= host.width || host.width > chunk) return;
  const size_t rows_per_chunk = chunk / host.width;
  for (size_t row = rows_per_chunk; row < host.rows; row += rows_per_chunk) {
    const size_t rows = std::min(rows_per_chunk, host.rows - row);
    copy_afterwards(turn, {host.store, host.offset + row * host.width, host.width, rows, host.row_pitch},
                    {target.store, target.offset + row * target.row_pitch, target.width, rows, target.row_pitch});
  }
}

constexpr Bug staging_family[] = {
    {"pin_found_by_start_is_too_short", data,
     "a large transfer that starts in host pages which a queued one has pinned stops where those pages end",
     at_each_step<trust_pin_that_holds_the_start>},
    {"tight_rows_hide_slice_pitch", data,
     "once a kernel has used the buffer, a box with tight rows and padded slices is copied as one run",
     at_each_step<copy_tight_rows_as_one_run>},
    {"joined_packets_keep_padding", data,
     "a small write that continues a queued one is shifted by the padding that filled that one's last word",
     at_each_step<join_packets_with_their_padding>},
    {"regrown_staging_drops_queued_write", data,
     "a write that outgrows the queue's staging block replaces it while the write before still waits in it",
     at_each_step<regrow_staging_under_queued_write>},
    {"pattern_slots_are_lapped", data,
     "long fill patterns wait in 16 slots, and the 17th queued one overwrites the first",
     at_each_step<lap_pattern_slots>},
    {"later_chunks_forget_host_pitch", data,
     "a write of padded host rows goes in chunks of 256 KiB, whose starts are computed as if the rows were tight",
     at_each_step<advance_chunks_without_host_pitch>},
};

}  // namespace

std::span<const Bug> staging_bugs() { return staging_family; }

}  // namespace faulty::history::held_out_3
