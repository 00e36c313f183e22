#include "harness/worker/evidence/tap.hpp"

#include <algorithm>
#include <mutex>
#include <span>
#include <utility>

#include "harness/cl/witness.hpp"
#include "harness/worker/evidence/objects.hpp"

namespace svmcheck {
namespace {

using cl::Call;
using cl::Role;
using evidence::large_size;
using evidence::Manner;
using evidence::pointed_at;
using evidence::Setting;

class EvidenceTap final : public cl::Tap, public cl::Witness {
 public:
  // Returns the trail of the case before.
  evidence::Trail begin(evidence::Record* record) {
    const std::lock_guard lock(mutex_);
    record_ = record;
    objects_ = {};
    counts_ = {};
    so_far_ = 0;
    log_.clear();
    return std::exchange(trail_, {});
  }

  void checked_bytes(Bytes got, Bytes /*expected*/) override { just_checked_ = cl::to_number(got.data()); }

  void found(const std::string& /*message*/, const std::string& /*refused_call*/) override {
    const std::lock_guard lock(mutex_);
    const evidence::Memory* const memory = objects_.holding(just_checked_);
    if (trail_.empty()) trail_ = log_.trail_to(just_checked_, memory != nullptr ? memory->storage : 0);
  }

  void before(Call& call) override {
    const std::lock_guard lock(mutex_);
    const Habit& habit = habit_of(call.signature);
    if (record_ == nullptr) return;
    just_checked_.store(0, std::memory_order_relaxed);
    logged_ = {.step = {.settings = habit.settings}};
    record_->settings |= habit.settings;
    if (habit.command) see_command(call, *habit.command);
    if (habit.before != nullptr) (this->*habit.before)(call);
    logged_.is_command() ? log_.add(logged_) : log_settings(call);
  }

  void after(Call& call) override {
    const Role made = call.signature.result;
    if (made == Role::code || made == Role::none || call.returned == 0) return;
    const std::lock_guard lock(mutex_);
    if (record_ == nullptr) return;
    if (made == Role::mem) add_object(call);
    if (made == Role::address && call.signature.enqueues) add_mapping(call);
    if (made == Role::address && !call.signature.enqueues) add_allocation(call);
    if (made == Role::event) objects_.unset_events.insert(call.returned);
    if (made == Role::queue) add_queue(call);
    if (made == Role::kernel) objects_.kernels[call.returned] = evidence::Kernel(objects_.kernels[call[Role::kernel]]);
  }

 private:
  // What to do at each call of one function.
  struct Habit {
    std::uint64_t settings = 0;
    void (EvidenceTap::*before)(const Call&) = nullptr;
    std::optional<std::size_t> command;
  };

  const Habit& habit_of(const cl::Signature& signature) {
    const auto known = habits_.find(&signature);
    return known != habits_.end() ? known->second : habits_[&signature] = habit_named(signature.name);
  }

  static Habit habit_named(std::string_view call) {
    const std::map<std::string_view, Habit> habits{
        {"clCloneKernel", {bit(Setting::clone)}},
        {"clCreateBuffer", {0, &EvidenceTap::see_memory}},
        {"clCreateBufferWithProperties", {bit(Setting::buffer_properties), &EvidenceTap::see_memory}},
        {"clCreateContext", {0, &EvidenceTap::see_context}},
        {"clCreateImage", {bit(Setting::image), &EvidenceTap::see_image}},
        {"clCreateSubBuffer", {bit(Setting::sub_buffer)}},
        {"clCreateUserEvent", {bit(Setting::user_event)}},
        {"clDeviceMemAllocINTEL", {bit(Setting::usm)}},
        {"clEnqueueNDRangeKernel", {0, &EvidenceTap::see_launch}},
        {"clEnqueueUnmapMemObject", {0, &EvidenceTap::see_unmap}},
        {"clFinish", {0, &EvidenceTap::see_wait}},
        {"clFlush", {bit(Setting::flush)}},
        {"clGetEventInfo", {bit(Setting::event_query)}},
        {"clGetMemAllocInfoINTEL", {bit(Setting::memory_query)}},
        {"clGetMemObjectInfo", {bit(Setting::memory_query)}},
        {"clHostMemAllocINTEL", {bit(Setting::usm)}},
        {"clMemBlockingFreeINTEL", {bit(Setting::blocking_free), &EvidenceTap::see_free}},
        {"clMemFreeINTEL", {0, &EvidenceTap::see_free}},
        {"clReleaseCommandQueue", {0, &EvidenceTap::see_departure<Setting::queue_released>}},
        {"clReleaseKernel", {0, &EvidenceTap::see_departure<Setting::kernel_released>}},
        {"clReleaseMemObject", {0, &EvidenceTap::see_release}},
        {"clRetainMemObject", {bit(Setting::retain)}},
        {"clSVMAlloc", {bit(Setting::svm), &EvidenceTap::see_svm}},
        {"clSVMFree", {0, &EvidenceTap::see_free}},
        {"clSetEventCallback", {bit(Setting::event_callback)}},
        {"clSetKernelArg", {0, &EvidenceTap::see_value}},
        {"clSetKernelArgMemPointerINTEL", {bit(Setting::pointer_argument), &EvidenceTap::see_pointer}},
        {"clSetKernelArgSVMPointer", {bit(Setting::pointer_argument), &EvidenceTap::see_pointer}},
        {"clSetKernelExecInfo", {0, &EvidenceTap::see_exec_info}},
        {"clSetMemObjectDestructorCallback", {bit(Setting::destructor), &EvidenceTap::see_destructor}},
        {"clSetUserEventStatus", {0, &EvidenceTap::see_status}},
        {"clSharedMemAllocINTEL", {bit(Setting::usm)}},
        {"clWaitForEvents", {bit(Setting::wait), &EvidenceTap::see_wait}}};
    Habit habit = habits.contains(call) ? habits.at(call) : Habit{};
    habit.command = evidence::command_index(call);
    return habit;
  }

  void note(Setting setting, bool seen) { note_in(record_->settings, setting, seen); }
  // Every case ends with releases, so one counts only if a command follows.
  void note_if_more_follows(Setting setting, bool seen) { note_in(so_far_, setting, seen); }
  void note_in(std::uint64_t& settings, Setting setting, bool seen) {
    if (!seen) return;
    settings |= bit(setting);
    logged_.step.settings |= bit(setting);
  }

  void log_settings(const Call& call) {
    if (logged_.step.settings == 0) return;
    logged_.kernel = call[Role::kernel];
    evidence::Memory* const memory = objects_.either(call[Role::mem] != 0 ? call[Role::mem] : call[Role::address]);
    if (memory != nullptr) logged_.storages[0] = memory->storage;
    if (memory != nullptr || logged_.kernel != 0) log_.add(logged_);
  }

  void see_command(const Call& call, std::size_t command) {
    constexpr unsigned often = 64;
    logged_ = read_command(call, objects_);
    if (!logged_.is_command()) return;
    logged_.step.command = command;
    const evidence::Manners manners = logged_.step.manners |= ++counts_.at(command) > often ? bit(Manner::often) : 0;
    record_->manners.at(command) |= manners;
    record_->settings |= so_far_;
    note(Setting::two_queues, (manners & bit(Manner::later_queue)) != 0);
    note(Setting::out_of_order, (manners & bit(Manner::out_of_order)) != 0);
    note(Setting::threads, (manners & bit(Manner::later_thread)) != 0);
    note(Setting::later_context, (manners & bit(Manner::later_context)) != 0);
    if ((manners & bit(Manner::blocking)) != 0) objects_.waited_for = objects_.commands;
  }

  void see_wait(const Call& call) {
    objects_.waited_for = objects_.commands;
    note(Setting::wait_for_several, call[Role::number] > 1);
  }

  void add_mapping(const Call& call) {
    objects_.mapped[call.returned] = call["size"];
    log_.mapped_at(call.returned);
  }

  void add_object(const Call& call) {
    const std::uint64_t flags = call[Role::mem_flags];
    evidence::Memory memory{.key = call.returned, .size = call["size"], .storage = call.returned};
    memory.manners = ((flags & CL_MEM_USE_HOST_PTR) != 0 ? bit(Manner::host_ptr) : 0) |
                     ((flags & cl::api::any_access) != 0 ? bit(Manner::restricted) : 0);
    evidence::Memory* parent = memory.manners != 0 ? objects_.holding(call[Role::address]) : nullptr;
    if (const auto* region = pointed_at<cl_buffer_region>(call[Role::region])) {
      parent = objects_.named(call[Role::mem]);
      memory.size = region->size;
      memory.offset = region->origin;
      memory.manners |= (parent != nullptr ? parent->manners : 0) | bit(Manner::sub_buffer);
    } else if (const auto* image = pointed_at<cl_image_desc>(call[Role::image_desc])) {
      parent = objects_.named(cl::to_number(image->buffer));
      memory.size = image->image_width;
      for (const std::size_t extent : {image->image_height, image->image_depth, image->image_array_size})
        memory.size *= std::max<std::size_t>(extent, 1);
    }
    logged_ = {};
    if (parent != nullptr) add_view(objects_.storage_of(*parent), memory);
    log_settings(call);
    objects_.memories[call.returned] = memory;
  }

  void add_view(evidence::Memory& storage, evidence::Memory& view) {
    constexpr std::size_t most_compared = 8;
    view.storage = storage.key;
    for (const std::uint64_t key : storage.views) {
      const evidence::Memory* const other = objects_.named(key);
      if (other == nullptr) continue;
      note(Setting::two_views, true);
      note(Setting::overlapping_views,
           other->offset < view.offset + view.size && view.offset < other->offset + other->size);
    }
    if (storage.views.size() < most_compared) storage.views.push_back(view.key);
  }

  void add_allocation(const Call& call) {
    const std::uint64_t flags = call[Role::mem_flags];
    objects_.allocations[call.returned] = {
        .key = call.returned,
        .size = call["size"],
        .manners = ((flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0 ? bit(Manner::fine) : 0) |
                   ((flags & cl::api::any_access) != 0 ? bit(Manner::restricted) : 0),
        .storage = call.returned};
  }

  // A context may be older than the case.
  void add_queue(const Call& call) {
    if (first_context_ == 0) first_context_ = call[Role::context];
    if (objects_.first_device == 0) objects_.first_device = call[Role::device];
    const bool later_device = call[Role::device] != objects_.first_device;
    note(Setting::two_devices, later_device);
    objects_.queues[call.returned] =
        ((call[Role::queue_flags] & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0 ? bit(Manner::out_of_order) : 0) |
        (call[Role::context] != first_context_ ? bit(Manner::later_context) : 0) |
        (later_device ? bit(Manner::later_device) : 0);
  }

  void see_memory(const Call& call) {
    const std::uint64_t flags = call[Role::mem_flags];
    const bool uses = (flags & CL_MEM_USE_HOST_PTR) != 0, copies = (flags & CL_MEM_COPY_HOST_PTR) != 0;
    note(Setting::use_host_ptr, uses);
    note(Setting::unaligned_host_ptr, uses && call[Role::address] % 64 != 0);
    note(Setting::buffer_over_svm, uses && objects_.holding(call[Role::address]) != nullptr);
    note(Setting::copy_host_ptr, copies);
    note(Setting::aligned_copy, copies && call[Role::address] % 64 == 0);
    note(Setting::alloc_host_ptr, (flags & CL_MEM_ALLOC_HOST_PTR) != 0);
    note(Setting::access_flags, (flags & cl::api::any_access) != 0);
    note(Setting::large_memory, call["size"] > large_size);
  }

  void see_image(const Call& call) {
    see_memory(call);
    const auto* image = pointed_at<cl_image_desc>(call[Role::image_desc]);
    if (image == nullptr) return;
    note(Setting::image_over_buffer, image->buffer != nullptr);
    note(Setting::image_array,
         image->image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY || image->image_type == CL_MEM_OBJECT_IMAGE2D_ARRAY);
    note(Setting::image_3d, image->image_type == CL_MEM_OBJECT_IMAGE3D);
    note(Setting::padded_image, image->image_row_pitch != 0 || image->image_slice_pitch != 0);
  }

  void see_svm(const Call& call) {
    note(Setting::fine_svm, (call[Role::mem_flags] & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0);
    note(Setting::svm_atomics, (call[Role::mem_flags] & CL_MEM_SVM_ATOMICS) != 0);
    note(Setting::large_memory, call["size"] > large_size);
  }

  void see_context(const Call& call) { note(Setting::two_devices, call["count"] > 1); }

  void see_unmap(const Call& call) { objects_.mapped.erase(call[Role::address]); }

  void see_destructor(const Call& call) {
    evidence::Memory* const memory = objects_.named(call[Role::mem]);
    note(Setting::two_destructors, memory != nullptr && ++memory->destructors > 1);
  }

  template <Setting setting>
  void see_departure(const Call& /*call*/) {
    note_if_more_follows(setting, true);
  }

  // It stays known, since it may have been retained.
  void see_release(const Call& call) {
    evidence::Memory* const memory = objects_.named(call[Role::mem]);
    if (memory == nullptr) return;
    evidence::Memory& storage = objects_.storage_of(*memory);
    note_if_more_follows(Setting::memory_released, true);
    note_if_more_follows(Setting::parent_released, !memory->views.empty());
    note(Setting::released_in_use, storage.last_use > objects_.waited_for);
    std::erase(storage.views, memory->key);
  }

  void see_free(const Call& call) {
    note_if_more_follows(Setting::memory_released, true);
    objects_.allocations.erase(call[Role::address]);
  }

  void see_launch(const Call& call) {
    note(Setting::kernel_again, std::exchange(objects_.kernels[call[Role::kernel]].launched, true));
  }

  void set_argument(const Call& call, std::uint64_t value) {
    constexpr std::size_t most_arguments = 128;
    evidence::Kernel& kernel = objects_.kernels[call[Role::kernel]];
    const std::size_t index = std::min<std::size_t>(call[Role::number], most_arguments);
    if (kernel.arguments.size() <= index) kernel.arguments.resize(index + 1);
    const std::uint64_t old = std::exchange(kernel.arguments[index], value);
    note(Setting::argument_replaced, old != 0 && old != value);
    note(Setting::null_argument, value == 0);
  }

  void see_value(const Call& call) {
    // The arguments are the kernel, the index, the size and the value. Every scalar of svmcheck's kernels has 32 bits.
    if (call.arguments[2] != sizeof(cl_mem)) return;
    const auto* const value = pointed_at<cl_mem>(call.arguments[3]);
    const std::uint64_t handle = value != nullptr ? cl::to_number(*value) : 0;
    if (objects_.named(handle) != nullptr || (handle == 0 && sizeof(cl_mem) > 4)) set_argument(call, handle);
  }

  bool is_interior(std::uint64_t address) {
    const evidence::Memory* const memory = objects_.holding(address);
    return memory != nullptr && memory->key != address;
  }

  void see_pointer(const Call& call) {
    note(Setting::interior_argument, is_interior(call[Role::address]));
    set_argument(call, call[Role::address]);
  }

  void see_exec_info(const Call& call) {
    constexpr std::size_t short_list = 16;
    const std::uint64_t name = call[Role::constant];
    const bool svm = name == CL_KERNEL_EXEC_INFO_SVM_PTRS, usm = name == CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL;
    note(svm ? Setting::svm_list : usm ? Setting::usm_list : Setting::other_exec_info, true);
    const auto* const first = pointed_at<void*>(call[Role::bytes]);
    if ((!svm && !usm) || first == nullptr) return;
    const std::span list(first, call["value_size"] / sizeof(void*));
    note(Setting::list_replaced, std::exchange(objects_.kernels[call[Role::kernel]].has_list, true));
    note(Setting::list_of_several, list.size() > 1);
    note(Setting::long_list, list.size() > short_list);
    note(Setting::interior_in_list,
         std::ranges::any_of(list, [&](void* each) { return is_interior(cl::to_number(each)); }));
  }

  void see_status(const Call& call) {
    objects_.unset_events.erase(call[Role::event]);
    note(Setting::failed_event, static_cast<cl_int>(call[Role::code]) < 0);
  }

  std::mutex mutex_;
  evidence::Record* record_ = nullptr;
  evidence::Objects objects_;
  std::array<unsigned, evidence::commands.size()> counts_{};
  std::uint64_t so_far_ = 0;     // Settings that wait for a command to follow.
  evidence::LoggedCall logged_;  // The call in hand.
  evidence::CallLog log_;
  std::atomic<std::uint64_t> just_checked_ = 0;  // The address of the bytes, until the next call.
  evidence::Trail trail_;                        // Of the first finding.
  std::uint64_t first_context_ = 0;
  std::unordered_map<const cl::Signature*, Habit> habits_;
};

// Never destroyed: a driver's thread may make a call at any time.
EvidenceTap& evidence_tap() {
  static auto* const tap = new EvidenceTap;
  return *tap;
}

}  // namespace

void begin_evidence(evidence::Record& record) {
  evidence_tap().begin(&record);
  cl::add_tap(evidence_tap());
  cl::use_witness(&evidence_tap());
}

evidence::Trail end_evidence() {
  cl::use_witness(nullptr);
  cl::remove_tap(evidence_tap());
  return evidence_tap().begin(nullptr);
}

}  // namespace svmcheck
