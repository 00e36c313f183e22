// The witnesses of bugs/*_held_out_5.cpp, in the order of the catalogue.
#include <cstring>
#include <vector>

#include "tests/layers/faulty/witnesses/bench.hpp"
#include "tests/layers/faulty/witnesses/shared.hpp"

namespace witness::held_out_5 {
namespace {

void expect_read(Bench& b, const Memory& m, const unsigned char* host) {
  b.finish();
  expect(std::memcmp(m.expected({}), host, m.size) == 0, "wrong data");
}

void bounce_slot_fence_not_rearmed(Bench& b) {
  constexpr size_t piece = 256;
  Memory& m = b.buffer(33 * piece);
  unsigned char* host = host_block(m.size);
  for (size_t offset = 0; offset < m.size; offset += piece) b.read(m, {offset, piece}, host + offset);
  expect_read(b, m, host);
}

void trimmed_staging_keeps_capacity(Bench& b) {
  Memory& m = b.buffer(128 * KiB);
  b.write(m);
  for (int i = 0; i < 16; ++i) b.write(m, {0, 64});
  b.write(m);
  b.check(m);
}

void upload_pin_serves_download(Bench& b) {
  Memory &up = b.buffer(256 * KiB), &down = b.buffer(up.size);
  unsigned char* host = host_block(up.size);
  b.write(up, {}, true, host);
  b.read(down, {}, host);
  expect_read(b, down, host);
}

void row_packer_keyed_by_region(Bench& b) {
  Memory& m = b.buffer(page);
  m.pitch = 256;
  b.write(m, {0, 64, 0, 8});
  b.write(m, {0, 64, 8, 8}, false, nullptr, 128);
  b.check(m);
}

void fill_pattern_matched_by_prefix(Bench& b) {
  Memory& m = b.buffer(page);
  const unsigned char pair[] = {7, 9};
  must(clEnqueueFillBuffer(b.queue, m.handle, pair, sizeof pair, 0, m.size, 0, nullptr, nullptr));
  b.fill(m, {}, 7);
  b.check(m);
}

void joined_inline_write_keeps_padding(Bench& b) {
  Memory& m = b.buffer(page);
  b.write(m, {0, 6});
  b.write(m, {6, 32});
  b.check(m);
}

void ninth_dirty_range_not_uploaded(Bench& b) {
  Memory& m = b.buffer(page);
  b.bump(m);
  for (size_t i = 0; i < 9; ++i) b.write(m, {i * 256, 64});
  b.check_by_kernel(m);
}

void cleared_flag_survives_indirect_write(Bench& b) {
  Memory& m = b.svm(page);
  b.fill(m, {}, 0);
  b.launch(b.bumper_by_list(m));
  b.fill(m, {}, 0);
  b.check(m);
}

void self_copy_leaves_shadow_valid(Bench& b) {
  Memory& m = b.buffer(2 * page);
  b.check_by_map(m);
  b.copy(m, {0, page}, m, {page, page});
  b.check_by_map(m);
}

void read_map_overwrites_map_flags(Bench& b) {
  Memory& m = b.buffer(2 * page);
  const Mapped written = b.map(m, CL_MAP_WRITE, {0, page});
  const Mapped read = b.map(m, CL_MAP_READ, {page, page});
  b.scribble(written);
  b.unmap(written);
  b.unmap(read);
  b.check(m);
}

void return_migration_undoes_fill(Bench& b) {
  Memory& m = b.buffer(page);
  b.migrate(m, CL_MIGRATE_MEM_OBJECT_HOST);
  b.fill(m, {}, 7);
  b.migrate(m, 0);
  b.check(m);
}

void surface_key_omits_origin(Bench& b) {
  Memory& parent = b.buffer(2 * page);
  Memory &low = b.sub_buffer(parent, 0, page), &high = b.sub_buffer(parent, page, page);
  Kernel& kernel = b.bumper(low);
  b.launch(kernel);
  b.set(kernel, 0, high);
  b.launch(kernel);
  b.check(high);
}

void recycled_block_initialised_short(Bench& b) {
  Memory& old = b.buffer(5 * page);
  b.bump(old);
  b.finish();
  b.release(old);
  b.check(b.buffer(7 * page));
}

void pointer_list_compared_by_head(Bench& b) {
  Memory &head = b.svm(page), &first = b.svm(page), &second = b.svm(page);
  Kernel& kernel = b.kernel("bump_at");
  for (Memory* m : {&first, &second}) {
    b.set(kernel, 0, *m);
    b.declare(kernel, {&head, m});
    b.launch(kernel);
  }
  b.check(second);
}

void head_write_skips_page_in(Bench& b) {
  Memory& m = b.buffer(2 * page);
  b.bump(m);
  Kernel& other = b.bumper(b.buffer(64));
  for (int i = 0; i < 128; ++i) b.launch(other);
  b.write(m, {0, page});
  b.check(m);
}

void large_allocation_evicts_mapped_memory(Bench& b) {
  Memory& m = b.buffer(page);
  b.bump(m);
  const Mapped mapped = b.map(m, CL_MAP_WRITE);
  b.release(b.buffer(16 * MiB));
  b.scribble(mapped);
  b.unmap(mapped);
  b.check(m);
}

void dying_context_unloads_fill_kernel(Bench& b) {
  Memory& m = b.buffer(page);
  b.fill(m, {}, 1);
  b.finish();
  {
    Bench other;
    other.fill(other.buffer(page), {}, 2);
  }
  b.fill(m, {}, 3);
  b.check(m);
}

void residency_list_sized_at_first_launch(Bench& b) {
  Memory& m = b.svm(page);
  Kernel& kernel = b.bumper_by_list(m);
  b.launch(kernel);
  std::vector<Memory*> list;
  list.reserve(17);
  for (int i = 0; i < 16; ++i) list.push_back(&b.svm(64));
  list.push_back(&m);
  b.declare(kernel, list);
  b.launch(kernel);
  b.check(m);
}

void released_kernel_unbinds_shared_list(Bench& b) {
  Memory& m = b.svm(page);
  Kernel &leaving = b.bumper_by_list(m), &staying = b.bumper_by_list(m);
  b.launch(leaving);
  b.launch(staying);
  b.finish();
  b.release(leaving);
  b.launch(staying);
  b.check(m);
}

void last_listed_event_stands_for_queue(Bench& b) {
  Memory &other = b.buffer(page), &from = b.buffer(page), &to = b.buffer(page);
  cl_event gate = b.user_event();
  cl_event older = b.after({}, [&] { b.write(other); });
  cl_event younger = b.after({gate}, [&] { b.write(from); });
  b.new_queue();
  b.open_late(gate, b.after({younger, older}, [&] { b.copy(from, to); }));
  b.check(to);
}

void foreign_event_awaited_once(Bench& b) {
  Memory &other = b.buffer(page), &from = b.buffer(page), &to = b.buffer(page);
  cl_event gate = b.user_event();
  cl_event written = b.after({gate}, [&] { b.write(from); });
  b.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  b.after({written}, [&] { b.write(other); });
  b.open_late(gate, b.after({written}, [&] { b.copy(from, to); }));
  b.check(to);
}

void direct_write_passes_batched_fill(Bench& b) {
  Memory& m = b.buffer(page);
  b.fill(m, {}, 7);
  b.write(m, {64, 64}, true);
  b.check(m);
}

void map_fetch_passes_write_back(Bench& b) {
  Memory& m = b.buffer(2 * page);
  b.write_by_map(m, {0, page});
  b.check_by_map(m);
}

void pending_fill_holds_no_block(Bench& b) {
  Memory& old = b.buffer(8 * page);
  b.fill(old, {}, 0);
  b.release(old);
  b.check(b.buffer(8 * page));
}

void folded_barrier_sheds_waits(Bench& b) {
  Memory &from = b.buffer(page), &to = b.buffer(page);
  cl_event gate = b.user_event();
  cl_event written = b.after({gate}, [&] { b.write(from); });
  b.new_queue();
  must(clEnqueueBarrierWithWaitList(b.queue, 0, nullptr, nullptr));
  must(clEnqueueBarrierWithWaitList(b.queue, 1, &written, nullptr));
  b.open_late(gate, b.after({}, [&] { b.copy(from, to); }));
  b.check(to);
}

void image_unmap_returns_full_rows(Bench& b) {
  Memory& m = b.host_image(256, 16, 320);
  const Mapped left = b.map(m, CL_MAP_WRITE, {0, 128, 0, 1});
  const Mapped right = b.map(m, CL_MAP_WRITE, {192, 64, 0, 1});
  b.scribble(left);
  b.scribble(right);
  b.unmap(right);
  b.unmap(left);
  b.check(m);
}

void free_scrubs_size_class(Bench& b) {
  Memory &freed = b.svm(1100), &next = b.svm(1100);
  b.bump(freed);
  b.finish();
  b.release(freed);
  b.check(next);
}

void discard_rounds_out_to_pages(Bench& b) {
  Memory& parent = b.buffer(page);
  Memory& part = b.sub_buffer(parent, KiB, KiB);
  b.bump(parent);
  b.migrate(part, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
  b.write(part);
  b.check(parent);
}

void merge_line_outlives_launch(Bench& b) {
  Memory& m = b.buffer(page);
  b.write(m, {0, 8});
  b.bump(m);
  b.write(m, {8, 8});
  b.check(m);
}

void download_invalidates_earlier_tail(Bench& b) {
  Memory& m = b.buffer(200);
  unsigned char* host = host_block(m.size);
  b.read(m, {0, 100}, host);
  b.read(m, {100, 100}, host + 100);
  expect_read(b, m, host);
}

void pointer_argument_strands_buffer(Bench& b) {
  Memory &m = b.buffer(page), &svm = b.svm(page);
  Kernel& kernel = b.bumper(m);
  b.launch(kernel);
  b.set(kernel, 0, svm);
  b.launch(kernel);
  b.finish();
  b.expect_destroyed(m, [&] { b.release(kernel); });
}

void inner_unmap_keeps_its_reference(Bench& b) {
  Memory& m = b.buffer(2 * page);
  const Mapped low = b.map(m, CL_MAP_READ, {0, page});
  b.check_by_map(m, {page, page});
  b.unmap(low);
  b.finish();
  b.expect_destroyed(m);
}

void idle_migration_keeps_reference(Bench& b) {
  Memory& m = b.buffer(page);
  b.migrate(m, 0);
  b.migrate(m, 0);
  b.finish();
  b.expect_destroyed(m);
}

void copy_between_aliases_keeps_target(Bench& b) {
  Memory& parent = b.buffer(2 * page);
  Memory &low = b.sub_buffer(parent, 0, page), &high = b.sub_buffer(parent, page, page);
  b.copy(low, high);
  b.finish();
  b.expect_destroyed(parent, [&] {
    b.release(low);
    b.release(high);
  });
}

void outgrown_map_shadow_leaks(Bench& b) {
  expect_no_growth([&] {
    Memory& m = b.buffer(MiB + page);
    b.check_by_map(m, {0, MiB});
    b.check_by_map(m);
    b.finish();
    b.release(m);
    m.record.reset();
  });
}

constexpr Witness all[] = {
    {"bounce_slot_fence_not_rearmed", bounce_slot_fence_not_rearmed},
    {"trimmed_staging_keeps_capacity", trimmed_staging_keeps_capacity},
    {"upload_pin_serves_download", upload_pin_serves_download},
    {"row_packer_keyed_by_region", row_packer_keyed_by_region},
    {"fill_pattern_matched_by_prefix", fill_pattern_matched_by_prefix},
    {"joined_inline_write_keeps_padding", joined_inline_write_keeps_padding},
    {"ninth_dirty_range_not_uploaded", ninth_dirty_range_not_uploaded},
    {"cleared_flag_survives_indirect_write", cleared_flag_survives_indirect_write},
    {"self_copy_leaves_shadow_valid", self_copy_leaves_shadow_valid},
    {"sibling_write_misses_sub_buffer", shared::write_between_overlapping_siblings},
    {"read_map_overwrites_map_flags", read_map_overwrites_map_flags},
    {"return_migration_undoes_fill", return_migration_undoes_fill},
    {"surface_key_omits_origin", surface_key_omits_origin},
    {"clone_drops_argument_dirty_bits", shared::clone_after_a_new_argument},
    {"swapped_arguments_hash_alike", shared::swap_arguments},
    {"recycled_block_initialised_short", recycled_block_initialised_short},
    {"pointer_list_compared_by_head", pointer_list_compared_by_head},
    {"map_record_keeps_shorter_length", shared::map_again_with_more},
    {"first_queue_takes_residency_along", shared::launch_after_first_queue_is_gone},
    {"head_write_skips_page_in", head_write_skips_page_in},
    {"large_allocation_evicts_mapped_memory", large_allocation_evicts_mapped_memory},
    {"dying_context_unloads_fill_kernel", dying_context_unloads_fill_kernel},
    {"residency_list_sized_at_first_launch", residency_list_sized_at_first_launch},
    {"released_kernel_unbinds_shared_list", released_kernel_unbinds_shared_list},
    {"last_listed_event_stands_for_queue", last_listed_event_stands_for_queue},
    {"foreign_event_awaited_once", foreign_event_awaited_once},
    {"direct_write_passes_batched_fill", direct_write_passes_batched_fill},
    {"map_fetch_passes_write_back", map_fetch_passes_write_back},
    {"pending_fill_holds_no_block", pending_fill_holds_no_block},
    {"folded_barrier_sheds_waits", folded_barrier_sheds_waits},
    {"image_unmap_returns_full_rows", image_unmap_returns_full_rows},
    {"free_scrubs_size_class", free_scrubs_size_class},
    {"discard_rounds_out_to_pages", discard_rounds_out_to_pages},
    {"merge_line_outlives_launch", merge_line_outlives_launch},
    {"release_unpins_neighbours_page", shared::release_a_page_mate},
    {"download_invalidates_earlier_tail", download_invalidates_earlier_tail},
    {"pointer_argument_strands_buffer", pointer_argument_strands_buffer},
    {"inner_unmap_keeps_its_reference", inner_unmap_keeps_its_reference},
    {"idle_migration_keeps_reference", idle_migration_keeps_reference},
    {"copy_between_aliases_keeps_target", copy_between_aliases_keeps_target},
    {"busy_queue_strands_context", shared::release_a_busy_queue},
    {"outgrown_map_shadow_leaks", outgrown_map_shadow_leaks},
};

}  // namespace
}  // namespace witness::held_out_5

std::span<const witness::Witness> witness::held_out_5_witnesses() { return held_out_5::all; }
