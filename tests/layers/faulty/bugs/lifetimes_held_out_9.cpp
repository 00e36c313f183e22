// References that are kept too long, or given up too soon.
#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_9 {
namespace {

void count_twin_maps_once(Turn& turn) {
  if (turn.op != Op::unmap) return;
  const auto twin = [&](const MapRef& map) {
    return map != turn.map && map->pointer == turn.map->pointer && map->access.view == turn.source().view;
  };
  if (std::ranges::any_of(turn.source().store->open_maps, twin)) hold_for_ever(turn.source().view);
}

void release_both_ends_once(Turn& turn) {
  if (turn.op == Op::copy && turn.source().view == turn.target().view) hold_for_ever(turn.source().view);
}

void keep_inherited_argument(Turn& turn) {
  if (turn.op != Op::launch) return;
  auto& inherited = notes<Arguments>(*turn.kernel);
  std::erase_if(inherited, [&](const auto& entry) {
    const auto own = turn.kernel->arguments.find(entry.first);
    if (own != turn.kernel->arguments.end() && own->second.same_argument(entry.second)) return false;
    hold_for_ever(entry.second.view);
    return true;
  });
}

void leak_arguments_of_clones() {
  at_each_step<keep_inherited_argument>();
  upon_success<CloneKernel>([](CloneKernel& call) {
    const auto lock = lock_model();
    if (const KernelRef clone = find_kernel(call.result)) notes<Arguments>(*clone) = clone->arguments;
  });
}

void reap_busy_queue_without_context() {
  watch().queue_died = [](Queue& queue) {
    if (queue.latest([](const Step& step) { return !step.follows.empty(); }) != nullptr) {
      below().clRetainContext(context_of(queue.handle));
    }
  };
}

void call_inline_destructors_only() {
  watch();
  on<SetDestructor>([](SetDestructor& call) {
    constexpr int inline_slots = 4;
    if (const ViewRef view = find_view(call.buffer); view && call.callback != nullptr) {
      const auto lock = lock_model();
      if (++notes<int>(*view) > inline_slots) call.callback = [](cl_mem, void*) {};
    }
    return call.run();
  });
}

void free_parent_with_first_orphan() {
  watch().view_died = [](const ViewRef& view) {
    const Store& store = *view->span.store;
    if (!view->parent || view->parent->alive() || store.over_host_pointer() || store.allocation) return;
    for (const ViewRef& sibling : store.views) {
      if (sibling->parent == view->parent) spoil_before_next_use(sibling->span);
    }
  };
}

constexpr Bug lifetime_table[] = {
    {"twin_maps_give_back_one_reference", data,
     "Two open maps that have the same address take a reference each and give back one, so the object is never "
     "destroyed.",
     at_each_step<count_twin_maps_once>},
    {"copy_within_object_keeps_an_end", data,
     "A copy within one memory object retains it for both ends and releases it once.",
     at_each_step<release_both_ends_once>},
    {"clone_keeps_replaced_inheritance", data,
     "A clone that is launched with another value in place of an inherited buffer never releases that buffer.",
     leak_arguments_of_clones},
    {"reaped_queue_keeps_context", data,
     "A queue that is released while a command with an unfinished wait list is pending is reaped without releasing its "
     "context.",
     reap_busy_queue_without_context},
    {"spilled_destructors_never_run", data,
     "A memory object has room for four destructor callbacks, and those that spill over are never called.",
     call_inline_destructors_only},
    {"first_orphan_frees_parent_storage", data,
     "Once a parent is released, the release of any of its sub-buffers or images frees the storage that the others "
     "still use.",
     free_parent_with_first_orphan},
};

}  // namespace

std::span<const Bug> lifetime_bugs() { return lifetime_table; }

}  // namespace faulty::history::held_out_9
