// Bugs in creating and destroying buffers, sub-buffers and images.
#include <algorithm>
#include <vector>

#include "tests/layers/faulty/catalogue.hpp"
#include "tests/layers/faulty/commands.hpp"
#include "tests/layers/faulty/emulation/allocations.hpp"
#include "tests/layers/faulty/emulation/buffers.hpp"
#include "tests/layers/faulty/emulation/registry.hpp"
#include "tests/layers/faulty/emulation/scheduling.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty {
namespace {

struct DestructorCall {
  Destructor callback;
  void* user_data;
};
Registry<std::vector<DestructorCall>> destructor_calls;

void CL_CALLBACK call_newest_first(cl_mem buffer, void*) {
  const std::vector<DestructorCall> calls = destructor_calls.take(buffer);
  for (auto call = calls.rbegin(); call != calls.rend(); ++call) call->callback(buffer, call->user_data);
}

// Keeps the program's callbacks in the layer, where `mishandle` may change the list after each addition.
void keep_destructors(void (*mishandle)(std::vector<DestructorCall>&)) {
  on<SetDestructor>([mishandle](SetDestructor& call) {
    const DestructorCall given{call.callback, call.user_data};
    if (given.callback == nullptr) return call.run();
    call.callback = call_newest_first;
    const cl_int status = call.run();
    if (status != CL_SUCCESS) return status;
    destructor_calls.with(call.buffer, [&](std::vector<DestructorCall>& calls) {
      calls.push_back(given);
      mishandle(calls);
    });
    return status;
  });
}

// Acts when the program gives up its last reference to a buffer that the driver still needs.
void at_premature_release(void (*action)(cl_mem)) {
  track_events();
  track_buffers();
  edit<ReleaseBuffer>([action](auto& call) {
    if (record_of(call.buffer).references == 1 && buffer_info<cl_uint>(call.buffer, CL_MEM_REFERENCE_COUNT) > 1)
      action(call.buffer);
  });
}

void move_sub_buffer(size_t (*origin)(cl_mem parent, size_t asked)) {
  static Registry<size_t> asked_origins;
  on<CreateSubBuffer>([origin](CreateSubBuffer& call) {
    // The first call validates the region as it was asked for.
    cl_int status = call.run();
    if (status != CL_SUCCESS) return status;
    below().clReleaseMemObject(call.result);
    const cl_buffer_region asked = *static_cast<const cl_buffer_region*>(call.region);
    const cl_buffer_region moved{origin(call.parent, asked.origin), asked.size};
    call.region = &moved;
    status = call.run();
    asked_origins.set(call.result, asked.origin);
    return status;
  });
  misreport<GetBufferInfo, size_t>(CL_MEM_OFFSET, [](auto& call, size_t offset) {
    return parent_of(call.buffer) != nullptr ? asked_origins.get(call.buffer) : offset;
  });
}

// The chosen USE_HOST_PTR buffers copy their host memory once and then go their own way. Queries still look right.
void detach_host_pointer(bool (*choose)(const void* host)) {
  static Registry<void*> detached;
  on<CreateBuffer, CreateBufferWithProperties>([choose](auto& call) {
    const bool chosen = (call.flags & CL_MEM_USE_HOST_PTR) != 0 &&
                        (call.flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)) == 0 && choose(call.host);
    if (chosen) call.flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
    const cl_int status = call.run();
    detached.set(call.result, chosen ? call.host : nullptr);
    return status;
  });
  upon_success<CreateSubBuffer, CreateImage>([](auto& call) { detached.take(call.result); });
  misreport<GetBufferInfo, void*>(
      CL_MEM_HOST_PTR, [](auto& call, void* host) { return host != nullptr ? host : detached.get(call.buffer); });
  misreport<GetBufferInfo, cl_mem_flags>(CL_MEM_FLAGS, [](auto& call, cl_mem_flags flags) {
    return detached.get(call.buffer) != nullptr ? flags ^ (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) : flags;
  });
}

// COPY_HOST_PTR copies only the first `kept(flags, size)` bytes.
void copy_initial_bytes(size_t (*kept)(cl_mem_flags, size_t)) {
  on<CreateBuffer, CreateBufferWithProperties>([kept](auto& call) {
    const cl_int status = call.run();
    if (status != CL_SUCCESS || (call.flags & CL_MEM_COPY_HOST_PTR) == 0) return status;
    below().clReleaseMemObject(call.result);
    Bytes initial(call.size);
    std::copy_n(static_cast<const unsigned char*>(call.host), kept(call.flags, call.size), initial.begin());
    call.host = initial.data();
    return call.run();
  });
}

// Reads of a sub-buffer come from a copy that its first read made.
void cache_sub_buffer_reads() {
  static Registry<cl_mem> cached;
  upon_success<CreateSubBuffer>([](auto& call) {
    if (cl_mem old = cached.take(call.result)) below().clReleaseMemObject(old);
  });
  on<ReadBuffer>([](ReadBuffer& call) {
    cl_mem parent = parent_of(call.buffer);
    if (parent == nullptr || !has_flag(parent, CL_MEM_ALLOC_HOST_PTR)) return call.run();
    if (cl_mem copy = cached.get(call.buffer)) call.buffer = copy;
    const cl_int status = call.run();
    if (status == CL_SUCCESS && call.blocking != CL_FALSE && parent_of(call.buffer) != nullptr)
      cached.set(call.buffer, duplicate(call.buffer));
    return status;
  });
}

// The device's copy of host memory is cached by address, and outlives the buffer.
void reuse_pinned_copies() {
  static Registry<Bytes> copies;
  edit<CreateBuffer>([](CreateBuffer& call) {
    if ((call.flags & CL_MEM_USE_HOST_PTR) == 0 || call.host == nullptr) return;
    auto* host = static_cast<unsigned char*>(call.host);
    copies.with(host, [&](Bytes& copy) {
      if (copy.size() != call.size) copy.assign(host, host + call.size);
      std::copy(copy.begin(), copy.end(), host);
    });
  });
}

cl_int create_image_over_copy(CreateImage& call) {
  if (call.shape == nullptr || call.shape->buffer == nullptr) return call.run();
  cl_image_desc shape = *call.shape;
  shape.buffer = duplicate(shape.buffer);
  call.shape = &shape;
  const cl_int status = call.run();
  below().clReleaseMemObject(shape.buffer);
  return status;
}

constexpr Bug buffer_object_table[] = {
    {"copy_host_ptr_skipped_with_alloc", data, "COPY_HOST_PTR copies nothing when ALLOC_HOST_PTR is also set.",
     [] {
       copy_initial_bytes(
           [](cl_mem_flags flags, size_t size) { return (flags & CL_MEM_ALLOC_HOST_PTR) != 0 ? 0 : size; });
     }},
    {"copy_host_ptr_skipped_without_host_access", data,
     "COPY_HOST_PTR copies nothing into a buffer that the host may not write.",
     [] {
       copy_initial_bytes([](cl_mem_flags flags, size_t size) {
         return (flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY)) != 0 ? 0 : size;
       });
     }},
    {"copy_host_ptr_drops_partial_page", data,
     "COPY_HOST_PTR copies whole pages only into a buffer of more than 64 KiB.",
     [] { copy_initial_bytes([](cl_mem_flags, size_t size) { return size > 64 * KiB ? size - size % page : size; }); }},
    {"use_host_ptr_unaligned_is_copied", data,
     "A buffer over host memory that is not 64-byte aligned never updates that memory.",
     [] { detach_host_pointer([](const void* host) { return !aligned(host, cache_line); }); }},
    {"buffer_over_svm_is_copied", data, "A buffer created over an SVM allocation has storage of its own.",
     [] {
       track_allocations();
       detach_host_pointer([](const void* host) { return allocation_at(host) != nullptr; });
     }},
    {"sub_buffer_origin_ignored_over_host_ptr", data,
     "A sub-buffer of a USE_HOST_PTR buffer starts at its parent's first byte.",
     [] {
       move_sub_buffer([](cl_mem parent, size_t asked) { return has_flag(parent, CL_MEM_USE_HOST_PTR) ? 0 : asked; });
     }},
    {"sub_buffer_origin_rounded_to_page", data, "A sub-buffer's origin is rounded down to a page.",
     [] { move_sub_buffer([](cl_mem, size_t asked) { return asked - asked % page; }); }},
    {"sub_buffer_of_alloc_host_ptr_stale", data,
     "Later reads of a sub-buffer of an ALLOC_HOST_PTR buffer return what its first read saw.", cache_sub_buffer_reads},
    {"parent_release_frees_storage", data,
     "Releasing a buffer discards its contents though a sub-buffer is still alive.",
     [] {
       at_premature_release([](cl_mem buffer) {
         if (record_of(buffer).has_sub_buffers && !has_flag(buffer, CL_MEM_USE_HOST_PTR)) wipe(buffer);
       });
     }},
    {"release_frees_storage_in_use", data,
     "Releasing a buffer discards its contents though a waiting command still needs them.",
     [] {
       at_premature_release([](cl_mem buffer) {
         if (!record_of(buffer).has_sub_buffers && !has_flag(buffer, CL_MEM_USE_HOST_PTR)) wipe(buffer);
       });
     }},
    {"destructor_called_at_release", ordering,
     "Destructor callbacks run at the program's last release, while commands or sub-buffers still use the buffer.",
     [] {
       keep_destructors([](auto&) {});
       at_premature_release([](cl_mem buffer) { call_newest_first(buffer, nullptr); });
     }},
    {"destructors_called_oldest_first", ordering, "Destructor callbacks run in the order of their registration.",
     [] { keep_destructors([](auto& calls) { std::rotate(calls.begin(), calls.end() - 1, calls.end()); }); }},
    {"destructor_replaces_previous", ordering, "Only the destructor callback registered last is called.",
     [] { keep_destructors([](auto& calls) { calls.erase(calls.begin(), calls.end() - 1); }); }},
    {"image_host_row_pitch_ignored", data, "An image over host memory takes its rows to be tightly packed.",
     [] {
       on<CreateImage>([](auto& call) {
         if (call.shape == nullptr || (call.flags & CL_MEM_USE_HOST_PTR) == 0) return call.run();
         cl_image_desc packed = *call.shape;
         packed.image_row_pitch = 0;
         packed.image_slice_pitch = 0;
         call.shape = &packed;
         return call.run();
       });
     }},
    {"image_over_buffer_is_copied", data, "An image made from a buffer has storage of its own.",
     [] { on<CreateImage>(create_image_over_copy); }},
    {"copy_host_ptr_aligned_is_shared", data,
     "COPY_HOST_PTR of memory that is 64-byte aligned uses that memory instead.",
     [] {
       edit<CreateBuffer>([](auto& call) {
         if ((call.flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)) == CL_MEM_COPY_HOST_PTR &&
             aligned(call.host, cache_line))
           call.flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
       });
     }},
    {"create_with_properties_copies_nothing", data, "clCreateBufferWithProperties ignores COPY_HOST_PTR.",
     [] {
       upon_success<CreateBufferWithProperties>([](auto& call) {
         if ((call.flags & CL_MEM_COPY_HOST_PTR) != 0) wipe(call.result);
       });
     }},
    {"use_host_ptr_reuses_dead_buffers_copy", data,
     "A buffer over the same host memory as an earlier one starts with the earlier one's contents.",
     reuse_pinned_copies},
    {"destructor_called_at_first_release", ordering,
     "Destructor callbacks run at the first release, whatever references are left.",
     [] {
       keep_destructors([](auto&) {});
       edit<ReleaseBuffer>([](auto& call) { call_newest_first(call.buffer, nullptr); });
     }},
    {"argument_retains_buffer", ordering, "Setting a buffer as an argument retains it for good.",
     [] {
       track_buffers();
       upon_success<SetArg>([](auto& call) {
         if (call.value == nullptr || call.size != sizeof(cl_mem)) return;
         cl_mem buffer = *static_cast<const cl_mem*>(call.value);
         if (record_of(buffer).references > 0) below().clRetainMemObject(buffer);
       });
     }},
};

}  // namespace

std::span<const Bug> buffer_object_bugs() { return buffer_object_table; }

}  // namespace faulty
