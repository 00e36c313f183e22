// Bugs in kernel arguments, and in what a launch sees and leaves behind.
#include <algorithm>
#include <array>

#include "tests/layers/faulty/catalogue.hpp"
#include "tests/layers/faulty/emulation/buffers.hpp"
#include "tests/layers/faulty/emulation/kernels.hpp"
#include "tests/layers/faulty/emulation/scheduling.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty {
namespace {

cl_int launch_with_late_arguments(Launch& call) {
  if (!commands_are_held() || call.dimensions > 3 || call.global == nullptr ||
      below().clRetainKernel(call.kernel) != CL_SUCCESS)
    return call.run();
  const auto keep = [&](const size_t* sizes) {
    std::array<size_t, 3> copy{};
    if (sizes != nullptr) std::copy_n(sizes, call.dimensions, copy.begin());
    return copy;
  };
  const auto enqueue = [call, offset = keep(call.offset), global = keep(call.global), local = keep(call.local)](
                           cl_command_queue queue, cl_event* event) {
    Launch late = call;
    late.offset = offset.data();
    late.global = global.data();
    late.local = call.local != nullptr ? local.data() : nullptr;
    const cl_int status = run_on(late, queue, event);
    below().clReleaseKernel(call.kernel);
    return status;
  };
  return postpone(call, CL_COMMAND_NDRANGE_KERNEL, enqueue);
}

// An allocation that a launch uses, with its bytes at two moments.
struct LaunchView {
  AllocationRef allocation;
  Bytes at_enqueue, at_start;
};
using ViewChange = void (*)(const LaunchView&, unsigned char* live);

// Lets a bug change the fine-grain arguments of each launch as it starts, and as it ends.
void meddle_with_fine_grain(ViewChange at_start, ViewChange at_end) {
  track_kernels();
  on<Launch>([at_start, at_end](Launch& call) {
    const std::vector<AllocationRef> allocations = argument_allocations(call.kernel, Kind::fine);
    if (allocations.empty()) return call.run();
    // Only the host's writes should fall between the two moments, not those of earlier commands.
    if (!commands_are_held()) below().clFinish(call.queue);
    const auto views = std::make_shared<std::vector<LaunchView>>();
    for (const AllocationRef& allocation : allocations) views->push_back({allocation, contents_of(allocation), {}});
    const auto apply = [views](ViewChange change) {
      for (const LaunchView& view : *views)
        touch(view.allocation, [&](unsigned char* live, size_t) { change(view, live); });
    };
    const auto start = [views, apply, at_start] {
      linger();
      for (LaunchView& view : *views) view.at_start = contents_of(view.allocation);
      if (at_start != nullptr) apply(at_start);
    };
    return surround(call, start, [apply, at_end] { apply(at_end); });
  });
}

void write_back_whole_lines(const LaunchView& view, unsigned char* live) {
  std::map<size_t, Bytes> dirty;
  for (size_t line = 0; line < view.at_start.size(); line += cache_line) {
    const size_t end = std::min(line + cache_line, view.at_start.size());
    if (std::equal(live + line, live + end, &view.at_start[line])) continue;
    dirty[line].assign(live + line, live + end);
    for (size_t i = line; i < end; ++i) {
      if (live[i] == view.at_start[i] && live[i] != view.at_enqueue[i]) dirty[line][i - line] = view.at_enqueue[i];
    }
  }
  // A host that keeps writing would otherwise lose a byte only by chance.
  linger();
  for (const auto& [line, bytes] : dirty) std::copy(bytes.begin(), bytes.end(), live + line);
}

// Only bytes that differ are stored, here and below, so as not to disturb a host that is still writing others.
void hide_late_host_writes(const LaunchView& view, unsigned char* live) {
  for (size_t i = 0; i < view.at_start.size(); ++i) {
    if (view.at_start[i] != view.at_enqueue[i]) live[i] = view.at_enqueue[i];
  }
}

void reveal_late_host_writes(const LaunchView& view, unsigned char* live) {
  for (size_t i = 0; i < view.at_start.size(); ++i) {
    if (view.at_start[i] != view.at_enqueue[i] && live[i] == view.at_enqueue[i]) live[i] = view.at_start[i];
  }
}

void drop_partial_last_line(const LaunchView& view, unsigned char* live) {
  const size_t whole = view.at_start.size() / cache_line * cache_line;
  if (whole > 0) std::copy(view.at_start.begin() + whole, view.at_start.end(), live + whole);
}

// The launch works on copies of its sub-buffers, which never reach their parents.
cl_int launch_on_private_sub_buffers(Launch& call) {
  if (!on_later_device(call.queue) || commands_are_held()) return call.run();
  std::map<cl_uint, cl_mem> replaced;
  std::vector<cl_mem> copies;
  for (const auto& [index, argument] : kernel_records.get(call.kernel).arguments) {
    if (record_of(argument.buffer).references <= 0 || parent_of(argument.buffer) == nullptr) continue;
    below().clFinish(call.queue);
    if (call.waits != nullptr) below().clWaitForEvents(call.wait_count, call.waits);
    copies.push_back(duplicate(argument.buffer));
    below().clSetKernelArg(call.kernel, index, sizeof(cl_mem), &copies.back());
    replaced[index] = argument.buffer;
  }
  const cl_int status = call.run();
  for (const auto& [index, buffer] : replaced) below().clSetKernelArg(call.kernel, index, sizeof(cl_mem), &buffer);
  for (cl_mem copy : copies) below().clReleaseMemObject(copy);
  return status;
}

// An SVM argument keeps its previous value where `unchanged` takes the new one for the same.
void skip_svm_argument(bool (*unchanged)(const void* previous, const void* given)) {
  track_kernels();
  edit<SetSvmArg>([unchanged](auto& call) {
    const void* previous = kernel_records.get(call.kernel).arguments[call.index].pointer;
    // Keeping a pointer to freed memory would corrupt the heap, far from the call at fault.
    if (allocation_at(previous) && unchanged(previous, call.pointer)) call.pointer = previous;
  });
}

// The kernel works on copies of its coarse-grain arguments, taken at the enqueue and written back whole.
cl_int launch_on_device_copies(Launch& call) {
  if (!commands_are_held()) below().clFinish(call.queue);
  const auto copies = std::make_shared<std::map<AllocationRef, Bytes>>();
  for (const AllocationRef& allocation : argument_allocations(call.kernel, Kind::coarse))
    (*copies)[allocation] = contents_of(allocation);
  const auto aim = [&](bool at_copies) {
    for (const auto& [index, argument] : kernel_records.get(call.kernel).arguments) {
      const auto copy = copies->find(allocation_at(argument.pointer));
      if (argument.buffer != nullptr || copy == copies->end()) continue;
      const void* moved = &copy->second[copy->first->offset_of(argument.pointer)];
      below().clSetKernelArgSVMPointer(call.kernel, index, at_copies ? moved : argument.pointer);
    }
  };
  aim(true);
  const cl_int status = surround(call, {}, [copies] {
    for (const auto& copy : *copies)
      touch(copy.first, [&](unsigned char* live, size_t size) { std::copy_n(copy.second.begin(), size, live); });
  });
  aim(false);
  return status;
}

void drop_offsets_of_clone(const CloneKernel& call) {
  for (const auto& [index, argument] : kernel_records.get(call.kernel).arguments) {
    const AllocationRef allocation = allocation_at(argument.pointer);
    if (allocation && argument.buffer == nullptr)
      below().clSetKernelArgSVMPointer(call.result, index, allocation->base);
  }
}

constexpr Bug launch_table[] = {
    {"svm_arg_interior_offset_dropped", data,
     "An argument that points into an SVM allocation reaches the kernel as the allocation's base.",
     [] {
       track_allocations();
       edit<SetSvmArg>([](auto& call) {
         if (const AllocationRef allocation = allocation_at(call.pointer)) call.pointer = allocation->base;
       });
     }},
    {"svm_arg_rounded_to_4", data, "An SVM argument loses the low two bits of its address.",
     [] {
       track_allocations();
       edit<SetSvmArg>([](auto& call) {
         if (allocation_at(call.pointer))
           call.pointer = reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(call.pointer) / 4 * 4);
       });
     }},
    {"svm_arg_null_keeps_previous", data, "Setting an SVM argument to NULL keeps its previous value.",
     [] { skip_svm_argument([](const void*, const void* given) { return given == nullptr; }); }},
    {"svm_arg_same_allocation_not_updated", data,
     "An SVM argument is not updated when the new pointer is in the same allocation as the old.",
     [] {
       skip_svm_argument(
           [](const void* previous, const void* given) { return allocation_at(previous) == allocation_at(given); });
     }},
    {"kernel_args_read_late", data,
     "A launch that has to wait uses the arguments that its kernel has when it executes.",
     [] {
       track_events();
       on<Launch>(launch_with_late_arguments);
     }},
    {"fine_grain_writes_back_whole_line", data,
     "A kernel's write to fine-grain memory undoes the host's writes to other bytes of the cache line.",
     [] { meddle_with_fine_grain(nullptr, write_back_whole_lines); }},
    {"fine_grain_captured_at_enqueue", data, "A kernel sees fine-grain memory as it was when the launch was enqueued.",
     [] { meddle_with_fine_grain(hide_late_host_writes, reveal_late_host_writes); }},
    {"fine_grain_partial_last_line_not_flushed", data,
     "A kernel's writes to the last, partial cache line of a fine-grain allocation are lost.",
     [] { meddle_with_fine_grain(nullptr, drop_partial_last_line); }},
    {"sub_buffer_writes_stay_on_second_device", data,
     "What a kernel on a context's second device writes to a sub-buffer never reaches the parent.",
     [] {
       track_kernels();
       on<Launch>(launch_on_private_sub_buffers);
     }},
    {"svm_has_other_address_on_device", data,
     "Each launch works on its own copy of coarse-grain SVM, at another address.",
     [] {
       track_kernels();
       on<Launch>(launch_on_device_copies);
     }},
    {"clone_drops_argument_offsets", data, "A clone's SVM arguments point at the bases of their allocations.",
     [] {
       track_kernels();
       upon_success<CloneKernel>(&drop_offsets_of_clone);
     }},
};

}  // namespace

std::span<const Bug> launch_bugs() { return launch_table; }

}  // namespace faulty
