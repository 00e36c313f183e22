// Bugs in the memory that bytes pass through between the host and the device.
#include <algorithm>
#include <deque>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_4 {
namespace {

struct UploadArena {
  size_t capacity = 256 * KiB;
};

bool goes_through_arena(const Step& step) {
  return step.op == Op::write && !step.blocking && step.target().store->on_device() && step.target().size() <= 64 * KiB;
}

void grow_arena_empty(Turn& turn) {
  if (!goes_through_arena(turn)) return;
  size_t needed = turn.target().size();
  for (const Step& step : turn.queue->pending) {
    if (goes_through_arena(step)) needed += round_up(step.target().size(), cache_line);
  }
  size_t& capacity = notes<UploadArena>(*turn.queue).capacity;
  if (needed <= capacity) return;
  capacity *= 2;
  for (const Step& step : turn.queue->pending) {
    if (goes_through_arena(step) && !turn.queue->overwrote(step)) turn.before.push_back(zero(step.target()));
  }
}

bool fills_with_wide_pattern(const Step& step) { return step.op == Op::fill && step.pattern.size() > sizeof(cl_uint); }

void join_fills_by_first_word(Turn& turn) {
  const Step* last = turn.previous();
  if (last == nullptr || !fills_with_wide_pattern(turn) || !fills_with_wide_pattern(*last)) return;
  const bool continues = last->target().store == turn.target().store && last->target().end() == turn.target().begin();
  const bool alike = last->pattern.size() == turn.pattern.size() &&
                     std::equal(turn.pattern.begin(), turn.pattern.begin() + sizeof(cl_uint), last->pattern.begin());
  if (!continues || !alike || !turn.waits.empty()) return;
  turn.pattern = last->pattern;
  turn.after.push_back(paint(turn.target(), turn.pattern));
}

void reuse_pattern_slot(Turn& turn) {
  constexpr size_t slots = 16;
  if (!fills_with_wide_pattern(turn)) return;
  size_t seen = 0;
  const Step* owner =
      turn.queue->latest([&](const Step& step) { return fills_with_wide_pattern(step) && ++seen == slots; });
  if (owner != nullptr && !turn.queue->overwrote(*owner)) turn.before.push_back(paint(owner->target(), turn.pattern));
}

struct Pin {
  uintptr_t first, last;
  bool writable;
};

void reuse_read_only_pin(Turn& turn) {
  constexpr size_t most_pins = 8;
  if (turn.op != Op::read && turn.op != Op::write) return;
  const bool download = turn.op == Op::read;
  const Access& host = download ? turn.target() : turn.source();
  const Access& device = download ? turn.source() : turn.target();
  if (host.store->backing != Backing::host || !device.store->on_device() || !host.flat() || host.size() < MiB) return;
  const Pin wanted{host.address(), host.address() + host.size(), download};
  auto& pins = notes<std::deque<Pin>>(turn.context());
  const auto found =
      std::ranges::find_if(pins, [&](const Pin& pin) { return pin.first <= wanted.first && wanted.last <= pin.last; });
  if (found == pins.end()) {
    pins.push_back(wanted);
    if (pins.size() > most_pins) pins.pop_front();
  } else if (download && !found->writable) {
    lose_writes(turn, host);
  }
}

struct PackingPlan {
  size_t width = 0, rows = 0, host_pitch = 0;
};

void reuse_packing_plan(Turn& turn) {
  if (turn.op != Op::write || turn.source().rows == 1 || turn.source().slices > 1) return;
  auto& plan = notes<PackingPlan>(*turn.queue);
  Span packed = turn.source();
  if (plan.width != packed.width || plan.rows != packed.rows) plan = {packed.width, packed.rows, packed.row_pitch};
  if (plan.host_pitch == packed.row_pitch) return;
  packed.row_pitch = plan.host_pitch;
  if (packed.end() <= packed.store->size) {
    copy_afterwards(turn, packed, turn.target());
  } else {
    turn.after.push_back(zero(turn.target().beyond(packed.width)));
  }
}

// The engine reads a large upload in place from its first whole cache line on. This many bytes come before that.
size_t bounced_head(const Step& step) {
  if (step.op != Op::write || !step.target().store->on_device()) return 0;
  const Access& host = step.source();
  if (!host.flat() || !step.target().flat() || host.size() < 64 * KiB) return 0;
  return round_up(host.address(), cache_line) - host.address();
}

void share_head_slot(Turn& turn) {
  if (bounced_head(turn) == 0) return;
  const Step* earlier = turn.queue->latest([](const Step& step) { return bounced_head(step) > 0; });
  if (earlier == nullptr || turn.queue->overwrote(*earlier) || turn.writes_to(earlier->target())) return;
  copy_afterwards(turn, turn.source().within(0, turn.source().begin() + bounced_head(turn)),
                  earlier->target().within(0, earlier->target().begin() + bounced_head(*earlier)));
}

}  // namespace

std::span<const Bug> staging_bugs() {
  static constexpr Bug bugs[] = {
      {"upload_arena_grows_empty", data,
       "When pending small writes outgrow a queue's upload arena, the larger one lacks their bytes.",
       at_each_step<grow_arena_empty>},
      {"adjoining_fills_joined_by_first_word", data,
       "A fill that continues the pending one is joined to it if their wide patterns begin with the same 4 bytes.",
       at_each_step<join_fills_by_first_word>},
      {"pattern_slots_wrap_unfenced", data,
       "Patterns of more than 4 bytes take turns in 16 slots, and the 17th replaces that of a pending fill.",
       at_each_step<reuse_pattern_slot>},
      {"download_finds_upload_pin", data,
       "A read of 1 MiB or more reuses the read-only pin that a write left on its host range, and stores nothing.",
       at_each_step<reuse_read_only_pin>},
      {"packing_plan_keeps_host_pitch", data,
       "A write of rows with the region of the queue's last one is packed with that one's host pitch.",
       at_each_step<reuse_packing_plan>},
      {"unaligned_heads_share_a_slot", data,
       "Large writes from unaligned addresses bounce their first bytes through one slot, even while one is pending.",
       at_each_step<share_head_slot>},
  };
  return bugs;
}

}  // namespace faulty::history::held_out_4
