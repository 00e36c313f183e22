#include "tests/layers/faulty/emulation/scheduling.hpp"

#include <chrono>
#include <memory>
#include <thread>

#include "tests/layers/faulty/emulation/buffers.hpp"
#include "tests/layers/faulty/emulation/registry.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty {
namespace {

Registry<cl_command_type> stand_in_types;
std::atomic<int> unset_user_events = 0;

struct OwnedEvent {
  OwnedEvent() = default;
  OwnedEvent(const OwnedEvent&) = delete;
  OwnedEvent& operator=(const OwnedEvent&) = delete;
  ~OwnedEvent() {
    if (handle != nullptr) below().clReleaseEvent(handle);
  }
  cl_command_type type() const { return ask<cl_command_type>(below().clGetEventInfo, handle, CL_EVENT_COMMAND_TYPE); }

  cl_event handle = nullptr;
};

// Takes the wait list and the event of a command over, and gives the caller's arguments back at the end.
struct Takeover {
  explicit Takeover(const Command& taken) : command(taken) {}
  Takeover(const Takeover&) = delete;
  Takeover& operator=(const Takeover&) = delete;
  ~Takeover() {
    command.wait_count = wait_count;
    command.waits = waits;
    command.event = event;
  }

  void wait_for(const OwnedEvent& other) const {
    command.wait_count = 1;
    command.waits = &other.handle;
  }

  cl_int run_without_blocking(OwnedEvent& work) const {
    command.event = &work.handle;
    if (blocks) *command.blocking = CL_FALSE;
    return command.run();
  }

  // Gives the caller `stand_in` as the event of its command.
  cl_int hand_out(OwnedEvent& stand_in, cl_command_type type) const {
    stand_in_types.set(stand_in.handle, type);
    const cl_int status = blocks ? below().clWaitForEvents(1, &stand_in.handle) : CL_SUCCESS;
    if (status == CL_SUCCESS && event != nullptr) *event = std::exchange(stand_in.handle, nullptr);
    return status;
  }

  const Command& command;
  const cl_uint wait_count = command.wait_count;
  const cl_event* const waits = command.waits;
  cl_event* const event = command.event;
  const bool blocks = command.blocking != nullptr && *command.blocking != CL_FALSE;
};

BufferTask without_buffers(const Task& task) {
  if (!task) return {};
  return {{}, [task](void* const*) { task(); }};
}

cl_int enqueue_task(cl_command_queue queue, cl_uint wait_count, const cl_event* waits, const BufferTask& task,
                    OwnedEvent& done) {
  const auto run_once = [](void* block) {
    void** arguments = static_cast<void**>(block);
    const std::unique_ptr<BufferTask> owned(static_cast<BufferTask*>(arguments[0]));
    if (owned->run) owned->run(arguments + 1);
  };
  auto* copy = new BufferTask(task);
  std::vector<void*> arguments(task.buffers.size() + 1, copy);
  std::vector<const void*> places(task.buffers.size());
  for (size_t i = 0; i < places.size(); ++i) {
    arguments[i + 1] = task.buffers[i];
    places[i] = &arguments[i + 1];
  }
  const bool none = places.empty();
  const cl_int status = below().clEnqueueNativeKernel(
      queue, run_once, arguments.data(), arguments.size() * sizeof(void*), places.size(),
      none ? nullptr : task.buffers.data(), none ? nullptr : places.data(), wait_count, waits, &done.handle);
  if (status != CL_SUCCESS) delete copy;
  return status;
}

cl_int enqueue_task_in_place_of(const Command& command, const BufferTask& task, OwnedEvent& done) {
  return enqueue_task(command.queue, command.wait_count, command.waits, task, done);
}

cl_int conclude(const Takeover& takeover, const OwnedEvent& work, const BufferTask& task,
                std::vector<cl_event> waits = {}) {
  waits.push_back(work.handle);
  OwnedEvent done;
  const cl_int status = enqueue_task(takeover.command.queue, waits.size(), waits.data(), task, done);
  return status == CL_SUCCESS ? takeover.hand_out(done, work.type()) : status;
}

cl_device_id device_of(cl_command_queue queue) {
  return ask<cl_device_id>(below().clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
}

cl_command_queue queue_beside(cl_command_queue queue) {
  return below().clCreateCommandQueue(context_of(queue), device_of(queue), 0, nullptr);
}

void CL_CALLBACK complete_user_event(cl_event, cl_int, void* user_event) {
  below().clSetUserEventStatus(static_cast<cl_event>(user_event), CL_COMPLETE);
  below().clReleaseEvent(static_cast<cl_event>(user_event));
}

}  // namespace

cl_context context_of(cl_command_queue queue) {
  return ask<cl_context>(below().clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
}

void track_events() {
  static bool installed = false;
  if (std::exchange(installed, true)) return;
  misreport<GetEventInfo, cl_command_type>(CL_EVENT_COMMAND_TYPE, [](auto& call, cl_command_type type) {
    // Handles are reused, so an entry counts only while its event is a native kernel's.
    const cl_command_type disguise = type == CL_COMMAND_NATIVE_KERNEL ? stand_in_types.get(call.event) : 0;
    return disguise != 0 ? disguise : type;
  });
  upon_success<CreateUserEvent>([](auto&) { ++unset_user_events; });
  upon_success<SetUserEvent>([](auto&) { --unset_user_events; });
}

bool commands_are_held() { return unset_user_events > 0; }

void stall() { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }

void linger() { std::this_thread::sleep_for(std::chrono::milliseconds(2)); }

cl_int surround(const Command& command, const Task& before, const Task& after) {
  return surround_with_buffers(command, without_buffers(before), without_buffers(after));
}

cl_int surround_with_buffers(const Command& command, const BufferTask& before, const BufferTask& after) {
  const Takeover takeover(command);
  // Each part keeps the wait list, since Intel passes the failure of an event on to its direct followers only.
  std::vector<cl_event> waits;
  if (command.waits != nullptr) waits.assign(command.waits, command.waits + command.wait_count);
  OwnedEvent prepared;
  if (before.run) {
    // A bad queue or wait list: let the real call choose the error.
    if (enqueue_task_in_place_of(command, before, prepared) != CL_SUCCESS) return command.run();
    waits.push_back(prepared.handle);
    command.wait_count = waits.size();
    command.waits = waits.data();
  }
  if (!after.run) return command.run();
  OwnedEvent work;
  const cl_int status = takeover.run_without_blocking(work);
  return status == CL_SUCCESS ? conclude(takeover, work, after, waits) : status;
}

void run_task(cl_command_queue queue, const BufferTask& task) {
  OwnedEvent done;
  if (enqueue_task(queue, 0, nullptr, task, done) == CL_SUCCESS) below().clWaitForEvents(1, &done.handle);
}

cl_int skip(const Command& command) {
  const Takeover takeover(command);
  OwnedEvent done;
  const cl_int status =
      below().clEnqueueMarkerWithWaitList(command.queue, command.wait_count, command.waits, &done.handle);
  return status == CL_SUCCESS ? takeover.hand_out(done, CL_COMMAND_MARKER) : status;
}

cl_int complete_early(const Command& command) {
  const Takeover takeover(command);
  OwnedEvent ready;
  if (takeover.blocks || takeover.event == nullptr || enqueue_task_in_place_of(command, {}, ready) != CL_SUCCESS) {
    return command.run();
  }
  OwnedEvent work;
  takeover.wait_for(ready);
  command.event = &work.handle;
  const cl_int status = surround(command, stall, {});
  return status == CL_SUCCESS ? takeover.hand_out(ready, work.type()) : status;
}

cl_int overtake(const Command& command) {
  cl_command_queue side = queue_beside(command.queue);
  if (side == nullptr) return command.run();
  const Takeover takeover(command);
  OwnedEvent work;
  cl_command_queue own = std::exchange(command.queue, side);
  const cl_int status = takeover.run_without_blocking(work);
  command.queue = own;
  below().clFlush(side);
  // Winning the race every time is what makes the bug repeatable.
  if (status == CL_SUCCESS && command.wait_count == 0 && commands_are_held()) stall();
  below().clReleaseCommandQueue(side);
  return status == CL_SUCCESS ? conclude(takeover, work, {}) : status;
}

cl_int postpone(const Command& command, cl_command_type type,
                const std::function<cl_int(cl_command_queue, cl_event*)>& enqueue) {
  cl_command_queue queue = command.queue;
  cl_event signal = below().clCreateUserEvent(context_of(queue), nullptr);
  if (signal == nullptr) return command.run();
  const auto start = [queue, signal, enqueue] {
    cl_command_queue side = queue_beside(queue);
    OwnedEvent work;
    if (enqueue(side, &work.handle) == CL_SUCCESS) {
      below().clSetEventCallback(work.handle, CL_COMPLETE, complete_user_event, signal);
      below().clFlush(side);
    } else {
      complete_user_event(nullptr, CL_COMPLETE, signal);
    }
    below().clReleaseCommandQueue(side);
  };
  OwnedEvent finished;
  finished.handle = signal;
  below().clRetainEvent(signal);  // For complete_user_event.
  OwnedEvent started;
  if (enqueue_task_in_place_of(command, without_buffers(start), started) != CL_SUCCESS) {
    below().clReleaseEvent(signal);
    return command.run();
  }
  const cl_event both[] = {started.handle, signal};
  OwnedEvent done;
  const cl_int status = enqueue_task(queue, 2, both, {}, done);
  return status == CL_SUCCESS ? Takeover(command).hand_out(done, type) : status;
}

bool on_later_device(cl_command_queue queue) {
  const std::vector<cl_device_id> devices = devices_of(context_of(queue));
  return !devices.empty() && devices.front() != device_of(queue);
}

}  // namespace faulty
