// Bugs in keeping memory on the device while other memory, queues and contexts come and go.
#include <deque>
#include <utility>

#include "tests/layers/faulty/catalogue.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history {
namespace {

void evict_whole_pages_only(Turn& turn, const Access& access) {
  if (turn.op != Op::launch) return;
  auto& resident = notes<std::deque<Moment>>(turn.context());
  std::erase(resident, access.store->born);
  resident.push_back(access.store->born);
  if (resident.size() <= 64) return;
  const auto oldest = turn.context().stores.find(resident.front());
  resident.pop_front();
  if (oldest == turn.context().stores.end()) return;
  const StoreRef& store = oldest->second;
  if (store->backing == Backing::buffer && store->size > page)
    spoil_before_next_use(whole(store).beyond(round_down(store->size, page)));
}

void restore_image_with_tight_rows(Turn& turn) {
  if (turn.op != Op::launch) return;
  const size_t launch = ++notes<size_t>(turn.context());
  for (const Access& access : turn.accesses) {
    if (access.store->backing != Backing::host_image || access.row_pitch == access.width) continue;
    const size_t last = std::exchange(notes<size_t>(*access.store), launch);
    if (last == 0 || launch - last <= 32) continue;
    turn.before.push_back({access.store, [image = Span(access)](unsigned char* base) {
                             const Bytes tight(base, base + image.size());
                             size_t done = 0;
                             image.each_run([&](size_t offset, size_t size) {
                               std::copy_n(&tight[done], size, base + offset);
                               done += size;
                             });
                           }});
  }
}

void lose_arguments_with_queue(Turn& turn) {
  if (turn.op != Op::launch) return;
  const auto [queue, launched_at] =
      std::exchange(notes<std::pair<QueueRef, Moment>>(*turn.kernel), {turn.queue, turn.moment});
  if (!queue || queue->alive()) return;
  for (const Access& access : turn.accesses) {
    if (access.reach == Reach::direct && access.store->on_device() && access.set_at < launched_at) hide(turn, access);
  }
}

void miss_parent_after_eviction(Turn& turn, const Access& access) {
  if (turn.op == Op::launch && access.set_at < std::exchange(notes<Moment>(*access.store), 0)) hide(turn, access);
}

void evict_parent_with_sub_buffer() {
  at_each_access<miss_parent_after_eviction>();
  watch().view_died = [](const ViewRef& view) {
    if (view->form == Form::sub_buffer && view->launched) notes<Moment>(*view->span.store) = view->died;
  };
}

void pack_indirect_allocations_once(Turn& turn) {
  if (turn.op != Op::launch) return;
  auto& packed_at = notes<Moment>(*turn.kernel);
  if (packed_at <= turn.kernel->declared_at) packed_at = turn.moment;
  for (const Access& access : turn.accesses) {
    if (access.reach == Reach::flag && access.store->born > packed_at) hide(turn, access);
  }
}

struct QueueCache {
  QueueRef owner, writer;
  Snapshot cached;
};

void keep_cache_across_event(Turn& turn, const Access& access) {
  if (!access.store->on_device()) return;
  auto& cache = notes<QueueCache>(*access.store);
  const auto unseen_write = [&](const Step& step) { return step.writes_to(access); };
  if (cache.writer && cache.writer->latest(unseen_write) == nullptr) cache = {};
  if (cache.owner && cache.owner != turn.queue) {
    if (!access.writes || cache.writer || turn.op == Op::unmap) return;
    cache.writer = turn.queue;
    cache.cached = snapshot_before(turn, access);
    return;
  }
  if (turn.op == Op::launch && !turn.waits.empty()) show_old(turn, cache.cached, access);
  cache = {turn.op == Op::launch ? turn.queue : nullptr, nullptr, {}};
}

constexpr Bug residency_table[] = {
    {"evicted_buffer_loses_partial_page", data,
     "A buffer is evicted once kernels have used 64 other memory objects, and its last, partial page is not saved.",
     at_each_access<evict_whole_pages_only>},
    {"evicted_image_restored_without_pitch", data,
     "An image over padded host rows is evicted after 32 launches without it, and loaded again as if they were tight.",
     at_each_step<restore_image_with_tight_rows>},
    {"queue_release_evicts_bound_arguments", data,
     "Once the queue of a kernel's last launch is released, arguments that are not set again are not resident.",
     at_each_step<lose_arguments_with_queue>},
    {"sub_buffer_release_evicts_parent", data,
     "Releasing a sub-buffer that a kernel used evicts its parent from under an argument that was set earlier.",
     evict_parent_with_sub_buffer},
    {"indirect_access_misses_newer_allocations", data,
     "A flag for indirect access covers only the USM that existed at the first launch after it was set.",
     at_each_step<pack_indirect_allocations_once>},
    {"queue_cache_survives_event_wait", data,
     "A launch that waits for another queue's write by an event alone still sees what its own queue's last launch "
     "left.",
     at_each_access<keep_cache_across_event>},
};

}  // namespace

std::span<const Bug> residency_bugs() { return residency_table; }

}  // namespace faulty::history
