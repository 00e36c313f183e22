// Bugs in caches of arguments, addresses and freed blocks.
#include <algorithm>
#include <map>
#include <memory>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out {
namespace {

void keep_size_of_first_descriptor(Turn& turn, const Access& access) {
  if (turn.op != Op::launch || !access.view || access.form() == Form::image) return;
  auto& sizes = notes<std::map<size_t, size_t>>(*access.store);
  hide(turn, access.beyond(sizes.emplace(access.offset, access.size()).first->second));
}

void keep_pages_of_recycled_block(Turn& turn, const Access& access) {
  const Predecessor& earlier = access.store->predecessor;
  if (turn.op == Op::launch && earlier.launched && access.store->on_device())
    hide(turn, access.within(round_up(earlier.size, page), SIZE_MAX));
}

struct ArgumentBlock {
  bool built = false;
  std::weak_ptr<Kernel> sharer;
};

void launch_with_shared_block(Turn& turn) {
  if (turn.op != Op::launch) return;
  auto& block = notes<ArgumentBlock>(*turn.kernel);
  block.built = true;
  const KernelRef sharer = block.sharer.lock();
  if (!sharer) return;
  for (const auto& [index, own] : turn.kernel->arguments) {
    const auto other = sharer->arguments.find(index);
    if (other != sharer->arguments.end() && other->second.set_at > own.set_at) use_old_argument(turn, other->second);
  }
}

void share_block_with_clone() {
  at_each_step<launch_with_shared_block>();
  upon_success<CloneKernel>([](auto& call) {
    const auto lock = lock_model();
    const KernelRef original = find_kernel(call.kernel), clone = find_kernel(call.result);
    if (!original || !notes<ArgumentBlock>(*original).built) return;
    notes<ArgumentBlock>(*original).sharer = clone;
    notes<ArgumentBlock>(*clone).sharer = original;
  });
}

void hash_arguments_without_order(Turn& turn) {
  if (turn.op != Op::launch) return;
  auto& cached = notes<Arguments>(*turn.kernel);
  const Arguments& given = turn.kernel->arguments;
  const auto same = [](const auto& one, const auto& other) { return one.second.same_argument(other.second); };
  if (std::is_permutation(cached.begin(), cached.end(), given.begin(), given.end(), same)) {
    for (const auto& entry : cached) use_old_argument(turn, entry.second);
  } else {
    cached = given;
  }
}

struct CachedList {
  Moment first = 0;
  std::vector<Moment> sorted;
};

void compare_lists_by_head(Turn& turn) {
  if (turn.op != Op::launch) return;
  std::vector<Moment> list;
  for (const Access& access : turn.accesses) {
    if (access.reach == Reach::list) list.push_back(access.store->born);
  }
  if (list.empty()) return;
  auto& cached = notes<CachedList>(*turn.kernel);
  if (cached.first != list.front() || cached.sorted.size() != list.size()) {
    cached = {list.front(), list};
    std::ranges::sort(cached.sorted);
  }
  for (const Access& access : turn.accesses) {
    if (access.reach == Reach::list && !std::ranges::binary_search(cached.sorted, access.store->born))
      hide(turn, access);
  }
}

void cache_lookups_by_page() {
  pool_in_slabs(page, [](const Store& store) { return store.backing >= Backing::usm_host && store.size <= KiB; });
  misreport<GetUsmInfo, void*>(CL_MEM_ALLOC_BASE_PTR_INTEL, [](const GetUsmInfo& call, void* base) -> void* {
    static auto& last_found = *new std::weak_ptr<Store>;
    const auto lock = lock_model();
    const StoreRef store = find_allocation(call.pointer), last = last_found.lock();
    if (!store || !notes<SlabRef>(*store)) return base;
    if (last && last->alive() && notes<SlabRef>(*last) == notes<SlabRef>(*store)) return last->host;
    last_found = store;
    return base;
  });
}

constexpr Bug cache_table[] = {
    {"descriptor_cache_ignores_size", data,
     "Of buffers and sub-buffers that start at the same byte, kernels reach only as much as of the first that one "
     "used.",
     at_each_access<keep_size_of_first_descriptor>},
    {"recycled_block_maps_old_pages_only", data,
     "Memory that takes the block of smaller memory which a kernel used has only as many pages on the device.",
     at_each_access<keep_pages_of_recycled_block>},
    {"clone_shares_built_arguments", data,
     "A kernel that is cloned after a launch shares its arguments with the clone, so the one set last wins in both.",
     share_block_with_clone},
    {"argument_hash_misses_swap", data,
     "Arguments are compared by a hash that ignores their order, so a launch with two of them swapped is not rebuilt.",
     at_each_step<hash_arguments_without_order>},
    {"list_cache_compares_head_only", data,
     "A new list with the length and the first allocation of the one last launched is taken to be the same.",
     at_each_step<compare_lists_by_head>},
    {"usm_lookup_cached_by_page", query,
     "USM of up to 1 KiB shares pages, and the base that was last looked up is given for all of its page.",
     cache_lookups_by_page},
};

}  // namespace

std::span<const Bug> cache_bugs() { return cache_table; }

}  // namespace faulty::history::held_out
