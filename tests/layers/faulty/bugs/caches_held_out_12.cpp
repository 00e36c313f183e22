// Held-out bugs in caches whose keys say too little, or whose entries are kept too long.
#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/emulation/kernels.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_12 {
namespace {

struct CachedArgument {
  Access value;
  bool bound_to_null = false;
};
using CachedArguments = std::map<cl_uint, CachedArgument>;

void launch_with_null_binding(Turn& turn, const Access& access) {
  if (turn.op != Op::launch || access.reach != Reach::direct) return;
  if (notes<CachedArguments>(*turn.kernel)[access.index].bound_to_null) hide(turn, access);
}

void bypass_argument_cache_for_null() {
  at_each_access<launch_with_null_binding>();
  upon_success<SetArg, SetSvmArg, SetUsmArg>([](auto& call) {
    const auto lock = lock_model();
    const KernelRef kernel = find_kernel(call.kernel);
    if (!kernel) return;
    CachedArgument& cached = notes<CachedArguments>(*kernel)[call.index];
    const auto given = kernel->arguments.find(call.index);
    if (given == kernel->arguments.end()) {
      cached.bound_to_null = true;
    } else if (!given->second.same_argument(cached.value)) {
      cached = {given->second};
    }
  });
}

void refresh_unless_extended(Pointers& resolved, const Pointers& given) {
  const bool starts_alike = !resolved.empty() && resolved.size() <= given.size() &&
                            std::equal(resolved.begin(), resolved.end(), given.begin());
  if (!starts_alike) resolved = given;
}

void compare_lists_over_old_length(Turn& turn) {
  if (turn.op != Op::launch) return;
  const Declarations declared = kernel_records.get(turn.kernel->handle).declared;
  auto& resolved = notes<Declarations>(*turn.kernel);
  refresh_unless_extended(resolved.svm, declared.svm);
  refresh_unless_extended(resolved.usm, declared.usm);
  std::set<StoreRef> reachable;
  for (const void* pointer : resolved.svm) reachable.insert(find_allocation(pointer));
  for (const void* pointer : resolved.usm) reachable.insert(find_allocation(pointer));
  for (const Access& access : turn.accesses) {
    if (access.reach == Reach::list && !reachable.contains(access.store)) hide(turn, access);
  }
}

struct BindingTables {
  std::map<Moment, Arguments> by_queue;
  Moment cleaned_at = 0;
};

void share_dirty_bits_between_queues(Turn& turn) {
  if (turn.op != Op::launch) return;
  auto& tables = notes<BindingTables>(*turn.kernel);
  Arguments& table = tables.by_queue[turn.queue->born];
  const Moment cleaned_at = std::exchange(tables.cleaned_at, turn.moment);
  for (const auto& [index, value] : turn.kernel->arguments) {
    if (value.set_at < cleaned_at && table.contains(index)) {
      use_old_argument(turn, table[index]);
    } else {
      table[index] = value;
    }
  }
}

// A fill of a whole block, which is carried out only when the device next uses the block.
struct LazyFill {
  Bytes pattern;
  bool inherited = false;
};

Bytes& fill_left_in_freed_block(const Store& store) {
  return notes<std::map<std::pair<Backing, size_t>, Bytes>>(*store.context)[{store.backing, std::bit_ceil(store.size)}];
}

bool has_recyclable_block(const Store& store) { return store.on_device() && !store.over_host_pointer(); }

void carry_out_lazy_fill(Turn& turn, const Access& access) {
  auto& lazy = notes<LazyFill>(*access.store);
  if (lazy.inherited && turn.map) return;
  if (lazy.inherited && access.reads) turn.before.push_back(paint(whole(access.store), lazy.pattern));
  lazy = {access.size() == access.store->size ? turn.pattern : Bytes{}};
}

void recycle_block_with_its_lazy_fill() {
  at_each_access<carry_out_lazy_fill>();
  watch().store_died = [](const StoreRef& store) {
    if (has_recyclable_block(*store)) fill_left_in_freed_block(*store) = notes<LazyFill>(*store).pattern;
  };
  watch().store_born = [](const StoreRef& store) {
    if (!has_recyclable_block(*store)) return;
    const Bytes pattern = std::exchange(fill_left_in_freed_block(*store), {});
    notes<LazyFill>(*store) = {pattern, !pattern.empty()};
  };
}

void write_back_to_cached_rows(Turn& turn, const Access& access) {
  if (turn.op != Op::map || turn.api != Api::image || !turn.map->writes()) return;
  const Span given = access, cached = std::exchange(notes<Span>(*access.view), given);
  if (cached.empty() || !access.store->open_maps.empty() || cached.offset == given.offset) return;
  const bool same_extent = cached.width == given.width && cached.rows == given.rows && cached.slices == given.slices;
  if (!same_extent || cached.offset % given.row_pitch != given.offset % given.row_pitch) return;
  const Chore undo = put_back(snapshot_before(turn, given));
  turn.map->at_unmap.emplace_back([undo, given, cached](Turn& unmap) {
    copy_afterwards(unmap, given, cached);
    // Between picking the bytes up and putting them down, since the regions may overlap.
    unmap.after.insert(unmap.after.end() - 1, undo);
  });
}

// The key combines the two addresses in a way that does not tell which is which.
void replay_copy_in_old_direction(Turn& turn) {
  if (turn.op != Op::copy || !turn.source().flat() || !turn.target().flat()) return;
  replay_if_mirrored(turn);
}

constexpr Bug cache_table[] = {
    {"argument_restored_after_null_counts_as_unchanged", data,
     "Setting an argument to null bypasses the argument cache, so setting its earlier value again is skipped and "
     "launches do not reach that memory.",
     bypass_argument_cache_for_null},
    {"appended_exec_info_list_compared_over_old_length", data,
     "An exec-info list that begins with the whole list of the kernel's last launch is taken to be that list, and the "
     "added allocations are out of reach.",
     at_each_step<compare_lists_over_old_length>},
    {"launch_on_one_queue_cleans_arguments_for_all", data,
     "A kernel has a binding table for each queue but one set of dirty bits, so an argument that was changed and "
     "launched on one queue keeps its old value on another that ran the kernel before.",
     at_each_step<share_dirty_bits_between_queues>},
    {"recycled_block_carries_out_last_owners_lazy_fill", data,
     "Memory that takes the block of one whose last command was a whole fill, and gets its contents at creation or by "
     "a map, is filled with that pattern if the first device command reads it.",
     recycle_block_with_its_lazy_fill},
    {"image_write_back_cached_without_row_of_origin", data,
     "A write map of an image with the extent and column of the write map before it, but other rows or slices, is "
     "written back to that one's place.",
     at_each_access<write_back_to_cached_rows>},
    {"copy_back_replays_cached_copy_in_old_direction", data,
     "A copy whose source and target are the target and source of its queue's last copy runs in that one's direction.",
     at_each_step<replay_copy_in_old_direction>},
};

}  // namespace

std::span<const Bug> cache_bugs() { return cache_table; }

}  // namespace faulty::history::held_out_12
