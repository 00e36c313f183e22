// The witnesses of bugs/*_held_out_4.cpp, in the order of the catalogue.
#include <array>
#include <atomic>
#include <cstring>
#include <vector>

#include "tests/layers/faulty/witnesses/bench.hpp"
#include "tests/layers/faulty/witnesses/shared.hpp"

namespace witness::held_out_4 {
namespace {

void fill_pairs(Bench& b, Memory& m, Range range, std::array<cl_uint, 2> pair) {
  must(clEnqueueFillBuffer(b.queue, m.handle, pair.data(), sizeof pair, range.offset, range.size, 0, nullptr, nullptr));
  for (size_t i = 0; i < range.size; i += sizeof pair) std::memcpy(m.expected(range) + i, pair.data(), sizeof pair);
}

void upload_arena_grows_empty(Bench& b) {
  constexpr size_t piece = 32 * KiB;
  Memory& m = b.buffer(10 * piece);
  for (size_t offset = 0; offset < m.size; offset += piece) b.write(m, {offset, piece});
  b.check(m);
}

void adjoining_fills_joined_by_first_word(Bench& b) {
  Memory& m = b.buffer(page);
  fill_pairs(b, m, {0, 256}, {1, 2});
  fill_pairs(b, m, {256, 256}, {1, 3});
  b.check(m);
}

void pattern_slots_wrap_unfenced(Bench& b) {
  Memory& m = b.buffer(page);
  for (cl_uint i = 0; i < 17; ++i) fill_pairs(b, m, {i * 128, 64}, {i, i + 1});
  b.check(m);
}

void download_finds_upload_pin(Bench& b) {
  Memory &first = b.buffer(MiB), &second = b.buffer(MiB);
  unsigned char* host = host_block(MiB);
  b.write(first, {}, true, host);
  b.read(second, {}, host, true);
  expect(std::memcmp(host, second.expected({}), MiB) == 0, "wrong data");
}

void packing_plan_keeps_host_pitch(Bench& b) {
  Memory& m = b.buffer(page);
  m.pitch = 256;
  b.write(m, {0, 64, 0, 4}, true);
  b.write(m, {0, 64, 4, 4}, true, nullptr, 128);
  b.check(m);
}

void unaligned_heads_share_a_slot(Bench& b) {
  constexpr size_t size = 128 * KiB;
  Memory &first = b.buffer(size), &second = b.buffer(size);
  b.write(first, {}, false, host_block(size + 16) + 16);
  b.write(second, {}, false, host_block(size + 16) + 16);
  b.check(first);
}

void read_ahead_outlasts_fill(Bench& b) {
  Memory& m = b.buffer(page);
  b.check(m, {0, 64});
  b.fill(m, {}, 5);
  b.check(m, {512, 64});
}

void texels_outlast_copy_to_buffer(Bench& b) {
  Memory& m = b.buffer(page);
  Memory& image = b.image_over(m);
  b.check_by_kernel(image);
  b.copy(b.buffer(page), m);
  b.check_by_kernel(image);
}

void svm_shadow_outlasts_buffer_write(Bench& b) {
  Memory& m = b.svm(page);
  Memory& alias = b.buffer_over(m);
  b.check_by_map(m);
  b.bump(alias);
  b.finish();
  b.check_by_map(m);
}

void cleared_mark_outlasts_indirect_write(Bench& b) {
  Memory& m = b.svm(page);
  b.fill(m, {}, 0);
  b.launch(b.bumper_by_list(m));
  b.fill(m, {}, 0);
  b.check(m);
}

void dirty_extent_slides_down(Bench& b) {
  Memory& m = b.host_buffer(page);
  b.write(m, {2048, 256});
  b.write(m, {0, 256});
  b.check_by_map(m);
}

void closing_read_map_cancels_write_back(Bench& b) {
  Memory& m = b.buffer(2 * page);
  const Mapped reading = b.map(m, CL_MAP_READ, {0, page});
  b.write_by_map(m, {page, page});
  b.unmap(reading);
  b.check(m);
}

void surface_matched_by_parent_and_size(Bench& b) {
  Memory& m = b.buffer(2 * page);
  Kernel& kernel = b.bumper(b.sub_buffer(m, 0, page));
  b.launch(kernel);
  b.set(kernel, 0, b.sub_buffer(m, page, page));
  b.launch(kernel);
  b.check(m);
}

void one_dirty_mask_for_all_queues(Bench& b) {
  Memory &first = b.buffer(page), &second = b.buffer(page);
  cl_command_queue home = b.queue;
  Kernel& kernel = b.bumper(first);
  b.launch(kernel);
  b.finish();
  b.set(kernel, 0, second);
  b.new_queue();
  b.launch(kernel);
  b.finish();
  b.queue = home;
  b.launch(kernel);
  b.check(second);
}

void recycled_block_stays_write_protected(Bench& b) {
  Memory& input = b.buffer(4 * page, CL_MEM_READ_ONLY);
  b.check_by_kernel(input);
  b.release(input);
  Memory& heir = b.buffer(4 * page);
  b.bump(heir);
  b.check(heir);
}

void list_matched_by_length_and_head(Bench& b) {
  Memory &head = b.svm(page), &first = b.svm(page), &second = b.svm(page);
  Kernel& kernel = b.kernel("bump_at");
  for (Memory* m : {&first, &second}) {
    b.set(kernel, 0, *m);
    b.declare(kernel, {&head, m});
    b.launch(kernel);
    b.check(*m);
  }
}

void undefined_mark_outlasts_partial_write(Bench& b) {
  Memory& m = b.buffer(2 * page);
  b.migrate(m, CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
  b.write(m, {0, page});
  b.migrate(m, 0);
  b.check(m, {0, page});
}

void indirect_pack_checked_by_count(Bench& b) {
  Kernel& kernel = b.kernel("bump_at");
  const cl_bool yes = CL_TRUE;
  must(clSetKernelExecInfo(kernel.handle, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, sizeof yes, &yes));
  for (int round = 0; round < 2; ++round) {
    Memory& m = b.usm(Usm::device, page);
    b.set(kernel, 0, m);
    b.launch(kernel);
    b.check(m);
    b.release(m);
  }
}

void dying_queue_unbinds_shared_memory(Bench& b) {
  Memory& m = b.buffer(page);
  cl_command_queue home = b.queue;
  b.bump(m);
  b.finish();
  cl_command_queue guest = b.new_queue();
  b.bump(m);
  b.finish();
  b.release(guest);
  b.queue = home;
  b.bump(m);
  b.check(m);
}

void released_alias_evicts_parent(Bench& b) {
  Memory& m = b.buffer(2 * page);
  Memory& part = b.sub_buffer(m, page, page);
  Kernel& kernel = b.bumper(m);
  b.launch(kernel);
  b.bump(part);
  b.finish();
  b.release(part);
  b.launch(kernel);
  b.check(m);
}

void dying_context_purges_all_lists(Bench& b) {
  Memory& m = b.svm(page);
  Kernel& kernel = b.bumper_by_list(m);
  b.launch(kernel);
  b.check(m);
  Bench().svm(page);
  b.launch(kernel);
  b.check(m);
}

// Two writes on the current queue, of which the second is held. A new queue then becomes the current one.
struct HeldWrite {
  explicit HeldWrite(Bench& bench) : b(bench) {
    Memory& other = b.buffer(page);
    early = b.after({}, [&] { b.write(other); });
    held = b.after({gate}, [&] { b.write(source); });
    b.new_queue();
  }

  void expect_copy_to_follow(const std::vector<cl_event>& waits) {
    b.open_late(gate, b.after(waits, [&] { b.copy(source, target); }));
    b.check(target);
  }

  Bench& b;
  Memory &source = b.buffer(page), &target = b.buffer(page);
  cl_event gate = b.user_event(), early = nullptr, held = nullptr;
};

void wait_list_keeps_last_listed(Bench& b) {
  HeldWrite writes(b);
  writes.expect_copy_to_follow({writes.held, writes.early});
}

void join_recorded_at_queue_tail(Bench& b) {
  HeldWrite writes(b);
  must(clEnqueueMarkerWithWaitList(b.queue, 1, &writes.early, nullptr));
  writes.expect_copy_to_follow({writes.held});
}

void second_barrier_folded_away(Bench& b) {
  HeldWrite writes(b);
  must(clEnqueueBarrierWithWaitList(b.queue, 1, &writes.early, nullptr));
  must(clEnqueueBarrierWithWaitList(b.queue, 1, &writes.held, nullptr));
  writes.expect_copy_to_follow({});
}

void inline_copy_checks_own_queue_only(Bench& b) {
  Memory &source = b.svm(256, CL_MEM_SVM_FINE_GRAIN_BUFFER), &target = b.svm(256);
  cl_event gate = b.user_event();
  cl_event filled = b.after({gate}, [&] { b.fill(source, {}, 9); });
  b.new_queue();
  b.after({filled}, [&] { b.copy(source, target); });
  must(clSetUserEventStatus(gate, CL_COMPLETE));
  b.check(target);
}

void release_fenced_on_last_queue_only(Bench& b) {
  Memory &source = b.buffer(page), &slow = b.buffer(page), &fast = b.buffer(page);
  cl_event gate = b.user_event();
  cl_event held = b.after({gate}, [&] { b.copy(source, slow); });
  b.new_queue();
  b.copy(source, fast);
  b.finish();
  b.release(source);
  must(clSetUserEventStatus(gate, CL_COMPLETE));
  must(clWaitForEvents(1, &held));
  b.check(slow);
}

void overwritten_fill_dropped_despite_copy(Bench& b) {
  Memory &scratch = b.buffer(page), &kept = b.buffer(page);
  b.fill(scratch, {}, 3);
  b.copy(scratch, kept);
  b.write(scratch);
  b.check(kept);
}

void sibling_write_refreshes_mapped_page(Bench& b) {
  Memory& m = b.buffer(page);
  Memory &low = b.sub_buffer(m, 0, page / 2), &high = b.sub_buffer(m, page / 2, page / 2);
  const Mapped mapped = b.map(low, CL_MAP_WRITE);
  b.scribble(mapped);
  b.write(high, {}, true);
  b.unmap(mapped);
  b.check(low);
}

void undefined_migration_drops_page_mates(Bench& b) {
  Memory &scratch = b.buffer(512), &kept = b.buffer(512);
  b.migrate(scratch, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
  b.check(kept);
}

void svm_unmap_closes_page_mates(Bench& b) {
  Memory &first = b.svm(512), &second = b.svm(512);
  const Mapped mapped = b.map(second, CL_MAP_WRITE);
  b.write_by_map(first);
  b.finish();
  b.scribble(mapped);
  b.unmap(mapped);
  b.check(second);
}

void scrub_at_free_covers_size_class(Bench& b) {
  Memory &freed = b.buffer(600), &kept = b.buffer(600);
  b.bump(freed);
  b.finish();
  b.release(freed);
  b.check(kept);
}

void shared_page_pinned_without_count(Bench& b) {
  constexpr size_t size = page + page / 2;
  unsigned char* host = host_block(2 * size);
  Memory &low = b.buffer_over(host, size), &high = b.buffer_over(host + size, size);
  b.bump(low);
  b.bump(high);
  b.finish();
  b.release(low);
  b.bump(high);
  b.check(high);
}

void engines_write_back_whole_lines(Bench& b) {
  Memory& m = b.svm(page, CL_MEM_SVM_FINE_GRAIN_BUFFER);
  cl_event first = b.after({}, [&] { b.write(m, {0, 1000}); });
  b.new_queue();
  b.write(m, {1000, 1000});
  b.finish();
  must(clWaitForEvents(1, &first));
  b.check(m);
}

void clone_never_releases_inherited_arguments(Bench& b) {
  Memory& m = b.buffer(page);
  Kernel& original = b.bumper(m);
  Kernel& clone = b.clone(original);
  b.launch(clone);
  b.finish();
  b.expect_destroyed(m, [&] {
    b.release(clone);
    b.release(original);
  });
}

void dying_queue_abandons_last_batch(Bench& b) {
  Memory& m = b.buffer(page);
  b.fill(m, {}, 1);
  b.release(b.queue);
  b.expect_destroyed(m);
}

void cached_built_in_holds_its_context(Bench&) {
  expect_context_destroyed([](Bench& own) {
    Memory &from = own.buffer(page), &to = own.buffer(page);
    const size_t corner[3] = {}, region[] = {64, 4, 1};
    must(clEnqueueCopyBufferRect(own.queue, from.handle, to.handle, corner, corner, region, 128, 0, 256, 0, 0, nullptr,
                                 nullptr));
    own.finish();
  });
}

void listed_allocation_stranded_at_free(Bench& b) {
  Kernel& kernel = b.bumper(b.buffer(64));
  expect_no_growth([&] {
    Memory listed{Memory::svm, nullptr, static_cast<unsigned char*>(clSVMAlloc(b.context, 0, MiB, 0))};
    b.declare(kernel, {&listed});
    b.launch(kernel);
    b.finish();
    b.release(listed);
  });
}

void first_child_gone_drops_parent(Bench& b) {
  static std::atomic<bool> destroyed;
  destroyed = false;
  Memory& m = b.buffer(2 * page);
  Memory &gone = b.sub_buffer(m, 0, page), &kept = b.sub_buffer(m, page, page);
  must(clSetMemObjectDestructorCallback(
      m.handle, [](cl_mem, void*) { destroyed = true; }, nullptr));
  b.release(gone);
  b.release(m);
  b.check(kept);
  expect(!destroyed, "a buffer was destroyed before its sub-buffer");
}

constexpr Witness all[] = {
    {"upload_arena_grows_empty", upload_arena_grows_empty},
    {"adjoining_fills_joined_by_first_word", adjoining_fills_joined_by_first_word},
    {"pattern_slots_wrap_unfenced", pattern_slots_wrap_unfenced},
    {"download_finds_upload_pin", download_finds_upload_pin},
    {"packing_plan_keeps_host_pitch", packing_plan_keeps_host_pitch},
    {"unaligned_heads_share_a_slot", unaligned_heads_share_a_slot},
    {"read_ahead_outlasts_fill", read_ahead_outlasts_fill},
    {"texels_outlast_copy_to_buffer", texels_outlast_copy_to_buffer},
    {"svm_shadow_outlasts_buffer_write", svm_shadow_outlasts_buffer_write},
    {"cleared_mark_outlasts_indirect_write", cleared_mark_outlasts_indirect_write},
    {"dirty_extent_slides_down", dirty_extent_slides_down},
    {"closing_read_map_cancels_write_back", closing_read_map_cancels_write_back},
    {"surface_matched_by_parent_and_size", surface_matched_by_parent_and_size},
    {"one_dirty_mask_for_all_queues", one_dirty_mask_for_all_queues},
    {"clone_drops_dirty_mask", shared::clone_after_a_new_argument},
    {"binding_hash_ignores_order", shared::swap_arguments},
    {"recycled_block_stays_write_protected", recycled_block_stays_write_protected},
    {"map_record_found_by_offset", shared::map_again_with_more},
    {"list_matched_by_length_and_head", list_matched_by_length_and_head},
    {"undefined_mark_outlasts_partial_write", undefined_mark_outlasts_partial_write},
    {"indirect_pack_checked_by_count", indirect_pack_checked_by_count},
    {"dying_queue_unbinds_shared_memory", dying_queue_unbinds_shared_memory},
    {"released_alias_evicts_parent", released_alias_evicts_parent},
    {"dying_context_purges_all_lists", dying_context_purges_all_lists},
    {"wait_list_keeps_last_listed", wait_list_keeps_last_listed},
    {"join_recorded_at_queue_tail", join_recorded_at_queue_tail},
    {"second_barrier_folded_away", second_barrier_folded_away},
    {"inline_copy_checks_own_queue_only", inline_copy_checks_own_queue_only},
    {"release_fenced_on_last_queue_only", release_fenced_on_last_queue_only},
    {"overwritten_fill_dropped_despite_copy", overwritten_fill_dropped_despite_copy},
    {"sibling_write_refreshes_mapped_page", sibling_write_refreshes_mapped_page},
    {"undefined_migration_drops_page_mates", undefined_migration_drops_page_mates},
    {"svm_unmap_closes_page_mates", svm_unmap_closes_page_mates},
    {"scrub_at_free_covers_size_class", scrub_at_free_covers_size_class},
    {"shared_page_pinned_without_count", shared_page_pinned_without_count},
    {"engines_write_back_whole_lines", engines_write_back_whole_lines},
    {"only_last_unmap_releases", shared::die_after_nested_maps},
    {"clone_never_releases_inherited_arguments", clone_never_releases_inherited_arguments},
    {"dying_queue_abandons_last_batch", dying_queue_abandons_last_batch},
    {"cached_built_in_holds_its_context", cached_built_in_holds_its_context},
    {"listed_allocation_stranded_at_free", listed_allocation_stranded_at_free},
    {"first_child_gone_drops_parent", first_child_gone_drops_parent},
};

}  // namespace
}  // namespace witness::held_out_4

std::span<const witness::Witness> witness::held_out_4_witnesses() { return held_out_4::all; }
