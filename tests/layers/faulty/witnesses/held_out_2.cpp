// The witnesses of bugs/*_held_out_2.cpp, in the order of the catalogue.
#include <cstring>
#include <functional>

#include "tests/layers/faulty/witnesses/bench.hpp"

namespace witness {
namespace {

cl_int launch_as_it_is(Bench& b, cl_kernel kernel) {
  const size_t one = 1;
  return clEnqueueNDRangeKernel(b.queue, kernel, 1, nullptr, &one, &one, 0, nullptr, nullptr);
}

// A kernel uses the memory and changes none of it.
void launch_idly_on(Bench& b, Memory& memory) {
  Kernel& k = b.bumper(memory);
  const cl_uint none = 0;
  must(clSetKernelArg(k.handle, 1, sizeof none, &none));
  must(launch_as_it_is(b, k.handle));
  b.finish();
  b.release(k);
}

void fill_with_pattern(Bench& b, Memory& buffer, const Bytes& pattern) {
  must(
      clEnqueueFillBuffer(b.queue, buffer.handle, pattern.data(), pattern.size(), 0, buffer.size, 0, nullptr, nullptr));
  for (size_t at = 0; at < buffer.size; at += pattern.size())
    std::memcpy(buffer.expected({at}), pattern.data(), pattern.size());
}

void store_from_host(Bench& b, Memory& fine) { b.scribble({&fine, fine.resolve({}), fine.pointer, 0}); }

// A copy in a new queue waits for the event of `relay`, which stands behind a held fill of the copy's source.
void copy_behind_relay(Bench& b, Memory& from, const std::function<cl_int(cl_event*)>& relay) {
  Memory& to = b.svm(from.size);
  cl_event gate = b.user_event(), relayed = nullptr;
  b.after({gate}, [&] { b.fill(from, {}, 2); });
  must(relay(&relayed));
  must(clFlush(b.queue));
  b.new_queue();
  b.open_late(gate, b.after({relayed}, [&] { b.copy(from, to); }));
  must(clReleaseEvent(relayed));
  b.check(to);
}

void change_ninth_argument(Bench& b) {
  const char* source = R"(
    #define IN global const uchar*
    kernel void ninth(IN a, IN b, IN c, IN d, IN e, IN f, IN g, IN h, global uchar* out) { ++*out; })";
  cl_int status = CL_SUCCESS;
  cl_program program = clCreateProgramWithSource(b.context, 1, &source, nullptr, &status);
  must(status);
  must(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  cl_kernel kernel = clCreateKernel(program, "ninth", &status);
  must(status);
  for (cl_uint i = 0; i < 8; ++i) must(clSetKernelArg(kernel, i, sizeof(cl_mem), &b.buffer(page).handle));
  for (Memory* out : {&b.buffer(page), &b.buffer(page)}) {
    must(clSetKernelArg(kernel, 8, sizeof(cl_mem), &out->handle));
    must(launch_as_it_is(b, kernel));
    ++*out->expected({});
    b.check(*out);
  }
  must(clReleaseKernel(kernel));
  must(clReleaseProgram(program));
}

constexpr Witness held_out_2_table[] = {
    {"read_tail_taken_from_other_chunk",
     [](Bench& b) {
       Memory& m = b.buffer(2 * MiB + 1000);
       b.check(m);
       b.write(m);
       b.check(m);
     }},
    {"fill_packets_restart_pattern",
     [](Bench& b) {
       Memory& m = b.buffer(4 * MiB + page);
       Bytes pattern(64);
       for (int round = 0; round < 2; ++round) {
         scramble(pattern.data(), pattern.size());
         fill_with_pattern(b, m, pattern);
         b.check(m);
       }
     }},
    {"leftover_slices_dropped",
     [](Bench& b) {
       constexpr size_t corner[3] = {}, region[] = {KiB, 256, 5};
       Memory& m = b.buffer(region[0] * region[1] * region[2]);
       for (int round = 0; round < 2; ++round) {
         scramble(m.expected({}), m.size);
         must(clEnqueueWriteBufferRect(b.queue, m.handle, true, corner, corner, region, 0, 0, 0, 0, m.expected({}), 0,
                                       nullptr, nullptr));
         b.check(m);
       }
     }},
    {"read_slots_run_out",
     [](Bench& b) {
       Memory& m = b.buffer(20 * page);
       unsigned char* host = host_block(m.size);
       for (size_t at = 0; at < m.size; at += page) b.read(m, {at, page}, host + at);
       b.finish();
       expect(std::memcmp(host, m.expected({}), m.size) == 0, "wrong data");
     }},
    {"staged_source_reused_after_event_wait",
     [](Bench& b) {
       Memory& m = b.buffer(2 * page);
       unsigned char* host = host_block(page);
       for (const size_t at : {size_t{0}, page}) {
         scramble(host, page);
         cl_event sent = b.after({}, [&] { b.write(m, {at, page}, false, host); });
         must(clWaitForEvents(1, &sent));
       }
       b.check(m);
     }},
    {"read_ahead_misses_other_queue",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       cl_command_queue reader = b.queue;
       b.check(m, {0, 64});
       b.new_queue();
       b.write(m);
       b.finish();
       b.queue = reader;
       b.check(m, {0, 64});
     }},

    {"partial_map_marks_all_fetched",
     [](Bench& b) {
       Memory& m = b.svm(2 * page);
       b.bump(m);
       b.check_by_map(m, {0, page});
       b.check_by_map(m, {page, page});
     }},
    {"first_argument_decides_dirty",
     [](Bench& b) {
       Memory& m = b.buffer(2 * page);
       const cl_buffer_region region{0, page};
       cl_int status = CL_SUCCESS;
       cl_mem handle = clCreateSubBuffer(m.handle, CL_MEM_READ_ONLY, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
       must(status);
       Memory input{Memory::buffer, handle, nullptr, m.record, 0, page};
       b.check(m);
       Kernel& k = b.kernel("copy");
       b.set(k, 0, input);
       b.set(k, 1, b.sub_buffer(m, page, page));
       b.launch(k);
       b.check(m);
       b.release(input);
     }},
    {"texture_cache_misses_partial_map",
     [](Bench& b) {
       Memory& image = b.host_image(256, 8, 256);
       b.check_by_kernel(image);
       b.write_by_map(image, {64, 64, 2, 2});
       b.check_by_kernel(image);
     }},
    {"new_view_starts_from_host_copy",
     [](Bench& b) {
       Memory& m = b.host_buffer(2 * page);
       b.bump(m);
       b.finish();
       b.check(b.sub_buffer(m, page, page));
     }},
    {"parent_gathers_eight_sub_buffers",
     [](Bench& b) {
       Memory& m = b.buffer(10 * page);
       for (size_t at = 0; at < m.size; at += page) b.bump(b.sub_buffer(m, at, page));
       b.finish();
       b.check(m);
     }},
    {"relaunch_skips_cache_invalidation",
     [](Bench& b) {
       Memory& m = b.svm(page, CL_MEM_SVM_FINE_GRAIN_BUFFER);
       Kernel& k = b.bumper(m);
       b.launch(k);
       b.finish();
       store_from_host(b, m);
       b.launch(k);
       b.check(m);
     }},

    {"argument_cache_matches_recycled_sub_buffer",
     [](Bench& b) {
       Memory& m = b.buffer(2 * page);
       Kernel& k = b.kernel("bump");
       for (const size_t at : {size_t{0}, page}) {
         Memory& window = b.sub_buffer(m, at, page);
         b.set(k, 0, window);
         b.launch(k);
         b.check(window);
         b.release(window);
       }
     }},
    {"repeated_copy_skipped_after_kernel",
     [](Bench& b) {
       Memory &initial = b.buffer(page), &state = b.buffer(page);
       for (int round = 0; round < 2; ++round) {
         b.copy(initial, state);
         b.bump(state);
         b.check(state);
       }
     }},
    {"recycled_block_keeps_dirty_lines",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       b.bump(m);
       b.finish();
       b.release(m);
       Memory& next = b.buffer(page);
       b.write(next);
       b.check(next);
     }},
    {"late_arguments_not_compared", change_ninth_argument},
    {"pattern_cache_keyed_by_first_word",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       Bytes pattern(16);
       fill_with_pattern(b, m, pattern);
       pattern.back() = 1;
       fill_with_pattern(b, m, pattern);
       b.check(m);
     }},
    {"image_copy_keeps_previous_origin",
     [](Bench& b) {
       Memory &image = b.host_image(256, 8, 256), &tiles = b.buffer(2 * KiB);
       b.copy(image, {0, 128, 0, 8}, tiles, {0, KiB});
       b.copy(image, {128, 128, 0, 8}, tiles, {KiB, KiB});
       b.check(tiles);
     }},

    {"refused_launch_marks_memory_resident",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       Kernel& k = b.bumper(m);
       expect(launch_as_it_is(b, k.handle) == CL_INVALID_KERNEL_ARGS, "a launch with an unset argument was taken");
       b.launch(k);
       b.check(m);
     }},
    {"usm_free_hides_youngest_from_indirect_access",
     [](Bench& b) {
       Kernel& k = b.kernel("bump_at");
       const cl_bool yes = CL_TRUE;
       must(clSetKernelExecInfo(k.handle, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, sizeof yes, &yes));
       Memory& old = b.usm(Usm::device, page);
       b.set(k, 0, old);
       b.launch(k);
       b.finish();
       Memory& grown = b.usm(Usm::device, 2 * page);
       b.release(old);
       b.set(k, 0, grown);
       b.launch(k);
       b.check(grown);
     }},
    {"replaced_list_evicts_argument",
     [](Bench& b) {
       Memory& m = b.svm(page);
       Kernel& k = b.bumper(m);
       b.declare(k, {&m});
       b.launch(k);
       b.declare(k, {&b.svm(page)});
       b.launch(k);
       b.check(m);
     }},
    {"trimmed_memory_not_restored_for_copy_engine",
     [](Bench& b) {
       Memory &m = b.buffer(page), &other = b.buffer(page);
       b.bump(m);
       for (int i = 0; i < 130; ++i) b.fill(other, {}, 1);
       b.copy(other, m);
       b.check(m);
     }},
    {"prefetch_leaves_host_pages_writable",
     [](Bench& b) {
       Memory& m = b.svm(page, CL_MEM_SVM_FINE_GRAIN_BUFFER);
       const void* all = m.pointer;
       must(clEnqueueSVMMigrateMem(b.queue, 1, &all, &m.size, 0, 0, nullptr, nullptr));
       b.finish();
       store_from_host(b, m);
       b.check_by_kernel(m);
     }},
    {"sub_buffer_keeps_address_of_evicted_parent",
     [](Bench& b) {
       Memory& part = b.sub_buffer(b.buffer(2 * page), page, page);
       b.bump(part);
       Memory large{Memory::svm, nullptr, static_cast<unsigned char*>(clSVMAlloc(b.context, 0, 32 * MiB, 0))};
       launch_idly_on(b, large);
       b.release(large);
       b.bump(part);
       b.check(part);
     }},

    {"marker_behind_transfers_signals_early",
     [](Bench& b) {
       copy_behind_relay(b, b.svm(page),
                         [&](cl_event* event) { return clEnqueueMarkerWithWaitList(b.queue, 0, nullptr, event); });
     }},
    {"needless_migration_completes_at_once",
     [](Bench& b) {
       Memory& m = b.svm(page);
       launch_idly_on(b, m);
       const void* all = m.pointer;
       copy_behind_relay(b, m, [&](cl_event* event) {
         return clEnqueueSVMMigrateMem(b.queue, 1, &all, &m.size, 0, 0, nullptr, event);
       });
     }},
    {"launch_overtakes_copy_of_its_output",
     [](Bench& b) {
       Memory &state = b.buffer(64 * KiB), &saved = b.buffer(64 * KiB);
       b.copy(state, saved);
       b.bump(state);
       b.check(saved);
     }},
    {"held_fill_submitted_before_held_write",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       cl_event gate = b.user_event();
       b.after({gate}, [&] { b.write(m); });
       b.fill(m, {KiB, KiB}, 3);
       must(clSetUserEventStatus(gate, CL_COMPLETE));
       b.check(m);
     }},
    {"map_fetches_ahead_of_write_back",
     [](Bench& b) {
       Memory& m = b.host_buffer(2 * page);
       b.write_by_map(m, {page, page});
       b.check_by_map(m);
     }},
    {"kernel_release_frees_list_of_pending_launch",
     [](Bench& b) {
       Memory& m = b.svm(page);
       Kernel& k = b.kernel("bump_at");
       b.set(k, 0, m);
       b.declare(k, {&m});
       b.launch(k);
       b.release(k);
       b.check(m);
     }},

    {"page_of_neighbour_taken_for_uploaded",
     [](Bench& b) {
       unsigned char* host = host_block(page);
       launch_idly_on(b, b.buffer_over(host, 2 * KiB));
       b.check_by_kernel(b.buffer_over(host + 2 * KiB, 2 * KiB));
     }},
    {"read_lost_in_page_pinned_for_write",
     [](Bench& b) {
       Memory &input = b.buffer(65 * KiB), &output = b.buffer(page);
       unsigned char* host = host_block(input.size + output.size);
       b.write(input, {}, false, host);
       b.read(output, {}, host + input.size, true);
       expect(std::memcmp(host + input.size, output.expected({}), output.size) == 0, "wrong data");
     }},
    {"launches_from_two_queues_share_page",
     [](Bench& b) {
       Memory &m = b.buffer(page), &left = b.sub_buffer(m, 0, 2 * KiB), &right = b.sub_buffer(m, 2 * KiB, 2 * KiB);
       cl_command_queue first = b.queue;
       b.bump(left);
       b.new_queue();
       b.bump(right);
       must(clFinish(first));
       b.check(right);
     }},
    {"copy_edge_undoes_write_before",
     [](Bench& b) {
       Memory &body = b.buffer(page), &m = b.buffer(page);
       b.write(m, {0, 24});
       b.copy(body, {0, 1000}, m, {24, 1000});
       b.check(m);
     }},
    {"pooled_allocation_outgrows_hole",
     [](Bench& b) {
       Memory &passing = b.svm(600), &next = b.svm(600);
       b.release(passing);
       b.svm(1000);
       b.check(next);
     }},
    {"invalidating_unmap_uploads_whole_pages",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       b.bump(m);
       b.write_by_map(m, {KiB, KiB}, CL_MAP_WRITE_INVALIDATE_REGION);
       b.check(m);
     }},

    {"refused_transfer_keeps_reference",
     [](Bench& b) {
       Memory& m = b.host_buffer(page);
       const cl_int status =
           clEnqueueReadBuffer(b.queue, m.handle, true, 1, page, host_block(page), 0, nullptr, nullptr);
       expect(status == CL_INVALID_VALUE, "a read past the end was taken");
       b.expect_destroyed(m);
     }},
    {"mapped_image_keeps_its_buffer",
     [](Bench& b) {
       Memory &m = b.host_buffer(page), &image = b.image_over(m);
       b.check_by_map(image);
       b.finish();
       b.expect_destroyed(m, [&] { b.release(image); });
     }},
    {"argument_replaced_in_flight_keeps_reference",
     [](Bench& b) {
       Memory& m = b.host_buffer(page);
       Kernel& k = b.bumper(m);
       b.launch(k);
       b.set(k, 0, b.buffer(page));
       b.finish();
       b.expect_destroyed(m, [&] { b.release(k); });
     }},
    {"enqueued_free_leaks_device_side",
     [](Bench& b) {
       expect_no_growth([&] {
         void* block = clSVMAlloc(b.context, 0, MiB, 0);
         Memory m{Memory::svm, nullptr, static_cast<unsigned char*>(block)};
         launch_idly_on(b, m);
         must(clEnqueueSVMFree(b.queue, 1, &block, nullptr, nullptr, 0, nullptr, nullptr));
         b.finish();
       });
     }},
    {"image_release_drops_last_write",
     [](Bench& b) {
       Memory &m = b.buffer(page), &image = b.image_over(m);
       b.write(image);
       b.finish();
       b.release(image);
       b.check(m);
     }},
    {"first_orphan_frees_storage",
     [](Bench& b) {
       Memory &m = b.buffer(2 * page), &passing = b.sub_buffer(m, 0, page), &lasting = b.sub_buffer(m, page, page);
       b.release(m);
       b.release(passing);
       b.check(lasting);
     }},
};

}  // namespace

std::span<const Witness> held_out_2_witnesses() { return held_out_2_table; }

}  // namespace witness
