// Bugs in knowing which copy of some bytes is the newest.
#include <algorithm>
#include <utility>

#include "tests/layers/faulty/catalogue.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history {
namespace {

void miss_writes_through_images() {
  keep_second_copy(
      [](const Turn& turn, const Access& access) {
        return turn.op == Op::map && access.view && access.form() != Form::image;
      },
      [](const Turn&, const Access& write, const Access&) { return only_if(write.form() == Form::image, write); });
}

void miss_fills_under_images() {
  keep_second_copy(
      [](const Turn& turn, const Access& access) {
        return turn.op == Op::launch && access.form() == Form::image && access.view->parent;
      },
      [](const Turn& turn, const Access& write, const Access&) {
        return only_if(write.form() != Form::image && (turn.op == Op::fill || turn.op == Op::copy), write);
      });
}

void miss_writes_to_siblings() {
  keep_second_copy(
      [](const Turn& turn, const Access& access) { return turn.op == Op::launch && access.form() == Form::sub_buffer; },
      [](const Turn& turn, const Access& write, const Access& user) {
        const bool sibling = write.form() == Form::sub_buffer && write.view != user.view;
        return only_if(sibling && turn.op != Op::unmap, write.within(user));
      });
}

void miss_copies_to_constants() {
  keep_second_copy(
      [](const Turn& turn, const Access& access) {
        return turn.op == Op::launch && !access.writes && access.store->on_device() && access.size() <= 64 * KiB;
      },
      [](const Turn& turn, const Access& write, const Access&) { return only_if(turn.op == Op::copy, write); });
}

void copy_from_device_side_of_shared(Turn& turn, const Access& access) {
  auto& on_device = notes<Snapshot>(*access.store);
  if (turn.api == Api::usm && turn.transfers() && access.reads) {
    show_old(turn, on_device, access);
  } else {
    on_device = {};
  }
}

void miss_host_writes_to_shared() {
  at_each_access<copy_from_device_side_of_shared>();
  watch().waited = [](const Step& step) {
    for (const Access& access : step.accesses) {
      if (!access.alive() || access.store->backing != Backing::usm_shared) continue;
      if (step.op == Op::launch) notes<Snapshot>(*access.store) = snapshot_now(access);
      if (step.op != Op::launch && access.writes) notes<Snapshot>(*access.store) = {};
    }
  };
}

void skip_fill_of_known_zeros(Turn& turn, const Access& access) {
  if (!access.writes || !access.store->on_device() || turn.op == Op::unmap) return;
  bool& all_zero = notes<bool>(*access.store);
  const bool zeroes = !turn.pattern.empty() && std::ranges::all_of(turn.pattern, [](auto byte) { return byte == 0; });
  if (zeroes && all_zero) lose_writes(turn, access);
  all_zero = zeroes && (all_zero || access.size() == access.store->size);
}

constexpr Bug dirty_table[] = {
    {"map_misses_write_through_image", data,
     "A buffer that was mapped before is not refreshed by the next map after a write through an image over it.",
     miss_writes_through_images},
    {"image_shadow_misses_fill_of_buffer", data,
     "A kernel that has used an image over a buffer does not see a later fill of the buffer, or a copy into it.",
     miss_fills_under_images},
    {"sub_buffer_misses_write_to_sibling", data,
     "A kernel that has used a sub-buffer does not see a later write through a sub-buffer that overlaps it.",
     miss_writes_to_siblings},
    {"constant_cache_misses_copy", data,
     "Read-only memory of up to 64 KiB stays in the constant cache between launches, and a copy does not flush it.",
     miss_copies_to_constants},
    {"usm_copy_misses_host_write_to_shared", data,
     "A copy out of shared USM that a kernel used last takes the device's bytes, without the host's later stores.",
     miss_host_writes_to_shared},
    {"zero_fill_skipped_after_unmap", data,
     "Memory that was filled with zeros is thought to hold them still after a write map, so the next such fill is "
     "skipped.",
     at_each_access<skip_fill_of_known_zeros>},
};

}  // namespace

std::span<const Bug> dirty_bugs() { return dirty_table; }

}  // namespace faulty::history
