// Parts of a memory manager that several bugs build on.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "tests/layers/faulty/calls.hpp"
#include "tests/layers/faulty/history/harm.hpp"

namespace faulty::history {

// The driver keeps a second copy of a store for the accesses that `uses_copy` names, and refreshes it after any write
// but those of which `missed` returns bytes. `user` is the access that made the copy.
void keep_second_copy(bool (*uses_copy)(const Turn&, const Access&),
                      Span (*missed)(const Turn&, const Access& write, const Access& user));

inline Span only_if(bool condition, const Span& span) { return condition ? span : Span{}; }

// An unmap writes back all that `reach` returns for its region, and so undoes maps that were closed while it was open.
void widen_write_backs(Span (*reach)(const Access&));

// Small stores that a pool has packed side by side, in the order of their allocation.
struct Slab {
  std::vector<std::weak_ptr<Store>> blocks;
  size_t used = 0;

  std::vector<StoreRef> live_blocks() const;
};
using SlabRef = std::shared_ptr<Slab>;
constexpr size_t slab_alignment = 128;

// Takes the notes of stores and contexts: notes<SlabRef>(store) is its slab, or null.
void pool_in_slabs(size_t slab_size, bool (*pooled)(const Store&));

// The bytes that share the first and the last unit with a span, on either side of it.
std::vector<Span> edges_around(const Span& span, size_t unit);

// A barrier straight after a pending one loses its wait list.
void fold_barrier_into_the_last(Turn& turn);

// A write that is small enough to travel inside the command stream.
bool travels_inline(const Step& step);

// A copy that is the reverse of its queue's last one goes the way of that one.
void replay_if_mirrored(Turn& turn);

// A destructor callback that runs once, whether the bug or the driver gets to it first.
struct Farewell {
  Destructor callback = nullptr;
  void* user_data = nullptr;
  std::atomic<bool> said = false;

  void say(cl_mem handle) {
    if (!said.exchange(true)) callback(handle, user_data);
  }
};
using FarewellRef = std::shared_ptr<Farewell>;

}  // namespace faulty::history
