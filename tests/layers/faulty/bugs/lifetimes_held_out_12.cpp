// Held-out bugs in what an object takes with it when it goes, and in what it leaves behind.
#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_12 {
namespace {

// A write that is on record only in the sub-buffer or image through which it was made.
struct ChildWrite {
  bool parent_mirrored = false;
  Moment child = 0;
  bool forgotten = false;
  Snapshot mirror{};
};

void record_write_in_child(Turn& turn, const Access& access) {
  auto& write = notes<ChildWrite>(*access.store);
  if (turn.op == Op::map) {
    if (write.forgotten && access.reads) show_old(turn, write.mirror, access);
    write = {true};
  } else if (access.writes && turn.op != Op::unmap && write.parent_mirrored) {
    if (!access.view || !access.view->parent) {
      write = {};
    } else if (write.child != access.view->born) {
      write = {true, access.view->born, false, snapshot_before(turn, access.view->span)};
    }
  }
}

void release_child_with_its_dirty_state() {
  at_each_access<record_write_in_child>();
  watch().view_died = [](const ViewRef& view) {
    auto& write = notes<ChildWrite>(*view->span.store);
    if (write.child == view->born) write.forgotten = true;
  };
}

bool names_object(const Step& step, const ViewRef& view) {
  return std::ranges::find(step.accesses, view, &Access::view) != step.accesses.end();
}

// A launch retains its arguments, and at its end looks them up in the kernel again.
void lose_reference_to_replaced_argument() {
  watch();
  edit<SetArg>([](auto& call) {
    const auto lock = lock_model();
    const KernelRef kernel = find_kernel(call.kernel);
    if (!kernel || !kernel->arguments.contains(call.index) || call.size != sizeof(cl_mem)) return;
    const ViewRef old = kernel->arguments.at(call.index).view;
    if (!old || (call.value != nullptr && std::memcmp(call.value, &old->handle, sizeof(cl_mem)) == 0)) return;
    const auto holds_it = [&](const Step& step) { return step.kernel == kernel && names_object(step, old); };
    for (const QueueRef& queue : old->span.store->context->queues) {
      if (queue->latest(holds_it) != nullptr) return hold_for_ever(old);
    }
  });
}

void keep_queue_of_map_closed_elsewhere(Turn& turn) {
  if (turn.op == Op::map) notes<Moment>(*turn.map) = turn.queue->born;
  if (turn.op != Op::unmap || notes<Moment>(*turn.map) == turn.queue->born) return;
  turn.accepted = [queue = turn.queue->handle] { below().clRetainContext(context_of(queue)); };
}

using Graveyard = std::vector<cl_mem>;

void sweep_graveyard(cl_command_queue handle) {
  auto lock = lock_model();
  const QueueRef queue = find_queue(handle);
  const Graveyard objects = queue ? std::exchange(notes<Graveyard>(*queue), {}) : Graveyard{};
  lock.unlock();
  std::ranges::for_each(objects, below().clReleaseMemObject);
}

void sweep_only_at_finish() {
  watch().view_died = [](const ViewRef& view) {
    for (const QueueRef& queue : view->span.store->context->queues) {
      if (queue->latest([&](const Step& step) { return names_object(step, view); }) == nullptr) continue;
      if (!may_leak(view->span.store->size)) return;
      below().clRetainMemObject(view->handle);
      notes<Graveyard>(*queue).push_back(view->handle);
    }
  };
  watch().queue_died = [](Queue& queue) { std::ranges::for_each(notes<Graveyard>(queue), below().clReleaseMemObject); };
  upon_success<Finish>([](auto& call) { sweep_graveyard(call.queue); });
}

void abandon_outgrown_map_block(Turn& turn, const Access& access) {
  if (turn.op != Op::map || !access.view || access.store->host != nullptr) return;
  auto& block = notes<size_t>(*access.view);
  const size_t needed = round_up(access.size(), page);
  if (needed <= block) return;
  if (block > 0) leak(block);
  block = needed;
}

void free_list_with_kernel() {
  using LastQueue = std::weak_ptr<Queue>;
  watch().step = [](Turn& turn) {
    if (turn.op == Op::launch) notes<LastQueue>(*turn.kernel) = turn.queue;
  };
  watch().kernel_died = [](const KernelRef& kernel) {
    const QueueRef queue = notes<LastQueue>(*kernel).lock();
    const Step* launch = queue ? queue->latest([&](const Step& step) { return step.kernel == kernel; }) : nullptr;
    if (launch == nullptr || std::ranges::count(launch->accesses, Reach::list, &Access::reach) == 0) return;
    for (const Access& access : launch->accesses) {
      const auto replaces = [&](const Step& step) { return step.moment > launch->moment && step.writes_to(access); };
      if (access.writes && queue->latest(replaces) == nullptr) spoil_before_next_use(access);
    }
  };
}

constexpr Bug lifetime_table[] = {
    {"released_child_takes_its_dirty_state_with_it", data,
     "When a sub-buffer or an image over a buffer is written and then released, the next map of the buffer, which was "
     "mapped before, misses the write.",
     release_child_with_its_dirty_state},
    {"object_unbound_under_pending_launch_lives_on", ordering,
     "A memory object that is replaced as a kernel's argument while a launch with it is pending is never destroyed.",
     lose_reference_to_replaced_argument},
    {"map_closed_on_another_queue_keeps_the_context", ordering,
     "A map that is closed on another queue than the one that opened it never lets go of that queue, so the context is "
     "never destroyed.",
     at_each_step<keep_queue_of_map_closed_elsewhere>},
    {"objects_released_busy_are_swept_by_finish_alone", ordering,
     "A memory object that is released while a command uses it is destroyed only when that queue is finished or "
     "released, not after a wait for an event or a blocking call.",
     sweep_only_at_finish},
    {"larger_map_abandons_the_outgrown_host_block", ordering,
     "A map that needs more pages than any earlier map of its object, which has no host pointer, leaks the block that "
     "served those.",
     at_each_access<abandon_outgrown_map_block>},
    {"kernel_release_frees_list_under_pending_launch", data,
     "Releasing a kernel frees its exec-info list while its last launch is pending, and what that launch may write is "
     "lost.",
     free_list_with_kernel},
};

}  // namespace

std::span<const Bug> lifetime_bugs() { return lifetime_table; }

}  // namespace faulty::history::held_out_12
