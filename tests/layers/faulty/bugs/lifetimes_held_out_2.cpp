// Bugs in destruction: what goes too early, and what never goes.
#include <algorithm>
#include <utility>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_2 {
namespace {

void leak_at_refused_transfer() {
  watch();
  on<ReadBuffer, WriteBuffer, ReadRect, WriteRect, FillBuffer>([](auto& call) {
    const cl_int status = call.run();
    if (status == CL_INVALID_VALUE && find_view(call.buffer)) below().clRetainMemObject(call.buffer);
    return status;
  });
}

void leak_parent_of_mapped_image(Turn& turn, const Access& access) {
  if (turn.op != Op::map || access.form() != Form::image || !access.view->parent) return;
  turn.accepted = [handle = access.view->parent->handle] { below().clRetainMemObject(handle); };
}

ViewRef view_in_argument(cl_kernel handle, cl_uint index) {
  const auto lock = lock_model();
  const KernelRef kernel = find_kernel(handle);
  return kernel && kernel->arguments.contains(index) ? kernel->arguments[index].view : nullptr;
}

void leak_argument_replaced_in_flight() {
  watch();
  on<SetArg>([](SetArg& call) {
    const ViewRef old = view_in_argument(call.kernel, call.index);
    const cl_int status = call.run();
    const auto lock = lock_model();
    if (!old || !old->alive() || old == view_in_argument(call.kernel, call.index)) return status;
    const StoreRef& store = old->span.store;
    const KernelRef kernel = find_kernel(call.kernel);
    const auto in_flight = [&](const QueueRef& queue) {
      return queue->latest([&](const Step& step) { return step.kernel == kernel && step.uses(store); }) != nullptr;
    };
    if (std::ranges::any_of(store->context->queues, in_flight)) below().clRetainMemObject(old->handle);
    return status;
  });
}

void leak_device_side_at_enqueued_free() {
  watch();
  edit<SvmEnqueueFree>([](auto& call) {
    if (call.callback != nullptr || call.pointers == nullptr) return;
    const auto lock = lock_model();
    for (cl_uint i = 0; i < call.count; ++i) {
      const StoreRef store = find_allocation(call.pointers[i]);
      if (store && store->launched) leak(store->size);
    }
  });
}

struct ImageShadow {
  Snapshot in_buffer{};
  ViewRef image{};
};

void drop_shadow_with_image(Turn& turn, const Access& access) {
  const ImageShadow shadow = std::exchange(notes<ImageShadow>(*access.store), {});
  if (shadow.image && !shadow.image->alive()) turn.before.push_back(put_back(shadow.in_buffer));
  if (access.form() == Form::image && access.view->parent && access.writes && turn.op != Op::unmap)
    notes<ImageShadow>(*access.store) = {snapshot_before(turn, access), access.view};
}

void free_storage_with_first_orphan() {
  watch().view_died = [](const ViewRef& view) {
    const Store& store = *view->span.store;
    if (!view->parent || view->parent->parent || view->parent->alive() || store.backing != Backing::buffer) return;
    for (const ViewRef& sibling : store.views) spoil_before_next_use(sibling->span);
  };
}

constexpr Bug lifetime_table[] = {
    {"refused_transfer_keeps_reference", ordering,
     "A read, write or fill that is refused for an invalid value retains its buffer for good.",
     leak_at_refused_transfer},
    {"mapped_image_keeps_its_buffer", ordering, "A map of an image over a buffer retains the buffer for good.",
     at_each_access<leak_parent_of_mapped_image>},
    {"argument_replaced_in_flight_keeps_reference", ordering,
     "A memory object that is replaced as an argument while its launch is pending is retained for good.",
     leak_argument_replaced_in_flight},
    {"enqueued_free_leaks_device_side", ordering,
     "An enqueued free of SVM that a kernel has used leaks the device's copy.", leak_device_side_at_enqueued_free},
    {"image_release_drops_last_write", data,
     "Releasing an image over a buffer drops the last write to it, if nothing has used those bytes since.",
     at_each_access<drop_shadow_with_image>},
    {"first_orphan_frees_storage", data,
     "Once a buffer is released, the release of any of its sub-buffers or images frees the storage under the others.",
     free_storage_with_first_orphan},
};

}  // namespace

std::span<const Bug> lifetime_bugs() { return lifetime_table; }

}  // namespace faulty::history::held_out_2
