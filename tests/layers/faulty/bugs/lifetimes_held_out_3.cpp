// Bugs in when objects go: references that are never given back, and callbacks that come too soon.
#include <algorithm>
#include <map>
#include <memory>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/emulation/kernels.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_3 {
namespace {

// Every map takes a reference, and the unmap that closes the last one gives one back.
void release_once_for_nested_maps(Turn& turn, const Access& access) {
  const auto same_object = [&](const MapRef& map) { return map->access.view == access.view; };
  if (turn.op == Op::map && std::ranges::any_of(access.store->open_maps, same_object))
    turn.accepted = [view = access.view] { hold_for_ever(view); };
}

void overwrite_bound_buffer_with_pointer() {
  watch().step = [](Turn& turn) {
    if (turn.kernel) notes<Moment>(*turn.kernel) = turn.moment;
  };
  edit<SetSvmArg, SetUsmArg>([](auto& call) {
    const auto lock = lock_model();
    const KernelRef kernel = find_kernel(call.kernel);
    if (!kernel) return;
    const auto old = kernel->arguments.find(call.index);
    if (old != kernel->arguments.end() && old->second.set_at < notes<Moment>(*kernel)) hold_for_ever(old->second.view);
  });
}

void skip_clean_up_of_failed_command() {
  static auto& gated = *new std::map<cl_event, std::vector<ViewRef>>;  // By the user events that are still unset.
  watch().step = [](Turn& turn) {
    for (cl_event event : turn.waits) {
      const auto gate = gated.find(event);
      if (gate == gated.end()) continue;
      for (const Access& access : turn.accesses) gate->second.push_back(access.view);
    }
  };
  upon_success<CreateUserEvent>([](auto& call) {
    const auto lock = lock_model();
    gated[call.result].clear();
  });
  edit<SetUserEvent>([](auto& call) {
    const auto lock = lock_model();
    const auto gate = gated.extract(call.event);
    if (!gate.empty() && call.status < 0) std::ranges::for_each(gate.mapped(), hold_for_ever);
  });
}

void leave_context_to_busy_queue() {
  watch().queue_died = [](Queue& queue) {
    if (!queue.pending.empty()) below().clRetainContext(context_of(queue.handle));
  };
}

// The object keeps one fence, that of the command enqueued last.
void destroy_behind_latest_use() {
  using Farewells = std::vector<FarewellRef>;
  watch().step = [](Turn& turn) {
    for (const Access& access : turn.accesses) notes<Moment>(*access.store) = turn.moment;
  };
  on<SetDestructor>([](SetDestructor& call) {
    const ViewRef view = find_view(call.buffer);
    if (!view || call.callback == nullptr) return call.run();
    const auto farewell = std::make_shared<Farewell>();
    farewell->callback = call.callback;
    farewell->user_data = call.user_data;
    auto* kept = new FarewellRef(farewell);
    call.user_data = kept;
    call.callback = [](cl_mem handle, void* owned) {
      (*std::unique_ptr<FarewellRef>(static_cast<FarewellRef*>(owned)))->say(handle);
    };
    const cl_int status = call.run();
    const auto lock = lock_model();
    if (status == CL_SUCCESS) notes<Farewells>(*view).push_back(farewell);
    if (status != CL_SUCCESS) delete kept;
    return status;
  });
  watch().view_died = [](const ViewRef& view) {
    const StoreRef& store = view->span.store;
    Moment latest_pending = 0;
    for (const QueueRef& queue : store->context->queues) {
      const Step* use = queue->latest([&](const Step& step) { return step.uses(store); });
      if (use != nullptr) latest_pending = std::max(latest_pending, use->moment);
    }
    if (!store->views.empty() || latest_pending == 0 || latest_pending == notes<Moment>(*store)) return;
    const auto& farewells = notes<Farewells>(*view);
    std::for_each(farewells.rbegin(), farewells.rend(), [&](const FarewellRef& one) { one->say(view->handle); });
  };
}

void never_reap_listed_allocation() {
  using Lister = std::weak_ptr<Kernel>;
  watch().step = [](Turn& turn) {
    for (const Access& access : turn.accesses) {
      if (access.reach == Reach::list) notes<Lister>(*access.store) = turn.kernel;
    }
  };
  watch().store_died = [](const StoreRef& store) {
    const KernelRef kernel = notes<Lister>(*store).lock();
    if (!kernel || !kernel->alive()) return;
    const Declarations declared = kernel_records.get(kernel->handle).declared;
    const auto inside = [&](const void* pointer) { return store->allocation->offset_of(pointer) < store->size; };
    if (std::ranges::any_of(declared.svm, inside) || std::ranges::any_of(declared.usm, inside)) leak(store->size);
  };
}

constexpr Bug lifetime_family[] = {
    {"nested_maps_give_back_one_reference", ordering,
     "a memory object that has had two maps open at once is never destroyed",
     at_each_access<release_once_for_nested_maps>},
    {"pointer_argument_strands_bound_buffer", ordering,
     "a buffer is never destroyed if a pointer replaces it as the argument of a kernel that has run with it",
     overwrite_bound_buffer_with_pointer},
    {"failed_command_keeps_its_objects", ordering,
     "a command that is ended by the failure of a user event never lets go of its memory objects",
     skip_clean_up_of_failed_command},
    {"busy_queue_release_strands_context", ordering,
     "a queue that is released with commands pending never lets go of its context", leave_context_to_busy_queue},
    {"destructor_waits_for_latest_use_only", ordering,
     "destructor callbacks run once the command enqueued last is done, though an older one in another queue is not",
     destroy_behind_latest_use},
    {"free_of_listed_allocation_is_never_reaped", data,
     "an allocation that is freed while a launched kernel's pointer list still names it is never given back",
     never_reap_listed_allocation},
};

}  // namespace

std::span<const Bug> lifetime_bugs() { return lifetime_family; }

}  // namespace faulty::history::held_out_3
