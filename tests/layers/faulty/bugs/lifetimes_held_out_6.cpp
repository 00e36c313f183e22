// Bugs in destruction: what goes too early, and what never goes.
#include <algorithm>
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_6 {
namespace {

void free_map_staging_with_queue() {
  watch().queue_died = [](Queue& queue) {
    for (const Step& step : queue.pending) {
      if (step.op == Op::unmap && step.map->writes() && step.target().store->on_device() && !queue.overwrote(step))
        spoil_before_next_use(step.target());
    }
  };
}

void keep_image_of_replaced_argument() {
  watch();
  edit<SetArg>([](auto& call) {
    const auto lock = lock_model();
    const KernelRef kernel = find_kernel(call.kernel);
    if (!kernel) return;
    const auto old = kernel->arguments.find(call.index);
    if (old != kernel->arguments.end() && old->second.form() == Form::image && old->second.view->launched)
      hold_for_ever(old->second.view);
  });
}

void free_map_window_with_parent() {
  watch().view_died = [](const ViewRef& view) {
    for (const MapRef& map : view->span.store->open_maps) {
      const Access& mapped = map->access;
      if (!mapped.view || mapped.view->parent != view || !map->writes() || mapped.store->host != nullptr) continue;
      map->at_unmap.emplace_back([](Turn& unmap) { unmap.after.push_back(zero(unmap.target())); });
    }
  };
}

void keep_reference_of_hand_over(Turn& turn, const Access& access) {
  for (cl_event event : turn.waits) {
    const QueueRef queue = queue_behind(event);
    if (!access.view || !queue || queue == turn.queue) continue;
    if (queue->latest([&](const Step& step) { return step.event == event && step.writes_to(access); }) != nullptr)
      hold_for_ever(access.view);
  }
}

void CL_CALLBACK free_nothing(cl_command_queue, cl_uint, void**, void*) {}

void never_drain_deferred_frees() {
  watch();
  edit<SvmEnqueueFree>([](auto& call) {
    const auto lock = lock_model();
    const QueueRef queue = find_queue(call.queue);
    if (!queue || call.callback != nullptr || call.pointers == nullptr) return;
    size_t size = 0;
    bool busy = false;
    for (cl_uint i = 0; i < call.count; ++i) {
      const StoreRef store = find_allocation(call.pointers[i]);
      if (!store) return;
      size += store->size;
      busy |= queue->latest([&](const Step& step) { return step.op == Op::launch && step.uses(store); }) != nullptr;
    }
    if (busy && may_leak(size)) call.callback = free_nothing;
  });
}

struct ListedUse {
  Moment launch = 0;
  Snapshot unwritten;
  bool orphaned = false;
};

void undo_orphaned_launch(Turn& turn, const Access& access) {
  if (!access.store->on_device()) return;
  auto& use = notes<ListedUse>(*access.store);
  if (use.orphaned) turn.before.push_back(put_back(use.unwritten));
  use = {};
  if (access.reach != Reach::list || !access.writes) return;
  use = {turn.moment, snapshot_before(turn, access), false};
  notes<ContextRef>(*turn.kernel) = turn.queue->context;
}

void free_list_with_kernel() {
  at_each_access<undo_orphaned_launch>();
  watch().kernel_died = [](const KernelRef& kernel) {
    const ContextRef context = notes<ContextRef>(*kernel);
    if (!context) return;
    for (const QueueRef& queue : context->queues) {
      for (const Step& step : queue->pending) {
        if (step.kernel != kernel) continue;
        for (const Access& access : step.accesses) {
          if (!access.alive()) continue;
          auto& use = notes<ListedUse>(*access.store);
          use.orphaned |= use.launch == step.moment;
        }
      }
    }
  };
}

constexpr Bug lifetime_table[] = {
    {"queue_release_frees_unsent_map", data,
     "Releasing a queue frees the staging of its pending unmaps, and what the host wrote there is lost.",
     free_map_staging_with_queue},
    {"replaced_image_argument_stays_retained", ordering,
     "Setting an argument that held an image which a kernel has used retains that image for good.",
     keep_image_of_replaced_argument},
    {"parent_release_frees_open_map_of_child", data,
     "Releasing a buffer frees the host's side of open maps of its sub-buffers and images, whose writes are lost.",
     free_map_window_with_parent},
    {"hand_over_between_queues_keeps_reference", ordering,
     "A command that waits for another queue's pending write to its memory object retains the object for good.",
     at_each_access<keep_reference_of_hand_over>},
    {"enqueued_free_behind_launch_never_frees", ordering,
     "An enqueued free of SVM that a pending launch uses goes on a list that is never drained.",
     never_drain_deferred_frees},
    {"released_kernel_takes_list_from_its_launch", data,
     "Releasing a kernel frees the exec-info list of its pending launch, whose writes to the listed memory are lost.",
     free_list_with_kernel},
};

}  // namespace

std::span<const Bug> lifetime_bugs() { return lifetime_table; }

}  // namespace faulty::history::held_out_6
