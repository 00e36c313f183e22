// The player's maps, and the host's own loads and stores.
#include <algorithm>

#include "suites/endurance/player.hpp"

namespace svmcheck::endurance {

void Player::host_uses(const Step& step, const NameRef& name, Range range, bool writing) {
  Store& store = name->store;
  Lots lots = step.lots(Dimension::shape);
  const bool maps = store.kind.has(trait::maps), direct = store.kind.has(trait::direct);
  if (!maps && !direct) return writing ? write(step, *name, range, false) : read(step, *name, range, false);
  if (direct && (!maps || !lots.one_in(4))) {
    const Touch touch{*name, range, writing};
    await_use(step, touch);
    ledger_.note(writing ? "a store by the host" : "a load by the host", touch);
    Byte* const bytes = name->calls->address() + range.offset;
    if (!writing) return ledger_.expect_current(store, range, bytes);
    const std::span<Byte> expected = store.change(store.last_changed = range);
    give_data(step, expected);
    std::ranges::copy(expected, bytes);
    return;
  }
  const cl_map_flags both = name->host_reads() ? CL_MAP_READ | CL_MAP_WRITE : CL_MAP_WRITE;
  open_map(step, name, range,
           writing ? lots.among<cl_map_flags>({CL_MAP_WRITE, both, CL_MAP_WRITE_INVALIDATE_REGION}) : CL_MAP_READ);
  if (!store.maps.back().visited) visit(step, store.maps.back());
  unmap(step, store, store.maps.size() - 1);
}

// Maps through one name may be open together. They lie apart, or only read and start at different bytes.
void Player::open_map(const Step& step, const NameRef& name, Range range, cl_map_flags flags) {
  Store& store = name->store;
  const bool allowed =
      ((flags & CL_MAP_READ) == 0 || name->host_reads()) && (flags == CL_MAP_READ || name->host_writes());
  if (!store.kind.has(trait::maps) || !allowed) return;
  close_maps(step, store, [&](const Store::Map& map) {
    if (map.name != name) return overlap(map.name->scope(), name->scope());
    const bool both_read = flags == CL_MAP_READ && map.flags == CL_MAP_READ && map.range.offset != range.offset;
    return overlap(map.range, range) && !both_read;
  });
  for (const Store::Use& use : store.uses) {
    if (flags == CL_MAP_WRITE_INVALIDATE_REGION && !use.writes && !setting_.has(feature::hazards))
      lanes_->await(use.mark, step.lots(Dimension::join));
  }
  if ((store.serial % 2 == 0 || setting_.has(feature::turnover)) && store.death != nullptr)
    lanes_->await(store.last_unmap, step.lots(Dimension::join));
  store.maps_crossed = store.maps_crossed || (store.death != nullptr && !lanes_->done(store.last_unmap));
  Byte* data = nullptr;
  const Mark mark = issue(step, {{*name, range, true, true, true}}, Blocks::maybe, [&](cl::On on) {
    const cl::Made<Byte*> mapped = name->calls->map(on, flags, name->own(range));
    data = check(mapped);
    return mapped.call;
  });
  store.maps.push_back({name, range, flags, data, mark});
  if (lanes_->done(mark)) visit(step, store.maps.back());
}

// The host checks the region, and writes to it if it may: all of one that was invalidated, and any part of another.
void Player::visit(const Step& step, Store::Map& map) {
  Store& store = map.name->store;
  lanes_->await(map.mark, step.lots(Dimension::join));
  const bool blank = map.flags == CL_MAP_WRITE_INVALIDATE_REGION && !map.visited;
  map.visited = true;
  if (!blank && map.name->host_reads()) {
    ledger_.note("a load through a map", {*map.name, map.range, false});
    ledger_.expect_current(store, map.range, map.data);
  }
  if (map.flags == CL_MAP_READ) return;
  const Range part = blank || step.one_in(2, Dimension::other_position)
                         ? map.range
                         : draw_range(Lots(fresh_.next()), Lots(fresh_.next()), map.range, map.range, SIZE_MAX);
  const std::span<Byte> expected = store.change(store.last_changed = part);
  give_data(step, expected);
  std::ranges::copy(expected, map.data + (part.offset - map.range.offset));
  ledger_.note("a store through a map", {*map.name, part, true});
}

// Each unmap of a store follows the one before, so that the latest stands for all.
void Player::unmap(const Step& step, Store& store, std::size_t place) {
  const Store::Map map = store.maps.at(place);
  store.maps.erase(store.maps.begin() + static_cast<std::ptrdiff_t>(place));
  store.uses.push_back({store.last_unmap, map.name->scope(), true});
  store.last_unmap = issue(step, {{*map.name, map.range, true, true, true}}, Blocks::never,
                           [&](cl::On on) { return check(map.name->calls->unmap(on, map.data)); });
}

// In the order of their opening or its reverse. A map that only reads may go while it is still pending.
void Player::close_maps(const Step& step, Store& store, const std::function<bool(const Store::Map&)>& which) {
  const bool youngest_first = step.one_in(2, Dimension::other_position);
  for (std::size_t kept = 0; kept < store.maps.size();) {
    const std::size_t i = youngest_first ? store.maps.size() - 1 - kept : kept;
    Store::Map& map = store.maps[i];
    if (which && !which(map)) {
      ++kept;
      continue;
    }
    const bool may_skip = map.visited || (map.flags == CL_MAP_READ && setting_.has(feature::hazards));
    if (!may_skip || !step.one_in(3, Dimension::host)) visit(step, map);
    unmap(step, store, i);
  }
}

}  // namespace svmcheck::endurance
