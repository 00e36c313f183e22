#include "checker/perturb/scheduler.hpp"

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <utility>

#include "checker/os/process.hpp"

namespace perturb {
namespace {

using namespace std::chrono_literals;

// A flushed command must run even if nobody asks for it, but it may be slow about it. Holding it back briefly lets
// the host, or a command that lacks a dependency on it, get there first. Nobody who waits pays for this.
constexpr auto grace = 2ms;
constexpr auto longest_neglect = 50ms;
constexpr auto longest_unflushed = 500ms;

struct Notice {
  std::shared_ptr<Event> event;
  Callback callback;
};

struct Schedule {
  std::map<uint64_t, std::shared_ptr<Event>> pending;
  // Flushed, with all dependencies met; apart by whether someone asks for them.
  std::map<uint64_t, std::shared_ptr<Event>> urgent, idle;
  std::deque<std::pair<Clock::time_point, std::weak_ptr<Event>>> unflushed;  // and watched; with their time to go
  std::vector<Notice> notices;
  uint64_t next_serial = 1;
  Clock::time_point last_urgent_end;
  int process = 0;  // in which the thread runs
  const Context* running_for = nullptr;
  bool delivering = false;
  bool retiring = false;  // a command has ended, but the driver has yet to hear of the releases that this caused
  bool exiting = false;
  std::condition_variable_any work_arrived, progressed;
};

Schedule& schedule = *new Schedule;
thread_local bool is_scheduler = false;

void offer(const std::shared_ptr<Event>& command) {
  if (command->is_user_event || command->status != CL_SUBMITTED || command->unmet > 0) return;
  schedule.idle.erase(command->serial);
  (command->demand == Demand::none ? schedule.idle : schedule.urgent)[command->serial] = command;
  schedule.work_arrived.notify_one();
}

void post_due_callbacks(const std::shared_ptr<Event>& event) {
  std::erase_if(event->callbacks, [&](Callback callback) {
    if (event->status > callback.status) return false;
    if (event->status < 0) callback.status = event->status;
    schedule.notices.push_back({event, callback});
    schedule.work_arrived.notify_one();
    return true;
  });
}

void move_on(const std::shared_ptr<Event>& event, cl_int status) {
  event->status = status;
  post_due_callbacks(event);
  if (!event->ended()) return;
  for (const auto& weak : std::exchange(event->successors, {})) {
    if (const auto successor = weak.lock()) {
      --successor->unmet;
      offer(successor);
    }
  }
}

void raise_demand(Events events, Demand demand) {
  while (!events.empty()) {
    const auto event = std::move(events.back());
    events.pop_back();
    if (event->ended() || event->is_user_event || event->demand >= demand) continue;
    event->demand = demand;
    // A program that leaves out a flush is slowed, but does not hang.
    if (event->status == CL_QUEUED && demand == Demand::blocked_on) flush(*event->queue);
    if (event->status == CL_QUEUED) {
      schedule.unflushed.emplace_back(Clock::now() + longest_unflushed, event);
      schedule.work_arrived.notify_one();
    }
    offer(event);
    events.insert(events.end(), event->predecessors.begin(), event->predecessors.end());
  }
}

std::shared_ptr<Event> take_youngest(std::map<uint64_t, std::shared_ptr<Event>>& commands) {
  return std::move(commands.extract(std::prev(commands.end())).mapped());
}

void flush_overdue() {
  for (; !schedule.unflushed.empty(); schedule.unflushed.pop_front()) {
    const auto command = schedule.unflushed.front().second.lock();
    if (!command || command->status != CL_QUEUED) continue;
    if (Clock::now() < schedule.unflushed.front().first) return;
    flush(*command->queue);
  }
}

// Null when there are callbacks to deliver first.
std::shared_ptr<Event> await_command() {
  for (;;) {
    flush_overdue();
    if (!schedule.notices.empty()) return nullptr;
    if (!schedule.urgent.empty()) return take_youngest(schedule.urgent);
    if (schedule.idle.empty() || schedule.exiting) {
      if (schedule.unflushed.empty())
        schedule.work_arrived.wait(Lock::mutex());
      else
        schedule.work_arrived.wait_until(Lock::mutex(), Clock::time_point(schedule.unflushed.front().first));
      continue;
    }
    const auto flushed_at = schedule.idle.begin()->second->flushed_at;
    const auto due = std::min(std::max(flushed_at, schedule.last_urgent_end) + grace, flushed_at + longest_neglect);
    if (Clock::now() >= due) return take_youngest(schedule.idle);
    schedule.work_arrived.wait_until(Lock::mutex(), due);
  }
}

cl_int status_in_driver(cl_event event) {
  cl_int status = CL_COMPLETE;
  below().clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  return status;
}

// Without the lock: a kernel may run for as long as the host keeps talking to it.
cl_int run_in_driver(cl_event event, cl_event gate, bool doomed) {
  // The driver may have failed it along with an earlier command, and some crash if told of it a second time.
  if (status_in_driver(event) >= 0) {
    below().clSetUserEventStatus(gate, doomed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_COMPLETE);
    if (status_in_driver(event) > CL_COMPLETE) below().clWaitForEvents(1, &event);
    below().clReleaseEvent(gate);
  }
  return doomed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : std::min<cl_int>(status_in_driver(event), CL_COMPLETE);
}

void execute(std::shared_ptr<Event> command) {
  bool doomed = false;
  {
    const Lock lock;
    for (const auto& event : command->wait_list) doomed = doomed || event->status < 0;
    const bool host_parked = command->demand == Demand::blocked_on && !command->context->several_threads;
    if (!doomed) command->work.begin(*command->context, host_parked);
  }
  checker::rearm_watches();
  const cl_int status = run_in_driver(static_cast<cl_event>(command->handle), command->gate, doomed);

  const Lock lock;
  schedule.retiring = true;
  command->work.end(status == CL_COMPLETE);
  checker::rearm_watches();
  move_on(command, status);
  if (command->demand != Demand::none) schedule.last_urgent_end = Clock::now();
  schedule.pending.erase(command->serial);
  command->queue->pending.erase(command->serial);
  command->work = {};
  command->wait_list.clear();
  command->predecessors.clear();
  command->queue.reset();
  command.reset();
}

void deliver(std::vector<Notice> notices) {
  for (const auto& [event, callback] : notices) {
    callback.function(static_cast<cl_event>(event->handle), callback.status, callback.data);
  }
  const Lock lock;
  notices.clear();
}

void serve_once() {
  const checker::Role role(checker::Party::driver);
  std::shared_ptr<Event> command;
  std::vector<Notice> notices;
  {
    const Lock lock;
    schedule.running_for = nullptr;
    schedule.delivering = schedule.retiring = false;
    schedule.progressed.notify_all();
    command = await_command();
    if (command) {
      schedule.running_for = command->context.get();
      move_on(command, CL_RUNNING);
    }
    notices.swap(schedule.notices);
    schedule.delivering = !notices.empty();
  }
  if (!notices.empty()) deliver(std::move(notices));
  if (command) execute(std::move(command));
}

[[noreturn]] void serve() {
  is_scheduler = true;
  for (;;) serve_once();
}

// The thread must be out of the driver before the driver's own destructors run.
void park_at_exit() {
  if (checker::os::process_id() != schedule.process) return;
  const Lock lock;
  if (is_scheduler) return;
  // Commands that nobody asked for stay unrun, but static destructors can still wait for theirs.
  schedule.exiting = true;
  schedule.progressed.wait_for(Lock::mutex(), 1s, [] { return !schedule.running_for && !schedule.delivering; });
}

void start_serving() {
  if (schedule.process != 0) return;
  schedule.process = checker::os::process_id();
  std::thread(serve).detach();
  std::atexit(park_at_exit);
}

void follow(const std::shared_ptr<Event>& command, const std::shared_ptr<Event>& earlier) {
  if (!earlier || earlier->ended()) return;
  command->predecessors.push_back(earlier);
  earlier->successors.push_back(command);
  ++command->unmet;
}

}  // namespace

void submit(const std::shared_ptr<Event>& command, Ordering ordering) {
  start_serving();
  Queue& queue = *command->queue;
  for (const auto& event : command->wait_list) follow(command, event);
  if (ordering.follows_all && !queue.in_order) {
    for (const auto& [serial, earlier] : queue.pending) follow(command, earlier);
  } else {
    follow(command, queue.fence.lock());
  }
  if (ordering.fences || queue.in_order) queue.fence = command;
  command->serial = schedule.next_serial++;
  queue.pending[command->serial] = schedule.pending[command->serial] = command;
}

void flush(Queue& queue) {
  queue.context->enter();
  const auto now = Clock::now();
  for (auto next = queue.pending.lower_bound(queue.first_unflushed); next != queue.pending.end(); ++next) {
    next->second->flushed_at = now;
    move_on(next->second, CL_SUBMITTED);
    offer(next->second);
  }
  queue.first_unflushed = schedule.next_serial;
}

void watch(const std::shared_ptr<Event>& event) { raise_demand({event}, Demand::watched); }

void add_callback(const std::shared_ptr<Event>& event, Callback callback) {
  start_serving();
  event->callbacks.push_back(callback);
  post_due_callbacks(event);
  watch(event);
}

void end_user_event(const std::shared_ptr<Event>& event, cl_int status) {
  event->context->enter();
  move_on(event, status);
  schedule.progressed.notify_all();
  if (status >= 0) return;
  // Drivers fail the dependent commands at once. Were that left for later, it would hit commands enqueued meanwhile.
  for (const auto& command : pending_commands(*event->context)) flush(*command->queue);
  settle(*event->context);
}

bool wait_for(const Events& events) {
  for (const auto& event : events) {
    event->context->enter();
    if (event->queue) flush(*event->queue);
  }
  raise_demand(events, Demand::blocked_on);
  bool succeeded = true;
  for (const auto& event : events) {
    // A callback that blocks would wait for its own thread.
    while (is_scheduler && !event->ended()) {
      Lock::mutex().unlock();
      serve_once();
      Lock::mutex().lock();
    }
    schedule.progressed.wait(Lock::mutex(), [&] { return event->ended() && (is_scheduler || !schedule.retiring); });
    succeeded = succeeded && event->status == CL_COMPLETE;
  }
  return succeeded;
}

void settle(const Context& context) {
  if (is_scheduler) return;
  const auto in_context = [&](const auto& entry) { return entry.second->context.get() == &context; };
  schedule.progressed.wait(Lock::mutex(), [&] {
    raise_demand(pending_commands(context), Demand::watched);
    return schedule.running_for != &context &&
           std::none_of(schedule.urgent.begin(), schedule.urgent.end(), in_context) && schedule.notices.empty() &&
           !schedule.delivering;
  });
}

Events pending_commands(const Context& context) {
  Events commands;
  for (const auto& [serial, command] : schedule.pending) {
    if (command->context.get() == &context) commands.push_back(command);
  }
  return commands;
}

bool on_scheduler_thread() { return is_scheduler; }

}  // namespace perturb
