// Work that is put off, merged or left out, and what it waits for.
#include <atomic>
#include <set>
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_9 {
namespace {

// Set from the program's thread and read from the driver's: it matters only to a command that has yet to run.
using Verdict = std::shared_ptr<std::atomic<bool>>;

Verdict undo_on_verdict(Turn& turn, const Span& span) {
  auto verdict = std::make_shared<std::atomic<bool>>(false);
  turn.after.push_back({span.store, [verdict, undo = put_back(snapshot_before(turn, span))](unsigned char* base) {
                          if (*verdict) undo.run(base);
                        }});
  return verdict;
}

struct Bounce {
  size_t capacity = 64 * KiB;
  Verdict last_read;
};

void grow_bounce_under_read(Turn& turn) {
  constexpr size_t largest_bounced = MiB;
  if (turn.op != Op::read || !turn.source().store->on_device() || turn.source().size() > largest_bounced) return;
  auto& bounce = notes<Bounce>(*turn.queue);
  if (turn.source().size() > bounce.capacity) {
    bounce.capacity = round_up(turn.source().size(), 64 * KiB);
    if (bounce.last_read) *bounce.last_read = true;
  }
  bounce.last_read = turn.blocking ? nullptr : undo_on_verdict(turn, turn.target());
}

void keep_last_listed_per_queue(Turn& turn) {
  std::set<QueueRef> seen;
  for (size_t i = turn.waits.size(); i-- > 0;) {
    const QueueRef queue = queue_behind(turn.waits[i]);
    if (queue && queue != turn.queue && queue->in_order && !seen.insert(queue).second)
      turn.waits.erase(turn.waits.begin() + i);
  }
}

void wait_once_per_queue(Turn& turn) {
  if (turn.queue->in_order) return;
  auto& awaited = notes<Moment>(*turn.queue);
  const Moment known = awaited;
  std::erase_if(turn.waits, [&](cl_event event) {
    const QueueRef queue = queue_behind(event);
    if (!queue || queue == turn.queue) return false;
    const Step* step = queue->latest([event](const Step& one) { return one.event == event; });
    if (step != nullptr) awaited = step->moment;
    return step != nullptr && step->moment == known;
  });
}

struct PendingFill {
  Span span;
  Moment queue = 0;
  Verdict dead;
};

void drop_fill_that_a_copy_reads(Turn& turn, const Access& access) {
  if (!access.store->on_device() || !turn.queue->in_order) return;
  auto& fill = notes<PendingFill>(*access.store);
  if (turn.op == Op::copy && !access.writes) return;
  const PendingFill earlier = std::exchange(fill, {});
  if (turn.op != Op::fill || !access.flat() || access.size() > MiB) return;
  if (earlier.queue == turn.queue->born && earlier.span.same_bytes(access)) *earlier.dead = true;
  fill = {access, turn.queue->born, undo_on_verdict(turn, access)};
}

void retire_idle_migration(Turn& turn) {
  bool idle = turn.op == Op::migrate && turn.migration == 0 && !turn.accesses.empty();
  for (const Access& access : turn.accesses) {
    if (access.store->backing == Backing::host) continue;
    bool& migrated = notes<bool>(*access.store);
    idle = idle && migrated;
    if (turn.op == Op::migrate || turn.op == Op::map) migrated = turn.op == Op::migrate && turn.migration == 0;
  }
  if (idle) turn.waits.clear();
}

struct Window {
  bool open = false;  // A first small read has left the buffer mapped for the CPU.
  Moment write = 0;
  Snapshot before_write;
};

void peek_past_alias_write(Turn& turn, const Access& access) {
  if (access.store->backing != Backing::buffer) return;
  auto& window = notes<Window>(*access.store);
  if (window.open && access.writes && access.form() != Form::buffer) {
    window = {true, turn.moment, snapshot_before(turn, access)};
  }
  if (turn.op != Op::read || !turn.blocking || access.form() != Form::buffer || access.size() > KiB) return;
  window.open = true;
  const auto names_buffer = [&](const Step& step) {
    return std::ranges::count(step.accesses, access.view, &Access::view) > 0;
  };
  if (!turn.waits.empty() || turn.queue->latest(names_buffer) != nullptr) return;
  if (turn.queue->latest([&](const Step& step) { return step.moment == window.write; }) != nullptr) {
    show_old(turn, window.before_write, access);
  }
}

constexpr Bug deferred_table[] = {
    {"grown_bounce_forgets_copy_out", data,
     "A read that makes the queue's bounce buffer grow cancels the copy to the host of the non-blocking read that "
     "still waits before it.",
     at_each_step<grow_bounce_under_read>},
    {"wait_list_thinned_by_position", ordering,
     "Of several events of another in-order queue, a wait list keeps the last listed rather than the youngest.",
     at_each_step<keep_last_listed_per_queue>},
    {"unordered_queue_waits_only_once", ordering,
     "An out-of-order queue leaves out a wait for another queue's event if that is the one that it last waited for.",
     at_each_step<wait_once_per_queue>},
    {"dead_fill_pass_overlooks_copies", data,
     "A fill that has yet to run is dropped when the same bytes are filled again, even if a copy reads them in "
     "between.",
     at_each_access<drop_fill_that_a_copy_reads>},
    {"idle_migration_sheds_wait_list", ordering,
     "A migration of memory that an earlier one has brought to the device is retired without its wait list.",
     at_each_step<retire_idle_migration>},
    {"cpu_peek_overlooks_pending_alias", ordering,
     "A repeated small blocking read is done by the CPU at once if no pending command names the buffer, though one "
     "writes to it through an alias.",
     at_each_access<peek_past_alias_write>},
};

}  // namespace

std::span<const Bug> deferred_bugs() { return deferred_table; }

}  // namespace faulty::history::held_out_9
