#include "checker/tracking/order.hpp"

#include <utility>

#include "checker/checks/commands.hpp"
#include "checker/checks/host_access.hpp"
#include "checker/checks/report.hpp"
#include "checker/tracking/allocations.hpp"

namespace checker {
namespace {

constexpr size_t most_pending = 2048;

auto& pending = *new std::map<uint64_t, std::shared_ptr<Command>>;
auto& unheld = *new std::set<uint64_t>;       // those of them that have started
auto& dropped = *new std::set<const Queue*>;  // those that have lost commands since the host last waited for one
auto& late = *new std::set<const Queue*>;     // those with commands that are only presumed to have ended
uint64_t next_serial = 1;

void begin(Command& command) {
  for (const auto& block : command.frees) retire(*block, command.origin);
  take_effect(command);
}

void start(Command& command) {
  command.started = true;
  unheld.insert(command.serial);
  judge_start(command);
  if (command.accepted) begin(command);
}

Commands release_successors(Command& first) {
  Commands started;
  std::map<uint64_t, std::shared_ptr<Command>> freed;
  const auto release = [&](Command& command) {
    for (const auto& weak : std::exchange(command.held_successors, {})) {
      if (const auto next = weak.lock(); next && --next->holds == 0) freed[next->serial] = next;
    }
  };
  for (release(first); !freed.empty();) {
    const auto command = std::move(freed.extract(freed.begin()).mapped());
    if (!command->done) start(*started.emplace_back(command));
    release(*command);
  }
  return started;
}

void remove(Command& command) {
  command.done = true;
  for (const Use& use : command.uses) {
    auto& uses = use.block->uses;
    uses.erase(std::ranges::find(uses, &use));
  }
  after_command(command);
  command.queue->tails.erase(command.serial);
  unheld.erase(command.serial);
  const auto keep = std::move(pending.extract(command.serial).mapped());
  // Successors and mappings may point here for long.
  command.uses.clear();
  command.predecessors.clear();
  command.suspects.clear();
  command.frees.clear();
  command.keepsakes.clear();
  command.mapping.reset();
  command.event.reset();
  command.queue.reset();
}

std::map<uint64_t, std::shared_ptr<Command>> with_predecessors(Commands commands) {
  std::map<uint64_t, std::shared_ptr<Command>> all;
  while (!commands.empty()) {
    const auto command = std::move(commands.back());
    commands.pop_back();
    if (command->done || command->deed == Deed::user_event || !all.emplace(command->serial, command).second) continue;
    commands.insert(commands.end(), command->predecessors.begin(), command->predecessors.end());
  }
  return all;
}

// Taking a command for ended can only hide an offence, as long as checks/ heeds has_lost_track().
void drop_oldest() {
  while (unheld.size() > most_pending) {
    const auto oldest = pending.at(*unheld.begin());
    if (!oldest->accepted) {
      unheld.erase(unheld.begin());
      continue;
    }
    if (oldest->queue->references > 0) dropped.insert(oldest->queue.get());
    note_off({"unordered_commands", "host_memory_in_use", "free_in_use", "undeclared_memory"},
             "over 2048 commands were enqueued with no wait, and the oldest were taken for complete");
    remove(*oldest);
  }
}

}  // namespace

void Queue::let_go() {
  flush(*this);
  note_idle(*this);
  // The host may never ask about these, and their events keep the driver's queue alive.
  for (const auto& [serial, command] : pending) {
    if (command->queue.get() == this) command->event.reset();
  }
}

Commands commands_of(cl_uint count, const cl_event* list) {
  Commands commands;
  for (cl_uint i = 0; list != nullptr && i < count; ++i) {
    const auto event = find<Event>(list[i]);
    if (auto command = event ? event->command.lock() : nullptr; command && !command->done)
      commands.push_back(std::move(command));
  }
  return commands;
}

Commands tails_of(const Queue& queue) {
  Commands tails;
  for (const auto& [serial, command] : queue.tails) tails.push_back(command);
  return tails;
}

bool may_use(const Command& command, const Block& block) {
  return command.indirect.contains(block.reached_by) ||
         std::ranges::any_of(command.uses, [&](const Use& use) { return use.block.get() == &block; });
}

Commands users_of(const Block& block) {
  Commands users;
  for (const auto& [serial, command] : pending) {
    if (command->context == block.context && may_use(*command, block)) users.push_back(command);
  }
  return users;
}

const std::map<uint64_t, std::shared_ptr<Command>>& pending_commands() { return pending; }

void submit(const std::shared_ptr<Command>& command, const Commands& wait_list, Ordering ordering) {
  const Queue& queue = *command->queue;
  command->serial = next_serial++;
  if (queue.in_order || ordering.follows_all) {
    command->predecessors = tails_of(queue);
  } else if (auto barrier = queue.barrier.lock(); barrier && !barrier->done) {
    command->predecessors.push_back(std::move(barrier));
  }
  command->predecessors.insert(command->predecessors.end(), wait_list.begin(), wait_list.end());
  for (const auto& earlier : command->predecessors) {
    if (earlier->started) continue;
    earlier->held_successors.push_back(command);
    ++command->holds;
  }
  pending[command->serial] = command;
  before_command(*command);
  for (Use& use : command->uses) {
    use.command = command.get();
    use.block->uses.push_back(&use);
  }
  if (command->holds == 0) start(*command);
}

// Only now can others follow it: two threads that enqueue at once may reach the driver in either order.
void accept(const std::shared_ptr<Command>& command, Ordering ordering) {
  command->accepted = true;
  if (command->done) return;
  Queue& queue = *command->queue;
  for (const auto& earlier : command->predecessors) queue.tails.erase(earlier->serial);
  queue.tails[command->serial] = command;
  if (ordering.fences) queue.barrier = command;
  if (command->started) begin(*command);
  drop_oldest();
}

void withdraw(const std::shared_ptr<Command>& command) {
  if (!command->done) remove(*command);
}

Commands set_user_event(Command& event) {
  event.started = event.done = true;
  return release_successors(event);
}

void flush(Queue& queue) { queue.flushed_until = next_serial; }

void learn_ended(Commands commands) {
  for (const auto& [serial, command] : with_predecessors(std::move(commands))) {
    if (command->queue->in_order) note_idle(*command->queue);
    remove(*command);
  }
}

void presume_ended(const std::shared_ptr<Command>& write) {
  const auto queue = write->queue;
  late.insert(queue.get());
  for (const auto& [serial, command] : with_predecessors({write})) {
    const auto is_shared = [](const Use& use) { return use.block->is_allocation(); };
    if (queue->lingering.size() > most_pending ||
        (command->deed == Deed::kernel && std::ranges::any_of(command->uses, is_shared))) {
      dropped.insert(queue.get());
    } else {
      std::ranges::move(command->disturbances, std::back_inserter(queue->lingering));
    }
    remove(*command);
  }
}

void note_idle(Queue& queue) {
  dropped.erase(&queue);
  late.erase(&queue);
  queue.lingering.clear();
}

void stop_judging(Context& context, const char* reason) {
  if (!std::exchange(context.judged, false)) return;
  note_off({"command_on_mapped", "free_in_use", "unordered_commands", "leak"}, reason);
  stop_watching(context, reason);
}

void stop_watching(Context& context, const char* reason) {
  if (!std::exchange(context.watched, false)) return;
  note_off({"svm_without_map", "host_ptr_without_map", "access_after_unmap", "write_through_read_map",
            "undeclared_memory", "host_memory_in_use"},
           reason);
  for (const auto& [serial, command] : pending) {
    if (command->context.get() == &context) command->watches.clear();
  }
  for (const auto& [address, block] : addressable_blocks()) refresh_watches(*block);
  for (const auto& object : all_objects()) {
    if (const auto memory = std::dynamic_pointer_cast<Memory>(object)) refresh_watches(*memory->block);
  }
}

bool has_lost_track() { return !dropped.empty(); }

bool has_late_transfers() { return !late.empty(); }

Ancestry::Ancestry(const Command& command) : command_(command) {
  static uint64_t searches = 0;
  mark_ = ++searches;
  reach_predecessors(command);
}

bool Ancestry::includes(const Command& earlier) {
  if (earlier.done || (earlier.queue == command_.queue && earlier.queue->in_order && earlier.serial < command_.serial))
    return true;
  while (earlier.mark != mark_ && !frontier_.empty() && frontier_.front()->serial > earlier.serial) {
    std::ranges::pop_heap(frontier_, {}, &Command::serial);
    const Command& youngest = *frontier_.back();
    frontier_.pop_back();
    reach_predecessors(youngest);
  }
  return earlier.mark == mark_;
}

void Ancestry::reach_predecessors(const Command& command) {
  for (const auto& earlier : command.predecessors) {
    if (earlier->done || std::exchange(earlier->mark, mark_) == mark_) continue;
    frontier_.push_back(earlier.get());
    std::ranges::push_heap(frontier_, {}, &Command::serial);
  }
}

}  // namespace checker
