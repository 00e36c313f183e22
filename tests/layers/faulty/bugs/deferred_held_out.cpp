// Bugs in what waits for what, while commands are pending.
#include <algorithm>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out {
namespace {

void elide_barrier_between_transfers(Turn& turn) {
  if (turn.op != Op::barrier || turn.queue->in_order || !turn.waits.empty()) return;
  const Step* last =
      turn.queue->latest([](const Step& step) { return step.op == Op::barrier || step.op == Op::launch; });
  if (last == nullptr || last->op != Op::barrier) return;
  turn.detour = [](const Command& command) { return command.event == nullptr ? skip(command) : command.run(); };
}

void wait_for_each_queue_once(Turn& turn) {
  if (!turn.queue->in_order) return;
  std::erase_if(turn.waits, [&](cl_event event) {
    const QueueRef other = queue_behind(event);
    const auto waits_for_it = [&](const Step& step) {
      return std::ranges::any_of(step.follows, [&](const auto& name) { return name.first.lock() == other; });
    };
    return other && other != turn.queue && turn.queue->latest(waits_for_it) != nullptr;
  });
}

void check_previous_copy_only(Turn& turn) {
  if (turn.op != Op::copy || !turn.queue->in_order || !turn.waits.empty()) return;
  const Access& source = turn.source();
  const Step* writer =
      turn.queue->latest([&](const Step& step) { return step.op != Op::copy || step.writes_to(source); });
  if (writer == nullptr || writer->op != Op::copy || writer == turn.previous()) return;
  if (source.within(writer->target()).same_bytes(source)) turn.after.push_back(zero(turn.target()));
}

void drop_write_backs_with_queue() {
  watch().queue_died = [](Queue& queue) {
    for (const Step& step : queue.pending) {
      if (step.op != Op::unmap || !step.map->writes() || step.target().store->backing == Backing::fine) continue;
      if (!queue.overwrote(step)) spoil_before_next_use(step.target());
    }
  };
}

// By the command of another queue that waits for it.
auto& awaited_reads = *new std::map<Moment, std::pair<std::weak_ptr<Queue>, Moment>>;

void note_awaited_read(Turn& turn) {
  for (cl_event event : turn.waits) {
    const QueueRef queue = queue_behind(event);
    const Step* step = queue ? queue->latest([&](const Step& one) { return one.event == event; }) : nullptr;
    if (queue != turn.queue && step != nullptr && step->op == Op::read)
      awaited_reads[turn.moment] = {queue, step->moment};
  }
}

void copy_out_at_own_wait_only() {
  at_each_step<note_awaited_read>();
  watch().waited = [](const Step& follower) {
    const auto entry = awaited_reads.extract(follower.moment);
    const QueueRef queue = entry.empty() ? nullptr : entry.mapped().first.lock();
    if (!queue) return;
    const Step* read = queue->latest([&](const Step& step) { return step.moment == entry.mapped().second; });
    if (read != nullptr && read->target().store->backing == Backing::host)
      zero(read->target()).run(read->target().store->host);
  };
}

void rename_busy_memory(Turn& turn, const Access& access) {
  if (turn.op != Op::map || access.reads || !access.store->on_device()) return;
  const Step* last = turn.queue->latest([&](const Step& step) { return step.writes_to(whole(access.store)); });
  if (last == nullptr || last->op == Op::launch || last->op == Op::unmap) return;
  turn.before.push_back(zero(last->target().within(0, access.begin())));
  turn.before.push_back(zero(last->target().within(access.end(), SIZE_MAX)));
}

constexpr Bug deferred_table[] = {
    {"barrier_between_transfers_elided", ordering,
     "In an out-of-order queue, a barrier with no event is dropped if no launch has followed the last pending one.",
     at_each_step<elide_barrier_between_transfers>},
    {"second_wait_for_queue_skipped", ordering,
     "While a pending command waits for an event of another queue, later waits for that queue are thought needless.",
     at_each_step<wait_for_each_queue_once>},
    {"copy_checks_previous_copy_only", ordering,
     "In a run of copies each waits only for the one before, so it misses what an earlier one writes to its source.",
     at_each_step<check_previous_copy_only>},
    {"queue_release_drops_write_back", ordering,
     "Releasing a queue drops the write-back of an unmap that nobody has waited for yet.", drop_write_backs_with_queue},
    {"read_copied_out_at_own_wait_only", ordering,
     "A read is retired without its copy to the host, if the first wait to cover it is for another queue's command.",
     copy_out_at_own_wait_only},
    {"invalidating_map_orphans_pending_write", ordering,
     "A partial map that invalidates busy memory gives it a new block, and a pending transfer lands in the old one.",
     at_each_access<rename_busy_memory>},
};

}  // namespace

std::span<const Bug> deferred_bugs() { return deferred_table; }

}  // namespace faulty::history::held_out
