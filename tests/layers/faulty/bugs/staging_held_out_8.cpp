// Bugs in how bytes travel: rings, chunks, pinned ranges and fast paths.
#include <algorithm>
#include <bit>
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_8 {
namespace {

bool is_flat_upload(const Step& step) {
  return step.op == Op::write && step.target().store->on_device() && step.source().flat() && step.target().flat();
}

void lap_the_pattern_ring(Turn& turn) {
  constexpr size_t slots = 16;
  const auto takes_slot = [](const Step& step) { return step.op == Op::fill && step.pattern.size() > 4; };
  if (!takes_slot(turn) || !turn.queue->in_order) return;
  size_t seen = 0;
  const Step* lapped = turn.queue->latest([&](const Step& step) { return takes_slot(step) && ++seen == slots; });
  if (lapped == nullptr || lapped->pattern == turn.pattern || turn.queue->overwrote(*lapped)) return;
  turn.before.push_back(paint(lapped->target(), turn.pattern));
}

struct GatherPlan {
  size_t width = 0, rows = 0, host_pitch = 0;
};

void reuse_gather_plan(Turn& turn) {
  if (turn.op != Op::write || turn.source().rows == 1) return;
  const Access& host = turn.source();
  auto& plan = notes<GatherPlan>(*turn.queue);
  if (plan.width != host.width || plan.rows != host.rows) plan = {host.width, host.rows, host.row_pitch};
  if (plan.host_pitch != host.row_pitch) turn.after.push_back(zero(turn.target().beyond(host.width)));
}

void download_through_upload_pin(Turn& turn) {
  constexpr size_t least_pinned = 64 * KiB;
  if (turn.op != Op::read || turn.target().store->backing != Backing::host) return;
  const Access& host = turn.target();
  if (!host.flat() || host.size() < least_pinned) return;
  const auto covers = [&](const Step& step) {
    return is_flat_upload(step) && step.source().address() <= host.address() &&
           host.address() + host.size() <= step.source().address() + step.source().size();
  };
  if (turn.queue->latest(covers) != nullptr) turn.after.push_back(zero(host));
}

void restart_on_the_busy_half(Turn& turn) {
  constexpr size_t chunk = 256 * KiB;
  const auto chunked = [](const Step& step) { return is_flat_upload(step) && step.target().size() > chunk; };
  const Step* last = turn.previous();
  if (!chunked(turn) || last == nullptr || !chunked(*last) || !turn.queue->in_order) return;
  const size_t whole_chunks = (last->target().size() - 1) / chunk;
  if (whole_chunks % 2 == 0) turn.before.push_back(zero(last->target().beyond(whole_chunks * chunk)));
}

struct BounceBlock {
  size_t believed_size = 0, small_in_a_row = 0;
};

void trim_bounce_block_silently(Turn& turn) {
  constexpr size_t trimmed_size = 64 * KiB, largest = 4 * MiB, patience = 32;
  if (!is_flat_upload(turn) || turn.target().size() > largest) return;
  auto& block = notes<BounceBlock>(*turn.queue);
  const size_t size = turn.target().size();
  if (size <= trimmed_size) {
    ++block.small_in_a_row;
    return;
  }
  if (std::exchange(block.small_in_a_row, 0) >= patience && size <= block.believed_size)
    lose_writes(turn, turn.target().beyond(trimmed_size));
  block.believed_size = std::max(block.believed_size, std::bit_ceil(size));
}

struct LateCopyOut {
  Moment read = 0;
  Snapshot earlier;
};

void copy_out_only_at_host_wait(Turn& turn, const Access& access) {
  if (access.store->backing != Backing::fine && access.store->backing != Backing::usm_host) return;
  auto& late = notes<LateCopyOut>(*access.store);
  const auto is_that_read = [&](const Step& step) { return step.moment == late.read; };
  if (turn.op == Op::launch && late.read != 0 && turn.queue->latest(is_that_read) != nullptr)
    show_old(turn, late.earlier, access);
  if (!access.writes) return;
  late.read = 0;
  if (turn.op == Op::read && !turn.blocking && access.size() <= 256 * KiB)
    late = {turn.moment, snapshot_before(turn, access)};
}

constexpr Bug staging_table[] = {
    {"wide_pattern_ring_lapped", data,
     "Fill patterns of over 4 bytes go in a ring of 16 slots, and the 17th pending fill replaces the pattern of the "
     "first.",
     at_each_step<lap_the_pattern_ring>},
    {"gather_plan_keyed_without_host_pitch", data,
     "A rectangle or image write of the same shape as the queue's last one gathers its rows at that one's host pitch.",
     at_each_step<reuse_gather_plan>},
    {"download_through_pin_of_pending_upload", data,
     "A read of 64 KiB or more into the source of a pending write reuses its read-only pin, and delivers nothing.",
     at_each_step<download_through_upload_pin>},
    {"double_buffer_restarts_on_busy_half", data,
     "Uploads alternate between two 256 KiB halves. One straight after an upload with an odd number of chunks "
     "overwrites its last chunk.",
     at_each_step<restart_on_the_busy_half>},
    {"bounce_block_trimmed_but_size_kept", data,
     "After 32 small writes a grown bounce block is cut to 64 KiB but keeps its recorded size, so the next large write "
     "is cut too.",
     at_each_step<trim_bounce_block_silently>},
    {"read_into_shared_memory_lands_at_host_wait", ordering,
     "A staged read into fine SVM or host USM is copied out when the host waits, so a kernel behind it sees the old "
     "bytes.",
     at_each_access<copy_out_only_at_host_wait>},
};

}  // namespace

std::span<const Bug> staging_bugs() { return staging_table; }

}  // namespace faulty::history::held_out_8
