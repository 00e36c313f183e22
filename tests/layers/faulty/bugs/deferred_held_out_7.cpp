// Bugs in what completes when, and in who holds what meanwhile.
#include <algorithm>
#include <atomic>
#include <bit>
#include <map>
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_7 {
namespace {

// The notes are the batch in which a queue's last command, if it is a free, was enqueued.
void merge_consecutive_frees() {
  static std::atomic<size_t> batch = 1;
  watch().step = [](Turn& turn) { notes<size_t>(*turn.queue) = 0; };
  edit<Flush, Finish, WaitForEvents>([](auto&) { ++batch; });
  edit<SvmEnqueueFree>([](SvmEnqueueFree& call) {
    const auto lock = lock_model();
    const QueueRef queue = find_queue(call.queue);
    const size_t present = batch;
    if (!queue || std::exchange(notes<size_t>(*queue), present) != present) return;
    if (call.wait_count == 0 || call.waits == nullptr) return;
    call.wait_count = 0;
    call.waits = nullptr;
  });
}

void skip_waits_below_watermark(Turn& turn) {
  if (!turn.queue->in_order) return;
  std::erase_if(turn.waits, [&](cl_event event) {
    const QueueRef producer = queue_behind(event);
    if (!producer || producer->in_order) return false;
    const Step* step = producer->latest([&](const Step& one) { return one.event == event; });
    if (step == nullptr) return false;
    Moment& awaited = notes<std::map<Moment, Moment>>(*turn.queue)[producer->born];
    awaited = std::max(awaited, step->moment);
    return step->moment < awaited;
  });
}

void reuse_block_of_pending_unmap(Turn& turn) {
  const auto staged = [](const Access& access) {
    return access.store->on_device() && !access.store->over_host_pointer() && access.form() != Form::pointer;
  };
  if (turn.op != Op::map || !staged(turn.source()) || !turn.waits.empty()) return;
  const size_t block = std::bit_ceil(turn.source().size());
  for (const QueueRef& other : turn.context().queues) {
    if (other == turn.queue) continue;
    const Step* unmap = other->latest([&](const Step& step) {
      return step.op == Op::unmap && step.target().writes && staged(step.target()) &&
             step.target().store != turn.source().store && std::bit_ceil(step.target().size()) == block;
    });
    if (unmap != nullptr && !other->overwrote(*unmap)) return spoil_before_next_use(unmap->target());
  }
}

struct UnfencedLaunch {
  Moment declared = 0, launch = 0;
  Snapshot before;
};

void fence_listed_memory_once(Turn& turn, const Access& access) {
  if (!access.store->allocation || access.store->size > MiB) return;
  auto& unfenced = notes<UnfencedLaunch>(*access.store);
  const auto still_pending = [&] {
    return unfenced.launch != 0 &&
           turn.queue->latest([&](const Step& step) { return step.moment == unfenced.launch; }) != nullptr;
  };
  if (turn.op == Op::launch && access.reach == Reach::list && access.writes) {
    if (unfenced.declared != access.set_at) {
      unfenced = {access.set_at};
    } else if (!still_pending()) {
      unfenced = {access.set_at, turn.moment, snapshot_before(turn, access)};
    }
    return;
  }
  if (turn.blocking && turn.waits.empty() && access.reads && still_pending()) show_old(turn, unfenced.before, access);
  unfenced = {unfenced.declared};
}

// The notes are the store's last use.
void free_after_last_use_only() {
  watch().step = [](Turn& turn) {
    for (const Access& access : turn.accesses) notes<Moment>(*access.store) = turn.moment;
  };
  watch().store_died = [](const StoreRef& store) {
    if (store->allocation || store->over_host_pointer()) return;
    const Moment last_use = notes<Moment>(*store);
    const auto& queues = store->context->queues;
    const auto is_last_use = [&](const Step& step) { return step.moment == last_use; };
    if (std::ranges::any_of(queues, [&](const QueueRef& queue) { return queue->latest(is_last_use) != nullptr; }))
      return;
    for (const QueueRef& queue : queues) {
      const Step* copy =
          queue->latest([&](const Step& step) { return step.op == Op::copy && step.source().store == store; });
      if (copy != nullptr && !queue->overwrote(*copy)) spoil_before_next_use(copy->target());
    }
  };
}

void inline_source_ahead_of_other_queue(Turn& turn) {
  if (!turn.transfers() || turn.blocking) return;
  const Access& source = turn.source();
  if (!source.store->allocation || source.store->on_device() || source.size() > page) return;
  if (!turn.target().store->on_device()) return;
  const auto produces = [&](const Step& step) { return step.writes_to(source); };
  if (turn.waits.empty() || turn.queue->latest(produces) != nullptr) return;
  const bool early = std::ranges::any_of(turn.waits, [&](cl_event event) {
    const QueueRef producer = queue_behind(event);
    return producer &&
           producer->latest([&](const Step& step) { return step.event == event && produces(step); }) != nullptr;
  });
  if (early) turn.after.push_back(zero(turn.target()));
}

constexpr Bug deferred_table[] = {
    {"second_enqueued_free_joins_the_first", ordering,
     "clEnqueueSVMFree straight after another that is not flushed is merged into it, and loses its wait list.",
     merge_consecutive_frees},
    {"wait_watermark_assumes_ordered_producer", ordering,
     "A queue that has waited for a command of an out-of-order queue skips waits for that queue's older commands.",
     at_each_step<skip_waits_below_watermark>},
    {"map_block_pooled_when_unmap_is_enqueued", data,
     "A map's staging block is free once the unmap is enqueued, so a map of its size on another queue overwrites it.",
     at_each_step<reuse_block_of_pending_unmap>},
    {"listed_memory_fenced_by_first_launch_only", ordering,
     "A blocking map or read waits for the first launch that had the memory in its exec-info list, not for repeats.",
     at_each_access<fence_listed_memory_once>},
    {"release_checks_only_the_latest_use", data,
     "A released buffer is freed at once if its latest use is complete, although an earlier copy from it is pending.",
     free_after_last_use_only},
    {"host_visible_source_inlined_despite_wait_list", ordering,
     "A small upload from host-side SVM or USM is read when enqueued, though it waits for another queue to write it.",
     at_each_step<inline_source_ahead_of_other_queue>},
};

}  // namespace

std::span<const Bug> deferred_bugs() { return deferred_table; }

}  // namespace faulty::history::held_out_7
