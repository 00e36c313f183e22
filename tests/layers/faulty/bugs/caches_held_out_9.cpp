// Caches of arguments, descriptors and freed blocks.
#include <bit>
#include <set>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_9 {
namespace {

// The arguments that a kernel was last encoded with, and how many launches have used them.
struct Encoded {
  Arguments arguments;
  int launches = 0;
};

// Reuses an encoding that has had `warm` launches for arguments that `collide` with it.
void reuse_encoding(Turn& turn, int warm, bool (*collide)(const Arguments&, const Arguments&)) {
  if (turn.op != Op::launch) return;
  auto& encoded = notes<Encoded>(*turn.kernel);
  const Arguments& own = turn.kernel->arguments;
  const auto same = [](const auto& a, const auto& b) { return a.first == b.first && a.second.same_argument(b.second); };
  if (std::ranges::equal(encoded.arguments, own, same)) {
    ++encoded.launches;
  } else if (encoded.launches >= warm && collide(encoded.arguments, own)) {
    for (const auto& entry : encoded.arguments) use_old_argument(turn, entry.second);
  } else {
    encoded = {own, 1};
  }
}

bool in_same_pages(const Arguments& old, const Arguments& own) {
  return std::ranges::equal(old, own, [](const auto& a, const auto& b) {
    const auto page_of = [](const Access& value) { return reinterpret_cast<uintptr_t>(value.pointer) / page; };
    return a.first == b.first && a.second.store == b.second.store && a.second.view == b.second.view &&
           page_of(a.second) == page_of(b.second);
  });
}

bool in_another_order(const Arguments& old, const Arguments& own) {
  return std::is_permutation(old.begin(), old.end(), own.begin(), own.end(),
                             [](const auto& a, const auto& b) { return a.second.same_argument(b.second); });
}

void key_encoding_by_page(Turn& turn) { reuse_encoding(turn, 2, in_same_pages); }
void key_encoding_by_sum(Turn& turn) { reuse_encoding(turn, 3, in_another_order); }

void recycle_sub_buffer_records() {
  watch().view_died = [](const ViewRef& view) {
    if (view->form != Form::sub_buffer || !view->launched || !view->parent->alive()) return;
    notes<cl_buffer_region>(*view->parent) = {view->span.offset - view->parent->span.offset, view->span.width};
  };
  on<CreateSubBuffer>([](CreateSubBuffer& call) {
    cl_buffer_region spare{};
    if (const ViewRef parent = find_view(call.parent); parent && call.region != nullptr) {
      const auto lock = lock_model();
      spare = notes<cl_buffer_region>(*parent);
      const auto& wanted = *static_cast<const cl_buffer_region*>(call.region);
      const bool valid = wanted.size <= parent->span.width && wanted.origin <= parent->span.width - wanted.size;
      if (valid && wanted.size == spare.size && (wanted.origin - spare.origin) % (64 * KiB) == 0) call.region = &spare;
    }
    return call.run();
  });
}

struct Shadow {
  bool current = false;
  bool inherited = false;
};

void inherit_current_shadow() {
  using SizeClasses = std::set<size_t>;
  const auto pooled = [](const Store& store) { return store.backing == Backing::buffer && !store.over_host_pointer(); };
  watch().store_died = [pooled](const StoreRef& store) {
    if (pooled(*store) && notes<Shadow>(*store).current)
      notes<SizeClasses>(*store->context).insert(std::bit_ceil(store->size));
  };
  watch().store_born = [pooled](const StoreRef& store) {
    if (!pooled(*store) || notes<SizeClasses>(*store->context).erase(std::bit_ceil(store->size)) == 0) return;
    notes<Shadow>(*store).inherited = (store->flags & CL_MEM_COPY_HOST_PTR) != 0;
  };
  watch().step = [pooled](Turn& turn) {
    for (const Access& access : turn.accesses) {
      if (!pooled(*access.store) || turn.op == Op::unmap) continue;
      auto& shadow = notes<Shadow>(*access.store);
      if (turn.op == Op::map && shadow.inherited && access.reads) {
        const Snapshot blank{access};
        blank.bytes->resize(access.end() - access.begin());
        show_old(turn, blank, access);
      }
      if (turn.op == Op::map || access.writes) shadow = {turn.op == Op::map};
    }
  };
}

void compare_lists_by_ends(Turn& turn) {
  if (turn.op != Op::launch) return;
  std::vector<Moment> listed;
  for (const Access& access : turn.accesses) {
    if (access.reach == Reach::list) listed.push_back(access.store->born);
  }
  auto& known = notes<std::vector<Moment>>(*turn.kernel);
  if (listed.empty() || listed.size() != known.size() || listed.front() != known.front() ||
      listed.back() != known.back()) {
    known = listed;
    return;
  }
  for (const Access& access : turn.accesses) {
    if (access.reach == Reach::list && std::ranges::count(known, access.store->born) == 0) hide(turn, access);
  }
}

void share_image_descriptor(Turn& turn, const Access& access) {
  if (turn.op != Op::launch || access.form() != Form::image || !access.view->parent || !access.flat()) return;
  size_t& width = notes<std::map<size_t, size_t>>(*access.view->parent)[access.view->pixel];
  if (width == 0) width = access.width;
  hide(turn, access.beyond(width));
}

constexpr Bug cache_table[] = {
    {"warm_encoding_keyed_by_page", data,
     "After two launches with the same arguments, a pointer argument that moves up within its page keeps its old "
     "value.",
     at_each_step<key_encoding_by_page>},
    {"warm_encoding_keyed_by_sum", data,
     "After three launches with the same arguments, a launch with the same memory in another order runs with the old "
     "order.",
     at_each_step<key_encoding_by_sum>},
    {"spare_sub_buffer_matched_on_16_bits", data,
     "The record of a released sub-buffer that a kernel used serves a new one of its size whose origin differs by a "
     "multiple of 64 KiB.",
     recycle_sub_buffer_records},
    {"recycled_buffer_inherits_current_shadow", data,
     "A buffer that reuses the block of one released straight after a map takes that shadow as current, so its first "
     "map lacks the contents it was created with.",
     inherit_current_shadow},
    {"pointer_list_compared_by_its_ends", data,
     "An exec-info list with the length and the first and last entries of the one last launched is taken to be "
     "unchanged.",
     at_each_step<compare_lists_by_ends>},
    {"texel_descriptor_cached_on_buffer", data,
     "Images over one buffer share the descriptor of the first that a kernel used, so a wider one ends at that width.",
     at_each_access<share_image_descriptor>},
};

}  // namespace

std::span<const Bug> cache_bugs() { return cache_table; }

}  // namespace faulty::history::held_out_9
