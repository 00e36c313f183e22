// Bugs that destroy an object too early, or never.
#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_4 {
namespace {

void retain_at_every_map(Turn& turn, const Access& access) {
  if (turn.op != Op::map || !access.view) return;
  if (std::ranges::any_of(access.store->open_maps, [&](const MapRef& map) { return map->access.view == access.view; }))
    turn.accepted = [handle = access.view->handle] { below().clRetainMemObject(handle); };
}

void retain_cloned_arguments() {
  watch();
  upon_success<CloneKernel>([](auto& call) {
    const auto lock = lock_model();
    const KernelRef clone = find_kernel(call.result);
    if (!clone) return;
    for (const auto& [index, argument] : clone->arguments) {
      if (argument.view && argument.alive()) below().clRetainMemObject(argument.view->handle);
    }
  });
}

void abandon_last_batch() {
  watch().queue_died = [](Queue& queue) {
    for (const Step& step : queue.pending) {
      for (const Access& access : step.accesses) {
        if (access.view && access.alive()) below().clRetainMemObject(access.view->handle);
      }
    }
  };
}

void cache_built_in_with_context(Turn& turn) {
  if (turn.op != Op::copy || turn.api != Api::rect || std::exchange(notes<bool>(turn.context()), true)) return;
  below().clRetainContext(context_of(turn.queue->handle));
}

void strand_listed_allocation() {
  watch().step = [](Turn& turn) {
    for (const Access& access : turn.accesses) {
      if (access.reach == Reach::list) notes<std::weak_ptr<Kernel>>(*access.store) = turn.kernel;
    }
  };
  watch().store_died = [](const StoreRef& store) {
    const KernelRef lister = notes<std::weak_ptr<Kernel>>(*store).lock();
    if (lister && lister->alive()) leak(store->size);
  };
}

struct ParentHold {
  bool held_by_children = false;
  std::vector<FarewellRef> farewells;  // In the order in which they run.
};

void CL_CALLBACK say_farewell(cl_mem handle, void* farewell) {
  const std::unique_ptr<FarewellRef> owned(static_cast<FarewellRef*>(farewell));
  (*owned)->say(handle);
}

void hold_parent_by_flag() {
  watch().view_born = [](const ViewRef& view) {
    if (view->parent) notes<ParentHold>(*view->parent).held_by_children = true;
  };
  watch().view_died = [](const ViewRef& view) {
    if (view->parent && view->parent->alive()) notes<ParentHold>(*view->parent).held_by_children = false;
    const ParentHold hold = notes<ParentHold>(*view);
    if (hold.held_by_children || std::ranges::count(view->span.store->views, view, &View::parent) == 0) return;
    for (const FarewellRef& farewell : hold.farewells) farewell->say(view->handle);
  };
  on<SetDestructor>([](SetDestructor& call) {
    const ViewRef view = find_view(call.buffer);
    if (!view || call.callback == nullptr) return call.run();
    const auto farewell = std::make_shared<Farewell>();
    farewell->callback = call.callback;
    farewell->user_data = call.user_data;
    call.callback = say_farewell;
    call.user_data = new FarewellRef(farewell);
    const auto lock = lock_model();
    auto& farewells = notes<ParentHold>(*view).farewells;
    farewells.insert(farewells.begin(), farewell);
    return call.run();
  });
}

}  // namespace

std::span<const Bug> lifetime_bugs() {
  static constexpr Bug bugs[] = {
      {"only_last_unmap_releases", data,
       "Each map retains its memory object, but only the unmap of the last open map releases it.",
       at_each_access<retain_at_every_map>},
      {"clone_never_releases_inherited_arguments", data,
       "A clone retains the memory objects that it inherits as arguments, and never releases them.",
       retain_cloned_arguments},
      {"dying_queue_abandons_last_batch", data,
       "A queue that is released before the host has waited for it never lets go of its commands' memory objects.",
       abandon_last_batch},
      {"cached_built_in_holds_its_context", data,
       "The first rectangular copy builds a kernel that the context keeps, and that keeps the context.",
       at_each_step<cache_built_in_with_context>},
      {"listed_allocation_stranded_at_free", data,
       "An allocation that is freed while a kernel that reached it by its exec-info list lives is never returned.",
       strand_listed_allocation},
      {"first_child_gone_drops_parent", ordering,
       "All sub-buffers and images of a buffer share one hold on it, so once any is released its destructor runs "
       "early.",
       hold_parent_by_flag},
  };
  return bugs;
}

}  // namespace faulty::history::held_out_4
