// Which steps meet a hazard.
#include "harness/explore/model/rules.hpp"

namespace svmcheck::explore {

std::span<const KnownHazard> known_hazards() {
  using enum Hazard;
  static constexpr KnownHazard hazards[] = {
      {late_write, "counting on a blocking write to be complete", "ordering.blocking.buffer.write_*"},
      {early_source, "copies from system memory that a command is yet to write",
       "ordering.copy_takes_source_in_turn.*"},
      {join_behind_barrier, "barriers in an out-of-order queue", "ordering.join_behind_barrier.*"},
      {rectangle_of_sub_buffer, "rectangular copies of sub-buffers", "transfer.copy_rectangle.sub_buffer.*"},
      {rectangle_at_end, "rectangles near a buffer's end", "transfer.*.ends_on_last_byte"},
      {inner_svm_map, "maps that start inside SVM", "ordering.wait_list.svm_coarse.unmap_*"},
      {usm_list, "lists of USM pointers", "exec_info.count.usm_*"},
      {usm_migration, "migrations of USM", "transfer.migrate.usm_shared.*"},
      {usm_on_threads, "USM on several threads", "explore.threads_free_beside_commands.*"},
      {svm_on_threads, "SVM on several threads", "multi.threads_allocate.svm_*"},
      {unaligned_sub_buffer, "fills of sub-buffers of unaligned host memory", "explore.fill_of_unaligned_sub_buffer*"},
      {sub_buffer_in_use, "releasing a sub-buffer in use", "explore.sub_buffer_released_in_use*"},
      {sub_buffer_migration, "migrations of sub-buffers", "transfer.migrate*sub_buffer*to_host"},
      {two_devices, "maps with two devices", "explore.map_with_two_devices*"},
      {enqueued_free, "clEnqueueSVMFree", "svm.free_*"},
      {pointer_then_buffer, "one kernel for both SVM and buffers", "svm.argument_changes.*"},
      {slice_pitch, "images over host memory with a slice pitch", "host_ptr.image_map_shows_latest.*"},
      {image_over_host_memory, "images over buffers over host memory", "host_ptr.image_over_buffer.use_host_ptr*"},
      {image_view, "image views", "explore.each_write.buffer.*_to_image.*"}};
  return hazards;
}

// Where a wait gets round the hazard, it throws as for a race.
bool Model::meets(Hazard hazard, const Step& step) const {
  static const Object none{.kind = &host_kind};
  const auto named = [&](Id id) -> const Object& { return objects_.contains(id) ? objects_.at(id) : none; };
  const Object& memory = named(step.memory);
  const Object& source = named(step.source);
  const auto lists = [&](auto fits) {
    return std::any_of(step.list.begin(), step.list.end(), [&](Id id) { return fits(named(id)); });
  };
  const auto of_usm = [](const Object& each) { return is_usm(each.kind); };
  const bool allocates_at_once = step.op == Op::alloc && step.kind != nullptr && threads_ > 1;
  switch (hazard) {
    case Hazard::late_write:
      return false;  // See Features::avoid.
    case Hazard::early_source:
      if (const Object& from = step.op == Op::check ? memory : source;
          from.kind->has(trait::system) && (step.op == Op::check || step.op == Op::copy))
        on_host({from.extent});
      return false;
    case Hazard::join_behind_barrier:
      return step.op == Op::barrier && step.queue == out_of_order_queue;
    case Hazard::rectangle_of_sub_buffer:
      return step.op == Op::rect && is_buffer(memory.kind) && is_buffer(source.kind) &&
             (memory.sub_buffer || source.sub_buffer);
    case Hazard::rectangle_at_end: {
      const auto near_end = [&](const Object& each, const Box& box) {
        return is_buffer(each.kind) && box.start + step.slices * box.slice_pitch >= each.size();
      };
      return step.op == Op::rect && (near_end(memory, target_box(step)) || near_end(source, source_box(step)));
    }
    case Hazard::inner_svm_map:
      return step.op == Op::map && is_svm(memory.kind) && step.offset != 0;
    case Hazard::usm_list:
      return step.op == Op::declare && lists(of_usm);
    case Hazard::usm_migration:
      return step.op == Op::migrate && lists(of_usm);
    case Hazard::usm_on_threads:
      return allocates_at_once && is_usm(step.kind);
    case Hazard::svm_on_threads:
      return allocates_at_once && is_svm(step.kind);
    case Hazard::unaligned_sub_buffer:
      return step.op == Op::fill && memory.sub_buffer && memory.alignment < largest_type;
    case Hazard::sub_buffer_in_use:
      if (step.op == Op::free && memory.sub_buffer) on_host({memory.extent, true});
      return false;
    case Hazard::sub_buffer_migration:
      return step.op == Op::migrate && lists([](const Object& each) { return each.sub_buffer; });
    case Hazard::two_devices:
      return step.op == Op::map && has_two_devices();
    case Hazard::enqueued_free:
      return step.op == Op::hand_over || step.mode == Mode::enqueued;
    case Hazard::pointer_then_buffer:
      // Even kernel objects get buffers, and odd ones pointers. No source is a NULL buffer.
      return (step.op == Op::mix || step.op == Op::records || step.op == Op::atomic) &&
             (is_buffer(memory.kind) != (step.kernel % 2 == 0) ||
              (step.op == Op::mix && (step.source == 0 || is_buffer(source.kind)) != (step.kernel % 2 == 0)));
    case Hazard::slice_pitch:
      return step.op == Op::image && step.slice_pitch != 0;
    case Hazard::image_view:
      return step.mode == Mode::image;
    case Hazard::image_over_host_memory:
      return step.mode == Mode::image && memory.kind->has(trait::host_ptr);
  }
  return false;
}

}  // namespace svmcheck::explore
