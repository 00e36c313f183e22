// Bugs in destruction: what goes too early, and what never goes.
#include "tests/layers/faulty/catalogue.hpp"
#include "tests/layers/faulty/emulation/kernels.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history {
namespace {

void leak_staging_block(Turn& turn) {
  if (turn.op != Op::read || turn.blocking || turn.target().address() % cache_line == 0) return;
  if (turn.target().size() >= 64 * KiB) leak(turn.target().size());
}

void leak_allocations_of_replaced_list() {
  watch();
  edit<SetExecInfo>([](auto& call) {
    if (call.name != CL_KERNEL_EXEC_INFO_SVM_PTRS) return;
    const auto lock = lock_model();
    for (const void* pointer : kernel_records.get(call.kernel).declared.svm) {
      if (const StoreRef store = find_allocation(pointer)) notes<bool>(*store) = true;
    }
  });
  edit<SvmFree>([](auto& call) {
    const auto lock = lock_model();
    const StoreRef store = find_allocation(call.pointer);
    if (store && notes<bool>(*store) && may_leak(store->size)) call.next = [](cl_context, void*) {};
  });
}

void leak_context_at_migration() {
  upon_success<SvmMigrate>([](auto& call) {
    if (call.count > 1) below().clRetainContext(context_of(call.queue));
  });
}

void leak_arguments_of_clone() {
  watch();
  upon_success<CloneKernel>([](auto& call) {
    const auto lock = lock_model();
    for (const auto& entry : find_kernel(call.result)->arguments) {
      if (entry.second.view && entry.second.alive()) below().clRetainMemObject(entry.second.view->handle);
    }
  });
}

void leak_at_nested_map(Turn& turn, const Access& access) {
  const auto same_object = [&](const MapRef& map) { return map->access.view == access.view; };
  if (turn.op != Op::map || !access.view || std::ranges::none_of(access.store->open_maps, same_object)) return;
  turn.accepted = [handle = access.view->handle] { below().clRetainMemObject(handle); };
}

void free_slab_one_block_early() {
  pool_in_slabs(64 * KiB,
                [](const Store& store) { return store.allocation && store.on_device() && store.size <= page; });
  watch().store_died = [](const StoreRef& store) {
    const SlabRef slab = notes<SlabRef>(*store);
    if (!slab || slab->blocks.size() < 16) return;
    const std::vector<StoreRef> left = slab->live_blocks();
    if (left.size() == 1) spoil_before_next_use(whole(left.front()));
  };
}

constexpr Bug lifetime_table[] = {
    {"unaligned_read_leaks_staging", ordering,
     "A non-blocking read of 64 KiB or more into host memory that is not 64-byte aligned leaks its staging block.",
     at_each_step<leak_staging_block>},
    {"replaced_list_leaks_allocation", ordering,
     "SVM that was in a kernel's list when the list was replaced is never freed.", leak_allocations_of_replaced_list},
    {"migration_of_several_keeps_context", ordering,
     "A migration of several SVM allocations retains the context for good.", leak_context_at_migration},
    {"clone_keeps_buffer_arguments", ordering, "Cloning a kernel retains its memory objects for good.",
     leak_arguments_of_clone},
    {"nested_map_keeps_reference", ordering,
     "A map that is made while another of the same object is open retains the object for good.",
     at_each_access<leak_at_nested_map>},
    {"slab_freed_with_one_block_left", data,
     "A slab that has held 16 or more small allocations of coarse SVM or device USM is freed while one is left.",
     free_slab_one_block_early},
};

}  // namespace

std::span<const Bug> lifetime_bugs() { return lifetime_table; }

}  // namespace faulty::history
