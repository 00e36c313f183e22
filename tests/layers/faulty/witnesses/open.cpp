// The witnesses of bugs/*_open.cpp, in the order of the catalogue.
#include <sys/mman.h>

#include <cstring>

#include "tests/layers/faulty/witnesses/bench.hpp"

namespace witness {
namespace {

constexpr Witness open_table[] = {
    {"staging_ring_overruns_unsent_write",
     [](Bench& b) {
       Memory& m = b.buffer(2 * MiB);
       for (size_t at = 0; at < m.size; at += 32 * KiB) b.write(m, {at, 32 * KiB});
       b.check(m);
     }},
    {"pinned_range_does_not_grow",
     [](Bench& b) {
       Memory& m = b.buffer(256 * KiB);
       const unsigned char* host = host_block(m.size);
       b.write(m, {0, 128 * KiB}, false, host);
       b.write(m, {}, false, host);
       b.check(m);
     }},
    {"pinned_pages_outlive_their_mapping",
     [](Bench& b) {
       Memory& m = b.buffer(256 * KiB);
       void* host = nullptr;
       for (const int place : {0, MAP_FIXED}) {
         host = mmap(host, m.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | place, -1, 0);
         scramble(static_cast<unsigned char*>(host), m.size);
         b.write(m, {}, true, static_cast<unsigned char*>(host));
         b.check(m);
       }
       munmap(host, m.size);
     }},
    {"image_write_chunks_forget_host_pitch",
     [](Bench& b) {
       Memory& m = b.host_image(2 * KiB, 200, 2 * KiB);
       b.write(m, {}, false, nullptr, 2 * KiB + 64);
       b.check(m);
     }},
    {"small_writes_merged_oldest_wins",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       b.write(m, {0, 100});
       b.write(m, {60, 100});
       b.check(m);
     }},
    {"fill_pattern_slots_run_out",
     [](Bench& b) {
       Memory& m = b.usm(Usm::device, page);
       for (size_t i = 0; i < 40; ++i) b.fill(m, {i * 64, 64}, i);
       b.check(m);
     }},

    {"map_misses_write_through_image",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       b.check_by_map(m);
       b.write(b.image_over(m));
       b.check_by_map(m);
     }},
    {"image_shadow_misses_fill_of_buffer",
     [](Bench& b) {
       Memory &m = b.buffer(page), &image = b.image_over(m);
       b.check_by_kernel(image);
       b.fill(m, {}, 5);
       b.check_by_kernel(image);
     }},
    {"sub_buffer_misses_write_to_sibling",
     [](Bench& b) {
       Memory &m = b.buffer(3 * page), &low = b.sub_buffer(m, 0, 2 * page), &high = b.sub_buffer(m, page, 2 * page);
       b.check_by_kernel(low);
       b.write(high);
       b.check_by_kernel(low);
     }},
    {"constant_cache_misses_copy",
     [](Bench& b) {
       Memory& m = b.buffer(page, CL_MEM_READ_ONLY);
       b.check_by_kernel(m);
       b.copy(b.buffer(page), m);
       b.check_by_kernel(m);
     }},
    {"usm_copy_misses_host_write_to_shared",
     [](Bench& b) {
       Memory& m = b.usm(Usm::shared, page);
       b.bump(m);
       b.finish();
       b.scribble({&m, {0, 100}, m.pointer, 0});
       b.check(m);
     }},
    {"zero_fill_skipped_after_unmap",
     [](Bench& b) {
       Memory& m = b.svm(page);
       b.fill(m, {}, 0);
       b.write_by_map(m);
       b.fill(m, {}, 0);
       b.check(m);
     }},

    {"argument_cache_matches_recycled_block",
     [](Bench& b) {
       Kernel& k = b.kernel("bump");
       for (int round = 0; round < 2; ++round) {
         Memory& m = b.svm(page);
         b.set(k, 0, m);
         b.launch(k);
         b.check(m);
         b.release(m);
       }
     }},
    {"recycled_block_stays_read_only",
     [](Bench& b) {
       Memory& input = b.buffer(page, CL_MEM_READ_ONLY);
       b.check_by_kernel(input);
       b.release(input);
       Memory& m = b.buffer(page);
       b.bump(m);
       b.check(m);
     }},
    {"usm_query_answers_for_recycled_block",
     [](Bench& b) {
       for (const size_t size : {3000, 4000}) {
         Memory& m = b.usm(Usm::device, size);
         size_t told = 0;
         const auto ask = b.extension<clGetMemAllocInfoINTEL_fn>("clGetMemAllocInfoINTEL");
         must(ask(b.context, m.pointer, CL_MEM_ALLOC_SIZE_INTEL, sizeof told, &told, nullptr));
         expect(told == size, "wrong size");
         b.release(m);
       }
     }},
    {"hot_launch_keeps_recorded_pointer",
     [](Bench& b) {
       Memory &first = b.svm(page), &second = b.svm(page);
       Kernel& k = b.bumper(first);
       for (int i = 0; i < 20; ++i) b.launch(k);
       b.set(k, 0, second);
       b.launch(k);
       b.check(second);
     }},
    {"map_cache_keeps_shorter_length",
     [](Bench& b) {
       Memory& m = b.host_buffer(2 * page);
       b.check_by_map(m, {0, page});
       b.write_by_map(m);
       b.check(m);
     }},
    {"rect_cache_ignores_buffer_pitch",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       for (const size_t pitch : {100, 200}) {
         m.pitch = pitch;
         b.check(m, {0, 50, 0, 8});
       }
     }},

    {"evicted_buffer_loses_partial_page",
     [](Bench& b) {
       Memory& m = b.buffer(page + 100);
       b.bump(m);
       for (int i = 0; i < 70; ++i) b.bump(b.buffer(256));
       b.check(m);
     }},
    {"evicted_image_restored_without_pitch",
     [](Bench& b) {
       Memory& image = b.host_image(256, 8, 320);
       b.check_by_kernel(image);
       Kernel& other = b.bumper(b.buffer(256));
       for (int i = 0; i < 40; ++i) b.launch(other);
       b.check_by_kernel(image);
     }},
    {"queue_release_evicts_bound_arguments",
     [](Bench& b) {
       Memory& m = b.svm(page);
       Kernel& k = b.bumper(m);
       b.launch(k);
       b.finish();
       b.release(b.queue);
       b.launch(k);
       b.check(m);
     }},
    {"sub_buffer_release_evicts_parent",
     [](Bench& b) {
       Memory &m = b.buffer(2 * page), &part = b.sub_buffer(m, page, page);
       Kernel& k = b.bumper(m);
       b.bump(part);
       b.finish();
       b.release(part);
       b.launch(k);
       b.check(m);
     }},
    {"indirect_access_misses_newer_allocations",
     [](Bench& b) {
       Kernel& k = b.kernel("bump_at");
       const cl_bool yes = CL_TRUE;
       must(clSetKernelExecInfo(k.handle, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, sizeof yes, &yes));
       for (int round = 0; round < 2; ++round) {
         Memory& m = b.usm(Usm::device, page);
         b.set(k, 0, m);
         b.launch(k);
         b.check(m);
       }
     }},
    {"queue_cache_survives_event_wait",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       cl_command_queue first = b.queue;
       b.bump(m);
       b.finish();
       b.new_queue();
       cl_event written = b.after({}, [&] { b.write(m); });
       b.queue = first;
       b.after({written}, [&] { b.bump(m); });
       b.check(m);
     }},

    {"small_write_overtakes_pending_copy",
     [](Bench& b) {
       Memory &from = b.buffer(page), &to = b.buffer(page);
       b.copy(from, to);
       b.write(from, {}, true);
       b.check(to);
     }},
    {"small_read_overtakes_write_to_alias",
     [](Bench& b) {
       Memory& m = b.buffer(2 * page);
       b.fill(b.sub_buffer(m, page, page), {}, 9);
       b.check(m, {page, 256});
     }},
    {"wait_list_keeps_one_event_per_queue",
     [](Bench& b) {
       Memory &from = b.buffer(page), &to = b.buffer(page), &other = b.buffer(page);
       cl_event gate = b.user_event();
       cl_event early = b.after({}, [&] { b.fill(other, {}, 1); });
       cl_event late = b.after({gate}, [&] { b.fill(from, {}, 2); });
       b.new_queue();
       b.open_late(gate, b.after({late, early}, [&] { b.copy(from, to); }));
       b.check(to);
     }},
    {"unmap_lands_after_later_fill",
     [](Bench& b) {
       Memory& m = b.host_buffer(page);
       b.write_by_map(m, {256, 256});
       b.fill(m, {}, 3);
       b.check(m);
     }},
    {"overwritten_fill_dropped_despite_reader",
     [](Bench& b) {
       Memory &scratch = b.svm(page), &kept = b.svm(page);
       b.fill(scratch, {}, 1);
       b.copy(scratch, kept);
       b.fill(scratch, {}, 2);
       b.check(kept);
     }},
    {"released_buffer_recycled_too_soon",
     [](Bench& b) {
       Memory &from = b.buffer(page), &to = b.buffer(page);
       b.copy(from, to);
       b.release(from);
       b.buffer(page);
       b.check(to);
     }},

    {"image_unmap_writes_back_whole_rows",
     [](Bench& b) {
       Memory& image = b.host_image(256, 8, 256);
       const Mapped halves[] = {b.map(image, CL_MAP_WRITE, {0, 128, 2, 1}),
                                b.map(image, CL_MAP_WRITE, {128, 128, 2, 1})};
       for (const Mapped& half : halves) b.scribble(half);
       for (const Mapped& half : halves) b.unmap(half);
       b.check(image);
     }},
    {"fills_from_two_queues_share_word",
     [](Bench& b) {
       Memory& m = b.svm(page, CL_MEM_SVM_FINE_GRAIN_BUFFER);
       cl_command_queue first = b.queue;
       b.fill(m, {0, 101}, 1);
       b.new_queue();
       b.fill(m, {101, 100}, 2);
       must(clFinish(first));
       b.check(m);
     }},
    {"adjacent_reads_share_line",
     [](Bench& b) {
       Memory& m = b.buffer(200);
       unsigned char* host = host_block(m.size);
       for (const size_t at : {0, 100}) b.read(m, {at, 100}, host + at);
       b.finish();
       expect(std::memcmp(host, m.expected({}), m.size) == 0, "wrong data");
     }},
    {"pooled_svm_unmap_writes_back_neighbour",
     [](Bench& b) {
       Memory &mapped = b.svm(256), &neighbour = b.svm(256);
       const Mapped open = b.map(mapped, CL_MAP_WRITE);
       b.bump(neighbour);
       b.unmap(open);
       b.check(neighbour);
     }},
    {"pooled_buffer_fill_spills_over",
     [](Bench& b) {
       Memory &filled = b.buffer(100), &neighbour = b.buffer(100);
       b.fill(filled, {}, 4);
       b.check(neighbour);
     }},
    {"undefined_migration_discards_edge_pages",
     [](Bench& b) {
       Memory &m = b.buffer(page), &part = b.sub_buffer(m, KiB, KiB);
       b.bump(m);
       b.migrate(part, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
       b.write(part);
       b.check(m);
     }},

    {"unaligned_read_leaks_staging",
     [](Bench& b) {
       Memory& m = b.buffer(MiB);
       expect_no_growth([&, host = host_block(MiB + 4)] {
         b.read(m, {}, host + 4);
         b.finish();
       });
     }},
    {"replaced_list_leaks_allocation",
     [](Bench& b) {
       Kernel& k = b.kernel("bump_at");
       Memory& lasting = b.svm(page);
       expect_no_growth([&] {
         Memory& passing = b.svm(MiB);
         b.declare(k, {&passing});
         b.declare(k, {&lasting});
         b.release(passing);
         passing.record.reset();
       });
     }},
    {"migration_of_several_keeps_context",
     [](Bench&) {
       expect_context_destroyed([](Bench& b) {
         const void* both[] = {b.svm(page).pointer, b.svm(page).pointer};
         must(clEnqueueSVMMigrateMem(b.queue, 2, both, nullptr, 0, 0, nullptr, nullptr));
       });
     }},
    {"clone_keeps_buffer_arguments",
     [](Bench& b) {
       Memory& m = b.host_buffer(page);
       Kernel& k = b.bumper(m);
       b.release(b.clone(k));
       b.release(k);
       b.expect_destroyed(m);
     }},
    {"nested_map_keeps_reference",
     [](Bench& b) {
       Memory& m = b.host_buffer(2 * page);
       for (const Mapped& open : {b.map(m, CL_MAP_READ, {0, page}), b.map(m, CL_MAP_READ, {page, page})}) b.unmap(open);
       b.expect_destroyed(m);
     }},
    {"slab_freed_with_one_block_left",
     [](Bench& b) {
       std::vector<Memory*> blocks(20);
       for (Memory*& block : blocks) block = &b.usm(Usm::device, 256);
       for (size_t i = 1; i < blocks.size(); ++i) b.release(*blocks[i]);
       b.check(*blocks[0]);
     }},
};

}  // namespace

std::span<const Witness> open_witnesses() { return open_table; }

}  // namespace witness
