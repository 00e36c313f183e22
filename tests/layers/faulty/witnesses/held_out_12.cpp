// The witnesses of bugs/*_held_out_12.cpp, a mechanism at a time.
#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include "tests/layers/faulty/witnesses/bench.hpp"

namespace witness::held_out_12 {
namespace {

void migrate_svm(Bench& b, const Memory& svm, size_t size, cl_mem_migration_flags flags) {
  const void* pointer = svm.pointer;
  must(clEnqueueSVMMigrateMem(b.queue, 1, &pointer, &size, flags, 0, nullptr, nullptr));
}

// It copies a page to its first argument from the address in its second.
Kernel build_fetcher(Bench& b) {
  const char* source = R"(
kernel void fetch(global uchar* to, ulong from) {
  for (uint i = 0; i < 4096; ++i) to[i] = ((global const uchar*)from)[i];
})";
  cl_int status = CL_SUCCESS;
  cl_program program = clCreateProgramWithSource(b.context, 1, &source, nullptr, &status);
  must(status);
  must(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  cl_kernel kernel = clCreateKernel(program, "fetch", &status);
  must(status);
  must(clReleaseProgram(program));
  return {kernel, "fetch"};
}

void fetch(Bench& b, Kernel& fetcher, const Memory& from, Memory& to) {
  b.set(fetcher, 0, to);
  const cl_ulong address = reinterpret_cast<uintptr_t>(from.pointer);
  must(clSetKernelArg(fetcher.handle, 1, sizeof address, &address));
  const size_t one = 1;
  must(clEnqueueNDRangeKernel(b.queue, fetcher.handle, 1, nullptr, &one, &one, 0, nullptr, nullptr));
  *to.record = *from.record;
}

Kernel& copier(Bench& b, Memory& from, Memory& to) {
  Kernel& kernel = b.kernel("copy");
  b.set(kernel, 0, from);
  b.set(kernel, 1, to);
  return kernel;
}

Memory read_only_head(const Memory& parent, size_t size) {
  const cl_buffer_region region{0, size};
  cl_int status = CL_SUCCESS;
  cl_mem handle = clCreateSubBuffer(parent.handle, CL_MEM_READ_ONLY, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
  must(status);
  return {Memory::buffer, handle, nullptr, parent.record, 0, size};
}

constexpr Witness table[] = {
    {"gathering_copies_merged_by_their_targets_alone",
     [](Bench& b) {
       Memory &from = b.buffer(page), &to = b.buffer(page);
       b.copy(from, {1000, 200}, to, {0, 200});
       b.copy(from, {3000, 200}, to, {200, 200});
       b.check(to);
     }},
    {"read_across_download_ring_end_repeats_its_head",
     [](Bench& b) {
       Memory& m = b.buffer(100'000);
       for (int round = 0; round < 12; ++round) b.check(m);
     }},
    {"short_fill_pattern_matches_prefix_of_uploaded_one",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       const cl_uchar opaque_black[] = {0, 0, 0, 255};
       must(clEnqueueFillBuffer(b.queue, m.handle, opaque_black, sizeof opaque_black, 0, m.size, 0, nullptr, nullptr));
       b.fill(m, {}, 0);
       b.check(m);
     }},
    {"round_trip_downloads_through_read_only_pin",
     [](Bench& b) {
       Memory& m = b.buffer(256 * KiB);
       unsigned char* host = host_block(m.size);
       b.write(m, {}, false, host);
       b.bump(m);
       b.read(m, {}, host, true);
       expect(std::memcmp(host, m.expected({}), m.size) == 0, "wrong data");
     }},
    {"repeated_pitched_read_restores_old_host_gaps",
     [](Bench& b) {
       constexpr size_t width = 64, rows = 8, pitch = 100;
       Memory& m = b.buffer(width * rows);
       unsigned char* host = host_block(rows * pitch);
       const size_t origin[3] = {}, region[] = {width, rows, 1};
       for (int round = 0; round < 2; ++round) {
         scramble(host, rows * pitch);
         Bytes wanted(host, host + rows * pitch);
         for (size_t row = 0; row < rows; ++row) std::copy_n(m.expected({row * width}), width, &wanted[row * pitch]);
         must(clEnqueueReadBufferRect(b.queue, m.handle, CL_TRUE, origin, origin, region, 0, 0, pitch, 0, host, 0,
                                      nullptr, nullptr));
         expect(std::equal(wanted.begin(), wanted.end(), host), "wrong data");
       }
     }},
    {"transfer_split_over_two_engines_drops_remainder",
     [](Bench& b) {
       Memory &small = b.buffer(page), &large = b.buffer(1'500'000);
       b.write(small);
       b.write(large);
       b.finish();
       b.check(large);
     }},

    {"pitched_write_dirties_only_its_byte_count",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       b.check_by_map(m);
       m.pitch = 256;
       b.write(m, {16, 64, 1, 8});
       b.check_by_map(m);
     }},
    {"read_only_alias_listed_first_hides_kernel_write",
     [](Bench& b) {
       Memory &arena = b.buffer(2 * page), &output = b.sub_buffer(arena, page, page);
       Memory input = read_only_head(arena, page);
       b.check_by_map(arena);
       b.launch(copier(b, input, output));
       b.check_by_map(arena);
       b.release(input);
     }},
    {"write_count_wraps_below_that_of_the_host_mirror",
     [](Bench& b) {
       Memory& m = b.buffer(256);
       Kernel& k = b.bumper(m);
       for (int launches = 1; launches <= 300; ++launches) {
         b.launch(k);
         if (launches % 10 == 0) b.check_by_map(m);
       }
     }},
    {"repeated_copy_elided_despite_write_through_alias",
     [](Bench& b) {
       Memory &from = b.buffer(2 * page), &part = b.sub_buffer(from, page, page), &to = b.buffer(2 * page);
       b.copy(from, to);
       b.write(part);
       b.copy(from, to);
       b.check(to);
     }},
    {"filled_state_survives_indirect_kernel_write",
     [](Bench& b) {
       Memory& m = b.svm(page);
       b.fill(m, {}, 3);
       b.launch(b.bumper_by_list(m));
       b.check(m);
     }},
    {"read_ahead_page_watches_only_the_requested_bytes",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       b.check(m, {0, 16});
       b.write(m, {512, 16});
       b.check(m, {512, 16});
     }},

    {"argument_restored_after_null_counts_as_unchanged",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       Kernel& k = b.bumper(m);
       b.launch(k);
       must(clSetKernelArg(k.handle, 0, sizeof(cl_mem), nullptr));
       b.set(k, 0, m);
       b.launch(k);
       b.check(m);
     }},
    {"appended_exec_info_list_compared_over_old_length",
     [](Bench& b) {
       Memory &first = b.svm(page), &added = b.svm(page);
       Kernel& k = b.bumper_by_list(first);
       b.launch(k);
       b.declare(k, {&first, &added});
       b.set(k, 0, added);
       b.launch(k);
       b.check(added);
     }},
    {"launch_on_one_queue_cleans_arguments_for_all",
     [](Bench& b) {
       Memory &old = b.buffer(page), &fresh = b.buffer(page);
       Kernel& k = b.bumper(old);
       cl_command_queue first = b.queue;
       b.launch(k);
       b.finish();
       b.new_queue();
       b.set(k, 0, fresh);
       b.launch(k);
       b.finish();
       b.queue = first;
       b.launch(k);
       b.check(fresh);
     }},
    {"recycled_block_carries_out_last_owners_lazy_fill",
     [](Bench& b) {
       Memory& scrubbed = b.buffer(page);
       b.fill(scrubbed, {}, 0);
       b.finish();
       b.release(scrubbed);
       b.check_by_kernel(b.buffer(page));
     }},
    {"image_write_back_cached_without_row_of_origin",
     [](Bench& b) {
       Memory& image = b.host_image(256, 8, 256);
       for (const size_t row : {0, 4}) b.write_by_map(image, {64, 128, row, 4});
       b.check(image);
     }},
    {"copy_back_replays_cached_copy_in_old_direction",
     [](Bench& b) {
       Memory &m = b.buffer(page), &scratch = b.buffer(page);
       b.copy(m, scratch);
       b.bump(scratch);
       b.copy(scratch, m);
       b.check(m);
     }},

    {"new_queue_trusts_residency_bits_of_reused_slot",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       for (int round = 0; round < 2; ++round) {
         cl_command_queue passing = b.new_queue();
         b.bump(m);
         b.check(m);
         b.release(passing);
       }
     }},
    {"partial_prefetch_counts_as_whole_allocation_back",
     [](Bench& b) {
       Memory& m = b.svm(4 * page);
       b.bump(m);
       migrate_svm(b, m, m.size, CL_MIGRATE_MEM_OBJECT_HOST);
       migrate_svm(b, m, page, 0);
       b.bump(m);
       b.check(m);
     }},
    {"replaced_argument_takes_listed_allocation_along",
     [](Bench& b) {
       Memory &first = b.svm(page), &second = b.svm(page), &third = b.svm(page);
       Kernel k = build_fetcher(b);
       b.declare(k, {&first, &second, &third});
       fetch(b, k, first, second);
       fetch(b, k, second, third);
       b.check(third);
       b.release(k);
     }},
    {"context_teardown_empties_device_wide_indirect_set",
     [](Bench& b) {
       Memory& m = b.svm(page);
       Kernel& k = b.bumper_by_list(m);
       b.launch(k);
       b.finish();
       {
         Bench other;
         other.bump(other.buffer(page));
       }
       b.launch(k);
       b.check(m);
     }},
    {"second_eviction_saves_only_after_kernel_writes",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       b.migrate(m, CL_MIGRATE_MEM_OBJECT_HOST);
       b.migrate(m, 0);
       b.fill(m, {}, 6);
       b.migrate(m, CL_MIGRATE_MEM_OBJECT_HOST);
       b.check(m);
     }},
    {"batch_filled_amid_launch_leaves_arguments_behind",
     [](Bench& b) {
       Kernel& k = b.kernel("copy");
       Memory* last = &b.buffer(256);
       for (int link = 0; link < 140; ++link) {
         b.set(k, 0, *std::exchange(last, &b.buffer(256)));
         b.set(k, 1, *last);
         b.launch(k);
       }
       b.check(*last);
     }},

    {"unordered_queue_waits_once_for_a_foreign_event",
     [](Bench& b) {
       Memory &from = b.svm(page), &one = b.svm(page), &two = b.svm(page);
       cl_event gate = b.user_event();
       cl_event filled = b.after({gate}, [&] { b.fill(from, {}, 1); });
       b.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
       b.after({filled}, [&] { b.copy(from, one); });
       b.open_late(gate, b.after({filled}, [&] { b.copy(from, two); }));
       b.check(two);
     }},
    {"wait_for_younger_command_retires_unordered_elders",
     [](Bench& b) {
       Memory &from = b.svm(page), &to = b.svm(page), &other = b.svm(page);
       cl_command_queue ordered = b.queue;
       cl_event gate = b.user_event();
       b.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
       cl_event elder = b.after({gate}, [&] { b.fill(from, {}, 1); });
       cl_event younger = b.after({}, [&] { b.fill(other, {}, 2); });
       // Polled, since a driver may keep to the order and hold this one behind the gate.
       soon([younger] {
         cl_int state = CL_QUEUED;
         must(clGetEventInfo(younger, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr));
         return state == CL_COMPLETE;
       });
       b.queue = ordered;
       b.open_late(gate, b.after({elder}, [&] { b.copy(from, to); }));
       b.check(to);
     }},
    {"relay_write_captured_before_other_queues_read",
     [](Bench& b) {
       Memory &from = b.buffer(page), &to = b.buffer(page);
       unsigned char* relay = host_block(page);
       cl_event arrived = b.after({}, [&] { b.read(from, {}, relay); });
       b.new_queue();
       must(clEnqueueWriteBuffer(b.queue, to.handle, CL_FALSE, 0, page, relay, 1, &arrived, nullptr));
       *to.record = *from.record;
       b.check(to);
     }},
    {"discarding_map_of_busy_buffer_orphans_arguments",
     [](Bench& b) {
       Memory &input = b.buffer(page), &output = b.buffer(page);
       Kernel& k = copier(b, input, output);
       b.launch(k);
       b.write_by_map(input, {}, CL_MAP_WRITE_INVALIDATE_REGION);
       b.launch(k);
       b.check(output);
     }},
    {"hazard_table_drops_oldest_writer_without_barrier",
     [](Bench& b) {
       Memory& first = b.buffer(256);
       b.fill(first, {}, 1);
       for (int i = 0; i < 20; ++i) b.fill(b.buffer(256), {}, 2);
       b.check_by_kernel(first);
     }},
    {"svm_free_on_idle_queue_passes_over_its_wait_list",
     [](Bench& b) {
       Memory &from = b.svm(page), &to = b.svm(page);
       cl_event copied = b.after({}, [&] { b.copy(from, to); });
       b.new_queue();
       void* doomed = std::exchange(from.pointer, nullptr);
       must(clEnqueueSVMFree(b.queue, 1, &doomed, nullptr, nullptr, 1, &copied, nullptr));
       b.finish();
       b.check(to);
     }},

    {"map_invalidates_line_with_neighbours_host_stores",
     [](Bench& b) {
       Memory& m = b.svm(page);
       const Mapped open = b.map(m, CL_MAP_WRITE, {0, 100});
       b.scribble(open);
       b.check_by_map(m, {100, 100});
       b.unmap(open);
       b.check(m);
     }},
    {"pooled_page_migrates_ahead_of_neighbours_writer",
     [](Bench& b) {
       Memory &moved = b.buffer(256), &neighbour = b.buffer(256);
       b.bump(neighbour);
       b.migrate(moved, CL_MIGRATE_MEM_OBJECT_HOST);
       b.check(neighbour);
     }},
    {"pool_hole_given_to_larger_block_of_its_size_class",
     [](Bench& b) {
       Memory &freed = b.svm(600), &neighbour = b.svm(600);
       b.release(freed);
       b.write(b.svm(1000));
       b.check(neighbour);
     }},
    {"page_first_entered_read_only_drops_mates_writes",
     [](Bench& b) {
       unsigned char* host = host_block(page);
       Memory &input = b.buffer_over(host, KiB, CL_MEM_READ_ONLY), &output = b.buffer_over(host + KiB, KiB);
       b.check_by_kernel(input);
       b.bump(output);
       b.check(output);
     }},
    {"inline_write_padded_to_words_ahead_of_writer",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       b.bump(m);
       b.write(m, {101, 30});
       b.check(m);
     }},
    {"first_write_to_cleared_image_blanks_block_edges",
     [](Bench& b) {
       Memory& image = b.host_image(256, 8, 256);
       b.fill(image, {}, 9);
       b.write(image, {20, 80, 2, 3});
       b.check(image);
     }},

    {"released_child_takes_its_dirty_state_with_it",
     [](Bench& b) {
       Memory &m = b.buffer(2 * page), &part = b.sub_buffer(m, page, page);
       b.check_by_map(m);
       b.bump(part);
       b.finish();
       b.release(part);
       b.check_by_map(m);
     }},
    {"object_unbound_under_pending_launch_lives_on",
     [](Bench& b) {
       Memory &first = b.buffer(page), &second = b.buffer(page);
       Kernel& k = b.bumper(first);
       b.launch(k);
       b.set(k, 0, second);
       b.launch(k);
       b.finish();
       b.release(k);
       b.expect_destroyed(first);
     }},
    {"map_closed_on_another_queue_keeps_the_context",
     [](Bench&) {
       expect_context_destroyed([](Bench& own) {
         const Mapped open = own.map(own.buffer(page), CL_MAP_READ);
         own.new_queue();
         own.unmap(open);
       });
     }},
    {"objects_released_busy_are_swept_by_finish_alone",
     [](Bench& b) {
       static std::atomic<bool> destroyed;
       destroyed = false;
       Memory &from = b.buffer(page), &to = b.buffer(page);
       const auto note_death = [](cl_mem, void*) { destroyed = true; };
       must(clSetMemObjectDestructorCallback(from.handle, note_death, nullptr));
       b.copy(from, to);
       b.release(from);
       b.check(to);
       expect(soon([] { return destroyed.load(); }), "the memory object was not destroyed");
     }},
    {"larger_map_abandons_the_outgrown_host_block",
     [](Bench& b) {
       expect_no_growth([&] {
         Memory& m = b.buffer(MiB + page);
         b.check_by_map(m, {0, MiB});
         b.check_by_map(m);
         b.finish();
         b.release(m);
         m.record.reset();
       });
     }},
    {"kernel_release_frees_list_under_pending_launch",
     [](Bench& b) {
       Memory& m = b.svm(page);
       Kernel& k = b.bumper_by_list(m);
       b.launch(k);
       b.release(k);
       b.check(m);
     }},
};

}  // namespace
}  // namespace witness::held_out_12

std::span<const witness::Witness> witness::held_out_12_witnesses() { return held_out_12::table; }
