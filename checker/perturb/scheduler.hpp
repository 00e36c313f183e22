// Decides when commands run: as late as allowed, and the youngest first.
//
// The driver gets each command at once, behind a user event of its own (the gate) and nothing else. The dependencies
// are kept here, and one thread opens the gates, one at a time. All of these functions need the lock.
#pragma once

#include <chrono>
#include <map>
#include <vector>

#include "checker/perturb/work.hpp"

namespace perturb {

using Clock = std::chrono::steady_clock;

struct Event;
using Events = std::vector<std::shared_ptr<Event>>;

struct Queue : Object {
  ~Queue() override;

  bool in_order = true;
  cl_command_queue side_queue = nullptr;               // for the markers and barriers of an out-of-order queue
  std::map<uint64_t, std::shared_ptr<Event>> pending;  // by serial number
  uint64_t first_unflushed = 0;
  std::weak_ptr<Event> fence;  // the command that every later one follows
};

struct Callback {
  cl_int status;
  void(CL_CALLBACK* function)(cl_event, cl_int, void*);
  void* data;
};

// How much someone is waiting for a command.
enum class Demand { none, watched, blocked_on };

// A command or a user event.
struct Event : Object {
  bool ended() const { return status <= CL_COMPLETE; }

  cl_int status = CL_QUEUED;  // the driver's runs ahead of it, by the copying that follows a command
  bool is_user_event = false;
  uint64_t serial = 0;
  std::shared_ptr<Queue> queue;  // until it ends
  cl_command_queue queue_handle = nullptr;
  cl_event gate = nullptr;
  Work work;

  Events wait_list;
  Events predecessors;  // the wait list and the queue's order together, if they had not ended
  std::vector<std::weak_ptr<Event>> successors;
  size_t unmet = 0;
  Demand demand = Demand::none;
  Clock::time_point flushed_at;
  std::vector<Callback> callbacks;
};

// The command waits for all earlier ones of its queue; all later ones wait for it.
struct Ordering {
  bool follows_all = false;
  bool fences = false;
};

void submit(const std::shared_ptr<Event>& command, Ordering ordering);
void flush(Queue& queue);
// Someone polls the event or awaits its callback.
void watch(const std::shared_ptr<Event>& event);
void add_callback(const std::shared_ptr<Event>& event, Callback callback);
void end_user_event(const std::shared_ptr<Event>& event, cl_int status);

// Flushes the events' queues and blocks until all have ended. False if one failed.
bool wait_for(const Events& events);
// Blocks until nothing in the context can run, and all callbacks have returned.
void settle(const Context& context);

Events pending_commands(const Context& context);
bool on_scheduler_thread();

}  // namespace perturb
