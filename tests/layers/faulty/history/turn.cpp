#include "tests/layers/faulty/history/turn.hpp"

#include <utility>

#include "tests/layers/faulty/history/harm.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history {
namespace {

constexpr size_t most_pending_steps = 1024;
using StepName = std::pair<std::weak_ptr<Queue>, Moment>;

// A native kernel learns a buffer's address. Any buffer of the store will do; the parent, if held, comes first.
ViewRef buffer_of(const Store& store) {
  const auto found = std::ranges::find_if(store.views, [](const ViewRef& view) { return view->form != Form::image; });
  return found == store.views.end() ? nullptr : *found;
}

BufferTask bundle(const std::vector<Chore>& chores) {
  BufferTask task;
  std::vector<std::function<void(void* const*)>> parts;
  for (const Chore& chore : chores) {
    const Store& store = *chore.store;
    if (!store.alive() || store.backing == Backing::private_image) continue;
    if (store.allocation) {
      parts.emplace_back([chore](void* const*) {
        touch(chore.store->allocation, [&](unsigned char* base, size_t) { chore.run(base); });
      });
    } else if (store.backing != Backing::buffer) {
      parts.emplace_back([chore](void* const*) { chore.run(chore.store->host); });
    } else if (store.located != nullptr) {
      cl_mem handle = store.views.front()->handle;
      below().clRetainMemObject(handle);
      const std::shared_ptr<_cl_mem> kept(handle, below().clReleaseMemObject);
      parts.emplace_back([chore, kept](void* const*) { chore.run(chore.store->located); });
    } else if (const ViewRef buffer = buffer_of(store)) {
      const size_t place = std::ranges::find(task.buffers, buffer->handle) - task.buffers.begin();
      if (place == task.buffers.size()) task.buffers.push_back(buffer->handle);
      parts.emplace_back([chore, place, origin = buffer->span.offset](void* const* addresses) {
        chore.run(static_cast<unsigned char*>(addresses[place]) - origin);
      });
    }
  }
  if (parts.empty()) return {};
  task.run = [parts](void* const* addresses) {
    for (const auto& part : parts) part(addresses);
  };
  return task;
}

void pass_argument(cl_kernel kernel, cl_uint index, const Access& value) {
  if (value.view) {
    below().clSetKernelArg(kernel, index, sizeof(cl_mem), &value.view->handle);
  } else {
    below().clSetKernelArgSVMPointer(kernel, index, value.pointer);
  }
}

std::vector<StepName> steps_behind(const cl_event* events, size_t count) {
  std::vector<StepName> names;
  for (size_t i = 0; i < count; ++i) {
    const QueueRef queue = queue_behind(events[i]);
    const Step* step = queue ? queue->latest([&](const Step& one) { return one.event == events[i]; }) : nullptr;
    if (step != nullptr) names.emplace_back(queue, step->moment);
  }
  return names;
}

// The host knows that the named steps have run, and so all that they came after.
void settle(std::vector<StepName> names, bool with_all_before) {
  for (; !names.empty(); with_all_before = false) {
    const QueueRef queue = names.back().first.lock();
    const Moment moment = names.back().second;
    names.pop_back();
    if (!queue) continue;
    const Step* last = queue->latest([&](const Step& step) { return step.moment == moment; });
    const bool joins = last != nullptr && (last->op == Op::marker || last->op == Op::barrier);
    std::erase_if(queue->pending, [&](const Step& step) {
      if (queue->in_order || with_all_before || joins ? step.moment > moment : step.moment != moment) return false;
      names.insert(names.end(), step.follows.begin(), step.follows.end());
      if (watchers.waited) watchers.waited(step);
      return true;
    });
  }
}

// Intel crashes on a native kernel that has both buffers and a bad wait list.
bool has_valid_waits(const Command& command) {
  if ((command.wait_count == 0) != (command.waits == nullptr)) return false;
  return std::all_of(command.waits, command.waits + command.wait_count, [&](cl_event event) {
    return event != nullptr &&
           ask<cl_context>(below().clGetEventInfo, event, CL_EVENT_CONTEXT) == context_of(command.queue);
  });
}

void record_turn(Turn& turn, const Command& command, void* const* mapped) {
  if (turn.accepted) turn.accepted();
  for (const Access& access : turn.accesses) {
    if (turn.op != Op::launch) break;
    access.store->launched = true;
    if (access.view) access.view->launched = true;
  }
  if (turn.op == Op::map) {
    turn.map->pointer = *mapped;
    turn.source().store->open_maps.push_back(turn.map);
  }
  if (turn.op == Op::unmap) {
    turn.map->died = now();
    turn.map->at_unmap.clear();
    turn.map->bug_notes.reset();
    std::erase(turn.source().store->open_maps, turn.map);
  }
  turn.event = command.event != nullptr ? *command.event : nullptr;
  turn.follows = steps_behind(command.waits, command.wait_count);
  turn.queue->pending.push_back(static_cast<const Step&>(turn));
  if (turn.queue->pending.size() > most_pending_steps) turn.queue->pending.pop_front();
  if (turn.blocking) settle({{turn.queue, turn.moment}}, false);
}

}  // namespace

QueueRef queue_behind(cl_event event) {
  return find_queue(ask<cl_command_queue>(below().clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE));
}

cl_int play(const Command& command, Step step, void* const* mapped) {
  Turn turn{std::move(step), find_queue(command.queue)};
  if (!turn.queue || !has_valid_waits(command) || std::ranges::any_of(turn.accesses, &Access::empty))
    return command.run();
  auto lock = lock_model();
  turn.moment = now();
  turn.blocking = command.blocking != nullptr && *command.blocking != CL_FALSE;
  turn.waits.assign(command.waits, command.waits + command.wait_count);
  for (const Access& access : turn.accesses) {
    for (const Span& span : std::exchange(access.store->spoilt, {})) turn.before.push_back(zero(span));
  }
  if (turn.op == Op::unmap) {
    for (const auto& action : turn.map->at_unmap) action(turn);
  }
  if (watchers.step) watchers.step(turn);
  const BufferTask before = bundle(turn.before), after = bundle(turn.after);
  lock.unlock();

  if (turn.waits.size() < command.wait_count) {
    command.wait_count = turn.waits.size();
    command.waits = turn.waits.empty() ? nullptr : turn.waits.data();
  }
  for (const auto& [index, value] : turn.substitutes) pass_argument(turn.kernel->handle, index, value);
  const cl_int status = turn.detour != nullptr ? turn.detour(command) : surround_with_buffers(command, before, after);
  for (const auto& entry : turn.substitutes)
    pass_argument(turn.kernel->handle, entry.first, turn.kernel->arguments[entry.first]);

  lock.lock();
  if (status == CL_SUCCESS) record_turn(turn, command, mapped);
  return status;
}

void follow_waits() {
  on<Finish>([](Finish& call) {
    const Moment asked = now();
    const cl_int status = call.run();
    const auto lock = lock_model();
    settle({{find_queue(call.queue), asked}}, true);
    return status;
  });
  upon_success<WaitForEvents>([](auto& call) {
    const auto lock = lock_model();
    settle(steps_behind(call.events, call.count), false);
  });
  misreport<GetEventInfo, cl_int>(CL_EVENT_COMMAND_EXECUTION_STATUS, [](auto& call, cl_int status) {
    if (status != CL_COMPLETE) return status;
    const auto lock = lock_model();
    settle(steps_behind(&call.event, 1), false);
    return status;
  });
}

}  // namespace faulty::history
