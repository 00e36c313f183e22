// The witnesses of bugs/*_held_out_11.cpp, in the order of the catalogue.
#include <atomic>
#include <cstring>
#include <utility>

#include "tests/layers/faulty/witnesses/bench.hpp"

namespace witness::held_out_11 {
namespace {

void fill_with_pattern(Bench& b, Memory& m, const Bytes& pattern) {
  for (size_t i = 0; i < m.size; ++i) m.expected({})[i] = pattern[i % pattern.size()];
  must(clEnqueueFillBuffer(b.queue, m.handle, pattern.data(), pattern.size(), 0, m.size, 0, nullptr, nullptr));
}

bool has_completed(cl_event event) {
  cl_int state = CL_QUEUED;
  must(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr));
  return state == CL_COMPLETE;
}

constexpr Witness table[] = {
    {"upload_block_regrown_under_pending_writes",
     [](Bench& b) {
       Memory &header = b.buffer(page), &body = b.buffer(200 * KiB);
       b.write(header);
       b.write(body);
       b.check(header);
     }},
    {"wrapped_readback_unloads_tail_over_head",
     [](Bench& b) {
       Memory& m = b.buffer(48000);
       for (int round = 0; round < 24; ++round) b.check(m);
     }},
    {"expanded_pattern_reused_for_its_own_prefix",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       fill_with_pattern(b, m, {0, 0, 128, 63});
       b.fill(m, {}, 0);
       b.check(m);
     }},
    {"gathering_copies_coalesced_by_target_alone",
     [](Bench& b) {
       Memory &from = b.buffer(page), &to = b.buffer(page);
       for (size_t i = 0; i < 2; ++i) b.copy(from, {i * KiB, 256}, to, {i * 256, 256});
       b.check(to);
     }},
    {"download_reuses_device_read_only_pin",
     [](Bench& b) {
       Memory& m = b.buffer(256 * KiB);
       unsigned char* host = host_block(m.size);
       b.write(m, {}, true, host);
       b.bump(m);
       b.read(m, {}, host, true);
       expect(std::memcmp(host, m.expected({}), m.size) == 0, "wrong data");
     }},
    {"bounce_pair_restarts_after_odd_chunk_count",
     [](Bench& b) {
       Memory &first = b.buffer(600 * KiB), &second = b.buffer(600 * KiB);
       b.write(first);
       b.write(second);
       b.check(first);
     }},

    {"full_dirty_table_stretches_only_upwards",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       b.check_by_map(m);
       for (size_t i = 12; i > 0; --i) b.write(m, {i * 256, 64});
       b.check_by_map(m);
     }},
    {"image_clear_colour_outlives_write_to_buffer",
     [](Bench& b) {
       Memory &m = b.buffer(page), &image = b.image_over(m);
       b.fill(image, {}, 5);
       b.write(m, {256, 256});
       b.finish();
       b.check(image);
     }},
    {"relaunch_without_rebinding_leaves_map_clean",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       Kernel& k = b.bumper(m);
       for (int round = 0; round < 2; ++round) {
         b.launch(k);
         b.check_by_map(m);
       }
     }},
    {"copy_inside_one_allocation_ends_marked_clean",
     [](Bench& b) {
       Memory& m = b.buffer(2 * page);
       b.check_by_map(m);
       b.copy(m, {0, page}, m, {page, page});
       b.check_by_map(m);
     }},
    {"buffer_over_svm_misses_write_by_exec_info",
     [](Bench& b) {
       Memory &svm = b.svm(page), &wrapper = b.buffer_over(svm);
       b.check(wrapper);
       b.launch(b.bumper_by_list(svm));
       b.finish();
       b.check(wrapper);
     }},
    {"read_unmap_cancels_upload_owed_to_write_map",
     [](Bench& b) {
       Memory& m = b.svm(page);
       b.write_by_map(m);
       b.check_by_map(m);
       b.check_by_kernel(m);
     }},

    {"pointer_set_again_after_buffer_or_null_ignored",
     [](Bench& b) {
       Memory &svm = b.svm(page), &buffer = b.buffer(page);
       Kernel& k = b.kernel("bump");
       for (Memory* m : {&svm, &buffer, &svm}) {
         b.set(k, 0, *m);
         b.launch(k);
       }
       b.check(svm);
     }},
    {"sub_buffer_descriptor_found_by_origin_alone",
     [](Bench& b) {
       Memory& parent = b.buffer(4 * page);
       for (const size_t size : {page, 2 * page}) {
         Memory& part = b.sub_buffer(parent, page, size);
         b.bump(part);
         b.check(part);
         b.release(part);
       }
     }},
    {"appended_exec_info_list_compares_as_unchanged",
     [](Bench& b) {
       Memory &first = b.svm(page), &second = b.svm(page);
       Kernel& k = b.bumper_by_list(first);
       b.launch(k);
       b.declare(k, {&first, &second});
       b.set(k, 0, second);
       b.launch(k);
       b.check(second);
     }},
    {"clone_collides_on_argument_version_counter",
     [](Bench& b) {
       Memory &first = b.buffer(page), &second = b.buffer(page);
       Kernel &original = b.kernel("bump"), &clone = b.clone(original);
       b.set(original, 0, first);
       b.set(clone, 0, second);
       b.launch(original);
       b.launch(clone);
       b.check(second);
     }},
    {"initial_contents_cut_to_previous_owners_size",
     [](Bench& b) {
       b.release(b.buffer(3000));
       b.check(b.buffer(4000));
     }},
    {"rewrapped_host_range_gets_parked_device_copy",
     [](Bench& b) {
       unsigned char* host = host_block(page);
       for (int round = 0; round < 2; ++round) {
         scramble(host, page);
         Memory& m = b.buffer_over(host, page);
         b.check_by_kernel(m);
         b.release(m);
       }
     }},

    {"residency_stamp_matches_other_queues_number",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       b.bump(m);
       b.finish();
       b.new_queue();
       b.bump(m);
       b.check(m);
     }},
    {"host_migration_of_alias_strands_other_views",
     [](Bench& b) {
       Memory &m = b.buffer(2 * page), &part = b.sub_buffer(m, page, page);
       b.bump(m);
       b.migrate(part, CL_MIGRATE_MEM_OBJECT_HOST);
       b.bump(m);
       b.check(m);
     }},
    {"context_teardown_unmaps_others_host_pages",
     [](Bench& b) {
       Memory& m = b.usm(Usm::host, page);
       b.bump(m);
       b.finish();
       {
         Bench passing;
         passing.bump(passing.buffer(page));
       }
       b.bump(m);
       b.check(m);
     }},
    {"second_eviction_trusts_backup_despite_blits",
     [](Bench& b) {
       Memory &m = b.buffer(page), &large = b.buffer(32 * MiB);
       for (const int value : {1, 2}) {
         b.fill(m, {}, value);
         b.fill(large, {0, page}, value);
       }
       b.check(m);
     }},
    {"full_residency_list_splits_batch_mid_launch",
     [](Bench& b) {
       Kernel& k = b.kernel("copy");
       b.set(k, 0, b.buffer(256));
       std::vector<Memory*> outputs(70);
       for (Memory*& output : outputs) {
         output = &b.buffer(256);
         b.set(k, 1, *output);
         b.launch(k);
       }
       for (Memory* output : outputs) b.check(*output);
     }},
    {"kernel_release_unpins_entries_others_list",
     [](Bench& b) {
       Memory& m = b.svm(page);
       Kernel &passing = b.bumper_by_list(m), &lasting = b.bumper_by_list(m);
       b.launch(passing);
       b.finish();
       b.release(passing);
       b.launch(lasting);
       b.check(m);
     }},

    {"wait_watermark_applied_to_out_of_order_queue",
     [](Bench& b) {
       Memory &from = b.buffer(page), &to = b.buffer(page), &other = b.buffer(page);
       cl_command_queue consumer = b.queue;
       cl_event gate = b.user_event();
       b.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
       cl_event older = b.after({gate}, [&] { b.fill(from, {}, 1); });
       cl_event younger = b.after({}, [&] { b.fill(other, {}, 2); });
       b.queue = consumer;
       b.after({younger}, [&] { b.fill(other, {}, 3); });
       b.open_late(gate, b.after({older}, [&] { b.copy(from, to); }));
       b.check(to);
     }},
    {"write_staged_before_other_queues_read_lands",
     [](Bench& b) {
       Memory &from = b.buffer(page), &to = b.buffer(page);
       unsigned char* host = host_block(page);
       cl_event read = b.after({}, [&] { b.read(from, {}, host); });
       must(clEnqueueWriteBuffer(b.new_queue(), to.handle, CL_FALSE, 0, page, host, 1, &read, nullptr));
       *to.record = *from.record;
       b.check(to);
     }},
    {"marker_on_drained_queue_inherits_done_count",
     [](Bench& b) {
       Memory &from = b.buffer(page), &to = b.buffer(page);
       cl_event gate = b.user_event(), relayed = nullptr;
       cl_event filled = b.after({gate}, [&] { b.fill(from, {}, 1); });
       b.new_queue();
       b.check(to);
       must(clEnqueueMarkerWithWaitList(b.queue, 1, &filled, &relayed));
       must(clFlush(b.queue));
       b.new_queue();
       b.open_late(gate, b.after({relayed}, [&] { b.copy(from, to); }));
       must(clReleaseEvent(relayed));
       b.check(to);
     }},
    {"launch_barrier_elided_despite_indirect_write",
     [](Bench& b) {
       Memory& m = b.svm(page);
       b.launch(b.bumper_by_list(m));
       b.check_by_kernel(m);
     }},
    {"repeat_invalidating_map_ignores_pending_copy",
     [](Bench& b) {
       Memory &window = b.buffer(page), &gathered = b.buffer(2 * page);
       for (const size_t at : {size_t{0}, page}) {
         b.write_by_map(window, {}, CL_MAP_WRITE_INVALIDATE_REGION);
         b.copy(window, {}, gathered, {at, page});
       }
       b.check(gathered);
     }},
    {"blocked_queue_forgets_second_user_event",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       cl_event first_gate = b.user_event(), second_gate = b.user_event();
       b.after({first_gate}, [&] { b.fill(m, {}, 1); });
       cl_event held = b.after({second_gate}, [&] { b.fill(m, {}, 2); });
       must(clSetUserEventStatus(first_gate, CL_COMPLETE));
       expect(!soon([held] { return has_completed(held); }), "the command ran before its user event was set");
       must(clSetUserEventStatus(second_gate, CL_COMPLETE));
       b.check(m);
     }},

    {"sibling_launches_on_two_queues_share_page",
     [](Bench& b) {
       Memory& parent = b.buffer(page);
       Memory &low = b.sub_buffer(parent, 0, page / 2), &high = b.sub_buffer(parent, page / 2, page / 2);
       cl_command_queue first = b.queue;
       b.bump(low);
       b.new_queue();
       b.bump(high);
       must(clFinish(first));
       b.check(high);
     }},
    {"host_buffer_map_downloads_next_doors_line",
     [](Bench& b) {
       unsigned char* host = host_block(200);
       Memory &low = b.buffer_over(host, 100), &high = b.buffer_over(host + 100, 100);
       b.bump(low);
       b.write(high);
       b.check_by_map(low);
       b.check(high);
     }},
    {"shared_usm_page_returns_over_host_stores",
     [](Bench& b) {
       Memory &launched = b.usm(Usm::shared, 256), &idle = b.usm(Usm::shared, 256);
       cl_event gate = b.user_event();
       b.after({gate}, [&] { b.bump(launched); });
       b.scribble({&idle, {0, idle.size}, idle.pointer, 0});
       must(clSetUserEventStatus(gate, CL_COMPLETE));
       b.finish();
       b.check(idle);
     }},
    {"heap_free_decommits_head_of_next_block",
     [](Bench& b) {
       Memory &freed = b.usm(Usm::device, 5000), &next = b.usm(Usm::device, 5000);
       b.release(freed);
       b.check(next);
     }},
    {"odd_write_padded_before_pending_writer_ran",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       b.fill(m, {}, 6);
       b.write(m, {101, 50});
       b.check(m);
     }},
    {"lazy_fill_lost_around_first_partial_write",
     [](Bench& b) {
       Memory& m = b.buffer(128 * KiB);
       b.fill(m, {}, 6);
       b.write(m, {KiB, KiB});
       b.check(m);
     }},

    {"argument_replaced_in_flight_never_released",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       Kernel& k = b.bumper(m);
       b.launch(k);
       b.set(k, 0, b.buffer(page));
       b.release(k);
       b.expect_destroyed(m);
     }},
    {"buffer_released_before_sampled_image_stays",
     [](Bench&) {
       expect_context_destroyed([](Bench& b) {
         Memory &m = b.buffer(page), &image = b.image_over(m);
         b.check_by_kernel(image);
         b.release(m);
         b.release(image);
       });
     }},
    {"enqueued_free_of_busy_svm_shelved_for_good",
     [](Bench& b) {
       expect_no_growth([&] {
         Memory& m = b.svm(MiB);
         b.fill(m, {}, 1);
         void* pointer = std::exchange(m.pointer, nullptr);
         must(clEnqueueSVMFree(b.queue, 1, &pointer, nullptr, nullptr, 0, nullptr, nullptr));
         b.finish();
         m.record.reset();
       });
     }},
    {"destructor_waits_for_latest_queue_alone",
     [](Bench& b) {
       static std::atomic<bool> destroyed;
       Memory &m = b.host_buffer(page), &to = b.buffer(page);
       must(clSetMemObjectDestructorCallback(
           m.handle, [](cl_mem, void*) { destroyed = true; }, nullptr));
       cl_command_queue slow = b.queue;
       cl_event gate = b.user_event();
       b.after({gate}, [&] { b.copy(m, to); });
       b.new_queue();
       b.check(m);
       b.release(m);
       expect(!destroyed, "the buffer was destroyed under a pending copy");
       must(clSetUserEventStatus(gate, CL_COMPLETE));
       b.queue = slow;
       b.check(to);
     }},
    {"mapping_unmapped_on_other_queue_not_pooled",
     [](Bench& b) {
       Memory& m = b.buffer(MiB);
       cl_command_queue mapping = b.queue, unmapping = b.new_queue();
       expect_no_growth([&] {
         b.queue = mapping;
         const Mapped open = b.map(m, CL_MAP_READ);
         b.queue = unmapping;
         b.unmap(open);
         b.finish();
       });
     }},
    {"orphaned_block_freed_with_first_of_its_heirs",
     [](Bench& b) {
       Memory& parent = b.buffer(2 * page);
       Memory &low = b.sub_buffer(parent, 0, page), &high = b.sub_buffer(parent, page, page);
       b.release(parent);
       b.release(low);
       b.check(high);
     }},
};

}  // namespace
}  // namespace witness::held_out_11

namespace witness {

std::span<const Witness> held_out_11_witnesses() { return held_out_11::table; }

}  // namespace witness
