// Bugs in caches of arguments, lists and freed blocks.
#include <algorithm>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_5 {
namespace {

void key_surface_without_origin(Turn& turn) {
  if (turn.op != Op::launch) return;
  auto& bound = notes<Arguments>(*turn.kernel);
  for (const auto& [index, own] : turn.kernel->arguments) {
    Access& old = bound[index];
    if (old.alive() && old.form() == Form::sub_buffer && own.form() == Form::sub_buffer &&
        old.view->parent == own.view->parent && old.size() == own.size()) {
      use_old_argument(turn, old);
    } else {
      old = own;
    }
  }
}

void clone_without_dirty_bits() {
  watch().step = [](Turn& turn) {
    if (turn.op != Op::launch) return;
    auto& encoded = notes<Arguments>(*turn.kernel);
    for (const auto& [index, own] : turn.kernel->arguments) {
      if (own.set_at < turn.kernel->born && encoded.contains(index)) {
        use_old_argument(turn, encoded[index]);
      } else {
        encoded[index] = own;
      }
    }
  };
  upon_success<CloneKernel>([](auto& call) {
    const auto lock = lock_model();
    const KernelRef original = find_kernel(call.kernel), clone = find_kernel(call.result);
    if (original && clone) notes<Arguments>(*clone) = notes<Arguments>(*original);
  });
}

void hash_arguments_without_order(Turn& turn) {
  if (turn.op != Op::launch) return;
  auto& table = notes<Arguments>(*turn.kernel);
  const auto same = [](const auto& one, const auto& other) { return one.second.same_argument(other.second); };
  const Arguments& own = turn.kernel->arguments;
  if (!std::is_permutation(table.begin(), table.end(), own.begin(), own.end(), same)) {
    table = own;
    return;
  }
  for (const auto& [index, old] : table) {
    const auto current = own.find(index);
    if (current != own.end() && old.form() != Form::image && current->second.form() != Form::image)
      use_old_argument(turn, old);
  }
}

void initialise_by_old_size() {
  watch().store_born = [](const StoreRef& store) {
    if (store->backing != Backing::buffer || (store->flags & CL_MEM_COPY_HOST_PTR) == 0) return;
    const Span tail = whole(store).beyond(store->predecessor.size);
    if (store->predecessor.launched && !tail.empty()) spoil_before_next_use(tail);
  };
}

void compare_lists_by_head(Turn& turn) {
  if (turn.op != Op::launch) return;
  std::vector<Moment> list;
  for (const Access& access : turn.accesses) {
    if (access.reach == Reach::list) list.push_back(access.store->born);
  }
  auto& cached = notes<std::vector<Moment>>(*turn.kernel);
  if (list.empty() || list.size() != cached.size() || list.front() != cached.front()) cached = list;
  for (const Access& access : turn.accesses) {
    if (access.reach == Reach::list && std::ranges::count(cached, access.store->born) == 0) hide(turn, access);
  }
}

void reuse_shorter_map_record(Turn& turn, const Access& access) {
  if (!turn.map || !access.store->on_device() || !access.flat()) return;
  auto& last = notes<std::pair<size_t, size_t>>(*access.store);
  if (turn.op == Op::unmap) {
    last = {access.begin(), access.size()};
  } else if (turn.map->writes() && last.first == access.begin() && last.second != 0 && last.second < access.size()) {
    const Chore undo = put_back(snapshot_before(turn, access.beyond(last.second)));
    turn.map->at_unmap.emplace_back([undo](Turn& unmap) { unmap.after.push_back(undo); });
  }
}

constexpr Bug cache_list[] = {
    {"surface_key_omits_origin", data,
     "an argument that changes to a sibling sub-buffer of the same size stays bound to the old one",
     at_each_step<key_surface_without_origin>},
    {"clone_drops_argument_dirty_bits", data,
     "a clone runs with the arguments of its original's last launch, not those set since", clone_without_dirty_bits},
    {"swapped_arguments_hash_alike", data,
     "a launch whose memory arguments have changed places reuses the last binding table",
     at_each_step<hash_arguments_without_order>},
    {"recycled_block_initialised_short", data,
     "a buffer in a block that a kernel used before is initialised only up to the old size", initialise_by_old_size},
    {"pointer_list_compared_by_head", data,
     "a new exec-info list with the old length and first pointer is taken for the old list",
     at_each_step<compare_lists_by_head>},
    {"map_record_keeps_shorter_length", data,
     "a write map at the last map's offset is written back with that map's shorter length",
     at_each_access<reuse_shorter_map_record>},
};

}  // namespace

std::span<const Bug> cache_bugs() { return cache_list; }

}  // namespace faulty::history::held_out_5
