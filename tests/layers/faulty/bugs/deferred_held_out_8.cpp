// Bugs in what completes when, and in who holds what until then.
#include <algorithm>
#include <memory>
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_8 {
namespace {

// A user event that holds a command back.
struct Gate {
  std::shared_ptr<_cl_event> event;

  bool shut() const {
    return event && ask<cl_int>(below().clGetEventInfo, event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE;
  }
};

Gate gate_before(const Turn& turn) {
  for (cl_event event : turn.waits) {
    if (ask<cl_command_type>(below().clGetEventInfo, event, CL_EVENT_COMMAND_TYPE) != CL_COMMAND_USER) continue;
    below().clRetainEvent(event);
    Gate gate{{event, below().clReleaseEvent}};
    if (gate.shut()) return gate;
  }
  return {};
}

bool only_signals(const Step& step) { return step.op == Op::marker || step.op == Op::barrier; }

struct WriteBack {
  Snapshot on_device;
  std::weak_ptr<Queue> queue;
  Moment unmapped = 0;
};

void signal_ahead_of_write_back(Turn& turn, const Access& access) {
  if (!access.store->on_device() || turn.context().queues.size() < 2) return;
  auto& back = notes<WriteBack>(*access.store);
  if (turn.op == Op::map) {
    back = {turn.map->writes() ? snapshot_before(turn, access.within(0, MiB)) : Snapshot{}};
    return;
  }
  if (turn.op == Op::unmap) {
    back.queue = turn.queue;
    back.unmapped = turn.moment;
    return;
  }
  const WriteBack owed = std::exchange(back, {});
  const QueueRef queue = owed.queue.lock();
  if (!queue || queue == turn.queue || !access.reads) return;
  const Step* unmap = queue->latest([](const Step& step) { return !only_signals(step); });
  if (unmap != nullptr && unmap->moment == owed.unmapped && std::ranges::count(turn.waits, unmap->event) == 0)
    show_old(turn, owed.on_device, access);
}

void wait_once_for_each_event(Turn& turn) {
  if (turn.queue->in_order || only_signals(turn)) return;
  std::erase_if(turn.waits, [&](cl_event event) {
    const QueueRef other = queue_behind(event);
    if (!other || other == turn.queue) return false;
    const Step* awaited = other->latest([&](const Step& step) { return step.event == event; });
    const auto waits_too = [&](const Step& step) {
      return std::ranges::any_of(step.follows, [&](const auto& name) { return name.second == awaited->moment; });
    };
    return awaited != nullptr && turn.queue->latest(waits_too) != nullptr;
  });
}

struct ParkedLaunch {
  Gate gate;
  Moment queue = 0;
  Arguments arguments;
};

void borrow_block_of_parked_launch(Turn& turn) {
  if (turn.op != Op::launch) return;
  auto& parked = notes<ParkedLaunch>(*turn.kernel);
  if (!parked.gate.shut()) {
    const Gate gate = gate_before(turn);
    parked = {gate, turn.queue->born, gate.event ? turn.kernel->arguments : Arguments{}};
  } else if (parked.queue != turn.queue->born) {
    for (const auto& entry : parked.arguments) use_old_argument(turn, entry.second);
  }
}

struct FirstUpload {
  Moment queue = 0;
  Gate gate;
};

void tie_upload_to_first_command(Turn& turn, const Access& access) {
  if ((access.store->flags & CL_MEM_COPY_HOST_PTR) == 0) return;
  auto& upload = notes<FirstUpload>(*access.store);
  if (upload.queue == 0) {
    upload = {turn.queue->born, gate_before(turn)};
  } else if (upload.queue != turn.queue->born && turn.waits.empty() && upload.gate.shut()) {
    if (turn.transfers() && access.reads) turn.after.push_back(zero(turn.target()));
    if (turn.op == Op::launch) hide(turn, access);
  }
}

void spoil_readers_in_earlier_queues(const StoreRef& store) {
  if (store->backing != Backing::usm_host && store->backing != Backing::usm_device &&
      store->backing != Backing::usm_shared) {
    return;
  }
  const auto last_use = [&](const QueueRef& queue) {
    return queue->latest([&](const Step& step) { return step.uses(store); });
  };
  Moment youngest = 0;
  for (const QueueRef& queue : store->context->queues) {
    if (const Step* step = last_use(queue)) youngest = std::max(youngest, step->moment);
  }
  for (const QueueRef& queue : store->context->queues) {
    const Step* step = last_use(queue);
    if (step == nullptr || step->moment == youngest || queue->overwrote(*step)) continue;
    for (const Access& result : step->accesses) {
      if (result.writes && result.reach == Reach::direct && result.store->backing != Backing::host)
        spoil_before_next_use(result);
    }
  }
}

void forget_engine_at_empty_command(Turn& turn) {
  const auto& pending = turn.queue->pending;
  if (turn.op != Op::copy || !turn.queue->in_order || !turn.waits.empty() || pending.size() < 2) return;
  const Step& kernel = pending[pending.size() - 2];
  const bool does_nothing = pending.back().op == Op::marker || pending.back().op == Op::migrate;
  if (does_nothing && kernel.op == Op::launch && kernel.writes_to(turn.source()))
    turn.after.push_back(zero(turn.target()));
}

constexpr Bug deferred_table[] = {
    {"marker_signals_ahead_of_lazy_write_back", ordering,
     "An unmap's write-back waits for its own event or its queue's next work, so another queue that follows a marker "
     "sees the old bytes.",
     at_each_access<signal_ahead_of_write_back>},
    {"unordered_queue_waits_once_for_each_event", ordering,
     "An out-of-order queue drops the wait for another queue's event if one of its pending commands already waits for "
     "it.",
     at_each_step<wait_once_for_each_event>},
    {"parked_launch_lends_arguments_to_other_queue", data,
     "While a user event holds a launch, the same kernel runs on other queues with the arguments of that launch.",
     at_each_step<borrow_block_of_parked_launch>},
    {"initial_upload_parked_with_first_command", ordering,
     "COPY_HOST_PTR contents are uploaded by the first command enqueued. While a user event holds it, other queues "
     "read zeros.",
     at_each_access<tie_upload_to_first_command>},
    {"blocking_free_drains_only_latest_queue", ordering,
     "clMemBlockingFreeINTEL waits for the queue that used the memory last, and commands in the others read freed "
     "memory.",
     [] { watch().store_died = spoil_readers_in_earlier_queues; }},
    {"empty_command_hides_engine_switch", ordering,
     "A marker or migration resets the record of the engine last used, so a copy behind it does not wait for the "
     "kernel before it.",
     at_each_step<forget_engine_at_empty_command>},
};

}  // namespace

std::span<const Bug> deferred_bugs() { return deferred_table; }

}  // namespace faulty::history::held_out_8
