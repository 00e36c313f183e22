// Bugs in what a driver remembers of arguments, addresses and freed blocks.
#include <algorithm>
#include <memory>
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/emulation/kernels.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_3 {
namespace {

void key_surface_by_parent_and_size(Turn& turn) {
  if (turn.op != Op::launch) return;
  auto& bound = notes<Arguments>(*turn.kernel);
  for (const auto& [index, argument] : turn.kernel->arguments) {
    Access& old = bound[index];
    const bool hit = old.alive() && old.form() == Form::sub_buffer && argument.form() == Form::sub_buffer &&
                     old.store == argument.store && old.size() == argument.size();
    if (hit) {
      use_old_argument(turn, old);
    } else {
      old = argument;
    }
  }
}

// A clone gets an argument block of its own when it is first changed or launched.
void share_block_with_clone() {
  using Original = std::weak_ptr<Kernel>;
  watch().step = [](Turn& turn) {
    if (turn.op != Op::launch) return;
    const KernelRef original = std::exchange(notes<Original>(*turn.kernel), {}).lock();
    const auto changed = [&](const auto& entry) { return entry.second.set_at > turn.kernel->born; };
    if (!original || std::ranges::any_of(turn.kernel->arguments, changed)) return;
    for (const auto& entry : original->arguments) use_old_argument(turn, entry.second);
  };
  upon_success<CloneKernel>([](auto& call) {
    const auto lock = lock_model();
    if (const KernelRef clone = find_kernel(call.result)) notes<Original>(*clone) = find_kernel(call.kernel);
  });
}

void keep_last_lookup_after_free(Turn& turn, const Access& access) {
  if (access.view || (!turn.transfers() && turn.op != Op::fill)) return;
  auto& last_hit = notes<Moment>(turn.context());
  const Predecessor& freed = access.store->predecessor;
  if (freed.born == 0 || freed.born != last_hit || access.begin() >= freed.size) {
    last_hit = access.store->born;
  } else if (access.flat() && turn.target().flat()) {
    lose_writes(turn, turn.target().beyond(freed.size - access.begin()));
  }
}

void keep_owner_of_recycled_block() {
  watch().store_born = [](const StoreRef& store) {
    const Predecessor& freed = store->predecessor;
    if (store->backing != Backing::buffer || (store->flags & CL_MEM_COPY_HOST_PTR) == 0) return;
    // A block of another size is set up anew, and one that only the host has written is owned by the host.
    if (freed.size == store->size && freed.launched && (freed.flags & (CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR)) == 0)
      spoil_before_next_use(whole(store));
  };
}

void hash_arguments_without_their_order(Turn& turn) {
  if (turn.op != Op::launch) return;
  auto& recorded = notes<Arguments>(*turn.kernel);
  const auto same = [](const auto& one, const auto& other) { return one.second.same_argument(other.second); };
  if (!std::ranges::is_permutation(recorded, turn.kernel->arguments, same)) {
    recorded = turn.kernel->arguments;
    return;
  }
  for (const auto& entry : recorded) use_old_argument(turn, entry.second);
}

void compare_lists_by_length_and_head(Turn& turn) {
  if (turn.op != Op::launch) return;
  auto& resolved = notes<Pointers>(*turn.kernel);
  const Pointers list = kernel_records.get(turn.kernel->handle).declared.svm;
  if (list.empty() || list.size() != resolved.size() || list.front() != resolved.front()) resolved = list;
  for (const Access& access : turn.accesses) {
    const auto leads_here = [&](const void* pointer) { return find_allocation(pointer) == access.store; };
    if (access.reach == Reach::list && std::ranges::any_of(list, leads_here) &&
        std::ranges::none_of(resolved, leads_here))
      hide(turn, access);
  }
}

constexpr Bug cache_family[] = {
    {"surface_key_lacks_origin", data,
     "an argument that moves to another sub-buffer of the same parent and size keeps the one last launched",
     at_each_step<key_surface_by_parent_and_size>},
    {"untouched_clone_follows_original", data,
     "until a clone is changed or launched, it takes on the memory arguments that are set on its original",
     share_block_with_clone},
    {"last_lookup_outlives_free", data,
     "the allocation last looked up is remembered after its free, and cuts transfers to a larger one in its block",
     at_each_access<keep_last_lookup_after_free>},
    {"recycled_block_stays_with_device", data,
     "a COPY_HOST_PTR buffer in the block of a kernel's released output of the same size is never uploaded",
     keep_owner_of_recycled_block},
    {"launch_hash_ignores_argument_order", data,
     "a launch whose memory arguments have only changed places is replayed with them as they were",
     at_each_step<hash_arguments_without_their_order>},
    {"list_compared_by_length_and_head", data,
     "a new SVM pointer list with the length and the first entry of the one last launched is ignored",
     at_each_step<compare_lists_by_length_and_head>},
};

}  // namespace

std::span<const Bug> cache_bugs() { return cache_family; }

}  // namespace faulty::history::held_out_3
