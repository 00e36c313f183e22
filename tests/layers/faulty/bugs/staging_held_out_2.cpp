// Bugs in how bytes travel: rings, chunks, pinned ranges and fast paths.
#include <algorithm>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_2 {
namespace {

// The host serves memory in place until a command has brought it to the device, as this one now does.
bool finds_memory_on_device(const Turn& turn) {
  bool found = false;
  for (const Access& access : turn.accesses) {
    auto& first_use = notes<Moment>(*access.store);
    if (first_use == 0) first_use = turn.moment;
    if (first_use != turn.moment) found = true;
  }
  return found;
}

void take_tail_from_other_chunk(Turn& turn) {
  if (!finds_memory_on_device(turn) || turn.op != Op::read || !turn.source().flat() || !turn.target().flat()) return;
  const Access& source = turn.source();
  const size_t full = round_down(source.size(), MiB);
  if (full < 2 * MiB || !source.store->on_device()) return;
  copy_afterwards(turn, {source.store, source.offset + full - MiB, source.size() - full}, turn.target().beyond(full));
}

void restart_pattern_in_each_packet(Turn& turn) {
  constexpr size_t packet = 4 * MiB - 32;
  if (!finds_memory_on_device(turn) || turn.pattern.empty() || packet % turn.pattern.size() == 0) return;
  const Access& target = turn.target();
  for (size_t start = target.offset + packet; start < target.end(); start += packet)
    turn.after.push_back(paint(target.within(start, start + packet), turn.pattern));
}

void drop_leftover_slices(Turn& turn) {
  if (!finds_memory_on_device(turn) || !turn.transfers()) return;
  const Access& target = turn.target();
  const size_t in_chunk = MiB / (target.width * target.rows);
  if (in_chunk == 0 || target.slices <= in_chunk) return;
  lose_writes(turn, target.beyond(round_down(target.slices, in_chunk) * target.slice_pitch));
}

void run_out_of_read_slots(Turn& turn) {
  const auto takes_slot = [](const Step& step) {
    return step.op == Op::read && !step.blocking && step.source().store->on_device() && step.source().size() <= page;
  };
  if (takes_slot(turn) && std::ranges::count_if(turn.queue->pending, takes_slot) >= 16)
    turn.after.push_back(zero(turn.target()));
}

struct StagedSource {
  uintptr_t address = 0;
  Bytes bytes{};
};

void send_staged_bytes_again(Turn& turn) {
  auto& staged = notes<StagedSource>(*turn.queue);
  if (turn.blocking || turn.op == Op::read || !turn.waits.empty()) {
    staged = {};
    return;
  }
  if (turn.op != Op::write || !turn.target().store->on_device()) return;
  const Access& host = turn.source();
  if (host.store->backing != Backing::host || !host.flat() || !turn.target().flat() || host.size() > 64 * KiB) return;
  if (staged.address == host.address() && staged.bytes.size() == host.size()) {
    turn.after.push_back(paint(turn.target(), staged.bytes));
  } else if (turn.queue->latest([](const Step& step) { return step.op == Op::read; }) == nullptr) {
    staged = {host.address(), *snapshot_now(host).bytes};
  }
}

void keep_staging_until_finish() {
  at_each_step<send_staged_bytes_again>();
  upon_success<Finish>([](auto& call) {
    const auto lock = lock_model();
    if (const QueueRef queue = find_queue(call.queue)) notes<StagedSource>(*queue) = {};
  });
}

struct ReadAhead {
  Snapshot stale{};
  Span window{};
  Moment reader = 0;
};

void serve_from_read_ahead(Turn& turn, const Access& access) {
  if (!access.store->on_device()) return;
  auto& ahead = notes<ReadAhead>(*access.store);
  const bool own_queue = ahead.reader == turn.queue->born;
  if (turn.op == Op::read && access.reads && turn.blocking && access.flat() && access.size() <= KiB) {
    if (own_queue && turn.waits.empty() && access.within(ahead.window).same_bytes(access))
      return show_old(turn, ahead.stale, access);
    ahead.stale = {};
    ahead.window = whole(access.store).within(round_down(access.begin(), page), round_up(access.end(), page));
    ahead.reader = turn.queue->born;
  } else if (access.writes && (own_queue || turn.op == Op::unmap)) {
    ahead = {};
  } else if (access.writes && ahead.stale.span.empty() && ahead.window.overlaps(access)) {
    ahead.stale = snapshot_before(turn, ahead.window);
  }
}

constexpr Bug staging_table[] = {
    {"read_tail_taken_from_other_chunk", data,
     "A read of over 2 MiB of used memory alternates between two chunks of 1 MiB, and takes its short last part from "
     "the wrong one.",
     at_each_step<take_tail_from_other_chunk>},
    {"fill_packets_restart_pattern", data,
     "A fill of used memory goes in packets of 32 bytes under 4 MiB, and each starts a longer pattern afresh.",
     at_each_step<restart_pattern_in_each_packet>},
    {"leftover_slices_dropped", data,
     "A transfer of slices of used memory goes in chunks of as many as fit in 1 MiB, and drops those left over after "
     "the last full one.",
     at_each_step<drop_leftover_slices>},
    {"read_slots_run_out", data,
     "A queue has 16 slots for non-blocking reads of up to a page, and a read that finds all taken brings nothing.",
     at_each_step<run_out_of_read_slots>},
    {"staged_source_reused_after_event_wait", data,
     "A non-blocking write of up to 64 KiB from the host range of the last one sends its bytes, if only an event was "
     "waited for.",
     keep_staging_until_finish},
    {"read_ahead_misses_other_queue", data,
     "A blocking read of up to 1 KiB keeps its whole page for the next, and a write from another queue does not drop "
     "it.",
     at_each_access<serve_from_read_ahead>},
};

}  // namespace

std::span<const Bug> staging_bugs() { return staging_table; }

}  // namespace faulty::history::held_out_2
