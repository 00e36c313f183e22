// Bugs in when memory is destroyed: too early, or never.
#include <algorithm>
#include <memory>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_8 {
namespace {

void keep_arguments_of_refused_launch() {
  watch();
  on<Launch>([](Launch& call) {
    const cl_int status = call.run();
    if (status != CL_INVALID_WORK_GROUP_SIZE && status != CL_INVALID_WORK_ITEM_SIZE) return status;
    const auto lock = lock_model();
    if (const KernelRef kernel = find_kernel(call.kernel)) {
      for (const auto& entry : kernel->arguments) hold_for_ever(entry.second.view);
    }
    return status;
  });
}

void keep_replaced_arguments_of_clone() {
  watch();
  edit<SetArg, SetSvmArg>([](auto& call) {
    const auto lock = lock_model();
    const KernelRef kernel = find_kernel(call.kernel);
    if (!kernel) return;
    const auto old = kernel->arguments.find(call.index);
    if (old != kernel->arguments.end() && old->second.set_at < kernel->born) hold_for_ever(old->second.view);
  });
}

void release_parent_with_each_child_release() {
  watch().view_died = [](const ViewRef& view) {
    const StoreRef& store = view->span.store;
    if (store->backing != Backing::buffer || store->over_host_pointer() || store->views.empty()) return;
    if (store->views.size() <= notes<size_t>(*store)) spoil_before_next_use(whole(store));
  };
  edit<ReleaseBuffer>([](auto& call) {
    const auto lock = lock_model();
    const ViewRef view = find_view(call.buffer);
    if (view && view->parent && view->references > 1) ++notes<size_t>(*view->span.store);
  });
}

struct BoundList {
  Moment declared_at = 0;
  std::vector<std::weak_ptr<Store>> stores;
};

void orphan_entries_of_replaced_list(Turn& turn) {
  if (turn.op != Op::launch) return;
  auto& list = notes<BoundList>(*turn.kernel);
  if (list.declared_at == turn.kernel->declared_at) return;
  for (const auto& entry : list.stores) {
    if (const StoreRef store = entry.lock(); store && store->alive() && !turn.uses(store)) notes<bool>(*store) = true;
  }
  list = {turn.kernel->declared_at};
  for (const Access& access : turn.accesses) {
    if (access.reach == Reach::list) list.stores.push_back(access.store);
  }
}

void leak_entries_of_replaced_list() {
  at_each_step<orphan_entries_of_replaced_list>();
  watch().store_died = [](const StoreRef& store) {
    if (notes<bool>(*store)) leak(store->size);
  };
}

void miss_map_record_of_other_queue(Turn& turn) {
  if (turn.op == Op::map) notes<Moment>(*turn.map) = turn.queue->born;
  if (turn.op == Op::unmap && notes<Moment>(*turn.map) != turn.queue->born) hold_for_ever(turn.source().view);
}

void free_borrowed_svm_with_last_child() {
  watch().view_died = [](const ViewRef& view) {
    const StoreRef& store = view->span.store;
    if (store->allocation && view->parent && store->views.empty()) spoil_before_next_use(view->parent->span);
  };
}

constexpr Bug lifetime_table[] = {
    {"launch_refused_for_group_size_keeps_arguments", data,
     "A launch that is refused for its work-group size keeps the references that it took to its memory objects.",
     keep_arguments_of_refused_launch},
    {"clone_keeps_inherited_argument_once_replaced", data,
     "A clone retains the memory objects that it inherits, and does not release one whose argument is set again.",
     keep_replaced_arguments_of_clone},
    {"every_release_of_child_releases_parent", data,
     "Each release of a retained sub-buffer or image releases its buffer too, whose bytes are then freed while still "
     "in use.",
     release_parent_with_each_child_release},
    {"replaced_exec_info_list_keeps_its_entries", data,
     "An allocation that drops out of a launched kernel's exec-info list keeps the list's reference, so freeing it "
     "returns nothing.",
     leak_entries_of_replaced_list},
    {"unmap_elsewhere_leaves_map_reference", data,
     "A map's reference is filed under its queue, so an object that is unmapped on another queue is never destroyed.",
     at_each_step<miss_map_record_of_other_queue>},
    {"last_child_frees_svm_under_its_parent", data,
     "When a buffer over SVM is destroyed by the release of its last sub-buffer or image, it frees the SVM's pages as "
     "its own.",
     free_borrowed_svm_with_last_child},
};

}  // namespace

std::span<const Bug> lifetime_bugs() { return lifetime_table; }

}  // namespace faulty::history::held_out_8
