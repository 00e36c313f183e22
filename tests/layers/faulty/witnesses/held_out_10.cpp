// The witnesses of the tenth held-out set, in the order of its mechanisms.
#include <cstring>

#include "tests/layers/faulty/witnesses/bench.hpp"

namespace witness {
namespace held_out_10 {
namespace {

void bump_and_wait(Bench& b, Memory& memory) {
  b.bump(memory);
  b.finish();
}

void expect_contents(const Memory& memory, const unsigned char* bytes) {
  expect(std::memcmp(memory.expected({}), bytes, memory.size) == 0, "wrong data");
}

constexpr Witness table[] = {
    // Staging.
    {"upload_restarts_in_busy_bounce_half",
     [](Bench& b) {
       Memory &first = b.buffer(768 * KiB), &second = b.buffer(512 * KiB);
       b.write(first);
       b.write(second);
       b.check(first);
     }},
    {"gather_list_outlives_host_pitch",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       m.pitch = 256;
       b.write(m, {0, 64, 0, 4}, true, nullptr, 64);
       b.write(m, {0, 64, 4, 4}, true, nullptr, 128);
       b.check(m);
     }},
    {"download_buffer_regrown_before_copy_out",
     [](Bench& b) {
       Memory &small = b.buffer(page), &large = b.buffer(256 * KiB);
       unsigned char* got = host_block(page);
       b.read(small, {}, got);
       b.check(large);
       expect_contents(small, got);
     }},
    {"expanded_pattern_matches_its_prefix",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       const unsigned char pattern[] = {7, 8, 9, 10};
       must(clEnqueueFillBuffer(b.queue, m.handle, pattern, sizeof pattern, 0, page, 0, nullptr, nullptr));
       b.fill(m, {}, 7);
       b.check(m);
     }},
    {"twice_uploaded_range_pinned_one_way",
     [](Bench& b) {
       Memory &m = b.buffer(128 * KiB), &other = b.buffer(128 * KiB);
       unsigned char* host = host_block(m.size);
       b.write(m, {}, true, host);
       b.write(m, {}, true, host);
       b.read(other, {}, host, true);
       expect_contents(other, host);
     }},
    {"upload_from_inside_map_starts_at_map",
     [](Bench& b) {
       Memory &from = b.buffer(2 * page), &to = b.buffer(page);
       const Mapped mapped = b.map(from, CL_MAP_READ);
       b.write(to, {}, true, mapped.bytes + page);
       b.unmap(mapped);
       b.check(to);
     }},

    // Dirty tracking.
    {"dirty_interval_table_drops_overflow",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       b.check_by_map(m);
       for (size_t i = 0; i < 9; ++i) b.write(m, {i * 256, 64});
       b.check_by_map(m);
     }},
    {"invalidating_map_marks_rest_fetched",
     [](Bench& b) {
       Memory& m = b.buffer(2 * page);
       b.check_by_map(m);
       b.bump(m);
       b.write_by_map(m, {0, page}, CL_MAP_WRITE_INVALIDATE_REGION);
       b.check_by_map(m);
     }},
    {"uniform_mark_survives_indirect_write",
     [](Bench& b) {
       Memory& m = b.svm(page);
       b.fill(m, {}, 3);
       b.launch(b.bumper_by_list(m));
       b.fill(m, {}, 3);
       b.check(m);
     }},
    {"undefined_part_discards_resident_whole",
     [](Bench& b) {
       Memory& m = b.buffer(2 * page);
       bump_and_wait(b, m);
       Memory& part = b.sub_buffer(m, page, page);
       b.migrate(part, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
       b.write(part);
       b.check(m);
     }},
    {"copy_within_store_recorded_as_read",
     [](Bench& b) {
       Memory& m = b.buffer(2 * page);
       b.check_by_map(m);
       b.copy(m, {0, page}, m, {page, page});
       b.check_by_map(m);
     }},
    {"constant_bank_blind_to_copy_engine",
     [](Bench& b) {
       Memory& m = b.buffer(page, CL_MEM_READ_ONLY);
       b.check_by_kernel(m);
       b.copy(b.buffer(page), m);
       b.check_by_kernel(m);
     }},

    // Caches.
    {"argument_table_hash_ignores_order",
     [](Bench& b) {
       Memory &one = b.buffer(page), &other = b.buffer(page);
       Kernel& copier = b.kernel("copy");
       b.set(copier, 0, one);
       b.set(copier, 1, other);
       b.launch(copier);
       b.launch(copier);
       b.write(other);
       b.set(copier, 0, other);
       b.set(copier, 1, one);
       b.launch(copier);
       b.check(one);
     }},
    {"bound_state_keyed_by_clone_family",
     [](Bench& b) {
       Memory &one = b.buffer(page), &other = b.buffer(page);
       Kernel& original = b.bumper(one);
       Kernel& clone = b.clone(original);
       b.set(clone, 0, other);
       b.launch(original);
       b.launch(clone);
       b.launch(original);
       b.check(one);
     }},
    {"reused_block_initialised_to_old_pages",
     [](Bench& b) {
       Memory& old = b.buffer(3 * page);
       bump_and_wait(b, old);
       b.release(old);
       b.check(b.buffer(4 * page));
     }},
    {"spare_descriptor_keeps_old_origin",
     [](Bench& b) {
       Memory& m = b.buffer(2 * page);
       for (const size_t origin : {size_t{0}, page}) {
         Memory& window = b.sub_buffer(m, origin, page);
         bump_and_wait(b, window);
         b.release(window);
       }
       b.check(m);
     }},
    {"replayed_copy_packet_keeps_length",
     [](Bench& b) {
       Memory &from = b.buffer(page), &to = b.buffer(page);
       b.copy(from, {0, 256}, to, {0, 256});
       b.copy(from, {0, 256}, to, {0, 256});
       b.copy(from, to);
       b.check(to);
     }},
    {"resolved_list_matched_by_head_and_count",
     [](Bench& b) {
       Memory &head = b.svm(page), &one = b.svm(page), &other = b.svm(page);
       Kernel& bumper = b.kernel("bump_at");
       for (Memory* m : {&one, &other}) {
         b.set(bumper, 0, *m);
         b.declare(bumper, {&head, m});
         b.launch(bumper);
         b.check(*m);
       }
     }},

    // Residency.
    {"residency_stamp_lacks_its_queue",
     [](Bench& b) {
       Memory& m = b.svm(page);
       Kernel& bumper = b.bumper_by_list(m);
       b.launch(bumper);
       b.finish();
       b.new_queue();
       b.launch(bumper);
       b.check(m);
     }},
    {"fill_gives_idle_store_fresh_pages",
     [](Bench& b) {
       Memory &idle = b.buffer(page), &busy = b.buffer(page);
       b.check(idle);
       for (int i = 0; i < 100; ++i) b.write(busy);
       b.fill(idle, {0, 64}, 1);
       b.check(idle);
     }},
    {"kernel_release_unlists_for_all",
     [](Bench& b) {
       Memory& m = b.svm(page);
       Kernel &kept = b.bumper_by_list(m), &released = b.bumper_by_list(m);
       b.launch(kept);
       b.launch(released);
       b.finish();
       b.release(released);
       b.launch(kept);
       b.check(m);
     }},
    {"indirect_set_regathered_by_count",
     [](Bench& b) {
       Kernel& bumper = b.kernel("bump_at");
       const cl_bool yes = CL_TRUE;
       must(clSetKernelExecInfo(bumper.handle, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, sizeof yes, &yes));
       for (int round = 0; round < 2; ++round) {
         Memory& m = b.usm(Usm::device, page);
         b.set(bumper, 0, m);
         b.launch(bumper);
         b.check(m);
         b.release(m);
       }
     }},
    {"return_by_other_queue_leaves_unbound",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       b.bump(m);
       b.migrate(m, CL_MIGRATE_MEM_OBJECT_HOST);
       b.finish();
       b.new_queue();
       b.migrate(m, 0);
       b.bump(m);
       b.check(m);
     }},
    {"queue_takes_device_copies_along",
     [](Bench& b) {
       Memory& m = b.host_buffer(page);
       bump_and_wait(b, m);
       b.release(b.queue);
       b.check(m);
     }},

    // Deferred work.
    {"one_watermark_for_all_producers",
     [](Bench& b) {
       Memory &from = b.buffer(page), &to = b.buffer(page), &other = b.buffer(page);
       cl_event gate = b.user_event();
       cl_event older = b.after({gate}, [&] { b.write(from); });
       b.new_queue();
       cl_event younger = b.after({}, [&] { b.write(other); });
       b.new_queue();
       b.after({younger}, [&] { b.fill(other, {}, 1); });
       b.open_late(gate, b.after({older}, [&] { b.copy(from, to); }));
       b.check(to);
     }},
    {"foreign_waits_reduced_to_youngest",
     [](Bench& b) {
       Memory &from = b.buffer(page), &to = b.buffer(page), &other = b.buffer(page);
       cl_event gate = b.user_event();
       b.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
       cl_event older = b.after({gate}, [&] { b.write(from); });
       cl_event younger = b.after({}, [&] { b.write(other); });
       b.new_queue();
       b.open_late(gate, b.after({older, younger}, [&] { b.copy(from, to); }));
       b.check(to);
     }},
    {"read_remap_cancels_pending_write_back",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       b.bump(m);
       b.write_by_map(m);
       b.check_by_map(m);
       b.check(m);
     }},
    {"dead_fill_elimination_overlooks_copies",
     [](Bench& b) {
       Memory &scratch = b.buffer(page), &to = b.buffer(page);
       b.fill(scratch, {}, 1);
       b.copy(scratch, to);
       b.fill(scratch, {}, 2);
       b.check(to);
     }},
    {"host_hazard_check_one_command_deep",
     [](Bench& b) {
       Memory &from = b.buffer(page), &to = b.buffer(page), &other = b.buffer(page);
       unsigned char* relay = host_block(page);
       b.read(from, {}, relay);
       b.fill(other, {}, 1);
       must(clEnqueueWriteBuffer(b.queue, to.handle, CL_FALSE, 0, page, relay, 0, nullptr, nullptr));
       *to.record = *from.record;
       b.check(to);
     }},
    {"migration_of_resident_memory_skips_waits",
     [](Bench& b) {
       Memory &from = b.buffer(page), &to = b.buffer(page);
       bump_and_wait(b, to);
       cl_event gate = b.user_event();
       cl_event written = b.after({gate}, [&] { b.write(from); });
       b.new_queue();
       b.after({written}, [&] { b.migrate(to, 0); });
       b.open_late(gate, b.after({}, [&] { b.copy(from, to); }));
       b.check(to);
     }},

    // Neighbours.
    {"fill_edge_lines_flushed_over_transfer",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       b.fill(m, {0, 100}, 1);
       b.write(m, {100, 100});
       b.check(m);
     }},
    {"slot_scrub_rounds_into_next_slot",
     [](Bench& b) {
       Memory &freed = b.svm(384), &next = b.svm(384);
       bump_and_wait(b, freed);
       b.release(freed);
       b.check(next);
     }},
    {"launch_claims_page_of_mapped_neighbour",
     [](Bench& b) {
       Memory &used = b.svm(256), &beside = b.svm(256);
       const Mapped mapped = b.map(beside, CL_MAP_WRITE);
       bump_and_wait(b, used);
       b.scribble(mapped);
       b.unmap(mapped);
       b.check(beside);
     }},
    {"edge_page_pin_not_counted",
     [](Bench& b) {
       unsigned char* host = host_block(page);
       Memory &released = b.buffer_over(host, page / 2), &kept = b.buffer_over(host + page / 2, page / 2);
       b.bump(kept);
       bump_and_wait(b, released);
       b.release(released);
       b.bump(kept);
       b.check(kept);
     }},
    {"rows_padded_to_line_moved_as_one",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       m.pitch = 128;
       b.write(m, {0, 100, 0, 16}, true, nullptr, 128);
       b.check(m);
     }},
    {"read_map_fetches_page_over_host_writes",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       b.bump(m);
       const Mapped mapped = b.map(m, CL_MAP_WRITE, {0, 256});
       b.scribble(mapped);
       b.check_by_map(m, {512, 256});
       b.unmap(mapped);
       b.check(m);
     }},

    // Lifetimes.
    {"merged_map_entry_keeps_reference",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       const Mapped first = b.map(m, CL_MAP_READ), second = b.map(m, CL_MAP_READ);
       b.unmap(first);
       b.finish();
       b.unmap(second);
       b.finish();
       b.expect_destroyed(m);
     }},
    {"clone_never_drops_replaced_argument",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       Kernel& original = b.bumper(m);
       Kernel& clone = b.clone(original);
       b.set(clone, 0, b.buffer(page));
       b.launch(clone);
       b.finish();
       b.release(clone);
       b.release(original);
       b.expect_destroyed(m);
     }},
    {"copy_engine_batch_abandoned_with_queue",
     [](Bench& b) {
       Memory &from = b.buffer(page), &to = b.buffer(page);
       b.copy(from, to);
       b.release(b.queue);
       b.expect_destroyed(from);
     }},
    {"first_orphan_frees_shared_storage",
     [](Bench& b) {
       Memory& parent = b.buffer(2 * page);
       Memory &released = b.sub_buffer(parent, 0, page), &kept = b.sub_buffer(parent, page, page);
       b.release(parent);
       b.release(released);
       b.check(kept);
     }},
    {"free_while_listed_is_put_off_for_ever",
     [](Bench& b) {
       expect_no_growth([&] {
         Memory& m = b.svm(MiB);
         Kernel& bumper = b.bumper_by_list(m);
         b.launch(bumper);
         b.finish();
         b.release(m);
         b.release(bumper);
         m.record.reset();
       });
     }},
    {"second_wrapper_drops_svm_pages",
     [](Bench& b) {
       Memory& m = b.svm(page);
       b.release(b.buffer_over(m));
       b.release(b.buffer_over(m));
       b.check(m);
     }},
};

}  // namespace
}  // namespace held_out_10

std::span<const Witness> held_out_10_witnesses() { return held_out_10::table; }

}  // namespace witness
