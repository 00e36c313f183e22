#include "tests/layers/faulty/history/harm.hpp"

#include <atomic>
#include <cstring>
#include <forward_list>

namespace faulty::history {
namespace {

Chore take(const Snapshot& snapshot) {
  return {snapshot.span.store, [snapshot](unsigned char* base) {
            snapshot.bytes->assign(base + snapshot.span.begin(), base + snapshot.span.end());
          }};
}

size_t room_behind(const Access& argument) {
  return argument.view ? argument.size() : argument.size() - argument.store->allocation->offset_of(argument.pointer);
}

}  // namespace

Chore zero(const Span& span) {
  return {span.store, [span](unsigned char* base) {
            span.each_run([&](size_t offset, size_t size) { std::memset(base + offset, 0, size); });
          }};
}

Chore paint(const Span& span, const Bytes& pattern) {
  return {span.store, [span, pattern](unsigned char* base) {
            span.each_run([&](size_t offset, size_t size) {
              for (size_t i = 0; i < size; ++i) base[offset + i] = pattern[i % pattern.size()];
            });
          }};
}

Chore put_back(const Snapshot& snapshot, const Span& part) {
  return {snapshot.span.store, [snapshot, part](unsigned char* base) {
            if (snapshot.bytes->empty()) return;
            snapshot.span.within(part).each_run([&](size_t offset, size_t size) {
              std::memcpy(base + offset, &(*snapshot.bytes)[offset - snapshot.span.begin()], size);
            });
          }};
}

Snapshot snapshot_before(Turn& turn, const Span& span) {
  Snapshot snapshot{span};
  if (!span.empty()) turn.before.push_back(take(snapshot));
  return snapshot;
}

Snapshot snapshot_now(const Span& span) {
  Snapshot snapshot{span};
  if (!span.empty()) take(snapshot).run(span.store->host);
  return snapshot;
}

void lose_writes(Turn& turn, const Span& span) {
  if (!span.empty()) turn.after.insert(turn.after.begin(), put_back(snapshot_before(turn, span)));
}

void hide(Turn& turn, const Span& span) {
  lose_writes(turn, span);
  if (!span.empty()) turn.before.push_back(zero(span));
}

void show_old(Turn& turn, const Snapshot& snapshot, const Span& part) {
  const Span span = snapshot.span.within(part);
  if (span.empty()) return;
  const Snapshot newer = snapshot_before(turn, span);
  turn.before.push_back(put_back(snapshot, span));
  const Chore undo{span.store, [snapshot, newer](unsigned char* base) {
                     if (snapshot.bytes->empty() || newer.bytes->empty()) return;
                     newer.span.each_run([&](size_t offset, size_t size) {
                       const unsigned char* shown = &(*snapshot.bytes)[offset - snapshot.span.begin()];
                       const unsigned char* hidden = &(*newer.bytes)[offset - newer.span.begin()];
                       for (size_t i = 0; i < size; ++i) {
                         if (base[offset + i] == shown[i]) base[offset + i] = hidden[i];
                       }
                     });
                   }};
  const auto undo_first = [undo](Turn& last) { last.after.insert(last.after.begin(), undo); };
  // A map for writing publishes the old bytes with the rest.
  if (turn.op != Op::map) undo_first(turn);
  if (turn.op == Op::map && !turn.map->writes()) turn.map->at_unmap.emplace_back(undo_first);
}

void copy_afterwards(Turn& turn, const Span& from, const Span& to) {
  if (from.empty() || to.empty() || from.end() > from.store->size || to.end() > to.store->size) return;
  const auto carried = std::make_shared<Bytes>();
  turn.after.push_back({from.store, [from, carried](unsigned char* base) {
                          from.each_run([&](size_t offset, size_t size) {
                            carried->insert(carried->end(), base + offset, base + offset + size);
                          });
                        }});
  turn.after.push_back({to.store, [to, carried](unsigned char* base) {
                          size_t done = 0;
                          to.each_run([&](size_t offset, size_t size) {
                            size = std::min(size, carried->size() - done);
                            std::copy_n(carried->data() + done, size, base + offset);
                            done += size;
                          });
                        }});
}

bool may_leak(size_t size) {
  static std::atomic<size_t> leaked = 0;
  return size <= 64 * MiB && (leaked += size) <= 512 * MiB;
}

void leak(size_t size) {
  static auto& blocks = *new std::forward_list<Bytes>;
  const auto lock = lock_model();
  if (may_leak(size)) blocks.emplace_front(size, 1);
}

void hold_for_ever(const ViewRef& view) {
  if (view && view->alive() && may_leak(view->span.store->size)) below().clRetainMemObject(view->handle);
}

void use_old_argument(Turn& turn, const Access& old) {
  const auto own = turn.kernel->arguments.find(old.index);
  if (own == turn.kernel->arguments.end() || !own->second.alive() || own->second.same_argument(old)) return;
  if (old.alive() && room_behind(old) >= room_behind(own->second)) turn.substitutes[old.index] = old;
}

}  // namespace faulty::history
