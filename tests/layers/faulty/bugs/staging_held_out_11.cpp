// Held-out bugs in the blocks, rings and pins that carry bytes to and from the device.
#include <algorithm>
#include <bit>
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_11 {
namespace {

bool uploads_later(const Step& step) {
  return step.op == Op::write && !step.blocking && step.target().store->on_device();
}

void replace_upload_block_in_use(Turn& turn) {
  const auto staged = [](const Step& step) { return uploads_later(step) && step.target().size() <= 4 * MiB; };
  if (!staged(turn)) return;
  const size_t needed = std::max(64 * KiB, std::bit_ceil(turn.target().size()));
  auto& capacity = notes<size_t>(*turn.queue);
  if (needed <= capacity) return;
  capacity = needed;
  for (const Step& earlier : turn.queue->pending) {
    if (staged(earlier) && !turn.queue->overwrote(earlier) && !turn.writes_to(earlier.target()))
      turn.after.push_back(zero(earlier.target()));
  }
}

void unload_both_pieces_at_start(Turn& turn) {
  constexpr size_t ring = MiB;
  if (turn.op != Op::read || !turn.source().store->on_device()) return;
  const Access &source = turn.source(), &target = turn.target();
  if (!source.flat() || !target.flat() || source.size() > 64 * KiB) return;
  auto& head = notes<size_t>(*turn.queue);
  const size_t first_piece = ring - head;
  head = (head + round_up(source.size(), cache_line)) % ring;
  if (source.size() <= first_piece) return;
  lose_writes(turn, target.beyond(first_piece));
  copy_afterwards(turn, source.beyond(first_piece), target);
}

void reuse_pattern_with_same_prefix(Turn& turn) {
  if (turn.pattern.empty()) return;
  auto& expanded = notes<Bytes>(*turn.queue);
  if (turn.pattern.size() < expanded.size() && std::equal(turn.pattern.begin(), turn.pattern.end(), expanded.begin())) {
    turn.after.push_back(paint(turn.target(), expanded));
  } else {
    expanded = turn.pattern;
  }
}

void extend_previous_copy(Turn& turn) {
  const auto linear = [](const Step& step) {
    return step.op == Op::copy && step.api != Api::image && step.api != Api::rect;
  };
  const Step* previous = turn.previous();
  if (!linear(turn) || !turn.waits.empty() || previous == nullptr || !linear(*previous)) return;
  const Access &source = previous->source(), &target = previous->target();
  if (source.store != turn.source().store || target.store != turn.target().store) return;
  if (target.end() == turn.target().begin() && source.end() != turn.source().begin())
    copy_afterwards(turn, {source.store, source.end(), turn.target().size()}, turn.target());
}

struct HostPin {
  uintptr_t begin = 0, end = 0;
  bool writable = false;
};

void read_into_pin_of_upload(Turn& turn) {
  if (turn.op != Op::read && turn.op != Op::write) return;
  const bool download = turn.op == Op::read;
  const Access& host = download ? turn.target() : turn.source();
  if (host.store->backing != Backing::host || host.size() < 128 * KiB) return;
  const uintptr_t begin = host.address(), end = begin + host.end() - host.begin();
  auto& pin = notes<HostPin>(turn.context());
  if (begin < pin.begin || end > pin.end) {
    pin = {round_down(begin, page), round_up(end, page), download};
  } else if (download && !pin.writable) {
    lose_writes(turn, host);
  }
}

void restart_with_first_bounce_buffer(Turn& turn) {
  constexpr size_t chunk = 256 * KiB;
  const auto chunked = [](const Step& step) {
    return step.op == Op::write && step.target().store->on_device() && step.source().flat() && step.target().flat() &&
           step.target().size() > chunk;
  };
  const Step* previous = turn.previous();
  if (!chunked(turn) || previous == nullptr || !chunked(*previous)) return;
  const size_t last_chunk = (previous->target().size() - 1) / chunk;
  const Span unsent = previous->target().beyond(last_chunk * chunk);
  if (last_chunk % 2 != 0 || turn.writes_to(unsent)) return;
  copy_afterwards(turn, turn.source().within(0, turn.source().offset + chunk), unsent);
}

constexpr Bug staging_table[] = {
    {"upload_block_regrown_under_pending_writes", data,
     "A non-blocking write of up to 4 MiB that outgrows the queue's staging block (64 KiB at first, then powers of "
     "two) replaces it, and the writes still pending in the old one are lost.",
     at_each_step<replace_upload_block_in_use>},
    {"wrapped_readback_unloads_tail_over_head", data,
     "Reads of up to 64 KiB pass through a queue's 1 MiB ring, and one that wraps around its end has both pieces "
     "copied to the start of the destination.",
     at_each_step<unload_both_pieces_at_start>},
    {"expanded_pattern_reused_for_its_own_prefix", data,
     "A fill whose pattern is a shorter prefix of the one that the queue last expanded is done with that longer "
     "pattern.",
     at_each_step<reuse_pattern_with_same_prefix>},
    {"gathering_copies_coalesced_by_target_alone", data,
     "A copy whose target continues that of the pending copy just before it, between the same two allocations, is "
     "merged with it and reads on from that one's source.",
     at_each_step<extend_previous_copy>},
    {"download_reuses_device_read_only_pin", data,
     "A read of 128 KiB or more into host pages that the last large transfer pinned for a write finds them read-only "
     "to the device, and delivers nothing.",
     at_each_step<read_into_pin_of_upload>},
    {"bounce_pair_restarts_after_odd_chunk_count", data,
     "Writes of over 256 KiB alternate between two bounce buffers and always start with the first, so one straight "
     "after a pending write with an odd number of chunks replaces that one's last chunk.",
     at_each_step<restart_with_first_bounce_buffer>},
};

}  // namespace

std::span<const Bug> staging_bugs() { return staging_table; }

}  // namespace faulty::history::held_out_11
