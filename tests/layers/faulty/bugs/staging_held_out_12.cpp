// Held-out bugs in the routes that a transfer can take: merged, split, staged or pinned.
#include <algorithm>
#include <tuple>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_12 {
namespace {

bool is_linear_copy(const Step& step) { return step.op == Op::copy && step.api != Api::rect && step.api != Api::image; }

void lengthen_previous_copy(Turn& turn) {
  const Step* previous = turn.previous();
  if (!is_linear_copy(turn) || !turn.waits.empty() || previous == nullptr || !is_linear_copy(*previous)) return;
  // A command with an event has to complete by itself.
  if (previous->event != nullptr) return;
  const Access &source = previous->source(), &target = previous->target();
  if (source.store != turn.source().store || target.store != turn.target().store) return;
  if (target.end() == turn.target().begin() && source.end() != turn.source().begin())
    copy_afterwards(turn, {source.store, source.end(), turn.source().size()}, turn.target());
}

void restart_read_at_ring_wrap(Turn& turn) {
  constexpr size_t ring = MiB;
  if (turn.op != Op::read || !turn.source().store->on_device()) return;
  const size_t size = turn.source().size();
  if (!turn.source().flat() || !turn.target().flat() || size > ring / 8) return;
  auto& head = notes<size_t>(*turn.queue);
  const size_t before_wrap = ring - head;
  head = (head + round_up(size, cache_line)) % ring;
  if (size > before_wrap) copy_afterwards(turn, turn.source(), turn.target().beyond(before_wrap));
}

void match_pattern_by_prefix(Turn& turn) {
  if (turn.pattern.empty()) return;
  auto& uploaded = notes<Bytes>(*turn.queue);
  if (uploaded.size() > turn.pattern.size() && std::equal(turn.pattern.begin(), turn.pattern.end(), uploaded.begin())) {
    turn.after.push_back(paint(turn.target(), uploaded));
  } else {
    uploaded = turn.pattern;
  }
}

bool is_worth_pinning(const Access& host) {
  return host.store->backing == Backing::host && host.flat() && host.size() >= 128 * KiB;
}

void download_through_upload_pin(Turn& turn) {
  if (turn.op != Op::read || !is_worth_pinning(turn.target())) return;
  const uintptr_t first = turn.target().address(), last = first + turn.target().size();
  const auto pins_target = [&](const Step& step) {
    if (step.op != Op::write || !is_worth_pinning(step.source())) return false;
    const uintptr_t pinned = step.source().address();
    return round_down(pinned, page) <= first && last <= round_up(pinned + step.source().size(), page);
  };
  if (turn.queue->latest(pins_target) != nullptr) lose_writes(turn, turn.target());
}

// The bounce block is copied out in one piece, so it has to be primed with what lies between the host's rows.
void prime_bounce_block_once(Turn& turn) {
  if (turn.op != Op::read || !turn.queue->in_order) return;
  const Access& host = turn.target();
  const Span extent{host.store, host.begin(), host.end() - host.begin()};
  if (host.store->backing != Backing::host || extent.size() == host.size() || extent.size() > 4 * MiB) return;
  const auto key = [](const Span& span) { return std::tuple(span.store->host, span.offset, span.width); };
  auto& primed = notes<Snapshot>(*turn.queue);
  if (!primed.span.empty() && key(primed.span) == key(extent)) {
    turn.before.push_back(put_back(primed));
  } else {
    primed = snapshot_before(turn, extent);
  }
}

void split_into_whole_pages(Turn& turn) {
  if (!turn.transfers() || !turn.source().flat() || !turn.target().flat() || turn.target().size() < MiB) return;
  if (turn.queue->latest([](const Step& step) { return step.transfers(); }) == nullptr) return;
  constexpr size_t engines = 2;
  lose_writes(turn, turn.target().beyond(round_down(turn.target().size(), engines * page)));
}

constexpr Bug staging_table[] = {
    {"gathering_copies_merged_by_their_targets_alone", data,
     "A copy that continues the target of the eventless, pending copy just before it, between the same two "
     "allocations, is merged with it and so reads on from where that one's source ended.",
     at_each_step<lengthen_previous_copy>},
    {"read_across_download_ring_end_repeats_its_head", data,
     "Reads of up to 128 KiB pass through a queue's 1 MiB ring, and the part of one that wraps round is fetched from "
     "the start of its source again.",
     at_each_step<restart_read_at_ring_wrap>},
    {"short_fill_pattern_matches_prefix_of_uploaded_one", data,
     "A fill whose pattern equals the first bytes of the longer pattern that its queue last uploaded fills with that "
     "longer one.",
     at_each_step<match_pattern_by_prefix>},
    {"round_trip_downloads_through_read_only_pin", data,
     "A read of 128 KiB or more into host pages that a pending write of its queue has pinned, for reading only, "
     "delivers nothing.",
     at_each_step<download_through_upload_pin>},
    {"repeated_pitched_read_restores_old_host_gaps", data,
     "A read into padded host rows that covers the same host range, of up to 4 MiB, as its in-order queue's last such "
     "read puts back what lay between the rows then.",
     at_each_step<prime_bounce_block_once>},
    {"transfer_split_over_two_engines_drops_remainder", data,
     "A transfer of 1 MiB or more behind a pending transfer is shared by two engines in equal runs of whole pages, and "
     "the bytes left over are not moved.",
     at_each_step<split_into_whole_pages>},
};

}  // namespace

std::span<const Bug> staging_bugs() { return staging_table; }

}  // namespace faulty::history::held_out_12
