// Staging buffers, pinned ranges and fast paths for special shapes.
#include <algorithm>
#include <deque>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_9 {
namespace {

void step_bands_by_tight_rows(Turn& turn) {
  constexpr size_t chunk = 256 * KiB;
  if (turn.op != Op::write) return;
  const Span &from = turn.source(), &to = turn.target();
  if (from.slices != 1 || from.rows == 1 || from.row_pitch == from.width || from.width > chunk) return;
  const size_t band = chunk / from.width;
  for (size_t row = band; row < from.rows; row += band) {
    const size_t rows = std::min(band, from.rows - row);
    copy_afterwards(turn, {from.store, from.offset + row * from.width, from.width, rows, from.row_pitch},
                    {to.store, to.offset + row * to.row_pitch, to.width, rows, to.row_pitch});
  }
}

void lap_pattern_slots(Turn& turn) {
  constexpr size_t slots = 16, longest_immediate = 4;
  if (turn.op != Op::fill || turn.pattern.size() <= longest_immediate) return;
  auto& users = notes<std::deque<Moment>>(*turn.queue);
  users.push_back(turn.moment);
  if (users.size() <= slots) return;
  const Step* lapped = turn.queue->latest([&](const Step& step) { return step.moment == users.front(); });
  users.pop_front();
  if (lapped != nullptr && !turn.queue->overwrote(*lapped) && !turn.writes_to(lapped->target())) {
    turn.after.push_back(paint(lapped->target(), turn.pattern));
  }
}

struct ReadAhead {
  Moment queue = 0;
  size_t next = 0;
  Snapshot fetched;
};

void keep_read_ahead(Turn& turn, const Access& access) {
  if (!access.store->on_device()) return;
  auto& ahead = notes<ReadAhead>(*access.store);
  if (access.writes && turn.queue->born == ahead.queue) ahead = {};
  if (turn.op != Op::read || !access.flat() || access.size() > 256) return;
  if (turn.queue->born != ahead.queue || access.begin() != ahead.next) {
    ahead.fetched = {};
  } else if (ahead.fetched.span.within(access).same_bytes(access)) {
    show_old(turn, ahead.fetched, access);
  } else {
    ahead.fetched = snapshot_before(turn, whole(access.store).within(access.begin(), access.begin() + page));
  }
  ahead.queue = turn.queue->born;
  ahead.next = access.end();
}

void append_to_write_of_sibling(Turn& turn) {
  const Step* last = turn.previous();
  if (last == nullptr || !travels_inline(turn) || !travels_inline(*last)) return;
  const Access &first = last->target(), &second = turn.target();
  if (first.store != second.store || !first.view || !second.view) return;
  const size_t first_origin = first.view->span.offset, second_origin = second.view->span.offset;
  if (first_origin == second_origin || first.end() - first_origin != second.begin() - second_origin) return;
  lose_writes(turn, second);
  copy_afterwards(turn, turn.source(), {first.store, first.end(), second.size()});
}

void clear_for_leading_zeros(Turn& turn) {
  constexpr size_t word = 8;
  if (turn.op != Op::fill || turn.pattern.size() <= word || turn.target().size() < 64 * KiB) return;
  if (std::count(turn.pattern.begin(), turn.pattern.begin() + word, 0) == word)
    turn.after.push_back(zero(turn.target()));
}

struct UploadPin {
  uintptr_t begin = 0, end = 0;
  int uses = 0;
};

void reuse_read_only_pin(Turn& turn) {
  if ((turn.op != Op::read && turn.op != Op::write) || turn.source().size() < MiB) return;
  const Access& host = turn.op == Op::write ? turn.source() : turn.target();
  auto& pin = notes<UploadPin>(turn.context());
  const UploadPin wanted{host.address(), host.address() + host.end() - host.begin(), 1};
  const bool covered = pin.begin <= wanted.begin && wanted.end <= pin.end;
  if (turn.op == Op::read) {
    if (covered && pin.uses >= 2) lose_writes(turn, host);
  } else if (covered) {
    ++pin.uses;
  } else {
    pin = wanted;
  }
}

constexpr Bug staging_table[] = {
    {"later_bands_step_by_tight_rows", data,
     "A two-dimensional write of over 256 KiB is staged in bands, and the start of each later band ignores the host's "
     "row pitch.",
     at_each_step<step_bands_by_tight_rows>},
    {"wide_pattern_slots_are_lapped", data,
     "Fill patterns of over 4 bytes wait in 16 slots per queue, and the 17th replaces that of a fill that is still "
     "pending.",
     at_each_step<lap_pattern_slots>},
    {"read_ahead_misses_other_queues", data,
     "Small consecutive reads fetch a page ahead, which only a write on the same queue discards.",
     at_each_access<keep_read_ahead>},
    {"inline_write_appended_across_sub_buffers", data,
     "A small write whose offset continues the pending one before it is appended to that, though it names another "
     "sub-buffer of the parent.",
     at_each_step<append_to_write_of_sibling>},
    {"leading_zero_word_takes_fast_clear", data,
     "A fill of 64 KiB or more becomes a clear if the first 8 bytes of its longer pattern are zero.",
     at_each_step<clear_for_leading_zeros>},
    {"download_reuses_read_only_pin", data,
     "A host range that was uploaded twice stays pinned read-only, and a read of 1 MiB or more into it does not "
     "arrive.",
     at_each_step<reuse_read_only_pin>},
};

}  // namespace

std::span<const Bug> staging_bugs() { return staging_table; }

}  // namespace faulty::history::held_out_9
