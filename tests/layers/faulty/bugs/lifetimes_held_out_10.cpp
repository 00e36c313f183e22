// The tenth held-out set: references that are dropped too early, or never.
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/emulation/kernels.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_10 {
namespace {

void merge_equal_maps(Turn& turn, const Access& access) {
  if (turn.op != Op::map) return;
  if (std::ranges::any_of(access.store->open_maps, [&](const MapRef& open) {
        return open->access.view == access.view && open->access.same_bytes(access);
      })) {
    hold_for_ever(access.view);
  }
}

void keep_inherited_arguments() {
  watch().step = [](Turn& turn) {
    if (turn.op != Op::launch) return;
    for (const auto& [index, inherited] : std::exchange(notes<Arguments>(*turn.kernel), {})) {
      const auto own = turn.kernel->arguments.find(index);
      if (own != turn.kernel->arguments.end() && !own->second.same_argument(inherited)) hold_for_ever(inherited.view);
    }
  };
  upon_success<CloneKernel>([](auto& call) {
    const auto lock = lock_model();
    if (const KernelRef clone = find_kernel(call.result)) notes<Arguments>(*clone) = clone->arguments;
  });
}

void abandon_last_batch() {
  watch().queue_died = [](Queue& queue) {
    for (const Step& step : queue.pending) {
      if (step.op != Op::copy) continue;
      hold_for_ever(step.source().view);
      hold_for_ever(step.target().view);
    }
  };
}

void free_with_first_orphan() {
  watch().view_died = [](const ViewRef& view) {
    const StoreRef& store = view->span.store;
    if (view->form != Form::sub_buffer || view->parent->alive() || store->views.empty()) return;
    if (store->backing == Backing::buffer && !store->over_host_pointer()) spoil_before_next_use(whole(store));
  };
}

void strand_listed_allocation() {
  watch().step = [](Turn& turn) {
    for (const Access& access : turn.accesses) {
      if (access.reach == Reach::list) notes<std::weak_ptr<Kernel>>(*access.store) = turn.kernel;
    }
  };
  watch().store_died = [](const StoreRef& store) {
    const KernelRef kernel = notes<std::weak_ptr<Kernel>>(*store).lock();
    if (!kernel || !kernel->alive()) return;
    const auto inside = [&](const void* pointer) { return store->allocation->offset_of(pointer) < store->size; };
    if (std::ranges::any_of(kernel_records.get(kernel->handle).declared.svm, inside)) leak(store->size);
  };
}

void let_second_wrapper_own_svm() {
  watch().view_died = [](const ViewRef& view) {
    const StoreRef& store = view->span.store;
    if (store->backing == Backing::coarse && view->form == Form::buffer && ++notes<int>(*store) == 2)
      spoil_before_next_use(view->span);
  };
}

constexpr Bug lifetime_table[] = {
    {"merged_map_entry_keeps_reference", data,
     "Two open maps of one region share an entry but take a reference each, so the object is never destroyed.",
     at_each_access<merge_equal_maps>},
    {"clone_never_drops_replaced_argument", data,
     "A clone never lets go of an inherited memory object that is replaced before its first launch.",
     keep_inherited_arguments},
    {"copy_engine_batch_abandoned_with_queue", data,
     "A queue that is released with copies pending runs them, but never lets go of their memory objects.",
     abandon_last_batch},
    {"first_orphan_frees_shared_storage", data,
     "Once a parent has been released, the first of its sub-buffers to go frees the storage of the others.",
     free_with_first_orphan},
    {"free_while_listed_is_put_off_for_ever", data,
     "SVM that is freed while a kernel that ran with it still lists it in exec info is never given back.",
     strand_listed_allocation},
    {"second_wrapper_drops_svm_pages", data,
     "Each released buffer over coarse-grain SVM drops a reference that only the first took, so the second discards "
     "the contents.",
     let_second_wrapper_own_svm},
};

}  // namespace

std::span<const Bug> lifetime_bugs() { return lifetime_table; }

}  // namespace faulty::history::held_out_10
