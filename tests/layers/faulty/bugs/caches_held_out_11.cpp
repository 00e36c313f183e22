// Held-out bugs in the keys under which bindings, descriptors and freed blocks are found again.
#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/emulation/kernels.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_11 {
namespace {

struct ArgumentSlot {
  Access last_pointer, intruder;
  bool displaced = false, skipped = false;
};
using ArgumentSlots = std::map<cl_uint, ArgumentSlot>;

void note_slot_value(cl_kernel handle, cl_uint index) {
  const auto lock = lock_model();
  const KernelRef kernel = find_kernel(handle);
  if (!kernel) return;
  const auto found = kernel->arguments.find(index);
  const Access value = found == kernel->arguments.end() ? Access{} : found->second;
  ArgumentSlot& slot = notes<ArgumentSlots>(*kernel)[index];
  if (value.pointer == nullptr) {
    slot = {slot.last_pointer, value, true, false};
  } else if (slot.displaced && value.same_argument(slot.last_pointer)) {
    slot.skipped = true;
  } else {
    slot = {value, {}, false, false};
  }
}

void launch_with_intruder(Turn& turn, const Access& access) {
  if (turn.op != Op::launch || access.reach != Reach::direct) return;
  const ArgumentSlot& slot = notes<ArgumentSlots>(*turn.kernel)[access.index];
  if (!slot.skipped) return;
  use_old_argument(turn, slot.intruder);
  if (!turn.substitutes.contains(access.index)) hide(turn, access);
}

void skip_pointer_that_was_set_before() {
  at_each_access<launch_with_intruder>();
  upon_success<SetArg, SetSvmArg, SetUsmArg>([](auto& call) { note_slot_value(call.kernel, call.index); });
}

void find_descriptor_by_origin(Turn& turn, const Access& access) {
  if (turn.op != Op::launch || access.form() != Form::sub_buffer) return;
  auto& bounds = notes<std::map<size_t, size_t>>(*access.store);
  hide(turn, access.beyond(bounds.try_emplace(access.offset, access.width).first->second));
}

void compare_lists_over_old_length() {
  hide_unhonoured_allocations();
  on<SetExecInfo>([](SetExecInfo& call) {
    const Declarations cached = kernel_records.get(call.kernel).honoured;
    const cl_int status = call.run();
    if (status != CL_SUCCESS) return status;
    kernel_records.with(call.kernel, [&](KernelRecord& record) {
      for (const auto list : {&Declarations::svm, &Declarations::usm}) {
        const Pointers& old = cached.*list;
        Pointers& given = record.honoured.*list;
        if (!old.empty() && given.size() > old.size() && std::equal(old.begin(), old.end(), given.begin())) given = old;
      }
    });
    return status;
  });
}

struct ArgumentVersion {
  Moment original = 0;
  size_t changes = 0;

  bool operator==(const ArgumentVersion&) const = default;
};

ArgumentVersion& version_of(Kernel& kernel) {
  auto& version = notes<ArgumentVersion>(kernel);
  if (version.original == 0) version.original = kernel.born;
  return version;
}

void reuse_block_of_same_version(Turn& turn) {
  if (turn.op != Op::launch) return;
  auto& [version, arguments] = notes<std::pair<ArgumentVersion, Arguments>>(*turn.queue);
  if (version == version_of(*turn.kernel)) {
    for (const auto& entry : arguments) use_old_argument(turn, entry.second);
  } else {
    version = version_of(*turn.kernel);
    arguments = turn.kernel->arguments;
  }
}

void copy_version_into_clones() {
  at_each_step<reuse_block_of_same_version>();
  upon_success<SetArg, SetSvmArg, SetUsmArg>([](auto& call) {
    const auto lock = lock_model();
    if (const KernelRef kernel = find_kernel(call.kernel)) ++version_of(*kernel).changes;
  });
  upon_success<CloneKernel>([](auto& call) {
    const auto lock = lock_model();
    const KernelRef original = find_kernel(call.kernel), clone = find_kernel(call.result);
    if (original && clone) version_of(*clone) = version_of(*original);
  });
}

void initialise_by_size_of_last_owner() {
  watch().store_born = [](const StoreRef& store) {
    if (store->backing != Backing::buffer || (store->flags & CL_MEM_COPY_HOST_PTR) == 0) return;
    const Predecessor& earlier = store->predecessor;
    if (earlier.born != 0 && earlier.size < store->size) spoil_before_next_use(whole(store).beyond(earlier.size));
  };
}

void launch_on_parked_copy(Turn& turn, const Access& access) {
  auto& parked = notes<Snapshot>(*access.store);
  if (turn.op == Op::launch) show_old(turn, parked, access);
  if (access.writes) parked = {};
}

void park_copies_of_host_buffers() {
  using Parked = std::deque<Snapshot>;
  at_each_access<launch_on_parked_copy>();
  watch().store_died = [](const StoreRef& store) {
    if (!store->over_host_pointer() || !store->launched || store->size > 16 * MiB || !store->context->alive()) return;
    auto& parked = notes<Parked>(*store->context);
    parked.push_front(snapshot_now(whole(store)));
    if (parked.size() > 4) parked.pop_back();
  };
  watch().store_born = [](const StoreRef& store) {
    if (!store->over_host_pointer()) return;
    auto& parked = notes<Parked>(*store->context);
    const auto found = std::ranges::find_if(parked, [&](const Snapshot& copy) {
      return copy.span.store->host == store->host && copy.span.store->size == store->size;
    });
    if (found == parked.end()) return;
    found->span = whole(store);
    notes<Snapshot>(*store) = *found;
    parked.erase(found);
  };
}

constexpr Bug cache_table[] = {
    {"pointer_set_again_after_buffer_or_null_ignored", data,
     "Setting an argument to a buffer or to null leaves its last pointer in the cache, so setting that pointer again "
     "is skipped and the kernel keeps the value in between.",
     skip_pointer_that_was_set_before},
    {"sub_buffer_descriptor_found_by_origin_alone", data,
     "A sub-buffer that starts where one of the same parent did which a kernel has used gets that one's bounds, and "
     "kernels cannot reach beyond them.",
     at_each_access<find_descriptor_by_origin>},
    {"appended_exec_info_list_compares_as_unchanged", data,
     "A new list of SVM or USM pointers is compared over the old one's length only, so pointers appended to a list "
     "are not made reachable.",
     compare_lists_over_old_length},
    {"clone_collides_on_argument_version_counter", data,
     "A queue reuses its last launch's memory arguments for a kernel of the same origin and count of argument "
     "changes, so a clone that was changed as often as its original or sibling runs with that one's.",
     copy_version_into_clones},
    {"initial_contents_cut_to_previous_owners_size", data,
     "A buffer made with COPY_HOST_PTR that takes the freed block of a smaller one in its power of two is initialised "
     "only up to that one's size.",
     initialise_by_size_of_last_owner},
    {"rewrapped_host_range_gets_parked_device_copy", data,
     "The device copies of the last 4 released host-pointer objects that kernels used are kept, and kernels see those "
     "old bytes in a new object of the same address and size until it is written.",
     park_copies_of_host_buffers},
};

}  // namespace

std::span<const Bug> cache_bugs() { return cache_table; }

}  // namespace faulty::history::held_out_11
