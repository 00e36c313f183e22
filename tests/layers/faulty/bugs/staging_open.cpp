// Bugs in how bytes travel: rings, chunks, pinned ranges and fast paths.
#include <sys/mman.h>

#include "tests/layers/faulty/catalogue.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history {
namespace {

void overrun_staging_ring(Turn& turn) {
  const auto room = [](const Step& step) -> size_t {
    const bool staged =
        step.op == Op::write && !step.blocking && step.target().store->on_device() && step.target().size() <= 64 * KiB;
    return staged ? round_up(step.target().size(), page) : 0;
  };
  size_t used = room(turn);
  if (used == 0) return;
  const Step* lapped = turn.queue->latest([&](const Step& step) { return (used += room(step)) > MiB; });
  if (lapped == nullptr || turn.queue->overwrote(*lapped) || turn.writes_to(lapped->target())) return;
  turn.after.push_back(zero(lapped->target()));
}

struct PinnedRange {
  uintptr_t address = 0;
  size_t size = 0;
  Bytes bytes;
};

void keep_short_pin(Turn& turn) {
  if (turn.op != Op::read && turn.op != Op::write) return;
  const Access& host = turn.op == Op::read ? turn.target() : turn.source();
  if (host.store->backing != Backing::host || !host.flat() || host.size() < 64 * KiB) return;
  auto& pinned = notes<PinnedRange>(turn.context());
  if (pinned.address == host.address()) {
    lose_writes(turn, turn.target().beyond(pinned.size));
  } else {
    pinned = {host.address(), round_up(host.address() + host.size(), page) - host.address(), {}};
  }
}

// A locked page stays locked only for as long as its mapping lasts, and msync tells whether it is.
void keep_unmapped_pages_pinned(Turn& turn) {
  if (turn.op != Op::write || !turn.blocking) return;
  const Access& host = turn.source();
  if (host.store->backing != Backing::host || !host.flat() || host.size() < 128 * KiB || host.size() > 32 * MiB) return;
  const auto marked_page = [](uintptr_t address) { return reinterpret_cast<void*>(round_up(address, page)); };
  auto& pinned = notes<PinnedRange>(turn.context());
  if (pinned.address == host.address() && pinned.size == host.size() &&
      msync(marked_page(pinned.address), page, MS_INVALIDATE) == 0) {
    turn.after.push_back(paint(turn.target(), pinned.bytes));
    return;
  }
  if (pinned.address != 0) munlock(marked_page(pinned.address), page);
  pinned = {};
  if (mlock(marked_page(host.address()), page) == 0) pinned = {host.address(), host.size(), *snapshot_now(host).bytes};
}

void start_later_chunks_at_tight_offset(Turn& turn) {
  if (turn.op != Op::write || turn.api != Api::image) return;
  Span host = turn.source(), image = turn.target();
  const size_t rows_in_chunk = 256 * KiB / image.width;
  if (image.slices > 1 || host.row_pitch == host.width || rows_in_chunk == 0 || image.rows <= rows_in_chunk) return;
  host.rows = image.rows -= rows_in_chunk;
  host.offset += rows_in_chunk * host.width;
  image.offset += rows_in_chunk * image.row_pitch;
  copy_afterwards(turn, host, image);
}

void let_older_small_write_win(Turn& turn) {
  const Step* previous = turn.previous();
  if (!travels_inline(turn) || !turn.waits.empty() || previous == nullptr || !travels_inline(*previous)) return;
  if (!turn.target().same_bytes(previous->target())) lose_writes(turn, turn.target().within(previous->target()));
}

void fill_from_taken_slot(Turn& turn) {
  if (turn.pattern.empty()) return;
  size_t fills = 0;
  const Step* holder = turn.queue->latest([&](const Step& step) { return !step.pattern.empty() && ++fills == 32; });
  if (holder != nullptr && holder->pattern != turn.pattern) turn.after.push_back(paint(turn.target(), holder->pattern));
}

constexpr Bug staging_table[] = {
    {"staging_ring_overruns_unsent_write", data,
     "Non-blocking writes of up to 64 KiB take whole pages of a 1 MiB ring, which laps those that nobody waited for.",
     at_each_step<overrun_staging_ring>},
    {"pinned_range_does_not_grow", data,
     "A transfer of 64 KiB or more at the host address of the one before moves only the pages that that one pinned.",
     at_each_step<keep_short_pin>},
    {"pinned_pages_outlive_their_mapping", data,
     "A blocking write of 128 KiB or more from an address that was unmapped and mapped again sends the old pages.",
     at_each_step<keep_unmapped_pages_pinned>},
    {"image_write_chunks_forget_host_pitch", data,
     "An image write goes in chunks of 256 KiB, and looks for the second as if the host's rows were tight.",
     at_each_step<start_later_chunks_at_tight_offset>},
    {"small_writes_merged_oldest_wins", data,
     "Two non-blocking writes of up to 512 bytes in a row are merged; where they partly overlap, the older one wins.",
     at_each_step<let_older_small_write_win>},
    {"fill_pattern_slots_run_out", data,
     "A queue has 32 slots for patterns, and a fill whose slot is still taken uses the pattern that is there.",
     at_each_step<fill_from_taken_slot>},
};

}  // namespace

std::span<const Bug> staging_bugs() { return staging_table; }

}  // namespace faulty::history
