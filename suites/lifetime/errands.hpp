// Every sort of thing that a program does with memory, each of which may leave a reference behind or drop one too many.
#pragma once

#include <functional>

#include "suites/traffic.hpp"

namespace svmcheck {

struct Errand {
  std::string name;
  bool (*fits)(const Kind& kind);
  // Enqueues on `on`, and leaves nothing of its own behind once the queue has finished and the traffic is gone.
  std::function<void(Case& test, Traffic& traffic, cl::On on)> run;
  bool can_be_held = true;
  bool launches = false;
  bool ordinary = true;    // Any device can run it, in little time and with valid calls only.
  std::optional<Use> use;  // If it is no more than that.
};

// A new one goes at the end.
const std::vector<Errand>& all_errands();
// A parameter for each that `wanted` accepts, over those of `kinds` that it fits.
Parameters<const Errand*> errands_over(const Kinds& kinds, bool (*wanted)(const Errand& errand) = nullptr);

// Runs it plainly, blocking with an event, and behind a user event; and finishes the queue.
void run_in_every_way(Case& test, const Errand& errand, Traffic& traffic, cl_command_queue queue);

}  // namespace svmcheck
