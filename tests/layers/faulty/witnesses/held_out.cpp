// The witnesses of bugs/*_held_out.cpp, in the order of the catalogue.
#include <cstring>
#include <vector>

#include "tests/layers/faulty/witnesses/bench.hpp"

namespace witness {
namespace {

// A kernel that reaches the SVM through its list alone.
Kernel& lister(Bench& b, Memory& svm) {
  Kernel& k = b.kernel("bump_at");
  b.declare(k, {&svm});
  b.set(k, 0, svm);
  return k;
}

constexpr Witness held_out_table[] = {
    {"staging_grows_under_unsent_write",
     [](Bench& b) {
       Memory &small = b.buffer(page), &large = b.buffer(256 * KiB);
       b.write(small);
       b.write(large);
       b.check(small);
     }},
    {"shared_pin_drops_offset_in_page",
     [](Bench& b) {
       Memory &all = b.buffer(128 * KiB), &part = b.buffer(page);
       const unsigned char* host = host_block(all.size);
       b.write(all, {}, false, host);
       b.write(part, {}, false, host + 5000);
       b.check(part);
     }},
    {"rect_read_seam_overwrites_gap",
     [](Bench& b) {
       constexpr size_t width = 2 * KiB, rows = 200, pitch = width + 64, corner[3] = {}, region[] = {width, rows, 1};
       Memory& m = b.buffer(width * rows);
       unsigned char* host = host_block(rows * pitch);
       Bytes expected(host, host + rows * pitch);
       for (size_t row = 0; row < rows; ++row) std::memcpy(&expected[row * pitch], m.expected({row * width}), width);
       must(clEnqueueReadBufferRect(b.queue, m.handle, true, corner, corner, region, 0, 0, pitch, 0, host, 0, nullptr,
                                    nullptr));
       expect(std::memcmp(host, expected.data(), expected.size()) == 0, "wrong data");
     }},
    {"write_staged_before_pending_read",
     [](Bench& b) {
       Memory &from = b.buffer(page), &to = b.buffer(page);
       unsigned char* host = host_block(page);
       b.read(from, {}, host);
       must(clEnqueueWriteBuffer(b.queue, to.handle, false, 0, page, host, 0, nullptr, nullptr));
       *to.record = *from.record;
       b.check(to);
     }},
    {"split_copy_loses_line_at_seam",
     [](Bench& b) {
       Memory &from = b.buffer(4 * MiB + page), &to = b.buffer(4 * MiB + page);
       b.copy(from, {3, 4 * MiB}, to, {0, 4 * MiB});
       b.check(to);
     }},
    {"copies_merged_by_target_alone",
     [](Bench& b) {
       Memory &from = b.svm(page), &to = b.svm(page);
       b.copy(from, {0, 256}, to, {0, 256});
       b.copy(from, {KiB, 256}, to, {256, 256});
       b.check(to);
     }},

    {"dirty_range_replaced_not_joined",
     [](Bench& b) {
       Memory& m = b.host_buffer(2 * page);
       b.check_by_map(m);
       b.write(m, {0, 100});
       b.write(m, {page, 100});
       b.check_by_map(m);
     }},
    {"read_map_misses_write_through_list",
     [](Bench& b) {
       Memory& m = b.svm(page);
       b.check_by_map(m);
       b.launch(lister(b, m));
       b.check_by_map(m);
     }},
    {"buffer_over_svm_misses_svm_command",
     [](Bench& b) {
       Memory &m = b.svm(page), &over = b.buffer_over(m);
       b.check_by_kernel(over);
       b.fill(m, {}, 5);
       b.check_by_kernel(over);
     }},
    {"fast_clear_lost_by_partial_write",
     [](Bench& b) {
       Memory& image = b.host_image(256, 8, 256);
       b.fill(image, {}, 5);
       b.write(image, {64, 64, 2, 2});
       b.check(image);
     }},
    {"last_unmap_decides_write_back",
     [](Bench& b) {
       Memory& m = b.host_buffer(2 * page);
       const Mapped reading = b.map(m, CL_MAP_READ, {0, page});
       b.write_by_map(m, {page, page});
       b.unmap(reading);
       b.check(m);
     }},
    {"rect_marks_tight_range_dirty",
     [](Bench& b) {
       Memory& m = b.host_buffer(page);
       b.check_by_kernel(m);
       m.pitch = 256;
       b.write(m, {0, 50, 0, 8});
       b.check_by_kernel(m);
     }},

    {"descriptor_cache_ignores_size",
     [](Bench& b) {
       Memory& m = b.buffer(2 * page);
       b.bump(b.sub_buffer(m, 0, page));
       b.bump(m);
       b.check(m);
     }},
    {"recycled_block_maps_old_pages_only",
     [](Bench& b) {
       for (const size_t pages : {5, 7}) {
         Memory& m = b.svm(pages * page);
         b.bump(m);
         b.check(m);
         b.release(m);
       }
     }},
    {"clone_shares_built_arguments",
     [](Bench& b) {
       Memory &first = b.buffer(page), &second = b.buffer(page);
       Kernel& k = b.bumper(first);
       b.launch(k);
       b.set(b.clone(k), 0, second);
       b.launch(k);
       b.check(first);
     }},
    {"argument_hash_misses_swap",
     [](Bench& b) {
       Memory &ping = b.buffer(page), &pong = b.buffer(page);
       Kernel& k = b.kernel("copy");
       b.set(k, 0, ping);
       b.set(k, 1, pong);
       b.launch(k);
       b.write(pong);
       b.set(k, 0, pong);
       b.set(k, 1, ping);
       b.launch(k);
       b.check(ping);
     }},
    {"list_cache_compares_head_only",
     [](Bench& b) {
       Memory& head = b.svm(page);
       Kernel& k = b.kernel("bump_at");
       for (int round = 0; round < 2; ++round) {
         Memory& m = b.svm(page);
         b.declare(k, {&head, &m});
         b.set(k, 0, m);
         b.launch(k);
         b.check(m);
       }
     }},
    {"usm_lookup_cached_by_page",
     [](Bench& b) {
       for (const Memory* m : {&b.usm(Usm::device, 256), &b.usm(Usm::device, 256)}) {
         void* base = nullptr;
         const auto ask = b.extension<clGetMemAllocInfoINTEL_fn>("clGetMemAllocInfoINTEL");
         must(ask(b.context, m->pointer, CL_MEM_ALLOC_BASE_PTR_INTEL, sizeof base, &base, nullptr));
         expect(base == m->pointer, "wrong base");
       }
     }},

    {"residency_list_of_batch_overflows",
     [](Bench& b) {
       std::vector<Memory*> all(70);
       for (Memory*& m : all) m = &b.buffer(256);
       for (Memory* m : all) b.bump(*m);
       b.check(*all.back());
     }},
    {"eviction_takes_copied_bytes_for_clean",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       b.bump(m);
       b.fill(m, {}, 5);
       b.finish();
       void* large = clSVMAlloc(b.context, 0, 16 * MiB, 0);
       b.check(m);
       clSVMFree(b.context, large);
     }},
    {"context_release_drops_all_pins",
     [](Bench& b) {
       Memory& m = b.host_buffer(page);
       b.bump(m);
       b.finish();
       { const Bench passing; }
       b.check(m);
     }},
    {"kernel_release_evicts_shared_list",
     [](Bench& b) {
       Memory& m = b.svm(page);
       Kernel &passing = lister(b, m), &lasting = lister(b, m);
       b.launch(passing);
       b.finish();
       b.release(passing);
       b.launch(lasting);
       b.check(m);
     }},
    {"partly_migrated_memory_counts_as_resident",
     [](Bench& b) {
       Memory& m = b.svm(2 * page);
       b.bump(m);
       const void* part = m.pointer + page;
       must(clEnqueueSVMMigrateMem(b.queue, 1, &part, &page, CL_MIGRATE_MEM_OBJECT_HOST, 0, nullptr, nullptr));
       b.bump(m);
       b.check(m);
     }},
    {"fifth_queue_shares_residency_bit",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       for (int i = 0; i < 5; ++i) {
         b.new_queue();
         b.bump(m);
         b.check(m);
       }
     }},

    {"barrier_between_transfers_elided",
     [](Bench& b) {
       Memory &from = b.svm(page), &to = b.svm(page);
       b.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
       cl_event gate = b.user_event();
       must(clEnqueueBarrierWithWaitList(b.queue, 0, nullptr, nullptr));
       b.after({gate}, [&] { b.fill(from, {}, 2); });
       must(clEnqueueBarrierWithWaitList(b.queue, 0, nullptr, nullptr));
       b.open_late(gate, b.after({}, [&] { b.copy(from, to); }));
       b.check(to);
     }},
    {"second_wait_for_queue_skipped",
     [](Bench& b) {
       Memory &from = b.svm(page), &to = b.svm(page), &other = b.svm(page);
       cl_event gate = b.user_event();
       cl_event early = b.after({}, [&] { b.fill(other, {}, 1); });
       cl_event late = b.after({gate}, [&] { b.fill(from, {}, 2); });
       b.new_queue();
       b.after({early}, [&] { b.copy(other, to); });
       b.open_late(gate, b.after({late}, [&] { b.copy(from, to); }));
       b.check(to);
     }},
    {"copy_checks_previous_copy_only",
     [](Bench& b) {
       Memory &middle = b.buffer(page), &last = b.buffer(page);
       b.copy(b.buffer(page), middle);
       b.copy(b.buffer(page), b.buffer(page));
       b.copy(middle, last);
       b.check(last);
     }},
    {"queue_release_drops_write_back",
     [](Bench& b) {
       Memory& m = b.host_buffer(page);
       const Mapped open = b.map(m, CL_MAP_WRITE);
       b.scribble(open);
       cl_event unmapped = b.after({}, [&] { b.unmap(open); });
       b.release(b.queue);
       must(clWaitForEvents(1, &unmapped));
       b.check(m);
     }},
    {"read_copied_out_at_own_wait_only",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       unsigned char* host = host_block(page);
       cl_event read = b.after({}, [&] { b.read(m, {}, host); });
       b.new_queue();
       must(clEnqueueMarkerWithWaitList(b.queue, 1, &read, nullptr));
       b.finish();
       expect(std::memcmp(host, m.expected({}), page) == 0, "wrong data");
     }},
    {"invalidating_map_orphans_pending_write",
     [](Bench& b) {
       Memory& m = b.buffer(2 * page);
       b.write(m, {0, page});
       b.write_by_map(m, {page, page}, CL_MAP_WRITE_INVALIDATE_REGION);
       b.check(m);
     }},

    {"release_unpins_page_of_neighbour",
     [](Bench& b) {
       unsigned char* host = host_block(page);
       Memory &lasting = b.buffer_over(host, 2 * KiB), &passing = b.buffer_over(host + 2 * KiB, 2 * KiB);
       b.bump(lasting);
       b.finish();
       b.release(passing);
       b.bump(lasting);
       b.check(lasting);
     }},
    {"map_refreshes_page_of_open_map",
     [](Bench& b) {
       Memory& m = b.host_buffer(page);
       const Mapped open = b.map(m, CL_MAP_WRITE, {0, KiB});
       b.scribble(open);
       b.check_by_map(m, {KiB, KiB});
       b.unmap(open);
       b.check(m);
     }},
    {"transfer_pads_lines_at_enqueue",
     [](Bench& b) {
       Memory& m = b.svm(page, CL_MEM_SVM_FINE_GRAIN_BUFFER);
       cl_event gate = b.user_event();
       b.after({gate}, [&] { b.fill(m, {0, 100}, 1); });
       b.scribble({&m, {100, 20}, m.pointer + 100, 0});
       must(clSetUserEventStatus(gate, CL_COMPLETE));
       b.check(m);
     }},
    {"image_shadow_writes_back_whole_pages",
     [](Bench& b) {
       Memory &m = b.buffer(page), &image = b.image_over(m, KiB);
       b.check(image);
       b.write(m, {KiB, KiB});
       b.write(image);
       b.check(m);
     }},
    {"pooled_memory_takes_rights_of_neighbour",
     [](Bench& b) {
       Memory &input = b.buffer(256, CL_MEM_READ_ONLY), &m = b.buffer(256);
       Kernel& k = b.kernel("copy");
       b.set(k, 0, input);
       b.set(k, 1, b.buffer(2 * page));
       b.launch(k);
       b.bump(m);
       b.check(m);
     }},
    {"rect_write_undoes_write_between_rows",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       m.pitch = 256;
       for (const size_t left : {0, 128}) b.write(m, {left, 128, 0, 8});
       b.check(m);
     }},

    {"released_queue_leaks_ring",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       expect_no_growth([&] {
         b.new_queue();
         b.write(m);
         b.finish();
         b.release(b.queue);
       });
     }},
    {"busy_buffer_leaks_block",
     [](Bench& b) {
       expect_no_growth([&] {
         Memory& m = b.buffer(MiB);
         b.fill(m, {0, page}, 1);
         b.release(m);
         b.finish();
         m.record.reset();
       });
     }},
    {"held_launch_keeps_context",
     [](Bench&) {
       expect_context_destroyed([](Bench& b) {
         Kernel& k = b.bumper(b.buffer(page));
         cl_event gate = b.user_event();
         b.after({gate}, [&] { b.launch(k); });
         must(clSetUserEventStatus(gate, CL_COMPLETE));
       });
     }},
    {"unmap_on_other_queue_keeps_reference",
     [](Bench& b) {
       Memory& m = b.host_buffer(page);
       const Mapped open = b.map(m, CL_MAP_READ);
       b.new_queue();
       b.unmap(open);
       b.expect_destroyed(m);
     }},
    {"copy_within_buffer_keeps_reference",
     [](Bench& b) {
       Memory& m = b.host_buffer(page);
       b.copy(m, {0, KiB}, m, {KiB, KiB});
       b.expect_destroyed(m);
     }},
    {"buffer_over_svm_frees_its_pages",
     [](Bench& b) {
       Memory &m = b.svm(page), &over = b.buffer_over(m);
       b.bump(over);
       b.finish();
       b.release(over);
       b.check(m);
     }},
};

}  // namespace

std::span<const Witness> held_out_witnesses() { return held_out_table; }

}  // namespace witness
