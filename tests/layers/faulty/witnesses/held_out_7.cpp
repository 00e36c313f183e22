// The witnesses of bugs/*_held_out_7.cpp, in the order of the catalogue.
#include <atomic>
#include <cstring>
#include <utility>

#include "tests/layers/faulty/witnesses/bench.hpp"

namespace witness {
namespace {
namespace seventh {

void fill_with_pattern(Bench& b, Memory& buffer, size_t pattern_size) {
  const unsigned char* pattern = host_block(pattern_size);
  must(clEnqueueFillBuffer(b.queue, buffer.handle, pattern, pattern_size, 0, buffer.size, 0, nullptr, nullptr));
  for (size_t at = 0; at < buffer.size; at += pattern_size) std::memcpy(buffer.expected({at}), pattern, pattern_size);
}

// Part of an allocation, which the bench does not own.
Memory part_of(const Memory& allocation, size_t offset, size_t size) {
  return {allocation.kind, nullptr, allocation.pointer + offset, allocation.record, offset, size};
}

cl_uint usm_type_at(Bench& b, const void* pointer) {
  const auto get_info = b.extension<clGetMemAllocInfoINTEL_fn>("clGetMemAllocInfoINTEL");
  cl_uint type = 0;
  must(get_info(b.context, pointer, CL_MEM_ALLOC_TYPE_INTEL, sizeof type, &type, nullptr));
  return type;
}

std::atomic<int> frees_run = 0;

void CL_CALLBACK free_and_count(cl_command_queue, cl_uint, void** pointers, void* context) {
  clSVMFree(static_cast<cl_context>(context), pointers[0]);
  ++frees_run;
}

// Each is given its rank among the callbacks, in the order in which they must run.
std::atomic<int> destructors_run = 0;
std::atomic<bool> destructors_in_order = true;

void CL_CALLBACK check_rank(cl_mem, void* rank) {
  if (*static_cast<int*>(rank) != destructors_run) destructors_in_order = false;
  ++destructors_run;
}

constexpr Witness table[] = {
    {"read_only_upload_pin_serves_download",
     [](Bench& b) {
       Memory& m = b.buffer(64 * KiB);
       unsigned char* host = host_block(m.size);
       b.write(m, {}, true, host);
       b.bump(m);
       b.read(m, {}, host, true);
       expect(std::memcmp(host, m.expected({}), m.size) == 0, "wrong data");
     }},
    {"merged_writes_include_slot_padding",
     [](Bench& b) {
       Memory& m = b.svm(page);
       b.write(m, {0, 24});
       b.write(m, {24, 40});
       b.check(m);
     }},
    {"fill_period_is_longest_pattern_so_far",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       fill_with_pattern(b, m, 32);
       fill_with_pattern(b, m, 8);
       b.check(m);
     }},
    {"row_packing_plan_ignores_host_pitch",
     [](Bench& b) {
       Memory& image = b.host_image(256, 8, 256);
       b.write(image, {}, true);
       b.write(image, {}, true, nullptr, 320);
       b.check(image);
     }},
    {"chunked_write_restarts_in_busy_half",
     [](Bench& b) {
       Memory &first = b.usm(Usm::device, 640 * KiB), &second = b.buffer(512 * KiB);
       b.write(first);
       b.write(second);
       b.check(first);
     }},
    {"promoted_memory_written_past_pending_copy",
     [](Bench& b) {
       Memory &hot = b.buffer(page), &saved = b.buffer(page);
       for (int round = 0; round < 8; ++round) b.write(hot, {}, true);
       b.copy(hot, saved);
       b.write(hot, {256, 256});
       b.check(saved);
     }},

    {"uniform_mark_survives_mapped_write",
     [](Bench& b) {
       Memory& m = b.svm(page);
       b.fill(m, {}, 7);
       b.write_by_map(m, {128, 128});
       b.fill(m, {}, 7);
       b.check(m);
     }},
    {"dirty_interval_ends_with_latest_write",
     [](Bench& b) {
       Memory& m = b.buffer(2 * page);
       b.check_by_map(m);
       b.write(m, {page, 256});
       b.write(m, {0, 256});
       b.check_by_map(m);
     }},
    {"buffer_invalidates_youngest_image_only",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       Memory& older = b.image_over(m);
       b.image_over(m);
       b.check_by_kernel(older);
       b.write(m, {}, true);
       b.check_by_kernel(older);
     }},
    {"read_unmap_clears_host_dirty_mark",
     [](Bench& b) {
       Memory& m = b.svm(page);
       b.bump(m);
       b.write_by_map(m);
       b.check_by_map(m);
       b.check_by_kernel(m);
     }},
    {"host_copy_invalidated_once_per_binding",
     [](Bench& b) {
       Memory& m = b.host_buffer(page);
       Kernel& kernel = b.bumper(m);
       for (int round = 0; round < 2; ++round) {
         b.launch(kernel);
         b.check_by_map(m);
       }
     }},
    {"undefined_mark_survives_piecewise_writes",
     [](Bench& b) {
       Memory& m = b.buffer(2 * page);
       b.migrate(m, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
       b.write(m, {0, page});
       b.write(m, {page, page});
       b.check_by_kernel(m);
     }},

    {"last_usm_lookup_answers_after_free",
     [](Bench& b) {
       Memory& m = b.usm(Usm::shared, page);
       const void* pointer = m.pointer;
       expect(usm_type_at(b, pointer) == CL_MEM_TYPE_SHARED_INTEL, "wrong type");
       b.release(m);
       expect(usm_type_at(b, pointer) == CL_MEM_TYPE_UNKNOWN_INTEL, "freed memory has a type");
     }},
    {"descriptor_shared_by_sub_buffers_of_one_origin",
     [](Bench& b) {
       Memory& parent = b.buffer(3 * page);
       Memory& shorter = b.sub_buffer(parent, page, page);
       b.bump(shorter);
       b.finish();
       b.release(shorter);
       Memory& longer = b.sub_buffer(parent, page, 2 * page);
       b.bump(longer);
       b.check(longer);
     }},
    {"inner_usm_argument_keeps_inner_offset",
     [](Bench& b) {
       Memory& all = b.usm(Usm::device, 3 * page);
       Memory second = part_of(all, page, page), third = part_of(all, 2 * page, page);
       Kernel& kernel = b.bumper(second);
       b.launch(kernel);
       b.set(kernel, 0, third);
       b.launch(kernel);
       b.check(all);
     }},
    {"recycled_block_indexed_by_former_size",
     [](Bench& b) {
       b.release(b.svm(3 * page));
       Memory& m = b.svm(4 * page);
       b.fill(m, {3 * page, page}, 7);
       b.check(m);
     }},
    {"recorded_launch_outlives_exec_info",
     [](Bench& b) {
       Memory &first = b.svm(page), &second = b.svm(page);
       Kernel& kernel = b.bumper_by_list(first);
       for (int round = 0; round < 3; ++round) b.launch(kernel);
       b.set(kernel, 0, second);
       b.declare(kernel, {&second});
       b.launch(kernel);
       b.check(second);
     }},
    {"copy_packet_key_has_no_direction",
     [](Bench& b) {
       Memory &home = b.buffer(page), &work = b.buffer(page);
       b.copy(home, work);
       b.bump(work);
       b.copy(work, home);
       b.check(home);
     }},

    {"indirect_access_watermark_is_per_context",
     [](Bench& b) {
       Memory& m = b.usm(Usm::device, page);
       Kernel& kernel = b.kernel("bump_at");
       b.set(kernel, 0, m);
       const cl_bool yes = CL_TRUE;
       must(clSetKernelExecInfo(kernel.handle, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, sizeof yes, &yes));
       b.launch(kernel);
       b.finish();
       b.new_queue();
       b.launch(kernel);
       b.check(m);
     }},
    {"page_in_through_sub_buffer_drops_the_rest",
     [](Bench& b) {
       Memory &parent = b.buffer(2 * page), &other = b.buffer(page);
       Memory& half = b.sub_buffer(parent, page, page);
       b.bump(parent);
       for (int round = 0; round < 40; ++round) b.fill(other, {}, 7);
       b.check(half);
       b.check(parent);
     }},
    {"context_teardown_unbinds_others_host_memory",
     [](Bench& b) {
       Memory& m = b.svm(page, CL_MEM_SVM_FINE_GRAIN_BUFFER);
       Kernel& kernel = b.bumper_by_list(m);
       b.launch(kernel);
       b.finish();
       {
         Bench passing;
         passing.bump(passing.buffer(page));
       }
       b.launch(kernel);
       b.check(m);
     }},
    {"return_from_host_by_transfer_leaves_arguments_stale",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       Kernel& kernel = b.bumper(m);
       b.launch(kernel);
       b.migrate(m, CL_MIGRATE_MEM_OBJECT_HOST);
       b.fill(m, {0, 64}, 7);
       b.launch(kernel);
       b.check(m);
     }},
    {"submission_stamp_lacks_its_queue",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       b.bump(m);
       b.finish();
       b.new_queue();
       b.bump(m);
       b.check(m);
     }},
    {"spilled_exec_info_moved_into_first_launch",
     [](Bench& b) {
       std::vector<Memory*> list(9);
       for (Memory*& each : list) each = &b.svm(page);
       Kernel& kernel = b.bumper_by_list(*list.back());
       b.declare(kernel, list);
       b.launch(kernel);
       b.launch(kernel);
       b.check(*list.back());
     }},

    {"second_enqueued_free_joins_the_first",
     [](Bench& b) {
       void *first = clSVMAlloc(b.context, 0, page, 0), *second = clSVMAlloc(b.context, 0, page, 0);
       cl_event gate = b.user_event();
       must(clEnqueueSVMFree(b.queue, 1, &first, free_and_count, b.context, 0, nullptr, nullptr));
       must(clEnqueueSVMFree(b.queue, 1, &second, free_and_count, b.context, 1, &gate, nullptr));
       must(clFlush(b.queue));
       expect(!soon([] { return frees_run == 2; }), "a free did not wait");
       must(clSetUserEventStatus(gate, CL_COMPLETE));
       b.finish();
     }},
    {"wait_watermark_assumes_ordered_producer",
     [](Bench& b) {
       Memory &late = b.svm(page), &prompt = b.svm(page), &seen = b.svm(page);
       cl_command_queue consumer = b.queue;
       cl_event gate = b.user_event();
       b.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
       cl_event older = b.after({gate}, [&] { b.fill(late, {}, 7); });
       cl_event younger = b.after({}, [&] { b.fill(prompt, {}, 8); });
       b.queue = consumer;
       b.after({younger}, [&] { b.copy(prompt, seen); });
       b.open_late(gate, b.after({older}, [&] { b.copy(late, seen); }));
       b.check(seen);
     }},
    {"map_block_pooled_when_unmap_is_enqueued",
     [](Bench& b) {
       Memory &written = b.buffer(page), &other = b.buffer(page);
       cl_command_queue first = b.queue;
       b.write_by_map(written);
       b.new_queue();
       b.check_by_map(other);
       b.finish();
       b.queue = first;
       b.check(written);
     }},
    {"listed_memory_fenced_by_first_launch_only",
     [](Bench& b) {
       Memory& m = b.svm(page);
       Kernel& kernel = b.bumper_by_list(m);
       for (int round = 0; round < 2; ++round) {
         b.launch(kernel);
         b.check_by_map(m);
       }
     }},
    {"release_checks_only_the_latest_use",
     [](Bench& b) {
       Memory &from = b.buffer(page), &to = b.buffer(page);
       cl_command_queue first = b.queue;
       b.after({}, [&] { b.copy(from, to); });
       b.new_queue();
       b.check(from);
       b.release(from);
       b.queue = first;
       b.check(to);
     }},
    {"host_visible_source_inlined_despite_wait_list",
     [](Bench& b) {
       Memory &from = b.usm(Usm::host, page), &to = b.usm(Usm::device, page);
       cl_event produced = b.after({}, [&] { b.bump(from); });
       b.new_queue();
       b.after({produced}, [&] { b.copy(from, to); });
       b.check(to);
     }},

    {"map_restores_line_of_next_host_buffer",
     [](Bench& b) {
       unsigned char* host = host_block(page);
       Memory &low = b.buffer_over(host, 1000), &high = b.buffer_over(host + 1000, 1000);
       b.bump(low);
       b.write_by_map(high);
       b.check_by_map(low);
       b.check(high);
     }},
    {"fill_edge_merged_before_neighbour_lands",
     [](Bench& b) {
       Memory& m = b.svm(page, CL_MEM_SVM_FINE_GRAIN_BUFFER);
       b.fill(m, {0, 100}, 7);
       b.fill(m, {100, 100}, 8);
       b.check(m);
     }},
    {"undefined_migration_drops_pool_page",
     [](Bench& b) {
       Memory &kept = b.buffer(256), &scratch = b.buffer(256);
       b.bump(kept);
       b.migrate(scratch, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
       b.check(kept);
     }},
    {"svm_unmap_uploads_pool_page",
     [](Bench& b) {
       Memory &on_host = b.svm(256), &on_device = b.svm(256);
       const Mapped mapped = b.map(on_host, CL_MAP_WRITE);
       b.bump(on_device);
       b.scribble(mapped);
       b.unmap(mapped);
       b.check(on_device);
     }},
    {"sibling_map_trusts_partly_fetched_page",
     [](Bench& b) {
       Memory& parent = b.buffer(page);
       Memory &low = b.sub_buffer(parent, 0, page / 2), &high = b.sub_buffer(parent, page / 2, page / 2);
       b.bump(parent);
       b.check_by_map(low);
       b.check_by_map(high);
     }},
    {"write_to_cleared_image_resolves_part_of_tile",
     [](Bench& b) {
       Memory& image = b.host_image(256, 8, 320);
       b.fill(image, {}, 7);
       b.write(image, {72, 16, 2, 3});
       b.check(image);
     }},

    {"clone_leaks_replaced_inherited_argument",
     [](Bench& b) {
       Memory &first = b.buffer(page), &second = b.buffer(page);
       Kernel& original = b.bumper(first);
       Kernel& clone = b.clone(original);
       b.set(clone, 0, second);
       b.launch(clone);
       b.finish();
       b.release(clone);
       b.release(original);
       b.expect_destroyed(first);
     }},
    {"refused_copy_leaks_placed_source",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       b.write(m, {}, true);
       const cl_int status = clEnqueueCopyBuffer(b.queue, m.handle, m.handle, 0, 64, 128, 0, nullptr, nullptr);
       expect(status == CL_MEM_COPY_OVERLAP, "an overlapping copy was not refused");
       b.expect_destroyed(m);
     }},
    {"spilled_destructors_run_after_inline_ones",
     [](Bench& b) {
       static int ranks[] = {5, 4, 3, 2, 1, 0};
       Memory& m = b.buffer(page);
       for (int& rank : ranks) must(clSetMemObjectDestructorCallback(m.handle, check_rank, &rank));
       b.release(m);
       expect(soon([] { return destructors_run == 6; }), "a destructor did not run");
       expect(destructors_in_order, "the destructors ran in the wrong order");
     }},
    {"children_share_one_reference_to_parent",
     [](Bench& b) {
       Memory& parent = b.buffer(2 * page);
       Memory &low = b.sub_buffer(parent, 0, page), &high = b.sub_buffer(parent, page, page);
       b.release(parent);
       b.release(low);
       b.check(high);
     }},
    {"svm_used_through_buffer_is_never_returned",
     [](Bench& b) {
       const auto record = std::make_shared<Bytes>(MiB);
       expect_no_growth([&] {
         Memory svm{Memory::svm, nullptr, static_cast<unsigned char*>(clSVMAlloc(b.context, 0, MiB, 0)),
                    record,      0,       MiB};
         Memory& wrapper = b.buffer_over(svm);
         b.fill(wrapper, {0, page}, 7);
         b.finish();
         b.expect_destroyed(wrapper);
         b.release(svm);
       });
     }},
    {"busy_release_swept_by_next_launch_only",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       Kernel& kernel = b.bumper(m);
       b.launch(kernel);
       b.release(kernel);
       b.expect_destroyed(m);
     }},
};

}  // namespace seventh
}  // namespace

std::span<const Witness> held_out_7_witnesses() { return seventh::table; }

}  // namespace witness
