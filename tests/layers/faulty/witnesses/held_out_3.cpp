// The witnesses of bugs/*_held_out_3.cpp, in the order of the catalogue.
#include <atomic>
#include <cstring>
#include <utility>
#include <vector>

#include "tests/layers/faulty/witnesses/bench.hpp"
#include "tests/layers/faulty/witnesses/shared.hpp"

namespace witness::held_out_3 {
namespace {

void launch_copy(Bench& b, Kernel& copier, Memory& from, Memory& to) {
  b.set(copier, 0, from);
  b.set(copier, 1, to);
  b.launch(copier);
}

void pin_found_by_start_is_too_short(Bench& b) {
  Memory &small = b.buffer(256 * KiB), &large = b.buffer(512 * KiB);
  const unsigned char* host = host_block(large.size);
  b.write(small, {}, false, host);
  b.write(large, {}, false, host);
  b.check(large);
}

void tight_rows_hide_slice_pitch(Bench& b) {
  constexpr size_t row = 64, slice = 4 * row, pitch = slice + row;
  Memory& m = b.buffer(page);
  b.bump(m);
  const unsigned char* host = host_block(2 * slice);
  const size_t corner[3] = {}, region[] = {row, 4, 2};
  must(clEnqueueWriteBufferRect(b.queue, m.handle, CL_TRUE, corner, corner, region, row, pitch, 0, 0, host, 0, nullptr,
                                nullptr));
  std::memcpy(m.expected({0}), host, slice);
  std::memcpy(m.expected({pitch}), host + slice, slice);
  b.check(m);
}

void joined_packets_keep_padding(Bench& b) {
  Memory& m = b.buffer(page);
  b.write(m, {0, 10});
  b.write(m, {10, 20});
  b.check(m);
}

void regrown_staging_drops_queued_write(Bench& b) {
  Memory &small = b.buffer(page), &large = b.buffer(MiB);
  b.write(small);
  b.write(large);
  b.check(small);
}

void pattern_slots_are_lapped(Bench& b) {
  constexpr size_t pattern_size = 16;
  Memory& m = b.buffer(page);
  for (size_t at = 0; at < 20 * pattern_size; at += pattern_size) {
    scramble(m.expected({at}), pattern_size);
    must(clEnqueueFillBuffer(b.queue, m.handle, m.expected({at}), pattern_size, at, pattern_size, 0, nullptr, nullptr));
  }
  b.check(m);
}

void later_chunks_forget_host_pitch(Bench& b) {
  Memory& m = b.buffer(512 * KiB);
  m.pitch = KiB;
  b.write(m, {0, KiB, 0, 512}, true, nullptr, KiB + 64);
  b.check(m);
}

void dirty_range_grows_upwards_only(Bench& b) {
  Memory& m = b.buffer(2 * page);
  b.check_by_map(m);
  b.write(m, {page, 256});
  b.write(m, {0, 256});
  b.check_by_map(m);
}

void partial_map_calls_host_pointer_fresh(Bench& b) {
  Memory& m = b.host_buffer(2 * page);
  b.bump(m);
  b.check_by_map(m, {0, page});
  b.check_by_map(m, {page, page});
}

void image_write_dirties_pixels_as_bytes(Bench& b) {
  Memory& m = b.buffer(page);
  Memory& image = b.image_over(m);
  b.check_by_map(m);
  b.write(image, {}, true);
  b.check_by_map(m);
}

void repeated_fill_misses_alias_write(Bench& b) {
  Memory& m = b.buffer(2 * page);
  b.fill(m, {}, 7);
  b.bump(b.sub_buffer(m, page, page));
  b.fill(m, {}, 7);
  b.check(m);
}

void undefined_mark_outlives_write_map(Bench& b) {
  Memory& m = b.buffer(page);
  b.migrate(m, CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
  b.write_by_map(m, {}, CL_MAP_WRITE_INVALIDATE_REGION);
  b.check_by_kernel(m);
}

void surface_key_lacks_origin(Bench& b) {
  Memory& parent = b.buffer(2 * page);
  Kernel& k = b.bumper(b.sub_buffer(parent, 0, page));
  b.launch(k);
  b.set(k, 0, b.sub_buffer(parent, page, page));
  b.launch(k);
  b.check(parent);
}

void untouched_clone_follows_original(Bench& b) {
  Memory& m = b.buffer(page);
  Kernel& original = b.bumper(m);
  Kernel& clone = b.clone(original);
  b.set(original, 0, b.buffer(page));
  b.launch(clone);
  b.check(m);
}

void last_lookup_outlives_free(Bench& b) {
  b.release(b.svm(5 * page));
  b.check(b.svm(8 * page));
}

void recycled_block_stays_with_device(Bench& b) {
  Memory& output = b.buffer(3 * page);
  b.release(output);
  cl_int status = CL_SUCCESS;
  output.handle = clCreateBuffer(b.context, CL_MEM_READ_WRITE, output.size, nullptr, &status);
  must(status);
  b.write(output);
  b.bump(output);
  b.finish();
  b.release(output);
  b.check(b.buffer(3 * page));
}

void launch_hash_ignores_argument_order(Bench& b) {
  Memory &ping = b.buffer(page), &pong = b.buffer(page);
  Kernel& k = b.kernel("copy");
  launch_copy(b, k, ping, pong);
  b.write(pong);
  launch_copy(b, k, pong, ping);
  b.check(ping);
}

void list_compared_by_length_and_head(Bench& b) {
  Memory &head = b.svm(page), &first = b.svm(page), &second = b.svm(page);
  Kernel& k = b.kernel("bump_at");
  for (Memory* m : {&first, &second}) {
    b.declare(k, {&head, m});
    b.set(k, 0, *m);
    b.launch(k);
    b.check(*m);
  }
}

void full_batch_splits_a_launch(Bench& b) {
  std::vector<Memory*> all(65);
  for (Memory*& m : all) m = &b.buffer(256);
  b.bump(*all[0]);
  Kernel& k = b.kernel("copy");
  for (size_t i = 1; i < all.size(); i += 2) launch_copy(b, k, *all[i], *all[i + 1]);
  b.check(*all.back());
}

void later_evictions_skip_write_back(Bench& b) {
  Memory& m = b.buffer(page);
  for (int round = 0; round < 2; ++round) {
    b.bump(m);
    for (int i = 0; i < 2; ++i) {
      cl_int status = CL_SUCCESS;
      cl_mem large = clCreateBuffer(b.context, 0, 32 * MiB, nullptr, &status);
      must(status);
      const cl_uint pattern = 1;
      must(clEnqueueFillBuffer(b.queue, large, &pattern, sizeof pattern, 0, 32 * MiB, 0, nullptr, nullptr));
      b.finish();
      must(clReleaseMemObject(large));
    }
  }
  b.check(m);
}

void indirect_set_goes_by_count(Bench& b) {
  Kernel& k = b.kernel("bump_at");
  const cl_bool yes = CL_TRUE;
  must(clSetKernelExecInfo(k.handle, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, sizeof yes, &yes));
  for (int round = 0; round < 2; ++round) {
    Memory& m = b.usm(Usm::device, page);
    b.set(k, 0, m);
    b.launch(k);
    b.check(m);
    b.release(m);
  }
}

void dying_context_unbinds_all_lists(Bench& b) {
  Memory& m = b.svm(page);
  Kernel& k = b.kernel("bump_at");
  b.declare(k, {&m});
  b.set(k, 0, m);
  b.launch(k);
  b.finish();
  {
    Bench other;
    other.bump(other.buffer(page));
  }
  b.launch(k);
  b.check(m);
}

void relaunch_leaves_memory_on_host(Bench& b) {
  Memory& m = b.buffer(page);
  Kernel& k = b.bumper(m);
  b.launch(k);
  b.migrate(m, CL_MIGRATE_MEM_OBJECT_HOST);
  b.launch(k);
  b.check(m);
}

void one_stamp_for_all_other_queues(Bench& b) {
  Memory &from = b.buffer(page), &to = b.buffer(page), &other = b.buffer(page);
  cl_event gate = b.user_event();
  cl_event older = b.after({gate}, [&] { b.fill(from, {}, 7); });
  b.new_queue();
  cl_event younger = b.after({}, [&] { b.fill(other, {}, 8); });
  b.new_queue();
  b.after({younger}, [&] { b.fill(other, {}, 9); });
  b.open_late(gate, b.after({older}, [&] { b.copy(from, to); }));
  b.check(to);
}

void barrier_behind_barrier_loses_waits(Bench& b) {
  Memory &from = b.buffer(page), &to = b.buffer(page);
  cl_event gate = b.user_event();
  cl_event filled = b.after({gate}, [&] { b.fill(from, {}, 7); });
  b.new_queue();
  must(clEnqueueBarrierWithWaitList(b.queue, 0, nullptr, nullptr));
  must(clEnqueueBarrierWithWaitList(b.queue, 1, &filled, nullptr));
  b.open_late(gate, b.after({}, [&] { b.copy(from, to); }));
  b.check(to);
}

void idle_queue_frees_at_once(Bench& b) {
  Memory &from = b.svm(page), &to = b.svm(page);
  cl_event gate = b.user_event();
  cl_event copied = b.after({gate}, [&] { b.copy(from, to); });
  b.new_queue();
  void* doomed = std::exchange(from.pointer, nullptr);
  must(clEnqueueSVMFree(b.queue, 1, &doomed, nullptr, nullptr, 1, &copied, nullptr));
  must(clSetUserEventStatus(gate, CL_COMPLETE));
  b.finish();
  b.check(to);
}

void small_read_overtakes_alias_write(Bench& b) {
  Memory& parent = b.buffer(2 * page);
  b.bump(b.sub_buffer(parent, page, page));
  b.check(parent, {page, 256});
}

void queued_copy_does_not_hold_source(Bench& b) {
  Memory &from = b.buffer(page), &to = b.buffer(page);
  b.copy(from, to);
  b.release(from);
  b.buffer(page);
  b.check(to);
}

void read_map_cancels_queued_write_back(Bench& b) {
  Memory& m = b.buffer(page);
  b.write_by_map(m);
  b.check_by_map(m);
  b.check_by_kernel(m);
}

void copies_in_a_row_fight_over_a_line(Bench& b) {
  Memory &from = b.buffer(page), &to = b.buffer(page);
  b.copy(from, {0, 100}, to, {0, 100});
  b.copy(from, {512, 100}, to, {100, 100});
  b.check(to);
}

void siblings_in_two_queues_fight_over_a_page(Bench& b) {
  Memory& parent = b.buffer(page);
  Memory &low = b.sub_buffer(parent, 0, page / 2), &high = b.sub_buffer(parent, page / 2, page / 2);
  cl_event first = b.after({}, [&] { b.bump(low); });
  b.new_queue();
  b.after({first}, [&] { b.bump(high); });
  b.finish();
  b.check(parent);
}

void unmap_closes_all_maps_in_the_page(Bench& b) {
  Memory &one = b.svm(256), &other = b.svm(256);
  const Mapped open = b.map(other, CL_MAP_WRITE);
  b.write_by_map(one);
  b.scribble(open);
  b.unmap(open);
  b.check(other);
}

void scrub_runs_into_next_block(Bench& b) {
  Memory &freed = b.buffer(600), &next = b.buffer(600);
  b.bump(freed);
  b.finish();
  b.release(freed);
  b.check(next);
}

void line_padding_undoes_host_store(Bench& b) {
  Memory& m = b.svm(page, CL_MEM_SVM_FINE_GRAIN_BUFFER);
  b.bump(m);
  b.finish();
  cl_event gate = b.user_event();
  b.after({gate}, [&] { b.fill(m, {0, 40}, 7); });
  b.scribble({&m, {40, 24}, m.pointer + 40, 0});
  must(clSetUserEventStatus(gate, CL_COMPLETE));
  b.check(m);
}

void pointer_argument_strands_bound_buffer(Bench& b) {
  Memory& m = b.buffer(page);
  Kernel& k = b.bumper(m);
  b.launch(k);
  b.finish();
  b.set(k, 0, b.svm(page));
  b.expect_destroyed(m, [&] { b.release(k); });
}

// An image, since on PoCL the layer's own snapshot of a buffer holds it until the snapshot has been taken.
void failed_command_keeps_its_objects(Bench& b) {
  Memory& m = b.host_image(256, 16, 256);
  cl_command_queue doomed = b.queue;
  cl_int status = CL_SUCCESS;
  cl_event gate = clCreateUserEvent(b.context, &status), filled = nullptr;
  must(status);
  const cl_uint colour[4] = {};
  const size_t corner[3] = {}, region[] = {4, 4, 1};
  must(clEnqueueFillImage(doomed, m.handle, colour, corner, region, 1, &gate, &filled));
  must(clSetUserEventStatus(gate, -1));
  expect(clWaitForEvents(1, &filled) != CL_SUCCESS, "the fill did not fail");
  must(clReleaseEvent(filled));
  must(clReleaseEvent(gate));
  b.release(doomed);
  b.expect_destroyed(m);
}

void destructor_waits_for_latest_use_only(Bench& b) {
  static std::atomic<bool> destroyed;
  destroyed = false;
  Memory &from = b.buffer(page), &to = b.buffer(page);
  must(clSetMemObjectDestructorCallback(
      from.handle, [](cl_mem, void*) { destroyed = true; }, nullptr));
  cl_event gate = b.user_event();
  cl_event copied = b.after({gate}, [&] { b.copy(from, to); });
  b.new_queue();
  b.check(from);
  b.release(from);
  expect(!destroyed, "the buffer was destroyed under a pending copy");
  b.open_late(gate, copied);
  b.check(to);
}

void free_of_listed_allocation_is_never_reaped(Bench& b) {
  Kernel& k = b.bumper(b.buffer(page));
  expect_no_growth([&] {
    void* listed = clSVMAlloc(b.context, 0, MiB, 0);
    if (listed == nullptr) must(CL_OUT_OF_RESOURCES);
    must(clSetKernelExecInfo(k.handle, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof listed, &listed));
    b.launch(k);
    b.finish();
    clSVMFree(b.context, listed);
  });
  b.release(k);
}

constexpr Witness all[] = {
    {"pin_found_by_start_is_too_short", pin_found_by_start_is_too_short},
    {"tight_rows_hide_slice_pitch", tight_rows_hide_slice_pitch},
    {"joined_packets_keep_padding", joined_packets_keep_padding},
    {"regrown_staging_drops_queued_write", regrown_staging_drops_queued_write},
    {"pattern_slots_are_lapped", pattern_slots_are_lapped},
    {"later_chunks_forget_host_pitch", later_chunks_forget_host_pitch},
    {"dirty_range_grows_upwards_only", dirty_range_grows_upwards_only},
    {"partial_map_calls_host_pointer_fresh", partial_map_calls_host_pointer_fresh},
    {"overlapping_sibling_is_not_told", shared::write_between_overlapping_siblings},
    {"image_write_dirties_pixels_as_bytes", image_write_dirties_pixels_as_bytes},
    {"repeated_fill_misses_alias_write", repeated_fill_misses_alias_write},
    {"undefined_mark_outlives_write_map", undefined_mark_outlives_write_map},
    {"surface_key_lacks_origin", surface_key_lacks_origin},
    {"untouched_clone_follows_original", untouched_clone_follows_original},
    {"last_lookup_outlives_free", last_lookup_outlives_free},
    {"recycled_block_stays_with_device", recycled_block_stays_with_device},
    {"launch_hash_ignores_argument_order", launch_hash_ignores_argument_order},
    {"list_compared_by_length_and_head", list_compared_by_length_and_head},
    {"first_queue_takes_binding_along", shared::launch_after_first_queue_is_gone},
    {"full_batch_splits_a_launch", full_batch_splits_a_launch},
    {"later_evictions_skip_write_back", later_evictions_skip_write_back},
    {"indirect_set_goes_by_count", indirect_set_goes_by_count},
    {"dying_context_unbinds_all_lists", dying_context_unbinds_all_lists},
    {"relaunch_leaves_memory_on_host", relaunch_leaves_memory_on_host},
    {"one_stamp_for_all_other_queues", one_stamp_for_all_other_queues},
    {"barrier_behind_barrier_loses_waits", barrier_behind_barrier_loses_waits},
    {"idle_queue_frees_at_once", idle_queue_frees_at_once},
    {"small_read_overtakes_alias_write", small_read_overtakes_alias_write},
    {"queued_copy_does_not_hold_source", queued_copy_does_not_hold_source},
    {"read_map_cancels_queued_write_back", read_map_cancels_queued_write_back},
    {"copies_in_a_row_fight_over_a_line", copies_in_a_row_fight_over_a_line},
    {"siblings_in_two_queues_fight_over_a_page", siblings_in_two_queues_fight_over_a_page},
    {"release_unpins_page_of_other_buffer", shared::release_a_page_mate},
    {"unmap_closes_all_maps_in_the_page", unmap_closes_all_maps_in_the_page},
    {"scrub_runs_into_next_block", scrub_runs_into_next_block},
    {"line_padding_undoes_host_store", line_padding_undoes_host_store},
    {"nested_maps_give_back_one_reference", shared::die_after_nested_maps},
    {"pointer_argument_strands_bound_buffer", pointer_argument_strands_bound_buffer},
    {"failed_command_keeps_its_objects", failed_command_keeps_its_objects},
    {"busy_queue_release_strands_context", shared::release_a_busy_queue},
    {"destructor_waits_for_latest_use_only", destructor_waits_for_latest_use_only},
    {"free_of_listed_allocation_is_never_reaped", free_of_listed_allocation_is_never_reaped},
};

}  // namespace
}  // namespace witness::held_out_3

std::span<const witness::Witness> witness::held_out_3_witnesses() { return held_out_3::all; }
