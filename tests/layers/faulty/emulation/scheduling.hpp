// Moves commands in time, and runs host code at a command's place in its queue. The host code runs as native kernels,
// so the driver below must be a CPU driver that has them.
#pragma once

#include <functional>
#include <vector>

#include "tests/layers/faulty/commands.hpp"

namespace faulty {

using Task = std::function<void()>;

// A task that is given the address of each buffer's bytes, and keeps the buffers alive until it has run.
struct BufferTask {
  std::vector<cl_mem> buffers;
  std::function<void(void* const* addresses)> run;
};

// What all enqueue calls have in common, as a view of one of them.
struct Command {
  template <class Call>
  requires requires(Call call) { call.next; }
  Command(Call& call)
      : queue(call.queue), wait_count(call.wait_count), waits(call.waits), event(call.event), run([&call] {
          return call.run();
        }) {
    if constexpr (requires { call.blocking; }) blocking = &call.blocking;
  }

  cl_command_queue& queue;
  cl_uint& wait_count;
  const cl_event*& waits;
  cl_event*& event;
  std::function<cl_int()> run;
  cl_bool* blocking = nullptr;
};

// Needed by the functions below. It hides their extra commands from event queries and counts user events.
void track_events();

// Whether a user event is still unset, so that waiting for a queue might never end.
bool commands_are_held();

// Long enough for the host to win any race against a command that starts after it.
void stall();

// Widens a race. Short, because it is paid on every call and must not turn wrong data into a timeout.
void linger();

// Either task may be empty. `before` runs even if the driver then refuses the command.
cl_int surround(const Command& command, const Task& before, const Task& after);
cl_int surround_with_buffers(const Command& command, const BufferTask& before, const BufferTask& after);

// Returns once the task has run, or the driver has refused it.
void run_task(cl_command_queue queue, const BufferTask& task);

// The command keeps its place and its event, and does nothing.
cl_int skip(const Command& command);

// The command's event completes when it could start; the work follows a stall later.
cl_int complete_early(const Command& command);

// The command honours its wait list but not the commands before it in its queue.
cl_int overtake(const Command& command);

// Keeps the command's place in its queue, but makes the real call only when its turn comes, on the queue given to
// `enqueue`. Whatever the arguments point to is therefore read late.
cl_int postpone(const Command& command, cl_command_type type,
                const std::function<cl_int(cl_command_queue, cl_event*)>& enqueue);

// For postpone(): the same call on another queue, with nothing to wait for.
template <class Call>
cl_int run_on(Call call, cl_command_queue queue, cl_event* event) {
  call.queue = queue;
  call.wait_count = 0;
  call.waits = nullptr;
  call.event = event;
  return call.run();
}

cl_context context_of(cl_command_queue queue);

// Whether the queue's device is not the first of its context.
bool on_later_device(cl_command_queue queue);

}  // namespace faulty
