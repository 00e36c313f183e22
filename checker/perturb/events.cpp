// Queues, events, markers and barriers: the calls through which the application sees the scheduler.
#include <utility>

#include "checker/entry/query.hpp"
#include "checker/perturb/enqueue.hpp"
#include "checker/perturb/hooks.hpp"

namespace perturb {
namespace {

cl_command_queue_properties properties_of(cl_command_queue handle) {
  cl_command_queue_properties properties = 0;
  below().clGetCommandQueueInfo(handle, CL_QUEUE_PROPERTIES, sizeof properties, &properties, nullptr);
  return properties;
}

template <auto create>
void track_queues(cl_icd_dispatch& table) {
  table.*create = [](cl_context context, auto... rest) {
    cl_command_queue handle = (below().*create)(context, rest...);
    if (handle == nullptr) return handle;
    const Lock lock;
    const auto queue = std::make_shared<Queue>();
    queue->in_order = (properties_of(handle) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
    adopt(queue, Kind::queue, handle, find<Context>(context));
    return handle;
  };
}

cl_int CL_API_CALL flush_queue(cl_command_queue handle) {
  const Lock lock;
  const auto queue = find<Queue>(handle);
  if (!queue) return CL_INVALID_COMMAND_QUEUE;
  flush(*queue);
  return CL_SUCCESS;
}

cl_int CL_API_CALL finish_queue(cl_command_queue handle) {
  const Lock lock;
  const auto queue = find<Queue>(handle);
  if (!queue) return CL_INVALID_COMMAND_QUEUE;
  Events commands;
  for (const auto& [serial, command] : queue->pending) commands.push_back(command);
  wait_for(commands);
  return CL_SUCCESS;
}

cl_int CL_API_CALL release_queue(cl_command_queue handle) {
  const cl_int error = flush_queue(handle);
  return error != CL_SUCCESS ? error : release_object(Kind::queue, handle);
}

cl_int CL_API_CALL wait_for_events(cl_uint count, const cl_event* list) {
  if (count == 0 || list == nullptr) return CL_INVALID_VALUE;
  const Lock lock;
  Events events;
  for (cl_uint i = 0; i < count; ++i) {
    events.push_back(find<Event>(list[i]));
    if (!events.back()) return CL_INVALID_EVENT;
    if (events.back()->context != events.front()->context) return CL_INVALID_CONTEXT;
  }
  return wait_for(events) ? CL_SUCCESS : CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

cl_event CL_API_CALL create_user_event(cl_context context, cl_int* error) {
  cl_event handle = below().clCreateUserEvent(context, error);
  if (handle == nullptr) return nullptr;
  const Lock lock;
  const auto event = std::make_shared<Event>();
  event->is_user_event = true;
  event->status = CL_SUBMITTED;
  adopt(event, Kind::event, handle, find<Context>(context));
  return handle;
}

cl_int CL_API_CALL set_user_event_status(cl_event handle, cl_int status) {
  const Lock lock;
  const cl_int error = below().clSetUserEventStatus(handle, status);
  const auto event = find<Event>(handle);
  if (error == CL_SUCCESS && event && event->is_user_event && !event->ended()) end_user_event(event, status);
  return error;
}

cl_int CL_API_CALL get_event_info(cl_event handle, cl_event_info name, size_t capacity, void* value, size_t* size_out) {
  const Lock lock;
  if (const auto event = find<Event>(handle)) {
    const layer::Query query{capacity, value, size_out};
    if (name == CL_EVENT_COMMAND_QUEUE) return query.answer(event->queue_handle);
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS) {
      watch(event);
      return query.answer(event->status);
    }
  }
  return below().clGetEventInfo(handle, name, capacity, value, size_out);
}

cl_int CL_API_CALL set_event_callback(cl_event handle, cl_int status,
                                      void(CL_CALLBACK* function)(cl_event, cl_int, void*), void* data) {
  const Lock lock;
  const auto event = find<Event>(handle);
  if (!event) return CL_INVALID_EVENT;
  if (function == nullptr || status < CL_COMPLETE || status > CL_SUBMITTED) return CL_INVALID_VALUE;
  add_callback(event, {status, function, data});
  return CL_SUCCESS;
}

// Drivers may hold a marker back for all earlier commands whatever its wait list, and their gates might open only
// after it. So in an out-of-order queue the driver's marker is just a source of an event, made and finished aside.
cl_int send_ordering(Enqueue& command, decltype(cl_icd_dispatch::clEnqueueMarkerWithWaitList) function) {
  return command.send([&](cl_command_queue handle, cl_uint count, const cl_event* gate, cl_event* event) {
    Queue& queue = *find<Queue>(handle);
    if (queue.in_order) return function(handle, count, gate, event);
    if (queue.side_queue == nullptr) {
      cl_device_id device = nullptr;
      below().clGetCommandQueueInfo(handle, CL_QUEUE_DEVICE, sizeof device, &device, nullptr);
      queue.side_queue = below().clCreateCommandQueue(static_cast<cl_context>(queue.context->handle), device,
                                                      properties_of(handle) & CL_QUEUE_PROFILING_ENABLE, nullptr);
    }
    return queue.side_queue != nullptr ? function(queue.side_queue, 0, nullptr, event) : CL_OUT_OF_RESOURCES;
  });
}

cl_int CL_API_CALL enqueue_marker(cl_command_queue queue, cl_uint count, const cl_event* list, cl_event* event) {
  Enqueue command(queue, {count, list, event});
  command.ordering = {.follows_all = count == 0};
  return send_ordering(command, below().clEnqueueMarkerWithWaitList);
}

cl_int CL_API_CALL enqueue_barrier(cl_command_queue queue, cl_uint count, const cl_event* list, cl_event* event) {
  Enqueue command(queue, {count, list, event});
  command.ordering = {.follows_all = count == 0, .fences = true};
  return send_ordering(command, below().clEnqueueBarrierWithWaitList);
}

}  // namespace

Queue::~Queue() {
  if (side_queue != nullptr) Lock::afterwards([handle = side_queue] { below().clReleaseCommandQueue(handle); });
}

void hook_events(cl_icd_dispatch& table) {
  track_queues<&cl_icd_dispatch::clCreateCommandQueue>(table);
  track_queues<&cl_icd_dispatch::clCreateCommandQueueWithProperties>(table);
  table.clReleaseCommandQueue = release_queue;
  table.clFlush = flush_queue;
  table.clFinish = finish_queue;
  table.clWaitForEvents = wait_for_events;
  table.clCreateUserEvent = create_user_event;
  table.clSetUserEventStatus = set_user_event_status;
  table.clGetEventInfo = get_event_info;
  table.clSetEventCallback = set_event_callback;
  table.clEnqueueMarkerWithWaitList = enqueue_marker;
  table.clEnqueueBarrierWithWaitList = enqueue_barrier;
  // The forms of OpenCL 1.1 take no wait list, and so no gate.
  table.clEnqueueMarker = [](cl_command_queue queue, cl_event* event) {
    return event == nullptr ? CL_INVALID_VALUE : enqueue_marker(queue, 0, nullptr, event);
  };
  table.clEnqueueBarrier = [](cl_command_queue queue) { return enqueue_barrier(queue, 0, nullptr, nullptr); };
  table.clEnqueueWaitForEvents = [](cl_command_queue queue, cl_uint count, const cl_event* list) {
    return count == 0 || list == nullptr ? CL_INVALID_VALUE : enqueue_barrier(queue, count, list, nullptr);
  };
}

}  // namespace perturb
