#include "harness/worker/remedies/moves.hpp"

namespace svmcheck::remedies {
namespace {

template <class T>
T asked_of(cl_command_queue queue, cl_command_queue_info name, T otherwise = {}) {
  cl::api::clGetCommandQueueInfo(queue, name, sizeof(T), static_cast<void*>(&otherwise), nullptr);
  return otherwise;
}

}  // namespace

cl::Outcome Move::enqueue(const cl::On& on) const {
  if (calls == Calls::svm)
    return cl::api::clEnqueueSVMMemcpy(on.queue, on.blocking, to.address(), from.address(), size, SVMCHECK_EVENTS(on));
  if (calls == Calls::usm) {
    return cl::api::clEnqueueMemcpyINTEL(on.queue, on.blocking, to.address(), from.address(), size,
                                         SVMCHECK_EVENTS(on));
  }
  const auto from_offset = static_cast<std::size_t>(from.at), to_offset = static_cast<std::size_t>(to.at);
  if (from.buffer == nullptr) {
    return cl::api::clEnqueueWriteBuffer(on.queue, to.buffer, on.blocking, to_offset, size, from.address(),
                                         SVMCHECK_EVENTS(on));
  }
  if (to.buffer == nullptr) {
    return cl::api::clEnqueueReadBuffer(on.queue, from.buffer, on.blocking, from_offset, size, to.address(),
                                        SVMCHECK_EVENTS(on));
  }
  return cl::api::clEnqueueCopyBuffer(on.queue, from.buffer, to.buffer, from_offset, to_offset, size,
                                      SVMCHECK_EVENTS(on));
}

std::optional<Move> move_of(const cl::Call& call) {
  const std::string_view name = call.signature.name;
  const Place in_buffer{cl::from_number<cl_mem>(call["mem"]), call["offset"]};
  const Place pointed_to{nullptr, call[cl::Role::address]};
  const auto size = static_cast<std::size_t>(call["size"]);
  if (name == "clEnqueueWriteBuffer") return Move{Calls::buffer, pointed_to, in_buffer, size};
  if (name == "clEnqueueReadBuffer") return Move{Calls::buffer, in_buffer, pointed_to, size};
  if (name == "clEnqueueCopyBuffer")
    return Move{Calls::buffer, {cl::from_number<cl_mem>(call["source"]), call["source_offset"]}, in_buffer, size};
  if (name == "clEnqueueSVMMemcpy") return Move{Calls::svm, {nullptr, call["source"]}, pointed_to, size};
  if (name == "clEnqueueMemcpyINTEL") return Move{Calls::usm, {nullptr, call["source"]}, pointed_to, size};
  return std::nullopt;
}

cl::On on_of(const cl::Call& command) {
  return {cl::from_number<cl_command_queue>(command[cl::Role::queue]),
          static_cast<cl_bool>(command[cl::Role::blocking]), static_cast<cl_uint>(command["waits"]),
          cl::from_number<const cl_event*>(command[cl::Role::events]),
          cl::from_number<cl_event*>(command[cl::Role::event_out])};
}

bool is_in_order(cl_command_queue queue) {
  constexpr cl_command_queue_properties any_order = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  return (asked_of(queue, CL_QUEUE_PROPERTIES, any_order) & any_order) == 0;
}

cl_context context_of(cl_command_queue queue) { return asked_of<cl_context>(queue, CL_QUEUE_CONTEXT); }

cl_device_id device_of(cl_command_queue queue) { return asked_of<cl_device_id>(queue, CL_QUEUE_DEVICE); }

}  // namespace svmcheck::remedies
