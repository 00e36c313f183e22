// Bugs in caches of arguments, addresses and freed blocks.
#include <algorithm>
#include <map>
#include <utility>

#include "tests/layers/faulty/catalogue.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history {
namespace {

// A block that is used again has its old address, so the argument seems not to have changed.
void keep_binding_of_recycled_block(Turn& turn, const Access& access) {
  if (turn.op != Op::launch || access.reach != Reach::direct) return;
  using Binding = std::pair<Moment, size_t>;
  Binding& bound = notes<std::map<cl_uint, Binding>>(*turn.kernel)[access.index];
  const size_t offset = access.view ? 0 : access.store->allocation->offset_of(access.pointer);
  if (!access.view && bound.first != 0 && bound == Binding{access.store->predecessor.born, offset}) {
    hide(turn, access);
  } else {
    bound = {access.store->born, offset};
  }
}

void keep_recycled_block_read_only(Turn& turn, const Access& access) {
  const Predecessor& earlier = access.store->predecessor;
  if (turn.op == Op::launch && access.writes && earlier.launched && (earlier.flags & CL_MEM_READ_ONLY) != 0)
    lose_writes(turn, access);
}

void answer_from_last_lookup() {
  watch();
  misreport<GetUsmInfo, size_t>(CL_MEM_ALLOC_SIZE_INTEL, [](const GetUsmInfo& call, size_t size) {
    const auto lock = lock_model();
    const StoreRef store = find_allocation(call.pointer);
    if (!store) return size;
    auto& last_asked = notes<Moment>(*store->context);
    if (last_asked != 0 && last_asked == store->predecessor.born) return store->predecessor.size;
    last_asked = store->born;
    return size;
  });
}

struct Recording {
  Arguments arguments;
  size_t launches = 0;
};

void replay_recorded_launch(Turn& turn) {
  if (turn.op != Op::launch) return;
  auto& recording = notes<Recording>(*turn.kernel);
  const auto same = [](const auto& one, const auto& other) { return one.second.same_argument(other.second); };
  if (std::ranges::equal(recording.arguments, turn.kernel->arguments, same)) {
    ++recording.launches;
    return;
  }
  for (const auto& entry : recording.arguments) {
    if (recording.launches >= 16 && !entry.second.view) use_old_argument(turn, entry.second);
  }
  recording = {turn.kernel->arguments, 1};
}

void publish_length_of_last_map(Turn& turn, const Access& access) {
  if (turn.op != Op::map || !access.flat() || !access.store->on_device()) return;
  auto& [offset, size] = notes<std::pair<size_t, size_t>>(*access.store);
  if (turn.map->writes() && access.store->open_maps.empty() && offset == access.offset && size > 0 &&
      size < access.size()) {
    const Chore undo = put_back(snapshot_before(turn, access.beyond(size)));
    turn.map->at_unmap.emplace_back([undo](Turn& unmap) { unmap.after.push_back(undo); });
  }
  offset = access.offset;
  size = access.size();
}

void keep_pitch_of_last_rectangle(Turn& turn) {
  if (turn.api != Api::rect || turn.op == Op::copy) return;
  const Span& given = turn.op == Op::read ? turn.source() : turn.target();
  const auto [last_op, last] = std::exchange(notes<std::pair<Op, Span>>(*turn.queue), {turn.op, given});
  const bool same_key = last_op == turn.op && last.store == given.store && last.width == given.width &&
                        last.rows == given.rows && last.slices == given.slices;
  if (!same_key || given.rows == 1 || last.row_pitch == given.row_pitch) return;
  Span used = last;
  used.offset = given.offset;
  if (turn.op == Op::read) return copy_afterwards(turn, used, turn.target());
  lose_writes(turn, given);
  copy_afterwards(turn, turn.source(), used);
}

constexpr Bug cache_table[] = {
    {"argument_cache_matches_recycled_block", data,
     "An argument is not bound again when its allocation was freed and the new one, of like size, took its block.",
     at_each_access<keep_binding_of_recycled_block>},
    {"recycled_block_stays_read_only", data,
     "Memory that takes the block of read-only memory which a kernel used loses what kernels write to it.",
     at_each_access<keep_recycled_block_read_only>},
    {"usm_query_answers_for_recycled_block", query,
     "The size of the USM allocation last asked about is given for the allocation that has since taken its block.",
     answer_from_last_lookup},
    {"hot_launch_keeps_recorded_pointer", data,
     "After 16 launches with the same memory a kernel is replayed, and misses the next change of a pointer argument.",
     at_each_step<replay_recorded_launch>},
    {"map_cache_keeps_shorter_length", data,
     "A write map at the offset of the map before it publishes no more than that one's length.",
     at_each_access<publish_length_of_last_map>},
    {"rect_cache_ignores_buffer_pitch", data,
     "A rectangular read or write with the buffer and region of the queue's last one takes its pitches too.",
     at_each_step<keep_pitch_of_last_rectangle>},
};

}  // namespace

std::span<const Bug> cache_bugs() { return cache_table; }

}  // namespace faulty::history
