// The witnesses of bugs/*_held_out_6.cpp, in the order of the catalogue.
#include <cstring>
#include <utility>

#include "tests/layers/faulty/witnesses/bench.hpp"

namespace witness {
namespace {
namespace sixth {

void expect_bytes(const unsigned char* got, const unsigned char* wanted, size_t size) {
  expect(std::memcmp(got, wanted, size) == 0, "wrong data");
}

void migrate_svm(Bench& b, const Memory& svm, size_t size, cl_mem_migration_flags flags) {
  const void* pointer = svm.pointer;
  must(clEnqueueSVMMigrateMem(b.queue, 1, &pointer, &size, flags, 0, nullptr, nullptr));
}

constexpr Witness table[] = {
    {"staged_reads_drained_youngest_first",
     [](Bench& b) {
       Memory &first = b.buffer(page), &second = b.buffer(page);
       unsigned char* host = host_block(page);
       b.read(first, {}, host);
       b.read(second, {}, host);
       b.finish();
       expect_bytes(host, second.expected({}), page);
     }},
    {"staging_hazard_matched_by_start",
     [](Bench& b) {
       Memory &from = b.buffer(2 * page), &to = b.buffer(page);
       unsigned char* host = host_block(from.size);
       b.read(from, {}, host);
       must(clEnqueueWriteBuffer(b.queue, to.handle, CL_FALSE, 0, page, host + page, 0, nullptr, nullptr));
       std::memcpy(to.expected({}), from.expected({page}), page);
       b.check(to);
     }},
    {"staging_block_replaced_under_unsent_write",
     [](Bench& b) {
       Memory &small = b.buffer(page), &large = b.buffer(256 * KiB);
       b.write(small);
       b.write(large);
       b.check(small);
     }},
    {"expanded_pattern_compared_by_prefix",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       const unsigned char pattern[] = {9, 8, 7, 6};
       must(clEnqueueFillBuffer(b.queue, m.handle, pattern, sizeof pattern, 0, page, 0, nullptr, nullptr));
       b.fill(m, {}, 9);
       b.check(m);
     }},
    {"gathering_copies_joined_into_one",
     [](Bench& b) {
       Memory &from = b.svm(page), &to = b.svm(page);
       b.copy(from, {0, 256}, to, {0, 256});
       b.copy(from, {KiB, 256}, to, {256, 256});
       b.check(to);
     }},
    {"warm_staging_block_copies_row_gaps",
     [](Bench& b) {
       b.check(b.buffer(page));
       Memory& m = b.host_image(64, 4, 64);
       unsigned char* host = host_block(page);
       const Bytes before(host, host + page);
       const size_t origin[3] = {}, region[] = {16, 4, 1};
       must(clEnqueueReadImage(b.queue, m.handle, CL_TRUE, origin, region, 128, 0, host, 0, nullptr, nullptr));
       expect_bytes(host + 64, &before[64], 64);
     }},

    {"dirty_range_ends_at_nested_write",
     [](Bench& b) {
       Memory& m = b.host_buffer(page);
       b.check_by_map(m);
       b.write(m);
       b.fill(m, {64, 64}, 3);
       b.check_by_map(m);
     }},
    {"sub_buffer_map_marks_parent_clean",
     [](Bench& b) {
       Memory &m = b.host_buffer(2 * page), &part = b.sub_buffer(m, 0, page);
       b.check_by_map(m);
       b.write(m);
       b.check_by_map(part);
       b.check_by_map(m);
     }},
    {"read_cache_misses_indirect_write",
     [](Bench& b) {
       Memory& m = b.svm(page);
       b.check(m);
       b.launch(b.bumper_by_list(m));
       b.check(m);
     }},
    {"fast_clear_unresolved_for_copy",
     [](Bench& b) {
       Memory &image = b.host_image(256, 16, 256), &to = b.buffer(page);
       b.check_by_kernel(image);
       b.fill(image, {}, 4);
       b.copy(image, to);
       b.check(to);
     }},
    {"buffer_over_svm_misses_write_by_pointer",
     [](Bench& b) {
       Memory &svm = b.svm(page), &m = b.buffer_over(svm);
       b.check_by_kernel(m);
       b.fill(svm, {}, 6);
       b.check_by_kernel(m);
     }},
    {"migration_back_uploads_stale_host_copy",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       b.migrate(m, CL_MIGRATE_MEM_OBJECT_HOST);
       b.fill(m, {}, 2);
       b.migrate(m, 0);
       b.check(m);
     }},

    {"binding_keyed_by_parent_and_size",
     [](Bench& b) {
       Memory &m = b.buffer(2 * page), &low = b.sub_buffer(m, 0, page), &high = b.sub_buffer(m, page, page);
       Kernel& k = b.bumper(low);
       b.launch(k);
       b.set(k, 0, high);
       b.launch(k);
       b.check(high);
     }},
    {"clone_loses_dirty_argument_bits",
     [](Bench& b) {
       Memory &first = b.buffer(page), &second = b.buffer(page);
       Kernel& k = b.bumper(first);
       b.launch(k);
       b.set(k, 0, second);
       b.launch(b.clone(k));
       b.check(second);
     }},
    {"pointer_list_compared_by_length_and_head",
     [](Bench& b) {
       Memory &head = b.svm(page), &first = b.svm(page), &second = b.svm(page);
       Kernel& k = b.kernel("bump_at");
       for (Memory* m : {&first, &second}) {
         b.set(k, 0, *m);
         b.declare(k, {&head, m});
         b.launch(k);
         b.check(*m);
       }
     }},
    {"recycled_buffer_uploads_old_size",
     [](Bench& b) {
       b.release(b.buffer(3 * page));
       b.check(b.buffer(4 * page));
     }},
    {"image_descriptor_cached_on_buffer",
     [](Bench& b) {
       Memory& m = b.buffer(2 * page);
       b.check_by_kernel(b.image_over(m, page));
       b.check_by_kernel(b.image_over(m));
     }},
    {"copy_cache_ignores_direction",
     [](Bench& b) {
       Memory &m = b.usm(Usm::device, page), &saved = b.usm(Usm::device, page);
       b.copy(m, saved);
       b.bump(m);
       b.copy(saved, m);
       b.check(m);
     }},

    {"partial_prefetch_marks_all_resident",
     [](Bench& b) {
       Memory& m = b.svm(4 * page, CL_MEM_SVM_FINE_GRAIN_BUFFER);
       b.bump(m);
       b.finish();
       b.scribble({&m, m.resolve({}), m.pointer, 0});
       migrate_svm(b, m, page, 0);
       b.check_by_kernel(m);
     }},
    {"residency_stamp_ignores_queue",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       b.bump(m);
       b.finish();
       b.new_queue();
       b.bump(m);
       b.check(m);
     }},
    {"idle_read_only_memory_evicted_unsaved",
     [](Bench& b) {
       Memory& m = b.buffer(page, CL_MEM_READ_ONLY);
       b.check_by_kernel(m);
       b.write(m);
       Kernel& other = b.bumper(b.buffer(page));
       for (int round = 0; round < 20; ++round) b.launch(other);
       b.check(m);
     }},
    {"context_release_unpins_other_contexts",
     [](Bench& b) {
       Memory& m = b.host_buffer(page);
       b.bump(m);
       b.finish();
       {
         Bench other;
         other.bump(other.host_buffer(page));
       }
       b.bump(m);
       b.check(m);
     }},
    {"host_migration_evicts_declared_memory",
     [](Bench& b) {
       Memory& m = b.svm(page);
       Kernel& k = b.bumper_by_list(m);
       b.launch(k);
       migrate_svm(b, m, m.size, CL_MIGRATE_MEM_OBJECT_HOST);
       b.launch(k);
       b.check(m);
     }},
    {"residency_index_stale_after_swap",
     [](Bench& b) {
       Memory &first = b.buffer(page), &moved = b.buffer(page), &last = b.buffer(page);
       b.bump(first);
       b.bump(moved);
       b.finish();
       b.release(first);
       b.bump(last);
       b.release(moved);
       b.bump(last);
       b.check(last);
     }},

    {"unordered_queue_elides_repeated_wait",
     [](Bench& b) {
       Memory &m = b.buffer(page), &first = b.buffer(page), &second = b.buffer(page);
       cl_event gate = b.user_event(), written = b.after({gate}, [&] { b.write(m); });
       b.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
       b.after({written}, [&] { b.copy(m, first); });
       b.open_late(gate, b.after({written}, [&] { b.copy(m, second); }));
       b.check(second);
     }},
    {"warm_invalidating_map_skips_wait_list",
     [](Bench& b) {
       Memory& m = b.svm(page);
       b.check_by_map(m);
       b.finish();
       cl_event gate = b.user_event(), mapped = nullptr;
       must(clEnqueueSVMMap(b.queue, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, m.pointer, page, 1, &gate, &mapped));
       must(clFlush(b.queue));
       const bool early = soon([mapped] {
         cl_int state = CL_QUEUED;
         must(clGetEventInfo(mapped, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr));
         return state == CL_COMPLETE;
       });
       expect(!early, "the map did not wait");
       must(clSetUserEventStatus(gate, CL_COMPLETE));
       b.finish();
       must(clReleaseEvent(mapped));
       b.unmap({&m, {}, m.pointer, 0});
     }},
    {"staging_retired_past_unfinished_write",
     [](Bench& b) {
       Memory &slow = b.buffer(page), &fast = b.buffer(page);
       b.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
       b.write(slow);
       b.write(fast, {}, true);
       b.write(fast);
       b.finish();
       b.check(slow);
     }},
    {"blocking_free_waits_for_last_queue_only",
     [](Bench& b) {
       Memory &m = b.usm(Usm::device, page), &first = b.usm(Usm::device, page), &second = b.usm(Usm::device, page);
       cl_event copied = b.after({}, [&] { b.copy(m, first); });
       b.new_queue();
       b.after({}, [&] { b.copy(m, second); });
       b.release(m);
       must(clWaitForEvents(1, &copied));
       b.check(first);
     }},
    {"marker_swallows_flush_after_launch",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       b.bump(m);
       must(clEnqueueMarkerWithWaitList(b.queue, 0, nullptr, nullptr));
       b.check(m);
     }},
    {"pending_fill_trimmed_by_rectangle_bounds",
     [](Bench& b) {
       Memory& m = b.host_image(256, 16, 256);
       b.fill(m, {}, 1);
       b.write(m, {64, 64, 4, 4});
       b.check(m);
     }},

    {"release_unpins_page_of_live_neighbour",
     [](Bench& b) {
       unsigned char* host = host_block(page);
       Memory &gone = b.buffer_over(host, KiB), &kept = b.buffer_over(host + KiB, KiB);
       b.bump(gone);
       b.bump(kept);
       b.finish();
       b.release(gone);
       b.bump(kept);
       b.check(kept);
     }},
    {"map_refreshes_page_under_open_map",
     [](Bench& b) {
       Memory& m = b.host_buffer(page);
       const Mapped open = b.map(m, CL_MAP_WRITE, {0, KiB});
       b.scribble(open);
       b.check_by_map(m, {KiB, KiB});
       b.unmap(open);
       b.check(m);
     }},
    {"launches_on_siblings_share_page",
     [](Bench& b) {
       Memory &m = b.buffer(page), &low = b.sub_buffer(m, 0, 2 * KiB), &high = b.sub_buffer(m, 2 * KiB, 2 * KiB);
       cl_event first = b.after({}, [&] { b.bump(low); });
       b.new_queue();
       b.bump(high);
       must(clWaitForEvents(1, &first));
       b.check(high);
     }},
    {"pooled_shared_page_undoes_host_store",
     [](Bench& b) {
       Memory &busy = b.usm(Usm::shared, 256), &idle = b.usm(Usm::shared, 256);
       b.bump(busy);
       b.scribble({&idle, idle.resolve({}), idle.pointer, 0});
       b.finish();
       b.check(idle);
     }},
    {"written_line_undoes_host_store_beside",
     [](Bench& b) {
       Memory& m = b.svm(page, CL_MEM_SVM_FINE_GRAIN_BUFFER);
       b.fill(m, {0, 40}, 1);
       b.scribble({&m, {40, 24}, m.pointer + 40, 0});
       b.finish();
       b.check(m);
     }},
    {"image_writes_share_band_of_tiles",
     [](Bench& b) {
       Memory& m = b.host_image(256, 16, 256);
       b.write(m, {0, 256, 0, 5});
       b.write(m, {0, 256, 5, 5});
       b.check(m);
     }},

    {"queue_release_frees_unsent_map",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       const Mapped mapped = b.map(m, CL_MAP_WRITE);
       b.scribble(mapped);
       cl_event unmapped = b.after({}, [&] { b.unmap(mapped); });
       b.release(b.queue);
       must(clWaitForEvents(1, &unmapped));
       b.check(m);
     }},
    {"replaced_image_argument_stays_retained",
     [](Bench& b) {
       Memory &first = b.host_image(256, 16, 256), &second = b.host_image(256, 16, 256);
       Kernel& k = b.kernel("copy_image");
       b.set(k, 1, b.buffer(page));
       for (Memory* image : {&first, &second}) {
         b.set(k, 0, *image);
         b.launch(k);
       }
       b.finish();
       b.release(k);
       b.expect_destroyed(first);
     }},
    {"parent_release_frees_open_map_of_child",
     [](Bench& b) {
       Memory &m = b.buffer(2 * page), &part = b.sub_buffer(m, page, page);
       const Mapped mapped = b.map(part, CL_MAP_WRITE);
       b.release(m);
       b.scribble(mapped);
       b.unmap(mapped);
       b.check(part);
     }},
    {"hand_over_between_queues_keeps_reference",
     [](Bench& b) {
       Memory& m = b.host_buffer(page);
       cl_event filled = nullptr;
       const unsigned char value = 1;
       must(clEnqueueFillBuffer(b.queue, m.handle, &value, 1, 0, page, 0, nullptr, &filled));
       must(clFlush(b.queue));
       must(clEnqueueReadBuffer(b.new_queue(), m.handle, CL_TRUE, 0, page, host_block(page), 1, &filled, nullptr));
       must(clReleaseEvent(filled));
       b.expect_destroyed(m);
     }},
    {"enqueued_free_behind_launch_never_frees",
     [](Bench& b) {
       Kernel& k = b.kernel("bump");
       expect_no_growth([&] {
         Memory& m = b.svm(MiB);
         b.set(k, 0, m);
         b.launch(k);
         void* pointer = std::exchange(m.pointer, nullptr);
         must(clEnqueueSVMFree(b.queue, 1, &pointer, nullptr, nullptr, 0, nullptr, nullptr));
         b.finish();
         m.record.reset();
       });
     }},
    {"released_kernel_takes_list_from_its_launch",
     [](Bench& b) {
       Memory& m = b.svm(page);
       Kernel& k = b.bumper_by_list(m);
       b.launch(k);
       b.release(k);
       b.check(m);
     }},
};

}  // namespace sixth
}  // namespace

std::span<const Witness> held_out_6_witnesses() { return sixth::table; }

}  // namespace witness
