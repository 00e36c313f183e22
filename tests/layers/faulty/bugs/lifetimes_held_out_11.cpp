// Held-out bugs in who lets go of what, and when.
#include <algorithm>
#include <memory>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_11 {
namespace {

template <class Test>
bool pending_in(const Context& context, const Test& fits) {
  return std::ranges::any_of(context.queues, [&](const QueueRef& queue) { return queue->latest(fits) != nullptr; });
}

void keep_argument_replaced_in_flight() {
  watch();
  on<SetArg>([](SetArg& call) {
    const auto lock = lock_model();
    const KernelRef kernel = find_kernel(call.kernel);
    const auto bound = [&] {
      return kernel && kernel->arguments.contains(call.index) ? kernel->arguments.at(call.index).view : nullptr;
    };
    const ViewRef old = bound();
    const cl_int status = call.run();
    if (!old || old == bound()) return status;
    const auto launches_on_old = [&](const Step& step) { return step.kernel == kernel && step.uses(old->span.store); };
    if (pending_in(*old->span.store->context, launches_on_old)) hold_for_ever(old);
    return status;
  });
}

void keep_buffer_released_before_image() {
  watch().view_died = [](const ViewRef& view) {
    const Store& store = *view->span.store;
    const bool in_descriptor = std::ranges::any_of(store.views, [&](const ViewRef& other) {
      return other->parent == view && other->form == Form::image && other->launched;
    });
    if (in_descriptor && may_leak(store.size)) below().clRetainMemObject(view->handle);
  };
}

void shelve_free_of_busy_svm() {
  watch();
  edit<SvmEnqueueFree>([](SvmEnqueueFree& call) {
    if (call.callback != nullptr || call.pointers == nullptr) return;
    const auto lock = lock_model();
    size_t size = 0;
    bool busy = false;
    for (cl_uint i = 0; i < call.count; ++i) {
      const StoreRef store = find_allocation(call.pointers[i]);
      if (!store) continue;
      size += store->size;
      busy |= pending_in(*store->context, [&](const Step& step) { return step.uses(store); });
    }
    if (busy && may_leak(size)) call.callback = [](cl_command_queue, cl_uint, void**, void*) {};
  });
}

void note_last_queue(Turn& turn, const Access& access) { notes<std::weak_ptr<Queue>>(*access.store) = turn.queue; }

void destroy_when_last_queue_is_done() {
  at_each_access<note_last_queue>();
  edit<SetDestructor>([](SetDestructor& call) {
    const auto lock = lock_model();
    const ViewRef view = find_view(call.buffer);
    if (!view || call.callback == nullptr) return;
    const auto farewell = std::make_shared<Farewell>();
    farewell->callback = call.callback;
    farewell->user_data = call.user_data;
    notes<std::vector<FarewellRef>>(*view).push_back(farewell);
    call.user_data = new FarewellRef(farewell);
    call.callback = [](cl_mem handle, void* kept) {
      const std::unique_ptr<FarewellRef> owned(static_cast<FarewellRef*>(kept));
      (*owned)->say(handle);
    };
  });
  watch().view_died = [](const ViewRef& view) {
    const StoreRef& store = view->span.store;
    const auto uses_it = [&](const Step& step) { return step.uses(store); };
    const QueueRef last = notes<std::weak_ptr<Queue>>(*store).lock();
    if (!store->views.empty() || !last || !last->alive() || last->latest(uses_it) != nullptr) return;
    if (!pending_in(*store->context, uses_it)) return;
    const auto& farewells = notes<std::vector<FarewellRef>>(*view);
    std::for_each(farewells.rbegin(), farewells.rend(), [&](const FarewellRef& one) { one->say(view->handle); });
  };
}

void return_mapping_to_wrong_pool(Turn& turn) {
  if (!turn.map || !turn.source().store->on_device() || turn.source().store->host != nullptr) return;
  auto& pool = notes<Moment>(*turn.map);
  if (turn.op == Op::map) pool = turn.queue->born;
  if (pool != turn.queue->born) leak(turn.source().size());
}

void free_orphaned_block_with_first_heir() {
  watch().view_died = [](const ViewRef& view) {
    const StoreRef& store = view->span.store;
    if (!view->parent || view->parent->alive() || store->host != nullptr) return;
    if (std::ranges::any_of(store->views, [&](const ViewRef& other) { return other->parent == view->parent; }))
      spoil_before_next_use(whole(store));
  };
}

constexpr Bug lifetime_table[] = {
    {"argument_replaced_in_flight_never_released", ordering,
     "A memory object that is replaced as a kernel's argument while a launch of that kernel on it is pending is "
     "retained for good.",
     keep_argument_replaced_in_flight},
    {"buffer_released_before_sampled_image_stays", ordering,
     "A buffer that is released before an image over it which a kernel has used is never destroyed.",
     keep_buffer_released_before_image},
    {"enqueued_free_of_busy_svm_shelved_for_good", ordering,
     "clEnqueueSVMFree without a callback frees nothing if a pending command uses one of its allocations.",
     shelve_free_of_busy_svm},
    {"destructor_waits_for_latest_queue_alone", ordering,
     "A released memory object's destructor callbacks run at once if the queue that used it last is done with it, "
     "though another queue's earlier command on it is pending.",
     destroy_when_last_queue_is_done},
    {"mapping_unmapped_on_other_queue_not_pooled", ordering,
     "The host block behind a map of a device buffer is leaked when the unmap comes on another queue than the map.",
     at_each_step<return_mapping_to_wrong_pool>},
    {"orphaned_block_freed_with_first_of_its_heirs", data,
     "Once a buffer is released before several sub-buffers or images of it, the first of them to be released frees "
     "the block from under the others.",
     free_orphaned_block_with_first_heir},
};

}  // namespace

std::span<const Bug> lifetime_bugs() { return lifetime_table; }

}  // namespace faulty::history::held_out_11
