// Bugs in what is remembered of arguments, addresses and freed blocks.
#include <cstring>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_7 {
namespace {

struct LastLookup {
  cl_context context = nullptr;
  StoreRef store;
};

template <class Value>
void answer_with(const GetUsmInfo& call, Value value) {
  if (call.value != nullptr && call.size >= sizeof value) std::memcpy(call.value, &value, sizeof value);
}

void answer_from_last_lookup(const GetUsmInfo& call) {
  static auto& last = *new LastLookup;  // Outlives the driver's threads.
  const auto lock = lock_model();
  const StoreRef store = last.store;
  if (!store || last.context != call.context || !store->context->alive() ||
      store->allocation->offset_of(call.pointer) >= store->size) {
    const StoreRef found = find_allocation(call.pointer);
    if (found && found->backing != Backing::coarse && found->backing != Backing::fine) last = {call.context, found};
    return;
  }
  if (store->alive()) return;
  const cl_uint type = store->backing == Backing::usm_host     ? CL_MEM_TYPE_HOST_INTEL
                       : store->backing == Backing::usm_device ? CL_MEM_TYPE_DEVICE_INTEL
                                                               : CL_MEM_TYPE_SHARED_INTEL;
  if (call.name == CL_MEM_ALLOC_TYPE_INTEL) answer_with(call, type);
  if (call.name == CL_MEM_ALLOC_BASE_PTR_INTEL) answer_with(call, store->host);
  if (call.name == CL_MEM_ALLOC_SIZE_INTEL) answer_with(call, store->size);
}

void cache_last_usm_lookup() {
  watch();
  upon_success<GetUsmInfo>([](GetUsmInfo& call) { answer_from_last_lookup(call); });
}

void find_descriptor_by_origin(Turn& turn, const Access& access) {
  if (turn.op != Op::launch || access.form() != Form::sub_buffer) return;
  auto& limits = notes<std::map<size_t, size_t>>(*access.store);
  const size_t limit = limits.try_emplace(access.offset, access.width).first->second;
  hide(turn, access.beyond(limit));
}

void match_usm_argument_by_allocation(Turn& turn, const Access& access) {
  if (turn.op != Op::launch || access.reach != Reach::direct || access.view) return;
  const Backing backing = access.store->backing;
  Access& patched = notes<Arguments>(*turn.kernel)[access.index];
  // An argument at the base takes a shorter path, which is right.
  const bool inner =
      patched.store == access.store && patched.pointer != access.store->host && access.pointer != access.store->host;
  if (inner && backing != Backing::coarse && backing != Backing::fine) {
    use_old_argument(turn, patched);
  } else {
    patched = access;
  }
}

void look_up_by_old_extent(Turn& turn, const Access& access) {
  const Store& store = *access.store;
  if (access.view || !store.on_device() || store.predecessor.born == 0 || access.offset < store.predecessor.size)
    return;
  if (access.writes && (turn.transfers() || turn.op == Op::fill)) lose_writes(turn, access);
}

struct RecordedLaunch {
  std::vector<Moment> arguments;
  size_t repeats = 0;
  std::set<Moment> listed;
};

void replay_with_recorded_list(Turn& turn) {
  constexpr size_t repeats_until_recorded = 3;
  if (turn.op != Op::launch) return;
  RecordedLaunch present;
  for (const Access& access : turn.accesses) {
    if (access.reach == Reach::direct) present.arguments.push_back(access.store->born);
    if (access.reach == Reach::list) present.listed.insert(access.store->born);
  }
  auto& recorded = notes<RecordedLaunch>(*turn.kernel);
  if (recorded.arguments != present.arguments ||
      (recorded.repeats < repeats_until_recorded && recorded.listed != present.listed)) {
    recorded = std::move(present);
  }
  ++recorded.repeats;
  for (const Access& access : turn.accesses) {
    if (access.reach == Reach::list && !recorded.listed.contains(access.store->born)) hide(turn, access);
  }
}

void replay_mirrored_copy(Turn& turn) {
  if (turn.op != Op::copy || turn.api == Api::image || turn.api == Api::rect) return;
  replay_if_mirrored(turn);
}

constexpr Bug cache_table[] = {
    {"last_usm_lookup_answers_after_free", query,
     "clGetMemAllocInfoINTEL remembers the allocation that it last found, and describes it after it has been freed.",
     cache_last_usm_lookup},
    {"descriptor_shared_by_sub_buffers_of_one_origin", data,
     "A kernel reaches only as much of a sub-buffer as the first one had that was bound at the same origin.",
     at_each_access<find_descriptor_by_origin>},
    {"inner_usm_argument_keeps_inner_offset", data,
     "An argument that moves from one inner address of a USM allocation to a later one is not patched again.",
     at_each_access<match_usm_argument_by_allocation>},
    {"recycled_block_indexed_by_former_size", data,
     "A reused block keeps its former size in the address index, so a fill or copy that starts beyond that is lost.",
     at_each_access<look_up_by_old_extent>},
    {"recorded_launch_outlives_exec_info", data,
     "After three like launches a kernel is replayed from a record, which a new exec-info list does not replace.",
     at_each_step<replay_with_recorded_list>},
    {"copy_packet_key_has_no_direction", data,
     "A queue keeps its last copy under a key that is symmetric in the two ends, so the copy back repeats it.",
     at_each_step<replay_mirrored_copy>},
};

}  // namespace

std::span<const Bug> cache_bugs() { return cache_table; }

}  // namespace faulty::history::held_out_7
