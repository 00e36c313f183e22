// Bugs in how bytes travel: rings, chunks, pinned ranges and fast paths.
#include <algorithm>
#include <bit>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out {
namespace {

void replace_staging_in_use(Turn& turn) {
  const auto staged = [](const Step& step) {
    return step.op == Op::write && !step.blocking && step.target().store->on_device() && !travels_inline(step);
  };
  if (!staged(turn) || turn.target().size() <= 64 * KiB) return;
  const auto made_room = [&](const Step& step) {
    return staged(step) && std::bit_ceil(step.target().size()) >= turn.target().size();
  };
  const Step* orphan = turn.queue->latest(staged);
  if (orphan == nullptr || turn.queue->latest(made_room) != nullptr) return;
  if (!turn.queue->overwrote(*orphan) && !turn.writes_to(orphan->target()))
    turn.after.push_back(zero(orphan->target()));
}

bool holds_host_range(const Access& outer, const Access& inner) {
  return outer.store->backing == Backing::host && outer.flat() && inner.flat() && outer.address() <= inner.address() &&
         inner.address() + inner.size() <= outer.address() + outer.size();
}

void start_at_page_of_shared_pin(Turn& turn) {
  if (turn.op != Op::write || turn.source().store->backing != Backing::host) return;
  const Access& host = turn.source();
  const auto pins_it = [&](const Step& step) {
    return step.op == Op::write && step.source().size() >= 64 * KiB && holds_host_range(step.source(), host) &&
           step.source().address() != host.address();
  };
  if (host.address() % page == 0 || turn.queue->latest(pins_it) == nullptr) return;
  const auto* first_page = reinterpret_cast<const void*>(round_down(host.address(), page));
  copy_afterwards(turn, whole(host_store(first_page, host.size())), turn.target());
}

void copy_out_gap_at_seam(Turn& turn) {
  if (turn.op != Op::read || turn.api != Api::rect) return;
  const Access& host = turn.target();
  const size_t rows_in_chunk = 256 * KiB / host.width;
  if (host.row_pitch == host.width || rows_in_chunk == 0) return;
  for (size_t row = rows_in_chunk; row < host.rows * host.slices; row += rows_in_chunk) {
    if (row % host.rows == 0) continue;
    const size_t start = host.offset + row / host.rows * host.slice_pitch + row % host.rows * host.row_pitch;
    turn.after.push_back(zero(whole(host.store).within(start - host.row_pitch + host.width, start)));
  }
}

void stage_before_source_arrives(Turn& turn) {
  if (turn.op != Op::write || turn.source().size() > 64 * KiB || !turn.target().store->on_device()) return;
  const auto brings_it = [&](const Step& step) {
    return step.op == Op::read && holds_host_range(step.target(), turn.source());
  };
  if (turn.waits.empty() && turn.queue->latest(brings_it) != nullptr) turn.after.push_back(zero(turn.target()));
}

void drop_line_between_engines(Turn& turn) {
  if (turn.op != Op::copy || !turn.source().flat() || !turn.target().flat()) return;
  const Access& target = turn.target();
  if (target.size() < 4 * MiB || turn.source().offset % cache_line == target.offset % cache_line) return;
  const size_t seam = target.offset + round_down(target.size() / 2, page);
  lose_writes(turn, target.within(seam, round_down(seam, cache_line) + cache_line));
}

void extend_previous_copy(Turn& turn) {
  const auto plain_copy = [](const Step& step) {
    return step.op == Op::copy && step.source().flat() && step.target().flat();
  };
  const Step* previous = turn.previous();
  if (!plain_copy(turn) || !turn.waits.empty() || previous == nullptr || !plain_copy(*previous)) return;
  const Access &source = previous->source(), &target = previous->target();
  if (source.store != turn.source().store || target.store != turn.target().store) return;
  if (target.end() == turn.target().begin() && source.end() != turn.source().begin())
    copy_afterwards(turn, {source.store, source.end(), turn.source().size()}, turn.target());
}

constexpr Bug staging_table[] = {
    {"staging_grows_under_unsent_write", data,
     "A non-blocking write that outgrows the staging block, of 64 KiB at first, frees it under the write before.",
     at_each_step<replace_staging_in_use>},
    {"shared_pin_drops_offset_in_page", data,
     "A write from inside the pinned source of a pending one of 64 KiB or more starts at the head of its page.",
     at_each_step<start_at_page_of_shared_pin>},
    {"rect_read_seam_overwrites_gap", data,
     "A rectangular read goes in chunks of 256 KiB, and each overwrites the host's gap behind its last row.",
     at_each_step<copy_out_gap_at_seam>},
    {"write_staged_before_pending_read", data,
     "A write of up to 64 KiB is staged at once, though a read ahead of it in the queue has yet to fill its source.",
     at_each_step<stage_before_source_arrives>},
    {"split_copy_loses_line_at_seam", data,
     "A copy of 4 MiB or more is split between two engines, and loses a line there if its ends are aligned unlike.",
     at_each_step<drop_line_between_engines>},
    {"copies_merged_by_target_alone", data,
     "Two copies in a row whose targets adjoin are merged, though their ranges of the source do not.",
     at_each_step<extend_previous_copy>},
};

}  // namespace

std::span<const Bug> staging_bugs() { return staging_table; }

}  // namespace faulty::history::held_out
