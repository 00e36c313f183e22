#include "tests/layers/faulty/history/mechanisms.hpp"

#include <map>

namespace faulty::history {
namespace {

struct SecondCopy {
  Access user;
  std::vector<Snapshot> stale;  // Youngest first.
};

}  // namespace

void keep_second_copy(bool (*uses_copy)(const Turn&, const Access&),
                      Span (*missed)(const Turn&, const Access&, const Access&)) {
  watch().step = [=](Turn& turn) {
    constexpr size_t most_snapshots = 16;
    for (const Access& access : turn.accesses) {
      // An unmap publishes what its map was shown.
      if (access.store->backing == Backing::host || (turn.op == Op::unmap && !access.writes)) continue;
      auto& copy = notes<SecondCopy>(*access.store);
      const Span unnoticed = access.writes && copy.user.alive() ? missed(turn, access, copy.user) : Span{};
      if (!unnoticed.empty()) {
        if (copy.stale.size() < most_snapshots) copy.stale.insert(copy.stale.begin(), snapshot_before(turn, unnoticed));
      } else if (uses_copy(turn, access)) {
        if (access.view != copy.user.view) copy.stale.clear();
        for (const Snapshot& snapshot : copy.stale) show_old(turn, snapshot, only_if(access.reads, access));
        if (access.writes) copy.stale.clear();
        copy.user = access;
      } else if (access.writes) {
        copy.stale.clear();
        if (turn.op != Op::unmap) copy.user = {};
      }
    }
  };
}

void widen_write_backs(Span (*reach)(const Access&)) {
  watch().step = [reach](Turn& turn) {
    if (!turn.map || !turn.map->writes() || reach(turn.source()).empty()) return;
    auto& unpublished = notes<Snapshot>(*turn.map);
    if (turn.op == Op::map) {
      unpublished = snapshot_before(turn, turn.source());
      return;
    }
    for (const MapRef& other : turn.source().store->open_maps) {
      const Span wide = reach(other->access);
      if (other == turn.map || !other->writes() || !wide.overlaps(turn.source())) continue;
      other->at_unmap.emplace_back([undo = put_back(unpublished, wide)](Turn& unmap) { unmap.after.push_back(undo); });
    }
  };
}

std::vector<StoreRef> Slab::live_blocks() const {
  std::vector<StoreRef> live;
  for (const auto& block : blocks) {
    if (const StoreRef store = block.lock(); store && store->alive()) live.push_back(store);
  }
  return live;
}

void pool_in_slabs(size_t slab_size, bool (*pooled)(const Store&)) {
  watch().store_born = [=](const StoreRef& store) {
    if (!pooled(*store)) return;
    const size_t room = round_up(store->size, slab_alignment);
    SlabRef& slab = notes<std::map<Backing, SlabRef>>(*store->context)[store->backing];
    if (!slab || slab->used + room > slab_size || slab->live_blocks().empty()) slab = std::make_shared<Slab>();
    slab->used += room;
    slab->blocks.push_back(store);
    notes<SlabRef>(*store) = slab;
  };
}

std::vector<Span> edges_around(const Span& span, size_t unit) {
  const Span all = whole(span.store);
  std::vector<Span> edges{all.within(round_down(span.begin(), unit), span.begin()),
                          all.within(span.end(), round_up(span.end(), unit))};
  std::erase_if(edges, [](const Span& edge) { return edge.empty(); });
  return edges;
}

bool travels_inline(const Step& step) {
  return step.op == Op::write && !step.blocking && step.target().store->on_device() && step.target().flat() &&
         step.target().size() <= 512;
}

void fold_barrier_into_the_last(Turn& turn) {
  if (turn.op == Op::barrier && turn.previous() != nullptr && turn.previous()->op == Op::barrier) turn.waits.clear();
}

void replay_if_mirrored(Turn& turn) {
  auto& [source, target] = notes<std::pair<Span, Span>>(*turn.queue);
  if (source.same_bytes(turn.target()) && target.same_bytes(turn.source())) {
    lose_writes(turn, source);
    copy_afterwards(turn, source, target);
  } else {
    source = turn.source();
    target = turn.target();
  }
}

}  // namespace faulty::history
