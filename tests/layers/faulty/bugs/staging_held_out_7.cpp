// Bugs in how bytes travel: rings, chunks, pinned ranges and fast paths.
#include <algorithm>
#include <deque>
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_7 {
namespace {

using UploadPins = std::deque<std::pair<uintptr_t, uintptr_t>>;

void read_into_upload_pin(Turn& turn) {
  if (turn.op != Op::read && turn.op != Op::write) return;
  const Access& host = turn.op == Op::write ? turn.source() : turn.target();
  if (host.store->backing != Backing::host || !host.flat() || host.size() < 64 * KiB) return;
  const uintptr_t first = host.address(), last = first + host.size();
  auto& pins = notes<UploadPins>(*turn.queue);
  const bool pinned = std::ranges::any_of(pins, [&](auto pin) { return pin.first <= first && last <= pin.second; });
  if (turn.op == Op::read && pinned) lose_writes(turn, host);
  if (turn.op == Op::write && !pinned) pins.emplace_back(first, last);
  if (pins.size() > 4) pins.pop_front();
}

void keep_upload_pins_until_finish() {
  watch().step = read_into_upload_pin;
  upon_success<Finish>([](Finish& call) {
    const auto lock = lock_model();
    if (const QueueRef queue = find_queue(call.queue)) notes<UploadPins>(*queue).clear();
  });
}

void merge_across_slot_padding(Turn& turn) {
  constexpr size_t slot_alignment = 16;
  const Step* last = turn.previous();
  if (last == nullptr || !turn.waits.empty() || !travels_inline(turn) || !travels_inline(*last)) return;
  const Access& head = last->target();
  if (head.store != turn.target().store || head.end() != turn.target().begin()) return;
  if (head.size() % slot_alignment != 0) turn.after.push_back(zero(turn.target()));
}

void repeat_whole_pattern_block(Turn& turn) {
  constexpr size_t longest_immediate = 4;
  if (turn.op != Op::fill || turn.pattern.size() <= longest_immediate || !turn.target().store->on_device()) return;
  auto& block = notes<Bytes>(*turn.queue);
  if (turn.pattern.size() >= block.size()) {
    block = turn.pattern;
    return;
  }
  std::ranges::copy(turn.pattern, block.begin());
  turn.after.push_back(paint(turn.target(), block));
}

struct PackingPlan {
  Op op = Op::marker;
  size_t width = 0, rows = 0, slices = 0, host_pitch = 0;
};

void reuse_packing_plan(Turn& turn) {
  if (turn.op != Op::read && turn.op != Op::write) return;
  const Access& host = turn.op == Op::write ? turn.source() : turn.target();
  if (host.rows == 1) return;
  auto& plan = notes<PackingPlan>(*turn.queue);
  if (plan.op != turn.op || plan.width != host.width || plan.rows != host.rows || plan.slices != host.slices) {
    plan = {turn.op, host.width, host.rows, host.slices, host.row_pitch};
  } else if (plan.host_pitch != host.row_pitch) {
    turn.after.push_back(zero(turn.target().beyond(host.width)));
  }
}

void restart_at_first_half(Turn& turn) {
  constexpr size_t chunk = 256 * KiB;
  const auto chunked = [](const Step& step) {
    return step.op == Op::write && step.target().store->on_device() && step.target().flat() &&
           step.target().size() > chunk;
  };
  if (!turn.queue->in_order || !chunked(turn)) return;
  const Step* earlier = turn.queue->latest(chunked);
  if (earlier == nullptr || turn.queue->overwrote(*earlier)) return;
  const size_t last_chunk = (earlier->target().size() - 1) / chunk;
  if (last_chunk % 2 == 0) turn.before.push_back(zero(earlier->target().beyond(last_chunk * chunk)));
}

void write_through_window_past_readers(Turn& turn) {
  constexpr size_t writes_until_promotion = 8;
  if (turn.op != Op::write || !turn.queue->in_order) return;
  const Access& target = turn.target();
  if (!target.store->on_device() || !target.flat() || target.size() > page) return;
  if (++notes<size_t>(*target.store) <= writes_until_promotion || !turn.waits.empty()) return;
  if (turn.queue->latest([&](const Step& step) { return step.writes_to(target); }) != nullptr) return;
  const Step* reader = turn.queue->latest([&](const Step& step) {
    return step.op == Op::copy && step.source().flat() && step.target().flat() && step.source().overlaps(target);
  });
  if (reader == nullptr || turn.queue->overwrote(*reader)) return;
  const Span early = target.within(reader->source());
  const size_t landing = reader->target().offset + (early.begin() - reader->source().offset);
  copy_afterwards(turn, early, {reader->target().store, landing, early.end() - early.begin()});
}

constexpr Bug staging_table[] = {
    {"read_only_upload_pin_serves_download", data,
     "Host memory of 64 KiB or more is pinned read-only for a write, and until clFinish a read into it reuses that "
     "pin.",
     keep_upload_pins_until_finish},
    {"merged_writes_include_slot_padding", data,
     "Small writes that continue each other become one transfer, although their staging slots are padded to 16 bytes.",
     at_each_step<merge_across_slot_padding>},
    {"fill_period_is_longest_pattern_so_far", data,
     "Patterns above 4 bytes share a block that only grows, and a fill repeats the whole block.",
     at_each_step<repeat_whole_pattern_block>},
    {"row_packing_plan_ignores_host_pitch", data,
     "A rectangle or image transfer with the region and direction of the last one is packed with that one's host "
     "pitch.",
     at_each_step<reuse_packing_plan>},
    {"chunked_write_restarts_in_busy_half", data,
     "Large writes alternate between two 256 KiB blocks from the first, where a pending write may have its last chunk.",
     at_each_step<restart_at_first_half>},
    {"promoted_memory_written_past_pending_copy", ordering,
     "After 8 small writes the host writes the memory directly, and waits for its pending writers but not for copies "
     "from it.",
     at_each_step<write_through_window_past_readers>},
};

}  // namespace

std::span<const Bug> staging_bugs() { return staging_table; }

}  // namespace faulty::history::held_out_7
