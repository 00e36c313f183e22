// The order that the program has given its commands, and what the host has learnt of their progress. All of these
// functions need the lock.
#pragma once

#include "checker/tracking/records.hpp"

namespace checker {

using Commands = std::vector<std::shared_ptr<Command>>;

// The command waits for all earlier ones of its queue; all later ones wait for it.
struct Ordering {
  bool follows_all = false;
  bool fences = false;
};

// The pending commands behind these events.
Commands commands_of(cl_uint count, const cl_event* list);
Commands tails_of(const Queue& queue);
// It names the block, or is a kernel to which all such blocks are open.
bool may_use(const Command& command, const Block& block);
Commands users_of(const Block& block);
const std::map<uint64_t, std::shared_ptr<Command>>& pending_commands();

// Before the driver sees the command, and then one of the next two.
void submit(const std::shared_ptr<Command>& command, const Commands& wait_list, Ordering ordering);
void accept(const std::shared_ptr<Command>& command, Ordering ordering);
void withdraw(const std::shared_ptr<Command>& command);

// A user event is a command that holds its successors back.
// Returns the commands that start.
Commands set_user_event(Command& event);

void flush(Queue& queue);
// The host knows that these have ended, and so all that they follow.
void learn_ended(Commands commands);
// A blocking write has returned before its end, as one reading of the specification allows. The program may rely on
// the other, but the driver may yet touch the memory.
void presume_ended(const std::shared_ptr<Command>& write);
// The driver has run all commands of the queue that are no longer pending.
void note_idle(Queue& queue);
// The host's accesses in the context are not judged from now on.
void stop_watching(Context& context, const char* reason);
// Nothing in the context is judged from now on.
void stop_judging(Context& context, const char* reason);
// Whether a command may still be running that the layer has dropped, to keep its memory bounded.
bool has_lost_track();
// The same for a transfer that is presumed to have ended.
bool has_late_transfers();

// Answers which pending commands one command follows. Only one may be in use at a time.
class Ancestry {
 public:
  explicit Ancestry(const Command& command);
  bool includes(const Command& earlier);

 private:
  void reach_predecessors(const Command& command);

  const Command& command_;
  uint64_t mark_;
  std::vector<const Command*> frontier_;  // a heap, with the youngest on top
};

}  // namespace checker
