#include "checker/checks/reach.hpp"

#include <array>
#include <cstring>

#include "checker/checks/budget.hpp"
#include "checker/checks/host_access.hpp"
#include "checker/checks/report.hpp"
#include "checker/tracking/order.hpp"

namespace checker {
namespace {

using namespace std::chrono_literals;

constexpr size_t most_searched = 64 << 10;
constexpr size_t most_pointers = 256;

// Calls `found(offset, block)` for each aligned word that points into an allocation.
template <class Found>
void search_words(const char* bytes, size_t size, Found found) {
  if (addressable_blocks().empty()) return;
  const Block& last = *addressable_blocks().rbegin()->second;
  const Span all{addressable_blocks().begin()->first, last.address + last.size};
  std::shared_ptr<Block> previous;
  for (size_t at = 0; at + sizeof(uintptr_t) <= size; at += sizeof(uintptr_t)) {
    uintptr_t word = 0;
    std::memcpy(&word, bytes + at, sizeof word);
    if (word - all.begin >= all.size() || (previous && word - previous->address < previous->size)) continue;
    budget::spend(50ns);
    if (auto block = block_at(word)) found(at, previous = std::move(block));
  }
}

template <class Found>
void search_memory(Span span, Found found) {
  static auto& bytes = *new std::array<char, most_searched>;
  if (addressable_blocks().empty() || span.size() < sizeof(uintptr_t) || !budget::allows_more()) return;
  span = span.within(Span::at(span.begin, most_searched));
  budget::spend(2us + 1ns * span.size() / 2);
  if (os::read_safely({span}, bytes.data())) search_words(bytes.data(), span.size(), found);
}

void erase_pointers(Block& block, Span range) {
  if (!range.empty())
    block.pointers.erase(block.pointers.lower_bound(range.begin), block.pointers.lower_bound(range.end));
}

void add_pointer(Block& block, size_t offset, const std::weak_ptr<Block>& target) {
  if (block.pointers.size() < most_pointers) block.pointers[offset] = target;
}

struct Snapshot {
  std::shared_ptr<Command> command;
  std::shared_ptr<Event> event;
  cl_int status = CL_QUEUED;
};

// The kernel that is running now, unless a command that may use the block could be.
const Command* culprit_among(const std::vector<Snapshot>& snapshots, const Block& block, bool in_kernel) {
  std::set<const Command*> unfinished;
  const Command* culprit = nullptr;
  for (const auto& [command, event, status] : snapshots) {
    if (command->done || (event && status <= CL_COMPLETE)) continue;
    const bool waits = status != CL_RUNNING &&
                       (!command->started || std::ranges::any_of(command->predecessors, [&](const auto& earlier) {
                         return unfinished.contains(earlier.get());
                       }));
    if (waits || event || !command->accepted) unfinished.insert(command.get());
    if (waits || (in_kernel && (command->deed == Deed::map || command->deed == Deed::unmap))) continue;
    if (may_use(*command, block)) return nullptr;
    const bool holds_pointer =
        std::ranges::any_of(command->suspects, [&](const auto& each) { return each.get() == &block; });
    if (command->deed == Deed::kernel && (culprit == nullptr || holds_pointer)) culprit = command.get();
  }
  return culprit;
}

}  // namespace

void note_pointers(Block& block, size_t offset, Span source) {
  erase_pointers(block, Span::at(offset, source.size()));
  search_memory(source, [&](size_t at, const auto& target) { add_pointer(block, offset + at, target); });
}

void carry_pointers(const Command& command) {
  if (command.deed == Deed::kernel) return;
  const auto source = std::ranges::find_if(command.uses, &Use::reads);
  for (const Use& use : command.uses) {
    if (use.writes == Writes::no || use.block->storage == Storage::host) continue;
    const Span range = use.shape.bounds();
    erase_pointers(*use.block, range);
    if (source == command.uses.end() || !use.shape.solid() || !source->shape.solid()) continue;
    const Block& from = *source->block;
    const Span read = source->shape.bounds();
    if (from.host_visible) note_pointers(*use.block, range.begin, read.moved(from.address));
    for (const auto& [offset, target] : std::map(from.pointers)) {
      if (read.overlaps(Span::at(offset, 1))) add_pointer(*use.block, offset - read.begin + range.begin, target);
    }
  }
}

void follow_pointers(Command& launch, const Kernel& kernel) {
  if (addressable_blocks().empty() || !launch.context->judged) return;
  std::set<const Block*> declared;
  for (const Use& use : launch.uses) {
    if (use.block->address != 0) declared.insert(use.block.get());
  }
  const bool all_declared = declared.size() == addressable_blocks().size();
  if (all_declared && std::ranges::all_of(launch.uses, &Use::certain)) return;

  std::set<std::shared_ptr<Block>> targets;
  const auto found = [&](size_t, const std::shared_ptr<Block>& target) { targets.insert(target); };
  for (const Argument& argument : kernel.arguments) search_words(argument.value.data(), argument.value.size(), found);
  for (const Use& use : launch.uses) {
    const Block& block = *use.block;
    if (!use.reads) continue;
    if (block.host_visible) search_memory(block.on_host(), found);
    // The host may have changed those since, and only a processor can put a suspicion to the test.
    if (block.host_visible && !launch.context->on_host) continue;
    for (const auto& [offset, weak] : block.pointers) {
      if (const auto target = weak.lock(); target && !target->freed) targets.insert(target);
    }
  }
  for (Use& use : launch.uses) use.certain = use.certain || (use.declared && targets.contains(use.block));

  if (!launch.context->on_host)
    note_off({"undeclared_memory"}, "the device is no processor, so only the pointers that a kernel gets can be seen");
  for (const auto& block : targets) {
    if (declared.contains(block.get()) || launch.indirect.contains(block->reached_by) ||
        block->context != launch.context)
      continue;
    if (launch.context->on_host) {
      if (!block->is_allocation() && !perturbing)
        note_off({"undeclared_memory"}, "a buffer's device address is followed only with --perturb");
      launch.suspects.push_back(block);
      continue;
    }
    report(Finding("undeclared_pointer", launch.origin,
                   "The kernel " + launch.origin.kernel + " gets a pointer to " + block->noun +
                       " that it does not declare.")
               .in(*block));
  }
  // An earlier command that opens a suspect's pages would leave them open for this one.
  for (const auto& block : launch.suspects) {
    if (perturbing || block->uses.empty() || !budget::is_new(*launch.origin.stack)) continue;
    await_briefly(*block->uses.back()->command, 1s);
    break;
  }
}

void blame_running_kernel(Block& block, const Touch& touch) {
  budget::spend(30ns * pending_commands().size());
  const auto is_suspect = [&](const auto& entry) {
    return entry.second->deed == Deed::kernel && entry.second->context == block.context &&
           !may_use(*entry.second, block);
  };
  if (has_lost_track() || std::ranges::none_of(pending_commands(), is_suspect)) return;
  // Inside a call, a driver may run a kernel. It may also copy what the program has handed it.
  if ((Role::current() == Party::driver || has_late_transfers()) && !touch.is_in_kernel()) return;
  std::vector<Snapshot> snapshots;
  for (const auto& [serial, command] : pending_commands()) snapshots.push_back({command, command->event});
  budget::spend(200ns * snapshots.size());
  const size_t offset = touch.span.begin - block.address;
  // The kernel stands still until this returns.
  Lock::afterwards([snapshots = std::move(snapshots), address = block.address, offset, writes = touch.writes,
                    in_kernel = touch.is_in_kernel()]() mutable {
    for (auto& [command, event, status] : snapshots) {
      if (event) {
        status =
            ask<cl_int>(driver.clGetEventInfo, static_cast<cl_event>(event->handle), CL_EVENT_COMMAND_EXECUTION_STATUS);
      }
    }
    const Lock lock;
    const auto reached = block_at(address);
    if (const Command* culprit = reached ? culprit_among(snapshots, *reached, in_kernel) : nullptr) {
      report(Finding("undeclared_memory", culprit->origin,
                     "The kernel " + culprit->origin.kernel + (writes ? " writes" : " reads") + " byte " +
                         std::to_string(offset) + " of " + reached->noun + " that it does not declare.")
                 .in(*reached));
    }
    snapshots.clear();
  });
}

}  // namespace checker
