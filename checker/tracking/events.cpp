// The calls through which the program orders commands, and learns of their progress.
#include <utility>

#include "checker/checks/commands.hpp"
#include "checker/checks/host_access.hpp"
#include "checker/checks/report.hpp"
#include "checker/tracking/enqueue.hpp"
#include "checker/tracking/hooks.hpp"

namespace checker {
namespace {

void learn_status(cl_event handle, cl_int status) {
  const Lock lock;
  const auto event = find<Event>(handle);
  if (!event) return;
  if (status < 0) stop_judging(*event->context, "a command failed");
  const auto command = event->command.lock();
  if (!command || command->done || status > CL_RUNNING) return;
  learn_ended(status == CL_RUNNING ? command->predecessors : Commands{command});
  Watch::rearm(false);
}

// `awaited` runs under the lock, and `wait` in the driver.
template <class Awaited, class Wait>
cl_int wait_for(const char* name, Awaited awaited, Wait wait) {
  const Call call(name);
  const Lock lock;
  const Origin origin = call.origin();
  const Commands commands = awaited();
  for (const auto& command : commands) {
    enter(*command->context, call);
    if (command->queue) flush(*command->queue);
  }
  judge_wait(call, origin, commands);
  Watch::rearm(false);
  Lock::release();
  const cl_int status = wait();
  Lock::acquire();
  if (status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
    for (const auto& command : commands) stop_judging(*command->context, "a command failed");
  }
  if (status == CL_SUCCESS) learn_ended(commands);
  Watch::rearm(false);
  return status;
}

cl_int CL_API_CALL finish_queue(cl_command_queue handle) {
  const auto awaited = [&] {
    const auto queue = find<Queue>(handle);
    return queue ? tails_of(*queue) : Commands();
  };
  return wait_for("clFinish", awaited, [&] {
    const cl_int status = driver.clFinish(handle);
    if (const Lock lock; const auto queue = find<Queue>(handle)) note_idle(*queue);
    return status;
  });
}

cl_int CL_API_CALL wait_for_events(cl_uint count, const cl_event* list) {
  return wait_for(
      "clWaitForEvents", [&] { return commands_of(count, list); }, [&] { return driver.clWaitForEvents(count, list); });
}

cl_int CL_API_CALL flush_queue(cl_command_queue handle) {
  const Call call("clFlush");
  if (const Lock lock; const auto queue = find<Queue>(handle)) flush(*queue);
  return driver.clFlush(handle);
}

cl_event CL_API_CALL create_user_event(cl_context context, cl_int* error) {
  const Call call("clCreateUserEvent");
  cl_event handle = driver.clCreateUserEvent(context, error);
  const Lock lock;
  if (const auto owner = find<Context>(context); owner && handle != nullptr) {
    const auto event = std::make_shared<Event>();
    event->command = event->unset = std::make_shared<Command>();
    event->unset->deed = Deed::user_event;
    event->unset->context = owner;
    adopt(event, "an event", handle, call.origin(), owner);
  }
  return handle;
}

cl_int CL_API_CALL set_user_event_status(cl_event handle, cl_int status) {
  const Call call("clSetUserEventStatus");
  const Lock lock;
  call.origin();
  Commands started;
  if (const auto event = find<Event>(handle); event && event->unset && status <= CL_COMPLETE) {
    if (status < 0) {
      note_use("failed_events");
      stop_judging(*event->context, "a command failed");
    }
    started = set_user_event(*std::exchange(event->unset, nullptr));
  }
  Lock::release();
  const cl_int error = driver.clSetUserEventStatus(handle, status);
  Lock::acquire();
  const auto watched = std::ranges::find_if(started, [](const auto& command) { return !command->watches.empty(); });
  if (watched != started.end() && !call.from_callback()) before_host_resumes(*watched);
  return error;
}

cl_int CL_API_CALL get_event_info(cl_event handle, cl_event_info name, size_t capacity, void* value, size_t* size_out) {
  const Call call("clGetEventInfo");
  const cl_int error = driver.clGetEventInfo(handle, name, capacity, value, size_out);
  if (error == CL_SUCCESS && name == CL_EVENT_COMMAND_EXECUTION_STATUS && value != nullptr)
    learn_status(handle, *static_cast<cl_int*>(value));
  return error;
}

// Only a command that has completed has times.
cl_int CL_API_CALL get_profiling_info(cl_event handle, cl_profiling_info name, size_t capacity, void* value,
                                      size_t* size_out) {
  const cl_int error = driver.clGetEventProfilingInfo(handle, name, capacity, value, size_out);
  if (error == CL_SUCCESS && name >= CL_PROFILING_COMMAND_END) learn_status(handle, CL_COMPLETE);
  return error;
}

struct Listener {
  void(CL_CALLBACK* function)(cl_event, cl_int, void*);
  void* data;
  cl_int awaited;
};

void CL_CALLBACK tell_listener(cl_event handle, cl_int status, void* own) {
  const Listener listener = *std::unique_ptr<Listener>(static_cast<Listener*>(own));
  learn_status(handle, std::min(status, listener.awaited));
  const Role role(Party::listener);
  listener.function(handle, status, listener.data);
}

cl_int CL_API_CALL set_event_callback(cl_event handle, cl_int status,
                                      void(CL_CALLBACK* function)(cl_event, cl_int, void*), void* data) {
  const Call call("clSetEventCallback");
  if (function == nullptr) return driver.clSetEventCallback(handle, status, function, data);
  auto* const listener = new Listener{function, data, status};
  const cl_int error = driver.clSetEventCallback(handle, status, tell_listener, listener);
  if (error != CL_SUCCESS) delete listener;
  return error;
}

template <auto enqueue, bool fences>
void track_ordering(cl_icd_dispatch& table, const char* name) {
  static const char* const call_name = name;
  table.*enqueue = [](cl_command_queue queue, cl_uint count, const cl_event* list, cl_event* event) {
    Enqueue call(call_name, queue, {count, list, event});
    call.ordering = {count == 0, fences};
    return call.send(driver.*enqueue);
  };
}

// The forms of OpenCL 1.1 lack some of the three last arguments.
template <class Function>
cl_int send_old_ordering(const char* name, cl_command_queue queue, Sync sync, bool fences, Function function) {
  Enqueue call(name, queue, sync);
  call.ordering = {sync.count == 0, fences};
  call.may_add_event = false;
  return call.send([&](auto...) { return function(); });
}

}  // namespace

void track_events(cl_icd_dispatch& table) {
  table.clFlush = flush_queue;
  table.clFinish = finish_queue;
  table.clWaitForEvents = wait_for_events;
  table.clCreateUserEvent = create_user_event;
  table.clSetUserEventStatus = set_user_event_status;
  table.clGetEventInfo = get_event_info;
  table.clGetEventProfilingInfo = get_profiling_info;
  table.clSetEventCallback = set_event_callback;
  track_ordering<&cl_icd_dispatch::clEnqueueMarkerWithWaitList, false>(table, "clEnqueueMarkerWithWaitList");
  track_ordering<&cl_icd_dispatch::clEnqueueBarrierWithWaitList, true>(table, "clEnqueueBarrierWithWaitList");
  table.clEnqueueMarker = [](cl_command_queue queue, cl_event* event) {
    return send_old_ordering("clEnqueueMarker", queue, {0, nullptr, event}, false,
                             [&] { return driver.clEnqueueMarker(queue, event); });
  };
  table.clEnqueueBarrier = [](cl_command_queue queue) {
    return send_old_ordering("clEnqueueBarrier", queue, {}, true, [&] { return driver.clEnqueueBarrier(queue); });
  };
  table.clEnqueueWaitForEvents = [](cl_command_queue queue, cl_uint count, const cl_event* list) {
    return send_old_ordering("clEnqueueWaitForEvents", queue, {count, list, nullptr}, true,
                             [&] { return driver.clEnqueueWaitForEvents(queue, count, list); });
  };
}

}  // namespace checker
