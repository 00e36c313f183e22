#include "checker/perturb/enqueue.hpp"

#include <utility>

#include "checker/checks/witness.hpp"

namespace perturb {

cl_int Enqueue::forward(const std::function<cl_int(Sync)>& to_driver) {
  const auto queue = find<Queue>(queue_);
  if (!queue) return CL_INVALID_COMMAND_QUEUE;

  // The driver never sees the wait list, so it is checked here.
  if ((sync_.count == 0) != (sync_.list == nullptr)) return CL_INVALID_EVENT_WAIT_LIST;
  const auto command = std::make_shared<Event>();
  for (cl_uint i = 0; i < sync_.count; ++i) {
    auto event = find<Event>(sync_.list[i]);
    if (!event) return CL_INVALID_EVENT_WAIT_LIST;
    if (event->context != queue->context) return CL_INVALID_CONTEXT;
    // Best kept from the driver, which may not survive more commands in a queue where one has failed.
    if (event->status < 0 && blocking != CL_FALSE) return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    command->wait_list.push_back(std::move(event));
  }

  cl_int error = CL_SUCCESS;
  command->gate = below().clCreateUserEvent(static_cast<cl_context>(queue->context->handle), &error);
  if (error != CL_SUCCESS) return CL_OUT_OF_RESOURCES;
  cl_event handle = nullptr;
  error = to_driver({1, &command->gate, &handle});
  if (error != CL_SUCCESS || handle == nullptr) {
    below().clSetUserEventStatus(command->gate, CL_COMPLETE);
    below().clReleaseEvent(command->gate);
    return error;
  }

  adopt(command, Kind::event, handle, queue->context, sync_.event != nullptr);
  command->queue = queue;
  command->queue_handle = queue_;
  command->work = std::exchange(work, {});
  command->work.origin = checker::origin_in_flight();
  submit(command, ordering);
  if (blocking != CL_FALSE && !wait_for({command})) {
    // A call that fails returns no event.
    command->references = 0;
    command->self.reset();
    return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  }
  if (sync_.event != nullptr) *sync_.event = handle;
  return CL_SUCCESS;
}

}  // namespace perturb
