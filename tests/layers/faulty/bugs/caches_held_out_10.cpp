// The tenth held-out set: caches of arguments, descriptors and freed blocks.
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/emulation/kernels.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_10 {
namespace {

struct ArgumentTable {
  Arguments arguments;
  int launches = 0;
};

void hash_arguments_in_any_order(Turn& turn) {
  if (turn.op != Op::launch) return;
  auto& table = notes<ArgumentTable>(*turn.kernel);
  const auto same = [](const auto& one, const auto& other) { return one.second.same_argument(other.second); };
  if (std::ranges::equal(table.arguments, turn.kernel->arguments, same)) {
    ++table.launches;
  } else if (table.launches >= 2 && std::ranges::is_permutation(table.arguments, turn.kernel->arguments, same)) {
    for (const auto& entry : table.arguments) use_old_argument(turn, entry.second);
  } else {
    table = {turn.kernel->arguments, 1};
  }
}

struct Lineage {
  Moment ancestor = 0;
  bool launched = false;
};

void confuse_clone_with_original() {
  watch().step = [](Turn& turn) {
    if (turn.op != Op::launch) return;
    auto& own = notes<Lineage>(*turn.kernel);
    const Step* last = turn.previous();
    if (!std::exchange(own.launched, true) || own.ancestor == 0 || last == nullptr || last->op != Op::launch) return;
    if (last->kernel == turn.kernel || notes<Lineage>(*last->kernel).ancestor != own.ancestor) return;
    if (std::ranges::any_of(turn.accesses, [&](const Access& access) { return access.set_at > last->moment; })) return;
    for (const Access& access : last->accesses) {
      if (access.reach == Reach::direct) use_old_argument(turn, access);
    }
  };
  upon_success<CloneKernel>([](auto& call) {
    const auto lock = lock_model();
    const KernelRef original = find_kernel(call.kernel), clone = find_kernel(call.result);
    if (!original || !clone) return;
    Moment& ancestor = notes<Lineage>(*original).ancestor;
    if (ancestor == 0) ancestor = original->born;
    notes<Lineage>(*clone).ancestor = ancestor;
  });
}

void initialise_old_page_count() {
  watch().store_born = [](const StoreRef& store) {
    if (store->backing != Backing::buffer || (store->flags & CL_MEM_COPY_HOST_PTR) == 0) return;
    if (!store->predecessor.launched) return;
    const Span rest = whole(store).beyond(round_up(store->predecessor.size, page));
    if (!rest.empty()) spoil_before_next_use(rest);
  };
}

Chore exchange_runs(const Span& one, const Span& other) {
  return {one.store, [one, other](unsigned char* base) {
            std::swap_ranges(base + one.begin(), base + one.end(), base + other.begin());
          }};
}

// A store's notes are the span of its spare descriptor, and a view's that of the descriptor that it was given.
void recycle_sub_buffer_descriptor() {
  watch().view_died = [](const ViewRef& view) {
    if (view->form == Form::sub_buffer && view->launched) notes<Span>(*view->span.store) = view->span;
  };
  watch().view_born = [](const ViewRef& view) {
    if (view->form != Form::sub_buffer) return;
    const Span spare = std::exchange(notes<Span>(*view->span.store), {});
    if (spare.width == view->span.width && !spare.overlaps(view->span)) notes<Span>(*view) = spare;
  };
  watch().step = [](Turn& turn) {
    for (const Access& access : turn.accesses) {
      if (turn.op != Op::launch || !access.view || notes<Span>(*access.view).empty()) continue;
      turn.before.push_back(exchange_runs(access, notes<Span>(*access.view)));
      turn.after.insert(turn.after.begin(), turn.before.back());
    }
  };
}

struct CopyPacket {
  Span source, target;
  int uses = 0;
};

void replay_copy_packet(Turn& turn) {
  if (turn.op != Op::copy || turn.api == Api::image || !turn.source().flat() || !turn.target().flat()) return;
  auto& packet = notes<CopyPacket>(*turn.queue);
  const auto same_start = [](const Span& one, const Span& other) {
    return one.store == other.store && one.offset == other.offset;
  };
  const bool same_ends = same_start(packet.source, turn.source()) && same_start(packet.target, turn.target());
  if (same_ends && packet.target.size() == turn.target().size()) {
    ++packet.uses;
  } else if (same_ends && packet.uses >= 2 && packet.target.size() < turn.target().size()) {
    lose_writes(turn, turn.target().beyond(packet.target.size()));
  } else {
    packet = {turn.source(), turn.target(), 1};
  }
}

void compare_lists_by_head(Turn& turn) {
  if (turn.op != Op::launch) return;
  auto& resolved = notes<Pointers>(*turn.kernel);
  const Pointers list = kernel_records.get(turn.kernel->handle).declared.svm;
  if (list.empty() || list.size() != resolved.size() || list.front() != resolved.front()) {
    resolved = list;
    return;
  }
  for (const Access& access : turn.accesses) {
    if (access.reach != Reach::list || access.store->backing != Backing::coarse) continue;
    if (std::ranges::none_of(resolved, [&](const void* pointer) { return find_allocation(pointer) == access.store; }))
      hide(turn, access);
  }
}

constexpr Bug cache_table[] = {
    {"argument_table_hash_ignores_order", data,
     "A table of arguments that was launched twice is cached under a hash that ignores their order, so swapping them "
     "has no effect.",
     at_each_step<hash_arguments_in_any_order>},
    {"bound_state_keyed_by_clone_family", data,
     "A kernel that is launched again, unchanged, straight behind its clone or original runs with that one's memory.",
     confuse_clone_with_original},
    {"reused_block_initialised_to_old_pages", data,
     "A buffer that takes over the block of a smaller one that a kernel used is initialised for the old pages only.",
     initialise_old_page_count},
    {"spare_descriptor_keeps_old_origin", data,
     "A sub-buffer of the same size as its last released sibling takes over its descriptor, and kernels reach the old "
     "origin.",
     recycle_sub_buffer_descriptor},
    {"replayed_copy_packet_keeps_length", data,
     "A copy that was made twice is replayed for a longer one between the same addresses, with its old length.",
     at_each_step<replay_copy_packet>},
    {"resolved_list_matched_by_head_and_count", data,
     "A new exec-info list with the length and first pointer of the last one launched is taken to be that list.",
     at_each_step<compare_lists_by_head>},
};

}  // namespace

std::span<const Bug> cache_bugs() { return cache_table; }

}  // namespace faulty::history::held_out_10
