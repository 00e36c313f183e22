// The witnesses of the ninth held-out set.
#include <algorithm>
#include <cstdint>

#include "tests/layers/faulty/witnesses/bench.hpp"

namespace witness::held_out_9 {
namespace {

void fill_with(Bench& b, Memory& buffer, const Range& range, const Bytes& pattern) {
  for (size_t i = 0; i < range.size; ++i) buffer.expected(range)[i] = pattern[i % pattern.size()];
  must(clEnqueueFillBuffer(b.queue, buffer.handle, pattern.data(), pattern.size(), range.offset, range.size, 0, nullptr,
                           nullptr));
}

void expect_holds(const unsigned char* host, const Memory& memory) {
  expect(std::equal(host, host + memory.size, memory.expected({})), "wrong data");
}

void later_bands_step_by_tight_rows(Bench& b) {
  Memory& m = b.buffer(512 * KiB);
  m.pitch = KiB;
  b.write(m, {0, KiB, 0, 512}, false, nullptr, KiB + 64);
  b.check(m);
}

void wide_pattern_slots_are_lapped(Bench& b) {
  Memory& m = b.buffer(page);
  for (size_t i = 0; i < 17; ++i) fill_with(b, m, {i * 64, 64}, Bytes(8, i + 1));
  b.check(m);
}

void read_ahead_misses_other_queues(Bench& b) {
  Memory& m = b.buffer(page);
  cl_command_queue reader = b.queue;
  b.check(m, {0, 64});
  b.check(m, {64, 64});
  b.new_queue();
  b.write(m);
  b.finish();
  b.queue = reader;
  b.check(m, {128, 64});
}

void inline_write_appended_across_sub_buffers(Bench& b) {
  Memory& m = b.buffer(2 * page);
  Memory& low = b.sub_buffer(m, 0, page);
  Memory& high = b.sub_buffer(m, page, page);
  b.write(low, {0, 64});
  b.write(high, {64, 64});
  b.check(high);
}

void leading_zero_word_takes_fast_clear(Bench& b) {
  Memory& m = b.buffer(64 * KiB);
  Bytes pattern(16);
  pattern.back() = 1;
  fill_with(b, m, {0, m.size}, pattern);
  b.check(m);
}

void download_reuses_read_only_pin(Bench& b) {
  Memory& m = b.buffer(MiB);
  unsigned char* host = host_block(MiB);
  b.write(m, {}, true, host);
  b.write(m, {}, true, host);
  b.fill(m, {}, 3);
  b.read(m, {}, host, true);
  expect_holds(host, m);
}

void nested_write_cuts_dirty_range(Bench& b) {
  Memory& m = b.buffer(page);
  b.check_by_map(m);
  b.write(m);
  b.fill(m, {64, 64}, 1);
  b.check_by_map(m);
}

void read_only_alias_speaks_for_launch(Bench& b) {
  Memory& m = b.buffer(2 * page);
  const cl_buffer_region region{0, page};
  cl_int status = CL_SUCCESS;
  Memory input{Memory::buffer,
               clCreateSubBuffer(m.handle, CL_MEM_READ_ONLY, CL_BUFFER_CREATE_TYPE_REGION, &region, &status),
               nullptr,
               m.record,
               0,
               page};
  must(status);
  Memory& output = b.sub_buffer(m, page, page);
  b.check_by_map(output);
  Kernel& k = b.kernel("copy");
  b.set(k, 0, input);
  b.set(k, 1, output);
  b.launch(k);
  b.check_by_map(output);
  b.finish();
  b.release(k);
  b.release(input);
}

void migrated_sub_buffer_cleans_parent(Bench& b) {
  Memory& m = b.buffer(2 * page);
  Memory& part = b.sub_buffer(m, 0, page);
  b.check_by_map(m);
  b.write(m);
  b.migrate(part, CL_MIGRATE_MEM_OBJECT_HOST);
  b.check_by_map(m);
}

void cleared_mark_survives_indirect_write(Bench& b) {
  Memory& m = b.svm(page);
  b.fill(m, {}, 0);
  b.launch(b.bumper_by_list(m));
  b.fill(m, {}, 0);
  b.check(m);
}

void repeated_copy_overlooks_mapped_target(Bench& b) {
  Memory& from = b.buffer(page);
  Memory& to = b.buffer(page);
  b.copy(from, to);
  b.write_by_map(to);
  b.copy(from, to);
  b.check(to);
}

void rectangle_hull_cancels_upload(Bench& b) {
  Memory& m = b.buffer(page);
  m.pitch = 256;
  b.write_by_map(m, {256, 512});
  b.write(m, {0, 64, 0, 16});
  b.check(m);
}

void warm_encoding_keyed_by_page(Bench& b) {
  Memory& m = b.svm(2 * page);
  const size_t start = -reinterpret_cast<uintptr_t>(m.pointer) % page;
  Memory first{Memory::svm, nullptr, m.pointer + start, m.record, start, 128};
  Memory second{Memory::svm, nullptr, first.pointer + 128, m.record, start + 128, 128};
  Kernel& k = b.bumper(first);
  b.launch(k);
  b.launch(k);
  b.set(k, 0, second);
  b.launch(k);
  b.check(m);
}

void warm_encoding_keyed_by_sum(Bench& b) {
  Memory& one = b.buffer(page);
  Memory& two = b.buffer(page);
  Kernel& k = b.kernel("copy");
  b.set(k, 0, one);
  b.set(k, 1, two);
  for (int i = 0; i < 3; ++i) b.launch(k);
  b.write(two);
  b.set(k, 0, two);
  b.set(k, 1, one);
  b.launch(k);
  b.check(one);
}

void spare_sub_buffer_matched_on_16_bits(Bench& b) {
  Memory& m = b.buffer(128 * KiB);
  Memory& first = b.sub_buffer(m, 0, page);
  b.bump(first);
  b.finish();
  b.release(first);
  b.check(b.sub_buffer(m, 64 * KiB, page));
}

void recycled_buffer_inherits_current_shadow(Bench& b) {
  Memory& first = b.buffer(page);
  b.check_by_map(first);
  b.finish();
  b.release(first);
  b.check_by_map(b.buffer(page));
}

void pointer_list_compared_by_its_ends(Bench& b) {
  Memory& head = b.svm(page);
  Memory& tail = b.svm(page);
  Kernel& k = b.kernel("bump_at");
  for (int i = 0; i < 2; ++i) {
    Memory& m = b.svm(page);
    b.set(k, 0, m);
    b.declare(k, {&head, &m, &tail});
    b.launch(k);
    b.check(m);
  }
}

void texel_descriptor_cached_on_buffer(Bench& b) {
  Memory& m = b.buffer(2 * page);
  b.check_by_kernel(b.image_over(m, page));
  b.check_by_kernel(b.image_over(m));
}

void residency_block_seam_drops_entry(Bench& b) {
  std::vector<Memory*> list(33);
  for (Memory*& each : list) each = &b.svm(256);
  Kernel& k = b.bumper_by_list(*list.back());
  b.declare(k, list);
  b.launch(k);
  b.check(*list.back());
}

void new_queue_trusts_vacated_slot(Bench& b) {
  Memory& m = b.svm(page);
  Kernel& k = b.bumper_by_list(m);
  b.launch(k);
  b.finish();
  b.release(b.queue);
  b.new_queue();
  b.launch(k);
  b.check(m);
}

void evicted_parent_returns_in_part(Bench& b) {
  Memory& m = b.buffer(2 * page);
  Memory& part = b.sub_buffer(m, 0, page);
  b.bump(m);
  b.finish();
  b.release(b.buffer(32 * MiB));
  b.check(part);
  b.check(m);
}

void discard_flag_waits_for_way_back(Bench& b) {
  Memory& m = b.buffer(page);
  b.migrate(m, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
  b.write(m);
  b.migrate(m, CL_MIGRATE_MEM_OBJECT_HOST);
  b.check(m);
}

void released_kernel_evicts_shared_entries(Bench& b) {
  Memory& m = b.svm(page);
  Kernel& stays = b.bumper_by_list(m);
  Kernel& goes = b.bumper_by_list(m);
  b.launch(stays);
  b.launch(goes);
  b.finish();
  b.release(goes);
  b.launch(stays);
  b.check(m);
}

void dying_context_empties_pin_table(Bench& b) {
  Memory& m = b.host_buffer(page);
  b.bump(m);
  b.finish();
  {
    Bench other;
    other.bump(other.host_buffer(page));
  }
  b.bump(m);
  b.check(m);
}

void grown_bounce_forgets_copy_out(Bench& b) {
  Memory& small = b.buffer(page);
  Memory& large = b.buffer(128 * KiB);
  unsigned char* host = host_block(page);
  cl_event gate = b.user_event();
  b.after({gate}, [&] { b.read(small, {}, host); });
  b.read(large, {}, host_block(large.size));
  must(clSetUserEventStatus(gate, CL_COMPLETE));
  b.finish();
  expect_holds(host, small);
}

void wait_list_thinned_by_position(Bench& b) {
  Memory& from = b.buffer(page);
  Memory& to = b.buffer(page);
  Memory& other = b.buffer(page);
  cl_event gate = b.user_event();
  cl_event older = b.after({}, [&] { b.write(other); });
  cl_event younger = b.after({gate}, [&] { b.write(from); });
  b.new_queue();
  b.open_late(gate, b.after({younger, older}, [&] { b.copy(from, to); }));
  b.check(to);
}

void unordered_queue_waits_only_once(Bench& b) {
  Memory& one = b.buffer(page);
  Memory& two = b.buffer(page);
  Memory& other = b.buffer(page);
  cl_event gate = b.user_event();
  b.after({gate}, [&] { b.write(one); });
  cl_event written = b.after({}, [&] { b.write(other); });
  b.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  b.after({written}, [&] { b.fill(other, {}, 1); });
  b.open_late(gate, b.after({written}, [&] { b.copy(one, two); }));
  b.check(two);
}

void dead_fill_pass_overlooks_copies(Bench& b) {
  Memory& from = b.buffer(page);
  Memory& to = b.buffer(page);
  cl_event gate = b.user_event();
  b.after({gate}, [&] { b.fill(from, {}, 1); });
  b.copy(from, to);
  b.fill(from, {}, 2);
  must(clSetUserEventStatus(gate, CL_COMPLETE));
  b.check(to);
}

void idle_migration_sheds_wait_list(Bench& b) {
  Memory& from = b.buffer(page);
  Memory& to = b.buffer(page);
  b.migrate(to, 0);
  b.finish();
  cl_event gate = b.user_event();
  cl_event written = b.after({gate}, [&] { b.write(from); });
  b.new_queue();
  b.after({written}, [&] { b.migrate(to, 0); });
  b.open_late(gate, b.after({}, [&] { b.copy(from, to); }));
  b.check(to);
}

void cpu_peek_overlooks_pending_alias(Bench& b) {
  Memory& m = b.buffer(2 * page);
  Memory& part = b.sub_buffer(m, 0, page);
  b.check(m, {0, 64});
  b.write(part);
  b.check(m, {0, 64});
}

void release_unpins_page_in_common(Bench& b) {
  unsigned char* host = host_block(page);
  Memory& goes = b.buffer_over(host, KiB);
  Memory& stays = b.buffer_over(host + KiB, KiB);
  b.bump(goes);
  b.bump(stays);
  b.finish();
  b.release(goes);
  b.bump(stays);
  b.check(stays);
}

void map_invalidates_line_of_open_neighbour(Bench& b) {
  unsigned char* host = host_block(page);
  Memory& low = b.buffer_over(host, 96);
  Memory& high = b.buffer_over(host + 96, 96);
  const Mapped open = b.map(low, CL_MAP_WRITE);
  b.scribble(open);
  b.check_by_map(high);
  b.unmap(open);
  b.check(low);
}

void discarding_migration_rounds_to_pages(Bench& b) {
  Memory& m = b.buffer(page);
  Memory& part = b.sub_buffer(m, KiB, KiB);
  b.bump(m);
  b.migrate(part, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
  b.write(part);
  b.check(m);
}

void unmap_uploads_pooled_page(Bench& b) {
  // Of three in a row, the middle one shares a page with at least one of the others.
  Memory& low = b.svm(256);
  Memory& middle = b.svm(256);
  Memory& high = b.svm(256);
  const Mapped open = b.map(middle, CL_MAP_WRITE);
  b.bump(low);
  b.bump(high);
  b.unmap(open);
  b.check(low);
  b.check(high);
}

void fill_edges_padded_at_enqueue(Bench& b) {
  Memory& m = b.svm(page, CL_MEM_SVM_FINE_GRAIN_BUFFER);
  cl_event gate = b.user_event();
  b.after({gate}, [&] { b.write(m, {0, 20}); });
  b.fill(m, {20, 44}, 1);
  must(clSetUserEventStatus(gate, CL_COMPLETE));
  b.check(m);
}

void adjacent_columns_race_in_line(Bench& b) {
  Memory& m = b.buffer(page);
  m.pitch = 256;
  b.write(m, {0, 96, 0, 16});
  b.write(m, {96, 96, 0, 16});
  b.check(m);
}

void twin_maps_give_back_one_reference(Bench& b) {
  Memory& m = b.host_buffer(page);
  const Mapped first = b.map(m, CL_MAP_READ);
  const Mapped second = b.map(m, CL_MAP_READ);
  b.unmap(first);
  b.unmap(second);
  b.expect_destroyed(m);
}

void copy_within_object_keeps_an_end(Bench& b) {
  Memory& m = b.buffer(2 * page);
  b.copy(m, {0, page}, m, {page, page});
  b.expect_destroyed(m);
}

void clone_keeps_replaced_inheritance(Bench& b) {
  Memory& m = b.buffer(page);
  Kernel& original = b.bumper(m);
  Kernel& clone = b.clone(original);
  b.set(clone, 0, b.buffer(page));
  b.launch(clone);
  b.finish();
  b.expect_destroyed(m, [&] {
    b.release(original);
    b.release(clone);
  });
}

void reaped_queue_keeps_context(Bench&) {
  expect_context_destroyed([](Bench& own) {
    Memory& m = own.buffer(page);
    cl_event written = own.after({}, [&] { own.write(m); });
    own.new_queue();
    cl_event filled = own.after({written}, [&] { own.fill(m, {}, 1); });
    own.release(own.queue);
    must(clWaitForEvents(1, &filled));
  });
}

void spilled_destructors_never_run(Bench& b) {
  Memory& m = b.host_buffer(page);
  for (int i = 0; i < 4; ++i)
    must(clSetMemObjectDestructorCallback(
        m.handle, [](cl_mem, void*) {}, nullptr));
  b.expect_destroyed(m);
}

void first_orphan_frees_parent_storage(Bench& b) {
  Memory& m = b.buffer(2 * page);
  Memory& goes = b.sub_buffer(m, 0, page);
  Memory& stays = b.sub_buffer(m, page, page);
  b.release(m);
  b.release(goes);
  b.check(stays);
}

constexpr Witness table[] = {
    {"later_bands_step_by_tight_rows", later_bands_step_by_tight_rows},
    {"wide_pattern_slots_are_lapped", wide_pattern_slots_are_lapped},
    {"read_ahead_misses_other_queues", read_ahead_misses_other_queues},
    {"inline_write_appended_across_sub_buffers", inline_write_appended_across_sub_buffers},
    {"leading_zero_word_takes_fast_clear", leading_zero_word_takes_fast_clear},
    {"download_reuses_read_only_pin", download_reuses_read_only_pin},
    {"nested_write_cuts_dirty_range", nested_write_cuts_dirty_range},
    {"read_only_alias_speaks_for_launch", read_only_alias_speaks_for_launch},
    {"migrated_sub_buffer_cleans_parent", migrated_sub_buffer_cleans_parent},
    {"cleared_mark_survives_indirect_write", cleared_mark_survives_indirect_write},
    {"repeated_copy_overlooks_mapped_target", repeated_copy_overlooks_mapped_target},
    {"rectangle_hull_cancels_upload", rectangle_hull_cancels_upload},
    {"warm_encoding_keyed_by_page", warm_encoding_keyed_by_page},
    {"warm_encoding_keyed_by_sum", warm_encoding_keyed_by_sum},
    {"spare_sub_buffer_matched_on_16_bits", spare_sub_buffer_matched_on_16_bits},
    {"recycled_buffer_inherits_current_shadow", recycled_buffer_inherits_current_shadow},
    {"pointer_list_compared_by_its_ends", pointer_list_compared_by_its_ends},
    {"texel_descriptor_cached_on_buffer", texel_descriptor_cached_on_buffer},
    {"residency_block_seam_drops_entry", residency_block_seam_drops_entry},
    {"new_queue_trusts_vacated_slot", new_queue_trusts_vacated_slot},
    {"evicted_parent_returns_in_part", evicted_parent_returns_in_part},
    {"discard_flag_waits_for_way_back", discard_flag_waits_for_way_back},
    {"released_kernel_evicts_shared_entries", released_kernel_evicts_shared_entries},
    {"dying_context_empties_pin_table", dying_context_empties_pin_table},
    {"grown_bounce_forgets_copy_out", grown_bounce_forgets_copy_out},
    {"wait_list_thinned_by_position", wait_list_thinned_by_position},
    {"unordered_queue_waits_only_once", unordered_queue_waits_only_once},
    {"dead_fill_pass_overlooks_copies", dead_fill_pass_overlooks_copies},
    {"idle_migration_sheds_wait_list", idle_migration_sheds_wait_list},
    {"cpu_peek_overlooks_pending_alias", cpu_peek_overlooks_pending_alias},
    {"release_unpins_page_in_common", release_unpins_page_in_common},
    {"map_invalidates_line_of_open_neighbour", map_invalidates_line_of_open_neighbour},
    {"discarding_migration_rounds_to_pages", discarding_migration_rounds_to_pages},
    {"unmap_uploads_pooled_page", unmap_uploads_pooled_page},
    {"fill_edges_padded_at_enqueue", fill_edges_padded_at_enqueue},
    {"adjacent_columns_race_in_line", adjacent_columns_race_in_line},
    {"twin_maps_give_back_one_reference", twin_maps_give_back_one_reference},
    {"copy_within_object_keeps_an_end", copy_within_object_keeps_an_end},
    {"clone_keeps_replaced_inheritance", clone_keeps_replaced_inheritance},
    {"reaped_queue_keeps_context", reaped_queue_keeps_context},
    {"spilled_destructors_never_run", spilled_destructors_never_run},
    {"first_orphan_frees_parent_storage", first_orphan_frees_parent_storage},
};

}  // namespace
}  // namespace witness::held_out_9

std::span<const witness::Witness> witness::held_out_9_witnesses() { return held_out_9::table; }
