// Bugs in what a driver remembers of arguments, addresses and freed blocks.
#include <algorithm>
#include <cstring>
#include <map>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/emulation/kernels.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_8 {
namespace {

struct BoundBlock {
  Moment born = 0;
  size_t size = 0;
};

void keep_bounds_of_freed_argument(Turn& turn, const Access& access) {
  if (turn.op != Op::launch || access.reach != Reach::direct) return;
  BoundBlock& bound = notes<std::map<cl_uint, BoundBlock>>(*turn.kernel)[access.index];
  const Store& store = *access.store;
  if (!access.view && bound.born != 0 && bound.born == store.predecessor.born) {
    hide(turn, access.beyond(bound.size));
  } else {
    bound = {access.view ? 0 : store.born, store.size};
  }
}

void recycle_sub_buffer_descriptors() {
  using SizesByOrigin = std::map<size_t, size_t>;
  watch().view_died = [](const ViewRef& view) {
    if (view->form == Form::sub_buffer && view->launched)
      notes<SizesByOrigin>(*view->span.store).try_emplace(view->span.offset, view->span.width);
  };
  watch().view_born = [](const ViewRef& view) {
    if (view->form != Form::sub_buffer) return;
    const auto kept = notes<SizesByOrigin>(*view->span.store).extract(view->span.offset);
    if (!kept.empty()) notes<size_t>(*view) = kept.mapped();
  };
  watch().step = [](Turn& turn) {
    for (const Access& access : turn.accesses) {
      if (turn.op != Op::launch || access.form() != Form::sub_buffer) continue;
      if (const size_t limit = notes<size_t>(*access.view); limit != 0) hide(turn, access.beyond(limit));
    }
  };
}

struct RecordedDispatch {
  Arguments arguments;
  size_t launches = 0;
};

void replay_dispatch_for_same_allocations(Turn& turn) {
  constexpr size_t launches_to_record = 3;
  if (turn.op != Op::launch) return;
  auto& recorded = notes<RecordedDispatch>(*turn.kernel);
  const auto same_value = [](const auto& a, const auto& b) {
    return a.first == b.first && a.second.same_argument(b.second);
  };
  const auto same_allocation = [](const auto& a, const auto& b) {
    return a.first == b.first && a.second.store == b.second.store && a.second.form() == b.second.form();
  };
  if (std::ranges::equal(recorded.arguments, turn.kernel->arguments, same_value)) {
    ++recorded.launches;
  } else if (recorded.launches >= launches_to_record &&
             std::ranges::equal(recorded.arguments, turn.kernel->arguments, same_allocation)) {
    for (const auto& entry : recorded.arguments) use_old_argument(turn, entry.second);
  } else {
    recorded = {turn.kernel->arguments, 1};
  }
}

void hide_what_the_original_dropped(Turn& turn, const Access& access) {
  if (access.reach != Reach::list || turn.kernel->declared_at != 0) return;
  const KernelRef original = notes<std::weak_ptr<Kernel>>(*turn.kernel).lock();
  if (!original || !original->alive() || original->declared_at < turn.kernel->born) return;
  const Declarations declared = kernel_records.get(original->handle).declared;
  const auto leads_there = [&](const void* pointer) { return find_allocation(pointer) == access.store; };
  if (std::ranges::none_of(declared.svm, leads_there) && std::ranges::none_of(declared.usm, leads_there))
    hide(turn, access);
}

void share_list_with_clones() {
  at_each_access<hide_what_the_original_dropped>();
  upon_success<CloneKernel>([](auto& call) {
    const auto lock = lock_model();
    if (const KernelRef clone = find_kernel(call.result))
      notes<std::weak_ptr<Kernel>>(*clone) = find_kernel(call.kernel);
  });
}

void keep_protection_of_recycled_block(Turn& turn, const Access& access) {
  const Store& store = *access.store;
  if (turn.op == Op::launch && access.writes && store.on_device() && store.predecessor.launched &&
      (store.predecessor.flags & CL_MEM_READ_ONLY) != 0) {
    lose_writes(turn, access);
  }
}

struct LastLookup {
  cl_context context = nullptr;
  uintptr_t base = 0;
  size_t size = 0;
  cl_uint type = 0;

  bool holds(cl_context asked, const void* pointer) const {
    return asked == context && reinterpret_cast<uintptr_t>(pointer) - base < size;
  }
};
LastLookup last_lookup;  // Guarded by the model's lock.

void answer_from_last_lookup(GetUsmInfo& call) {
  const auto lock = lock_model();
  if (!last_lookup.holds(call.context, call.pointer)) {
    LastLookup found{call.context};
    const auto fetch = [&](cl_uint name, auto& value) {
      return call.next(call.context, call.pointer, name, sizeof value, &value, nullptr) == CL_SUCCESS;
    };
    if (fetch(CL_MEM_ALLOC_TYPE_INTEL, found.type) && fetch(CL_MEM_ALLOC_BASE_PTR_INTEL, found.base) &&
        fetch(CL_MEM_ALLOC_SIZE_INTEL, found.size) && found.size != 0) {
      last_lookup = found;
    }
    return;
  }
  const auto answer = [&](cl_uint name, const auto& value) {
    if (call.name == name && call.value != nullptr && call.size >= sizeof value)
      std::memcpy(call.value, &value, sizeof value);
  };
  answer(CL_MEM_ALLOC_TYPE_INTEL, last_lookup.type);
  answer(CL_MEM_ALLOC_BASE_PTR_INTEL, last_lookup.base);
  answer(CL_MEM_ALLOC_SIZE_INTEL, last_lookup.size);
}

void keep_lookup_past_blocking_free() {
  upon_success<GetUsmInfo>([](auto& call) { answer_from_last_lookup(call); });
  edit<UsmFree, ReleaseContext>([](auto&) {
    const auto lock = lock_model();
    last_lookup = {};
  });
}

constexpr Bug cache_table[] = {
    {"argument_at_recycled_address_keeps_bounds", data,
     "An argument set to a larger allocation in the block of its freed one counts as unchanged, and keeps the old "
     "bounds.",
     at_each_access<keep_bounds_of_freed_argument>},
    {"spare_child_descriptor_matched_by_origin", data,
     "A sub-buffer takes over the descriptor of a released one with the same origin, and kernels get that one's size.",
     recycle_sub_buffer_descriptors},
    {"recorded_dispatch_replayed_at_other_offsets", data,
     "After three equal launches a dispatch is replayed while its allocations stay the same, even at other offsets.",
     at_each_step<replay_dispatch_for_same_allocations>},
    {"clone_follows_later_list_of_original", data,
     "A clone shares its original's exec-info list, so it loses what a later list of the original leaves out.",
     share_list_with_clones},
    {"next_owner_gets_read_only_page_entries", data,
     "A block that kernels used as READ_ONLY keeps that protection for its next owner, whose kernels' writes are lost.",
     at_each_access<keep_protection_of_recycled_block>},
    {"last_usm_lookup_survives_blocking_free", query,
     "clMemBlockingFreeINTEL leaves the allocation last queried in the cache, which goes on answering for its "
     "addresses.",
     keep_lookup_past_blocking_free},
};

}  // namespace

std::span<const Bug> cache_bugs() { return cache_table; }

}  // namespace faulty::history::held_out_8
