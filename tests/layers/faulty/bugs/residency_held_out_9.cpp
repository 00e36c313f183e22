// What is resident for a launch, what is evicted, and queues, kernels and contexts that come and go.
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_9 {
namespace {

void drop_entry_at_block_seam(Turn& turn) {
  constexpr size_t entries_per_block = 32;
  if (turn.op != Op::launch) return;
  size_t entries = 0;
  for (const Access& access : turn.accesses) {
    if (access.reach == Reach::list && ++entries % (entries_per_block + 1) == 0) hide(turn, access);
  }
}

struct Submission {
  std::weak_ptr<Queue> queue;
  Moment moment = 0;
};

void inherit_slot_of_dead_queue() {
  // The context's note is when a queue last left its slot free.
  watch().queue_died = [](Queue& queue) { notes<Moment>(*queue.context) = queue.died; };
  watch().step = [](Turn& turn) {
    if (turn.op != Op::launch) return;
    const bool first = !std::exchange(notes<bool>(*turn.queue), true);
    const Moment vacated = notes<Moment>(turn.context());
    const Submission last = std::exchange(notes<Submission>(*turn.kernel), {turn.queue, turn.moment});
    const QueueRef before = last.queue.lock();
    if (!first || last.moment == 0 || (before && before->alive()) || turn.queue->born < vacated) return;
    for (const Access& access : turn.accesses) {
      if (access.reach != Reach::direct && access.set_at < last.moment) hide(turn, access);
    }
  };
}

void restore_only_the_sub_buffer() {
  constexpr size_t budget = 32 * MiB;
  // Both notes count the bytes that the context has allocated: so far, and up to the store's last use.
  watch().store_born = [](const StoreRef& store) {
    if (store->on_device()) notes<size_t>(*store) = notes<size_t>(*store->context) += store->size;
  };
  watch().step = [](Turn& turn) {
    const size_t allocated = notes<size_t>(turn.context());
    for (const Access& access : turn.accesses) {
      if (access.store->backing != Backing::buffer || access.store->over_host_pointer()) continue;
      const bool evicted = allocated - std::exchange(notes<size_t>(*access.store), allocated) >= budget;
      if (!evicted || !access.store->launched || access.form() != Form::sub_buffer) continue;
      turn.before.push_back(zero(whole(access.store).within(0, round_down(access.view->span.begin(), page))));
      turn.before.push_back(zero(whole(access.store).beyond(round_up(access.view->span.end(), page))));
    }
  };
}

void keep_discard_flag(Turn& turn, const Access& access) {
  if (turn.op != Op::migrate || !access.store->on_device()) return;
  auto& discarded = notes<Span>(*access.store);
  if ((turn.migration & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0) {
    discarded = access;
  } else if ((turn.migration & CL_MIGRATE_MEM_OBJECT_HOST) != 0) {
    const Span lost = std::exchange(discarded, {}).within(access);
    if (!lost.empty()) turn.after.push_back(zero(lost));
  }
}

struct Listed {
  std::vector<std::weak_ptr<Store>> stores;
  Moment first_launch = 0;  // Since the list was set.
};

void evict_list_with_any_kernel() {
  watch().kernel_died = [](const KernelRef& kernel) {
    for (const auto& entry : notes<Listed>(*kernel).stores) {
      if (const StoreRef store = entry.lock()) notes<Moment>(*store) = kernel->died;
    }
  };
  watch().step = [](Turn& turn) {
    if (turn.op != Op::launch) return;
    auto& listed = notes<Listed>(*turn.kernel);
    if (listed.first_launch <= turn.kernel->declared_at) listed.first_launch = turn.moment;
    listed.stores.clear();
    for (const Access& access : turn.accesses) {
      auto& evicted = notes<Moment>(*access.store);
      if (access.reach == Reach::list) listed.stores.push_back(access.store);
      if (access.reach == Reach::list && evicted > listed.first_launch) {
        hide(turn, access);
      } else {
        evicted = 0;
      }
    }
  };
}

void unpin_for_all_contexts() {
  static Moment emptied = 0;
  watch().context_died = [](Context& context) {
    if (notes<bool>(context)) emptied = context.died;
  };
  watch().step = [](Turn& turn) {
    for (const Access& access : turn.accesses) {
      if (turn.op != Op::launch || !access.store->over_host_pointer()) continue;
      notes<bool>(turn.context()) = true;
      const Moment pinned = std::exchange(notes<Moment>(*access.store), turn.moment);
      if (pinned != 0 && pinned < emptied) hide(turn, access);
    }
  };
}

constexpr Bug residency_table[] = {
    {"residency_block_seam_drops_entry", data,
     "The residency list grows in blocks of 32, and the exec-info entry that finds a block full is left out.",
     at_each_step<drop_entry_at_block_seam>},
    {"new_queue_trusts_vacated_slot", data,
     "The first launch on a queue that takes a released queue's slot lacks the indirect memory that its kernel last "
     "had resident there.",
     inherit_slot_of_dead_queue},
    {"evicted_parent_returns_in_part", data,
     "A buffer that 32 MiB of new allocations have evicted gets back only the pages of the sub-buffer by which it is "
     "next used.",
     restore_only_the_sub_buffer},
    {"discard_flag_waits_for_way_back", data,
     "Memory that was once migrated with undefined contents keeps that mark, and loses its new contents when it is "
     "migrated to the host.",
     at_each_access<keep_discard_flag>},
    {"released_kernel_evicts_shared_entries", data,
     "Releasing a kernel evicts the memory in its exec-info list, also for other kernels that have already run with it "
     "in theirs.",
     evict_list_with_any_kernel},
    {"dying_context_empties_pin_table", data,
     "A context that has pinned host pointers empties the process's pin table as it goes, and the next launch on "
     "another's pinned memory misses it.",
     unpin_for_all_contexts},
};

}  // namespace

std::span<const Bug> residency_bugs() { return residency_table; }

}  // namespace faulty::history::held_out_9
