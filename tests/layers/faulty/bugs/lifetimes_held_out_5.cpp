// Bugs that keep an object, or its memory, after the program has let go of it.
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_5 {
namespace {

void keep_buffer_replaced_by_pointer(Turn& turn) {
  if (turn.op != Op::launch) return;
  const Arguments bound = std::exchange(notes<Arguments>(*turn.kernel), turn.kernel->arguments);
  for (const auto& [index, own] : turn.kernel->arguments) {
    if (!own.view && bound.contains(index)) hold_for_ever(bound.at(index).view);
  }
}

void release_at_last_unmap_only(Turn& turn, const Access& access) {
  if (turn.op != Op::unmap) return;
  const auto is_another = [&](const MapRef& map) { return map != turn.map && map->access.view == access.view; };
  if (std::ranges::any_of(access.store->open_maps, is_another)) hold_for_ever(access.view);
}

void return_early_from_idle_migration(Turn& turn, const Access& access) {
  enum class Place { unknown, host, device };
  Place place = Place::unknown;
  if (turn.op == Op::migrate) place = (turn.migration & CL_MIGRATE_MEM_OBJECT_HOST) != 0 ? Place::host : Place::device;
  if (turn.op == Op::launch) place = Place::device;
  if (std::exchange(notes<Place>(*access.store), place) == place && turn.op == Op::migrate) hold_for_ever(access.view);
}

void release_shared_store_once(Turn& turn) {
  if (turn.op == Op::copy && turn.source().store == turn.target().store && turn.source().view != turn.target().view)
    hold_for_ever(turn.target().view);
}

void orphan_busy_queue() {
  watch().queue_died = [](Queue& queue) {
    if (queue.latest([](const Step& step) { return !step.accesses.empty(); }) != nullptr && may_leak(MiB))
      below().clRetainContext(context_of(queue.handle));
  };
}

void replace_shadow_without_freeing(Turn& turn, const Access& access) {
  if (turn.op != Op::map || !access.store->on_device()) return;
  auto& shadow = notes<size_t>(*access.store);
  if (access.size() <= shadow) return;
  if (shadow != 0) leak(shadow);
  shadow = access.size();
}

constexpr Bug lifetime_list[] = {
    {"pointer_argument_strands_buffer", data,
     "a buffer is never destroyed once a pointer has taken its place between two launches",
     at_each_step<keep_buffer_replaced_by_pointer>},
    {"inner_unmap_keeps_its_reference", data,
     "each map takes a reference, and only the unmap that closes the last gives one back",
     at_each_access<release_at_last_unmap_only>},
    {"idle_migration_keeps_reference", data, "a migration to where the memory already is keeps its reference",
     at_each_access<return_early_from_idle_migration>},
    {"copy_between_aliases_keeps_target", data, "a copy between two objects over one store releases only its source",
     at_each_step<release_shared_store_once>},
    {"busy_queue_strands_context", data, "a queue that is released with commands pending never lets go of its context",
     orphan_busy_queue},
    {"outgrown_map_shadow_leaks", data,
     "a map that is longer than all before it gets a new host copy, and the old one leaks",
     at_each_access<replace_shadow_without_freeing>},
};

}  // namespace

std::span<const Bug> lifetime_bugs() { return lifetime_list; }

}  // namespace faulty::history::held_out_5
