// A command on its way to the driver, and what a bug wants done about it.
#pragma once

#include <functional>
#include <vector>

#include "tests/layers/faulty/emulation/scheduling.hpp"
#include "tests/layers/faulty/history/model.hpp"

namespace faulty::history {

// Host code that is given the address of a store's first byte, at the command's place in its queue.
struct Chore {
  StoreRef store;
  std::function<void(unsigned char*)> run;
};

struct Turn : Step {
  QueueRef queue{};
  std::vector<cl_event> waits{};  // A bug may take some out.
  std::vector<Chore> before{}, after{};
  Arguments substitutes{};                     // A launch runs with these in place of its own.
  cl_int (*detour)(const Command&) = nullptr;  // Enqueues the command, in place of the above.
  Task accepted{};                             // Runs once the driver has taken the command.

  Context& context() const { return *queue->context; }
  const Step* previous() const { return queue->pending.empty() ? nullptr : &queue->pending.back(); }
};

// Shows the step to the bug, enqueues it and records it. `mapped` is where a map's call leaves its address.
// A step that names unknown memory, bytes outside it or bad events goes to the driver unseen.
cl_int play(const Command& command, Step step, void* const* mapped = nullptr);

void follow_waits();

// Starts the model.
Watchers& watch();

template <void (*bug)(Turn&)>
void at_each_step() {
  watch().step = bug;
}

template <void (*bug)(Turn&, const Access&)>
void at_each_access() {
  watch().step = [](Turn& turn) {
    for (const Access& access : turn.accesses) {
      if (access.store->backing != Backing::host) bug(turn, access);
    }
  };
}

// The queue of the command that the event belongs to, or null.
QueueRef queue_behind(cl_event event);

}  // namespace faulty::history
