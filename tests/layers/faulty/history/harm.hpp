// What a driver with memory of its own does to a program's bytes when it goes wrong, done on one that shares them.
// Lost bytes become zeros rather than junk, so that a pointer chase ends with a wrong answer, not a wild access.
#pragma once

#include <memory>
#include <utility>

#include "tests/layers/faulty/history/turn.hpp"

namespace faulty::history {

// A span's bytes as they were at some point in a queue.
struct Snapshot {
  Snapshot() = default;
  explicit Snapshot(Span of) : span(std::move(of)) {}

  Span span;
  std::shared_ptr<Bytes> bytes = std::make_shared<Bytes>();  // From its first byte to its last; empty until taken.
};

Chore zero(const Span& span);
Chore paint(const Span& span, const Bytes& pattern);

// Puts back what the snapshot has of `part`.
Chore put_back(const Snapshot& snapshot, const Span& part);
inline Chore put_back(const Snapshot& snapshot) { return put_back(snapshot, snapshot.span); }

Snapshot snapshot_before(Turn& turn, const Span& span);

// For memory that has an address on the host.
Snapshot snapshot_now(const Span& span);

void lose_writes(Turn& turn, const Span& span);

// The span reads as zeros during the command, and what is written to it is lost.
void hide(Turn& turn, const Span& span);

// The command reads the snapshot's bytes in `part`. The newer ones come back afterwards, unless it has written there.
// Of several snapshots, the one shown last wins.
void show_old(Turn& turn, const Snapshot& snapshot, const Span& part);

// Once the command has run, the bytes of `from` go to `to`, run by run.
void copy_afterwards(Turn& turn, const Span& from, const Span& to);

inline void spoil_before_next_use(const Span& span) {
  if (span.store->alive()) span.store->spoilt.push_back(span);
}

// Counts the bytes as leaked, unless a long run would then exhaust the machine.
bool may_leak(size_t size);
void leak(size_t size);
// Takes a reference to a live memory object, if it may leak.
void hold_for_ever(const ViewRef& view);

// The launch runs with an earlier value of an argument, unless that would let it stray outside live memory.
void use_old_argument(Turn& turn, const Access& old);

}  // namespace faulty::history
