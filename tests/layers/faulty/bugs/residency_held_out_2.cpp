// Bugs in keeping memory on the device while other memory, queues and contexts come and go.
#include <set>
#include <thread>
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/emulation/kernels.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_2 {
namespace {

// A store counts as launched only once the driver has taken a launch. That of another thread may be on its way there.
void trust_mark_of_refused_launch(Turn& turn, const Access& access) {
  if (turn.op != Op::launch || access.store->launched || !access.store->on_device()) return;
  auto& [marked_at, marked_by] = notes<std::pair<Moment, std::thread::id>>(*access.store);
  if (marked_at == 0) {
    marked_at = turn.moment;
    marked_by = std::this_thread::get_id();
  }
  if (marked_at != turn.moment && marked_by == std::this_thread::get_id()) lose_writes(turn, access);
}

void walk_table_from_mark(Turn& turn, const Access& access) {
  if (access.reach != Reach::flag) return;
  notes<Moment>(turn.context()) = turn.moment;
  if (notes<bool>(*access.store)) hide(turn, access);
}

void move_youngest_into_freed_slot() {
  at_each_access<walk_table_from_mark>();
  watch().store_died = [](const StoreRef& gone) {
    const Moment mark = notes<Moment>(*gone->context);
    if (gone->backing < Backing::usm_host || gone->born > mark) return;
    StoreRef youngest;
    for (const auto& [born, store] : gone->context->stores) {
      if (born > mark && store->backing == gone->backing) youngest = store;
    }
    if (youngest) notes<bool>(*youngest) = true;
  };
}

void miss_argument_that_left_list(Turn& turn, const Access& access) {
  if (turn.op != Op::launch) return;
  const Moment evicted_at = std::exchange(notes<Moment>(*access.store), 0);
  if (access.reach == Reach::direct && access.set_at < evicted_at) hide(turn, access);
}

void evict_what_leaves_list() {
  at_each_access<miss_argument_that_left_list>();
  on<SetExecInfo>([](SetExecInfo& call) {
    const Pointers before = kernel_records.get(call.kernel).declared.svm;
    const cl_int status = call.run();
    const Pointers after = kernel_records.get(call.kernel).declared.svm;
    const auto lock = lock_model();
    std::set<StoreRef> dropped;
    for (const void* pointer : before) dropped.insert(find_allocation(pointer));
    for (const void* pointer : after) dropped.erase(find_allocation(pointer));
    for (const StoreRef& store : dropped) {
      if (store && store->launched && store->on_device()) notes<Moment>(*store) = now();
    }
    return status;
  });
}

void write_to_trimmed_memory(Turn& turn) {
  const size_t count = ++notes<size_t>(turn.context());
  for (const Access& access : turn.accesses) {
    if (!access.store->on_device()) continue;
    const size_t idle = count - std::exchange(notes<size_t>(*access.store), count);
    if (idle > 128 && access.store->launched && access.writes && (turn.op == Op::fill || turn.op == Op::copy))
      lose_writes(turn, access);
  }
}

struct Prefetch {
  Moment moment = 0;
  Snapshot on_device{};
};

void launch_on_prefetched_bytes(Turn& turn, const Access& access) {
  if (access.store->backing != Backing::fine && access.store->backing != Backing::usm_shared) return;
  auto& prefetch = notes<Prefetch>(*access.store);
  if (turn.op == Op::launch) show_old(turn, prefetch.on_device, access);
  prefetch = {turn.op == Op::migrate && turn.migration == 0 ? turn.moment : 0};
}

void leave_prefetched_pages_writable() {
  at_each_access<launch_on_prefetched_bytes>();
  watch().waited = [](const Step& step) {
    for (const Access& access : step.accesses) {
      if (step.op != Op::migrate || !access.alive()) continue;
      auto& prefetch = notes<Prefetch>(*access.store);
      if (prefetch.moment == step.moment) prefetch.on_device = snapshot_now(access);
    }
  };
}

struct Placement {
  size_t loaded_by_last_use = 0;
  Moment placed_at = 0;
};

void move_parent_under_sub_buffers(Turn& turn) {
  if (turn.op != Op::launch) return;
  auto& loaded = notes<size_t>(turn.context());
  const size_t loaded_before = loaded;
  for (const Access& access : turn.accesses) {
    auto& place = notes<Placement>(*access.store);
    const bool evicted = loaded_before >= place.loaded_by_last_use + 32 * MiB;
    if (place.placed_at == 0 || (evicted && place.placed_at != turn.moment)) {
      place.placed_at = turn.moment;
      loaded += access.store->size;
    }
    if (access.form() != Form::sub_buffer || !access.store->on_device()) continue;
    auto& bound_at = notes<Moment>(*access.view);
    if (bound_at == 0) bound_at = turn.moment;
    if (bound_at < place.placed_at) hide(turn, access);
  }
  for (const Access& access : turn.accesses) notes<Placement>(*access.store).loaded_by_last_use = loaded;
}

constexpr Bug residency_table[] = {
    {"refused_launch_marks_memory_resident", data,
     "Memory whose first launch was refused counts as resident, and loses what the next launch writes.",
     at_each_access<trust_mark_of_refused_launch>},
    {"usm_free_hides_youngest_from_indirect_access", data,
     "Freeing USM moves the youngest allocation into a slot that launches with indirect access have already dealt "
     "with.",
     move_youngest_into_freed_slot},
    {"replaced_list_evicts_argument", data,
     "SVM that leaves a kernel's list is evicted, though it is also an argument that was set earlier.",
     evict_what_leaves_list},
    {"trimmed_memory_not_restored_for_copy_engine", data,
     "Memory that a kernel used is trimmed after 128 commands without it, and a fill or copy into it is then lost.",
     at_each_step<write_to_trimmed_memory>},
    {"prefetch_leaves_host_pages_writable", data,
     "After fine SVM or shared USM has migrated to the device, the next kernel misses the host's stores since.",
     leave_prefetched_pages_writable},
    {"sub_buffer_keeps_address_of_evicted_parent", data,
     "A buffer is evicted once kernels have used 32 MiB of other memory, and its used sub-buffers keep its old "
     "address.",
     at_each_step<move_parent_under_sub_buffers>},
};

}  // namespace

std::span<const Bug> residency_bugs() { return residency_table; }

}  // namespace faulty::history::held_out_2
