// Bugs in destruction: what goes too early, and what never goes.
#include <algorithm>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out {
namespace {

void leak_ring_with_queue() {
  watch().step = [](Turn& turn) {
    if (turn.op == Op::write && !turn.blocking && !travels_inline(turn)) notes<bool>(*turn.queue) = true;
  };
  watch().queue_died = [](Queue& queue) {
    if (notes<bool>(queue)) leak(MiB);
  };
}

void leak_busy_buffers() {
  watch().store_died = [](const StoreRef& store) {
    if (store->backing != Backing::buffer || store->over_host_pointer()) return;
    const auto busy = [&](const QueueRef& queue) {
      return queue->latest([&](const Step& step) { return step.uses(store); }) != nullptr;
    };
    if (std::ranges::any_of(store->context->queues, busy)) leak(store->size);
  };
}

void leak_context_at_held_launch(Turn& turn) {
  const auto is_user_event = [](cl_event event) {
    return ask<cl_command_type>(below().clGetEventInfo, event, CL_EVENT_COMMAND_TYPE) == CL_COMMAND_USER;
  };
  if (turn.op != Op::launch || std::ranges::none_of(turn.waits, is_user_event)) return;
  turn.accepted = [queue = turn.queue->handle] { below().clRetainContext(context_of(queue)); };
}

void retain_for_good(Turn& turn, const View& view) {
  turn.accepted = [handle = view.handle] { below().clRetainMemObject(handle); };
}

void leak_at_unmap_elsewhere(Turn& turn, const Access& access) {
  if (!turn.map || !access.view) return;
  auto& mapping_queue = notes<Moment>(*turn.map);
  if (turn.op == Op::map) mapping_queue = turn.queue->born;
  if (mapping_queue != turn.queue->born) retain_for_good(turn, *access.view);
}

void leak_at_copy_within(Turn& turn) {
  if (turn.op == Op::copy && turn.source().view && turn.source().store == turn.target().store)
    retain_for_good(turn, *turn.source().view);
}

void free_pages_with_buffer_over_svm() {
  watch().view_died = [](const ViewRef& view) {
    if (view->form == Form::buffer && view->launched && view->span.store->backing == Backing::coarse)
      spoil_before_next_use(view->span);
  };
}

constexpr Bug lifetime_table[] = {
    {"released_queue_leaks_ring", ordering,
     "A queue that has staged a non-blocking write leaks its ring of 1 MiB when it is released.", leak_ring_with_queue},
    {"busy_buffer_leaks_block", ordering,
     "The block of a buffer that is released while a command on it is pending is never freed.", leak_busy_buffers},
    {"held_launch_keeps_context", ordering, "A launch that waits for a user event retains the context for good.",
     at_each_step<leak_context_at_held_launch>},
    {"unmap_on_other_queue_keeps_reference", ordering,
     "An unmap on another queue than its map's retains the object for good.", at_each_access<leak_at_unmap_elsewhere>},
    {"copy_within_buffer_keeps_reference", ordering,
     "A copy within one memory object, or between two over the same buffer, retains its source for good.",
     at_each_step<leak_at_copy_within>},
    {"buffer_over_svm_frees_its_pages", data,
     "Releasing a buffer over coarse SVM that a kernel has used frees the pages of the SVM.",
     free_pages_with_buffer_over_svm},
};

}  // namespace

std::span<const Bug> lifetime_bugs() { return lifetime_table; }

}  // namespace faulty::history::held_out
