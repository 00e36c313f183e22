// Bugs in how bytes travel: rings, chunks, pinned ranges and fast paths.
#include <algorithm>
#include <bit>
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_6 {
namespace {

bool is_staged_read(const Step& step) {
  return step.op == Op::read && !step.blocking && step.source().store->on_device() && step.target().flat() &&
         step.target().size() <= 256 * KiB;
}

// The part of `own` that has the host addresses of `other`. Each command has its own store for ordinary memory.
Span at_addresses_of(const Access& own, const Access& other) {
  const uintptr_t begin = std::max(own.address(), other.address());
  const uintptr_t end = std::min(own.address() + own.size(), other.address() + other.size());
  if (begin >= end) return {};
  return own.within(own.offset + (begin - own.address()), own.offset + (end - own.address()));
}

void drain_reads_youngest_first(Turn& turn) {
  if (!is_staged_read(turn) || !turn.queue->in_order) return;
  const Step* older = turn.queue->latest(
      [&](const Step& step) { return is_staged_read(step) && !at_addresses_of(turn.target(), step.target()).empty(); });
  if (older != nullptr) lose_writes(turn, at_addresses_of(turn.target(), older->target()));
}

void stage_ahead_of_pending_read(Turn& turn) {
  if (turn.op != Op::write || !turn.source().flat() || !turn.target().flat()) return;
  const Access& host = turn.source();
  const auto noticed = [&](const Step& step) {
    return step.op == Op::read && step.target().address() == host.address();
  };
  if (!turn.waits.empty() || turn.queue->latest(noticed) != nullptr) return;
  for (const Step& read : turn.queue->pending) {
    const Span early = is_staged_read(read) ? at_addresses_of(host, read.target()) : Span{};
    if (early.empty()) continue;
    const size_t first = turn.target().offset + (early.begin() - host.offset);
    turn.after.push_back(zero(turn.target().within(first, first + (early.end() - early.begin()))));
  }
}

void replace_outgrown_staging_block(Turn& turn) {
  const auto staged = [](const Step& step) {
    return step.op == Op::write && !step.blocking && step.target().store->on_device() &&
           step.target().size() <= 4 * MiB;
  };
  if (!staged(turn)) return;
  const size_t needed = std::bit_ceil(std::max(turn.target().size(), 64 * KiB));
  auto& capacity = notes<size_t>(*turn.queue);
  if (needed <= capacity) return;
  capacity = needed;
  const Step* unsent = turn.queue->latest(staged);
  if (unsent != nullptr && !turn.queue->overwrote(*unsent)) turn.before.push_back(zero(unsent->target()));
}

void reuse_pattern_with_same_start(Turn& turn) {
  if (turn.pattern.empty()) return;
  auto& expanded = notes<Bytes>(*turn.queue);
  if (expanded.size() > turn.pattern.size() && std::equal(turn.pattern.begin(), turn.pattern.end(), expanded.begin())) {
    turn.after.push_back(paint(turn.target(), expanded));
  } else {
    expanded = turn.pattern;
  }
}

void extend_copy_before(Turn& turn) {
  const auto plain = [](const Step& step) {
    return step.op == Op::copy && step.api != Api::image && step.api != Api::rect;
  };
  const Step* last = turn.previous();
  if (!plain(turn) || !turn.waits.empty() || last == nullptr || !plain(*last)) return;
  if (last->source().store != turn.source().store || last->target().store != turn.target().store) return;
  if (last->target().end() != turn.target().begin() || last->source().end() == turn.source().begin()) return;
  copy_afterwards(turn, {turn.source().store, last->source().end(), turn.source().size()}, turn.target());
}

void copy_out_block_with_gaps(Turn& turn) {
  if (turn.op != Op::read) return;
  const Access& host = turn.target();
  auto& capacity = notes<size_t>(*turn.queue);
  if (host.flat()) {
    if (host.size() <= MiB) capacity = std::max(capacity, host.size());
    return;
  }
  if (host.rows == 1 || host.row_pitch == host.width || host.end() - host.begin() > capacity) return;
  Span gaps = host;
  gaps.offset += host.width;
  gaps.width = host.row_pitch - host.width;
  --gaps.rows;
  turn.after.push_back(zero(gaps));
}

constexpr Bug staging_table[] = {
    {"staged_reads_drained_youngest_first", data,
     "Pending reads of up to 256 KiB leave staging youngest first, so the older wins where their host ranges overlap.",
     at_each_step<drain_reads_youngest_first>},
    {"staging_hazard_matched_by_start", data,
     "A write stages its host bytes at once, before a pending read has filled them, unless both start at one address.",
     at_each_step<stage_ahead_of_pending_read>},
    {"staging_block_replaced_under_unsent_write", data,
     "A non-blocking write that outgrows the queue's staging block frees it, with the pending write that it holds.",
     at_each_step<replace_outgrown_staging_block>},
    {"expanded_pattern_compared_by_prefix", data,
     "A fill whose pattern is the start of the queue's last, longer one is done with that one.",
     at_each_step<reuse_pattern_with_same_start>},
    {"gathering_copies_joined_into_one", data,
     "Two copies in a row between the same memory are merged if their targets adjoin, though their sources do not.",
     at_each_step<extend_copy_before>},
    {"warm_staging_block_copies_row_gaps", data,
     "A read into padded host rows that fits the staging block of an earlier plain read overwrites the padding too.",
     at_each_step<copy_out_block_with_gaps>},
};

}  // namespace

std::span<const Bug> staging_bugs() { return staging_table; }

}  // namespace faulty::history::held_out_6
