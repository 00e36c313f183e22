// The witnesses of bugs/*_held_out_8.cpp, in the order of the catalogue.
#include <cstring>

#include "tests/layers/faulty/witnesses/bench.hpp"

namespace witness {
namespace {
namespace eighth {

void expect_contents(const unsigned char* got, const Memory& memory) {
  expect(std::memcmp(got, memory.expected({}), memory.size) == 0, "wrong data");
}

void mark(Bench& b, cl_event* event = nullptr) { must(clEnqueueMarkerWithWaitList(b.queue, 0, nullptr, event)); }

void bump_and_wait(Bench& b, Memory& memory) {
  b.bump(memory);
  b.finish();
}

constexpr Witness table[] = {
    {"wide_pattern_ring_lapped",
     [](Bench& b) {
       constexpr size_t fills = 17, size = 64;
       Memory& m = b.buffer(fills * size);
       for (size_t i = 0; i < fills; ++i) {
         const Bytes pattern(8, i + 1);
         must(clEnqueueFillBuffer(b.queue, m.handle, pattern.data(), pattern.size(), i * size, size, 0, nullptr,
                                  nullptr));
         std::memset(m.expected({i * size}), pattern[0], size);
       }
       b.check(m);
     }},
    {"gather_plan_keyed_without_host_pitch",
     [](Bench& b) {
       Memory& image = b.host_image(128, 8, 128);
       b.write(image, {}, true);
       b.write(image, {}, true, nullptr, 192);
       b.check(image);
     }},
    {"download_through_pin_of_pending_upload",
     [](Bench& b) {
       Memory& m = b.buffer(64 * KiB);
       unsigned char* host = host_block(m.size);
       b.write(m, {}, false, host);
       b.bump(m);
       b.read(m, {}, host, true);
       expect_contents(host, m);
     }},
    {"double_buffer_restarts_on_busy_half",
     [](Bench& b) {
       Memory &first = b.buffer(640 * KiB), &second = b.buffer(512 * KiB);
       b.write(first);
       b.write(second);
       b.check(first);
     }},
    {"bounce_block_trimmed_but_size_kept",
     [](Bench& b) {
       Memory& m = b.svm(128 * KiB);
       for (int i = 0; i < 32; ++i) b.write(m, {0, 64});
       b.write(m);
       b.check(m);
     }},
    {"read_into_shared_memory_lands_at_host_wait",
     [](Bench& b) {
       Memory &from = b.buffer(page), &fine = b.svm(page, CL_MEM_SVM_FINE_GRAIN_BUFFER);
       b.read(from, {}, fine.pointer);
       *fine.record = *from.record;
       b.check_by_kernel(fine);
     }},

    {"full_dirty_table_grows_last_run_upwards",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       b.bump(m);
       for (size_t i = 9; i > 0; --i) b.write(m, {i * 128, 64});
       b.check_by_kernel(m);
     }},
    {"uniform_mark_survives_indirect_kernel",
     [](Bench& b) {
       Memory& m = b.svm(page);
       b.fill(m, {}, 7);
       b.launch(b.bumper_by_list(m));
       b.fill(m, {}, 7);
       b.check(m);
     }},
    {"texture_copy_misses_blit_to_its_buffer",
     [](Bench& b) {
       Memory &under = b.buffer(page), &image = b.image_over(under);
       b.check_by_kernel(image);
       b.copy(b.buffer(page), under);
       b.check_by_kernel(image);
     }},
    {"host_copy_of_migration_survives_fill",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       b.migrate(m, CL_MIGRATE_MEM_OBJECT_HOST);
       b.fill(m, {}, 7);
       b.check_by_map(m);
     }},
    {"prefetch_of_used_shared_usm_disarms_faults",
     [](Bench& b) {
       Memory& m = b.usm(Usm::shared, page);
       b.bump(m);
       const auto migrate = b.extension<clEnqueueMigrateMemINTEL_fn>("clEnqueueMigrateMemINTEL");
       must(migrate(b.queue, m.pointer, m.size, CL_MIGRATE_MEM_OBJECT_HOST, 0, nullptr, nullptr));
       b.finish();
       b.scribble({&m, m.resolve({}), m.pointer, 0});
       b.check_by_kernel(m);
     }},
    {"child_map_clears_device_newer_mark_of_parent",
     [](Bench& b) {
       Memory& parent = b.host_buffer(2 * page);
       Memory &low = b.sub_buffer(parent, 0, page), &high = b.sub_buffer(parent, page, page);
       b.bump(parent);
       b.check_by_map(low);
       b.check_by_map(high);
     }},

    {"argument_at_recycled_address_keeps_bounds",
     [](Bench& b) {
       Memory& small = b.svm(3 * page);
       Kernel& kernel = b.bumper(small);
       b.launch(kernel);
       b.finish();
       b.release(small);
       Memory& large = b.svm(4 * page);
       b.set(kernel, 0, large);
       b.launch(kernel);
       b.check(large);
     }},
    {"spare_child_descriptor_matched_by_origin",
     [](Bench& b) {
       Memory &parent = b.buffer(3 * page), &narrow = b.sub_buffer(parent, page, page);
       bump_and_wait(b, narrow);
       b.release(narrow);
       b.bump(b.sub_buffer(parent, page, 2 * page));
       b.check(parent);
     }},
    {"recorded_dispatch_replayed_at_other_offsets",
     [](Bench& b) {
       Memory& parent = b.buffer(2 * page);
       Kernel& kernel = b.bumper(b.sub_buffer(parent, 0, page));
       for (int i = 0; i < 3; ++i) b.launch(kernel);
       b.set(kernel, 0, b.sub_buffer(parent, page, page));
       b.launch(kernel);
       b.check(parent);
     }},
    {"clone_follows_later_list_of_original",
     [](Bench& b) {
       Memory &first = b.svm(page), &second = b.svm(page);
       Kernel &original = b.bumper_by_list(first), &clone = b.clone(original);
       b.declare(original, {&second});
       b.launch(clone);
       b.check(first);
     }},
    {"next_owner_gets_read_only_page_entries",
     [](Bench& b) {
       Memory& input = b.buffer(page, CL_MEM_READ_ONLY);
       b.check_by_kernel(input);
       b.release(input);
       Memory& m = b.buffer(page);
       b.bump(m);
       b.check(m);
     }},
    {"last_usm_lookup_survives_blocking_free",
     [](Bench& b) {
       Memory& m = b.usm(Usm::device, page);
       const auto type = [&b, pointer = m.pointer] {
         const auto get = b.extension<clGetMemAllocInfoINTEL_fn>("clGetMemAllocInfoINTEL");
         cl_uint answer = 0;
         must(get(b.context, pointer, CL_MEM_ALLOC_TYPE_INTEL, sizeof answer, &answer, nullptr));
         return answer;
       };
       expect(type() == CL_MEM_TYPE_DEVICE_INTEL, "wrong type");
       b.release(m);
       expect(type() == CL_MEM_TYPE_UNKNOWN_INTEL, "freed memory has a type");
     }},

    {"indirect_set_rebuilt_only_when_count_changes",
     [](Bench& b) {
       Memory& first = b.usm(Usm::device, page);
       Kernel& kernel = b.kernel("bump_at");
       const cl_bool yes = CL_TRUE;
       must(clSetKernelExecInfo(kernel.handle, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, sizeof yes, &yes));
       b.set(kernel, 0, first);
       b.launch(kernel);
       b.finish();
       b.release(first);
       Memory& second = b.usm(Usm::device, page);
       b.set(kernel, 0, second);
       b.launch(kernel);
       b.check(second);
     }},
    {"new_queue_inherits_resident_bits_of_slot",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       bump_and_wait(b, m);
       b.release(b.queue);
       b.new_queue();
       b.bump(m);
       b.check(m);
     }},
    {"partial_fill_revives_evicted_memory_blank",
     [](Bench& b) {
       Memory& idle = b.buffer(page);
       b.bump(idle);
       Kernel& busy = b.bumper(b.buffer(64));
       for (int i = 0; i < 32; ++i) b.launch(busy);
       b.fill(idle, {64, 64}, 7);
       b.check(idle);
     }},
    {"large_allocation_evicts_under_write_map",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       b.bump(m);
       const Mapped mapped = b.map(m, CL_MAP_WRITE);
       b.buffer(8 * MiB);
       b.scribble(mapped);
       b.unmap(mapped);
       b.check(m);
     }},
    {"host_aperture_closed_by_any_context",
     [](Bench& b) {
       Memory& m = b.svm(page, CL_MEM_SVM_FINE_GRAIN_BUFFER);
       bump_and_wait(b, m);
       {
         Bench other;
         other.bump(other.svm(page, CL_MEM_SVM_FINE_GRAIN_BUFFER));
       }
       b.bump(m);
       b.check(m);
     }},
    {"released_alias_unbinds_standing_argument",
     [](Bench& b) {
       Memory &m = b.buffer(page), &image = b.image_over(m);
       Kernel& kernel = b.bumper(m);
       b.launch(kernel);
       b.check_by_kernel(image);
       b.release(image);
       b.launch(kernel);
       b.check(m);
     }},

    {"marker_signals_ahead_of_lazy_write_back",
     [](Bench& b) {
       Memory &m = b.buffer(page), &seen = b.buffer(page);
       b.write_by_map(m);
       cl_event marked = nullptr;
       mark(b, &marked);
       must(clFlush(b.queue));
       b.new_queue();
       b.after({marked}, [&] { b.copy(m, seen); });
       must(clReleaseEvent(marked));
       b.check(seen);
     }},
    {"unordered_queue_waits_once_for_each_event",
     [](Bench& b) {
       Memory &from = b.buffer(page), &first = b.buffer(page), &second = b.buffer(page);
       unsigned char* host = host_block(page);
       cl_event gate = b.user_event(), arrived = b.after({gate}, [&] { b.read(from, {}, host); });
       b.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
       b.after({arrived}, [&] { b.write(first, {}, false, host); });
       b.open_late(gate, b.after({arrived}, [&] { b.write(second, {}, false, host); }));
       *second.record = *from.record;
       b.check(second);
     }},
    {"parked_launch_lends_arguments_to_other_queue",
     [](Bench& b) {
       Memory &first = b.buffer(page), &second = b.buffer(page);
       Kernel& kernel = b.bumper(first);
       cl_event gate = b.user_event();
       b.after({gate}, [&] { b.launch(kernel); });
       b.new_queue();
       b.set(kernel, 0, second);
       b.open_late(gate, b.after({}, [&] { b.launch(kernel); }));
       b.check(second);
     }},
    {"initial_upload_parked_with_first_command",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       unsigned char *late = host_block(page), *early = host_block(page);
       cl_event gate = b.user_event();
       b.after({gate}, [&] { b.read(m, {}, late); });
       b.new_queue();
       b.open_late(gate, b.after({}, [&] { b.read(m, {}, early); }));
       expect_contents(early, m);
     }},
    {"blocking_free_drains_only_latest_queue",
     [](Bench& b) {
       Memory &source = b.usm(Usm::device, page), &first = b.usm(Usm::device, page), &second = b.usm(Usm::device, page);
       cl_event copied = b.after({}, [&] { b.copy(source, first); });
       b.new_queue();
       b.copy(source, second);
       b.release(source);
       must(clWaitForEvents(1, &copied));
       b.check(first);
     }},
    {"empty_command_hides_engine_switch",
     [](Bench& b) {
       Memory &m = b.buffer(page), &seen = b.buffer(page);
       b.bump(m);
       mark(b);
       b.copy(m, seen);
       b.check(seen);
     }},

    {"edge_line_undoes_transfer_of_other_queue",
     [](Bench& b) {
       Memory& m = b.usm(Usm::device, page);
       cl_event written = b.after({}, [&] { b.write(m, {0, 96}); });
       b.new_queue();
       b.after({written}, [&] { b.write(m, {96, 96}); });
       b.check(m);
     }},
    {"reused_hole_overhangs_next_block",
     [](Bench& b) {
       Memory &hole = b.svm(640), &neighbour = b.svm(640);
       b.release(hole);
       b.svm(1024);
       b.check(neighbour);
     }},
    {"page_mate_inherits_read_only_pin",
     [](Bench& b) {
       unsigned char* host = host_block(page);
       b.check_by_kernel(b.buffer_over(host, page / 2, CL_MEM_READ_ONLY));
       Memory& mate = b.buffer_over(host + page / 2, page / 2);
       b.bump(mate);
       b.check(mate);
     }},
    {"read_unmap_clears_write_flag_of_slab",
     [](Bench& b) {
       Memory &written = b.svm(256), &read = b.svm(256);
       const Mapped mapped = b.map(written, CL_MAP_WRITE);
       b.check_by_map(read);
       b.scribble(mapped);
       b.unmap(mapped);
       b.check(written);
     }},
    {"undefined_migration_drops_bordering_bytes",
     [](Bench& b) {
       Memory& parent = b.buffer(page);
       b.bump(parent);
       b.migrate(b.sub_buffer(parent, page / 2, page / 2), CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
       b.check(parent, {0, page / 2});
     }},
    {"write_into_cleared_tile_drops_its_colour",
     [](Bench& b) {
       Memory& image = b.host_image(256, 8, 256);
       b.fill(image, {}, 7);
       b.write(image, {80, 16, 2, 2});
       b.check(image);
     }},

    {"launch_refused_for_group_size_keeps_arguments",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       Kernel& kernel = b.bumper(m);
       b.launch(kernel);
       const size_t too_many = MiB;
       if (clEnqueueNDRangeKernel(b.queue, kernel.handle, 1, nullptr, &too_many, &too_many, 0, nullptr, nullptr) ==
           CL_SUCCESS)
         must(CL_INVALID_WORK_GROUP_SIZE);
       b.expect_destroyed(m, [&] { b.release(kernel); });
     }},
    {"clone_keeps_inherited_argument_once_replaced",
     [](Bench& b) {
       Memory& inherited = b.buffer(page);
       Kernel &original = b.bumper(inherited), &clone = b.clone(original);
       b.set(clone, 0, b.buffer(page));
       b.release(clone);
       b.expect_destroyed(inherited, [&] { b.release(original); });
     }},
    {"every_release_of_child_releases_parent",
     [](Bench& b) {
       Memory &parent = b.buffer(2 * page), &child = b.sub_buffer(parent, page, page);
       must(clRetainMemObject(child.handle));
       must(clReleaseMemObject(child.handle));
       b.release(parent);
       b.check(child);
     }},
    {"replaced_exec_info_list_keeps_its_entries",
     [](Bench& b) {
       Memory& lasting = b.svm(page);
       Kernel& kernel = b.bumper_by_list(lasting);
       expect_no_growth([&] {
         Memory passing{Memory::svm, nullptr, static_cast<unsigned char*>(clSVMAlloc(b.context, 0, MiB, 0))};
         b.declare(kernel, {&lasting, &passing});
         b.launch(kernel);
         b.declare(kernel, {&lasting});
         b.launch(kernel);
         b.finish();
         b.release(passing);
       });
     }},
    {"unmap_elsewhere_leaves_map_reference",
     [](Bench& b) {
       Memory& m = b.buffer(page);
       const Mapped mapped = b.map(m, CL_MAP_READ);
       b.new_queue();
       b.unmap(mapped);
       b.finish();
       b.expect_destroyed(m);
     }},
    {"last_child_frees_svm_under_its_parent",
     [](Bench& b) {
       Memory &svm = b.svm(2 * page), &parent = b.buffer_over(svm), &child = b.sub_buffer(parent, page, page);
       b.release(parent);
       b.release(child);
       b.check(svm);
     }},
};

}  // namespace eighth
}  // namespace

std::span<const Witness> held_out_8_witnesses() { return eighth::table; }

}  // namespace witness
