// Bugs in caches of arguments, addresses and freed blocks.
#include <algorithm>
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/emulation/kernels.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_6 {
namespace {

void keep_binding_of_sibling(Turn& turn, const Access& access) {
  if (turn.op != Op::launch || access.reach != Reach::direct) return;
  Access& bound = notes<Arguments>(*turn.kernel)[access.index];
  const bool same_key = bound.form() == Form::sub_buffer && access.form() == Form::sub_buffer && bound.alive() &&
                        bound.store == access.store && bound.size() == access.size();
  if (same_key) return use_old_argument(turn, bound);
  bound = access;
}

struct ArgumentBlock {
  Arguments patched;  // As of the last launch.
  bool inherited = false;
};

void launch_with_inherited_block(Turn& turn) {
  if (turn.op != Op::launch) return;
  auto& block = notes<ArgumentBlock>(*turn.kernel);
  for (const auto& [index, argument] : turn.kernel->arguments) {
    const auto old = block.patched.find(index);
    if (block.inherited && old != block.patched.end() && argument.set_at < turn.kernel->born) {
      use_old_argument(turn, old->second);
    } else {
      block.patched[index] = argument;
    }
  }
}

void clone_block_without_dirty_bits() {
  at_each_step<launch_with_inherited_block>();
  upon_success<CloneKernel>([](auto& call) {
    const auto lock = lock_model();
    const KernelRef original = find_kernel(call.kernel), clone = find_kernel(call.result);
    if (original && clone) notes<ArgumentBlock>(*clone) = {notes<ArgumentBlock>(*original).patched, true};
  });
}

void keep_list_with_same_head(Turn& turn) {
  if (turn.op != Op::launch) return;
  const Declarations declared = kernel_records.get(turn.kernel->handle).declared;
  Pointers given = declared.svm;
  given.insert(given.end(), declared.usm.begin(), declared.usm.end());
  auto& kept = notes<Pointers>(*turn.kernel);
  if (given.empty() || kept.size() != given.size() || kept.front() != given.front()) kept = given;
  if (kept == given) return;
  for (const Access& access : turn.accesses) {
    const auto leads_there = [&](const void* pointer) { return find_allocation(pointer) == access.store; };
    if (access.reach == Reach::list && std::ranges::none_of(kept, leads_there)) hide(turn, access);
  }
}

void upload_size_of_recycled_block() {
  watch().store_born = [](const StoreRef& store) {
    if ((store->flags & CL_MEM_COPY_HOST_PTR) == 0 || store->backing != Backing::buffer) return;
    const size_t old_size = store->predecessor.size;
    if (old_size != 0 && old_size < store->size) spoil_before_next_use(whole(store).beyond(old_size));
  };
}

void keep_descriptor_of_first_image(Turn& turn, const Access& access) {
  if (turn.op != Op::launch || access.form() != Form::image || !access.view->parent) return;
  auto& extent = notes<size_t>(*access.view->parent);
  if (extent == 0) extent = access.end() - access.begin();
  hide(turn, access.beyond(extent));
}

// The key combines both ends by a sum, so it is the same when they change places.
void replay_copy_in_old_direction(Turn& turn) {
  if (turn.op != Op::copy || turn.api == Api::image) return;
  auto& [source, target] = notes<std::pair<Span, Span>>(*turn.queue);
  if (source.same_bytes(turn.target()) && target.same_bytes(turn.source())) {
    lose_writes(turn, turn.target());
    copy_afterwards(turn, turn.target(), turn.source());
    return;
  }
  source = turn.source();
  target = turn.target();
}

constexpr Bug cache_table[] = {
    {"binding_keyed_by_parent_and_size", data,
     "An argument that changes from a sub-buffer to another of the same parent and size is not bound again.",
     at_each_access<keep_binding_of_sibling>},
    {"clone_loses_dirty_argument_bits", data,
     "A clone runs with the arguments of its original's last launch, without those set between that and the cloning.",
     clone_block_without_dirty_bits},
    {"pointer_list_compared_by_length_and_head", data,
     "An exec-info list with the length and first pointer of the one last launched with is taken to be the same.",
     at_each_step<keep_list_with_same_head>},
    {"recycled_buffer_uploads_old_size", data,
     "A COPY_HOST_PTR buffer that takes the block of a smaller, released one is given only that one's size in bytes.",
     upload_size_of_recycled_block},
    {"image_descriptor_cached_on_buffer", data,
     "Kernels reach an image over a buffer only as far as the first image over that buffer that a kernel used.",
     at_each_access<keep_descriptor_of_first_image>},
    {"copy_cache_ignores_direction", data,
     "A copy that reverses the queue's last one, between the same bytes, replays that one.",
     at_each_step<replay_copy_in_old_direction>},
};

}  // namespace

std::span<const Bug> cache_bugs() { return cache_table; }

}  // namespace faulty::history::held_out_6
