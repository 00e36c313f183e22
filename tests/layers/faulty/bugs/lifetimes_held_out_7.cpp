// Bugs in when things are destroyed: too early, too late, or never.
#include <memory>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_7 {
namespace {

// The notes are the arguments that a clone still has from its original.
void keep_inherited_arguments() {
  watch();
  upon_success<CloneKernel>([](CloneKernel& call) {
    const auto lock = lock_model();
    if (const KernelRef clone = find_kernel(call.result)) notes<Arguments>(*clone) = clone->arguments;
  });
  upon_success<SetArg, SetSvmArg, SetUsmArg>([](auto& call) {
    const auto lock = lock_model();
    const KernelRef kernel = find_kernel(call.kernel);
    if (!kernel) return;
    const auto inherited = notes<Arguments>(*kernel).extract(call.index);
    if (!inherited.empty()) hold_for_ever(inherited.mapped().view);
  });
}

// The notes are whether the store has been placed on the device.
void keep_source_of_refused_copy() {
  watch().step = [](Turn& turn) {
    for (const Access& access : turn.accesses) notes<bool>(*access.store) = true;
  };
  on<CopyBuffer, CopyRect>([](auto& call) {
    const cl_int status = call.run();
    if (status != CL_MEM_COPY_OVERLAP && status != CL_INVALID_VALUE) return status;
    const auto lock = lock_model();
    const ViewRef source = find_view(call.source);
    if (source && notes<bool>(*source->span.store)) hold_for_ever(source);
    return status;
  });
}

using SpilledDestructors = std::vector<std::pair<Destructor, void*>>;

struct DestructorList {
  size_t count = 0;
  SpilledDestructors* spilled = nullptr;  // Owned by run_spilled_destructors().
};

void CL_CALLBACK run_spilled_destructors(cl_mem buffer, void* list) {
  const std::unique_ptr<SpilledDestructors> spilled(static_cast<SpilledDestructors*>(list));
  for (auto each = spilled->rbegin(); each != spilled->rend(); ++each) each->first(buffer, each->second);
}

cl_int spill_later_destructors(SetDestructor& call) {
  constexpr size_t inline_destructors = 4;
  const auto lock = lock_model();
  const ViewRef view = find_view(call.buffer);
  if (!view || call.callback == nullptr) return call.run();
  auto& list = notes<DestructorList>(*view);
  if (list.spilled == nullptr) {
    // Registered first, it runs last.
    auto spilled = std::make_unique<SpilledDestructors>();
    if (call.next(call.buffer, run_spilled_destructors, spilled.get()) != CL_SUCCESS) return call.run();
    list.spilled = spilled.release();
  }
  if (++list.count <= inline_destructors) return call.run();
  list.spilled->emplace_back(call.callback, call.user_data);
  return CL_SUCCESS;
}

void free_orphans_with_first_sibling(const ViewRef& view) {
  if (!view->parent || view->parent->alive()) return;
  const StoreRef& store = view->span.store;
  if (store->allocation || store->over_host_pointer()) return;
  for (const ViewRef& sibling : store->views) {
    if (sibling->parent == view->parent) spoil_before_next_use(sibling->span);
  }
}

// The notes are whether a command has used the allocation through a memory object.
void keep_svm_once_wrapped() {
  watch().step = [](Turn& turn) {
    for (const Access& access : turn.accesses) {
      if (access.view && access.store->allocation) notes<bool>(*access.store) = true;
    }
  };
  watch().store_died = [](const StoreRef& store) {
    if (notes<bool>(*store)) leak(store->size);
  };
}

using Graveyard = std::vector<cl_mem>;

void sweep_at_launches_only() {
  static auto& due = *new Graveyard;  // Outlives the driver's threads.
  static constexpr auto sweep = [](Queue& queue) {
    for (cl_mem handle : std::exchange(notes<Graveyard>(queue), {})) due.push_back(handle);
  };
  watch().view_died = [](const ViewRef& view) {
    const auto launches_it = [&](const Step& step) { return step.op == Op::launch && step.uses(view->span.store); };
    if (view->span.store->allocation) return;
    for (const QueueRef& queue : view->span.store->context->queues) {
      if (queue->latest(launches_it) == nullptr) continue;
      below().clRetainMemObject(view->handle);
      return notes<Graveyard>(*queue).push_back(view->handle);
    }
  };
  watch().step = [](Turn& turn) {
    if (turn.op == Op::launch) sweep(*turn.queue);
  };
  watch().queue_died = sweep;
  upon_success<Launch, ReleaseQueue>([](auto&) {
    auto lock = lock_model();
    const Graveyard swept = std::exchange(due, {});
    lock.unlock();  // A release may run the program's callbacks.
    for (cl_mem handle : swept) below().clReleaseMemObject(handle);
  });
}

constexpr Bug lifetime_table[] = {
    {"clone_leaks_replaced_inherited_argument", data,
     "A clone takes references to its original's arguments, and forgets one when that argument is set again.",
     keep_inherited_arguments},
    {"refused_copy_leaks_placed_source", data,
     "A buffer copy that is refused for its ranges keeps a reference to a source that commands have used before.",
     keep_source_of_refused_copy},
    {"spilled_destructors_run_after_inline_ones", ordering,
     "Destructor callbacks beyond the fourth are kept in a second list, which runs after the first.",
     [] {
       watch();
       on<SetDestructor>([](SetDestructor& call) { return spill_later_destructors(call); });
     }},
    {"children_share_one_reference_to_parent", data,
     "Sub-buffers and images hold one reference between them, so a released parent is freed with the next of them.",
     [] { watch().view_died = free_orphans_with_first_sibling; }},
    {"svm_used_through_buffer_is_never_returned", data,
     "An allocation that a command has used through a buffer over it keeps its memory when it is freed.",
     keep_svm_once_wrapped},
    {"busy_release_swept_by_next_launch_only", data,
     "A memory object released under a pending launch lives until that queue's next launch or release, despite "
     "clFinish.",
     sweep_at_launches_only},
};

}  // namespace

std::span<const Bug> lifetime_bugs() { return lifetime_table; }

}  // namespace faulty::history::held_out_7
