#include "harness/worker/evidence_tap.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <unordered_map>

#include "harness/cl/api.hpp"

namespace svmcheck {
namespace {

using cl::Call;
using cl::Role;
using evidence::Manner;
using evidence::Setting;

constexpr std::uint64_t large_size = std::uint64_t{64} << 10;

template <class T>
const T* pointed_at(std::uint64_t argument) {
  return cl::from_number<const T*>(argument);
}

class EvidenceTap final : public cl::Tap {
 public:
  void begin(evidence::Record* record) {
    const std::lock_guard lock(mutex_);
    record_ = record;
    thread_ = std::this_thread::get_id();
    memories_.clear();
    allocations_.clear();
    queues_.clear();
    unset_events_.clear();
  }

  void before(Call& call) override {
    const std::lock_guard lock(mutex_);
    const Habit& habit = habit_of(call.signature);
    if (record_ == nullptr) return;
    record_->settings |= habit.settings;
    if (habit.command) see_command(call, record_->manners.at(*habit.command));
    if (habit.before != nullptr) (this->*habit.before)(call);
  }

  void after(Call& call) override {
    if (call.signature.enqueues || call.signature.result == Role::code || call.returned == 0) return;
    const std::lock_guard lock(mutex_);
    const Role made = call.signature.result;
    if (made == Role::mem) memories_[call.returned] = memory_made_by(call);
    if (made == Role::address) allocations_[call.returned] = call["size"];
    if (made == Role::event) unset_events_.insert(call.returned);
    if (made == Role::queue)
      queues_[call.returned] = (call[Role::queue_flags] & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  }

 private:
  // What to do at each call of one function.
  struct Habit {
    std::uint64_t settings = 0;
    void (EvidenceTap::*before)(const Call&) = nullptr;
    std::optional<std::size_t> command;
  };

  struct Memory {
    std::uint64_t size = 0;  // Of an image, in pixels.
    std::uint32_t manners = 0;
  };

  const Habit& habit_of(const cl::Signature& signature) {
    const auto [place, added] = habits_.try_emplace(&signature);
    if (!added) return place->second;
    const std::map<std::string_view, Habit> habits{
        {"clCloneKernel", {bit(Setting::clone)}},
        {"clCreateBuffer", {0, &EvidenceTap::see_memory}},
        {"clCreateBufferWithProperties", {bit(Setting::buffer_properties), &EvidenceTap::see_memory}},
        {"clCreateContext", {0, &EvidenceTap::see_context}},
        {"clCreateImage", {bit(Setting::image), &EvidenceTap::see_image}},
        {"clCreateSubBuffer", {bit(Setting::sub_buffer)}},
        {"clCreateUserEvent", {bit(Setting::user_event)}},
        {"clDeviceMemAllocINTEL", {bit(Setting::usm)}},
        {"clFlush", {bit(Setting::flush)}},
        {"clGetEventInfo", {bit(Setting::event_query)}},
        {"clGetMemAllocInfoINTEL", {bit(Setting::memory_query)}},
        {"clGetMemObjectInfo", {bit(Setting::memory_query)}},
        {"clHostMemAllocINTEL", {bit(Setting::usm)}},
        {"clSVMAlloc", {bit(Setting::svm), &EvidenceTap::see_svm}},
        {"clSetEventCallback", {bit(Setting::event_callback)}},
        {"clSetKernelArgMemPointerINTEL", {bit(Setting::pointer_argument), &EvidenceTap::see_argument}},
        {"clSetKernelArgSVMPointer", {bit(Setting::pointer_argument), &EvidenceTap::see_argument}},
        {"clSetKernelExecInfo", {0, &EvidenceTap::see_exec_info}},
        {"clSetMemObjectDestructorCallback", {bit(Setting::destructor)}},
        {"clSetUserEventStatus", {0, &EvidenceTap::see_status}},
        {"clSharedMemAllocINTEL", {bit(Setting::usm)}},
        {"clWaitForEvents", {bit(Setting::wait)}}};
    if (const auto known = habits.find(signature.name); known != habits.end()) place->second = known->second;
    place->second.command = evidence::command_index(signature.name);
    return place->second;
  }

  void note(Setting setting, bool seen) { record_->settings |= seen ? bit(setting) : 0; }

  // The start and size of the SVM or USM that holds the address; zeros for other memory.
  std::pair<std::uint64_t, std::uint64_t> allocation_at(std::uint64_t address) const {
    auto found = allocations_.upper_bound(address);
    if (found == allocations_.begin()) return {};
    --found;
    if (address - found->first >= found->second) return {};
    return *found;
  }

  Memory memory_named(std::uint64_t handle) const {
    const auto found = memories_.find(handle);
    return found == memories_.end() ? Memory{} : found->second;
  }

  Memory memory_made_by(const Call& call) const {
    if (const auto* region = pointed_at<cl_buffer_region>(call[Role::region]))
      return {region->size, memory_named(call[Role::mem]).manners | bit(Manner::sub_buffer)};
    Memory memory{call["size"], (call[Role::mem_flags] & CL_MEM_USE_HOST_PTR) != 0 ? bit(Manner::host_ptr) : 0};
    if (const auto* image = pointed_at<cl_image_desc>(call[Role::image_desc])) {
      memory.size = image->image_width;
      for (const std::size_t extent : {image->image_height, image->image_depth, image->image_array_size})
        memory.size *= std::max<std::size_t>(extent, 1);
    }
    return memory;
  }

  void see_memory(const Call& call) {
    const std::uint64_t flags = call[Role::mem_flags];
    const bool uses = (flags & CL_MEM_USE_HOST_PTR) != 0;
    note(Setting::use_host_ptr, uses);
    note(Setting::unaligned_host_ptr, uses && call[Role::address] % 64 != 0);
    note(Setting::buffer_over_svm, uses && allocation_at(call[Role::address]).second != 0);
    note(Setting::copy_host_ptr, (flags & CL_MEM_COPY_HOST_PTR) != 0);
    note(Setting::alloc_host_ptr, (flags & CL_MEM_ALLOC_HOST_PTR) != 0);
    note(Setting::access_flags, (flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY | cl::api::host_access)) != 0);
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

  void see_argument(const Call& call) {
    const auto [start, size] = allocation_at(call[Role::address]);
    note(Setting::interior_argument, size != 0 && start != call[Role::address]);
  }

  void see_exec_info(const Call& call) {
    const std::uint64_t name = call[Role::constant];
    note(name == CL_KERNEL_EXEC_INFO_SVM_PTRS         ? Setting::svm_list
         : name == CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL ? Setting::usm_list
                                                      : Setting::other_exec_info,
         true);
  }

  void see_status(const Call& call) {
    unset_events_.erase(call[Role::event]);
    note(Setting::failed_event, static_cast<cl_int>(call[Role::code]) < 0);
  }

  // What a command touches.
  struct Reach {
    std::optional<std::uint64_t> size;
    std::uint64_t whole = 0;
    std::uint64_t offsets = 0;  // These three are the OR of all such arguments.
    std::uint64_t addresses = 0;
    std::uint32_t manners = 0;
  };

  void add_argument(Reach& reach, const cl::Parameter& parameter, std::uint64_t value) const {
    const auto when = [&](bool seen, Manner manner) { reach.manners |= seen ? bit(manner) : 0; };
    const Role role = parameter.role;
    if (role == Role::blocking) when(true, value != 0 ? Manner::blocking : Manner::non_blocking);
    if (role == Role::events) when(value != 0, Manner::waits);
    if (role == Role::event_out) when(value != 0, Manner::event);
    if (role == Role::map_flags) {
      when((value & CL_MAP_READ) != 0, Manner::reads);
      when((value & CL_MAP_WRITE) != 0, Manner::writes);
      when((value & CL_MAP_WRITE_INVALIDATE_REGION) != 0, Manner::discards);
    } else if (role == Role::migration_flags) {
      when((value & CL_MIGRATE_MEM_OBJECT_HOST) != 0, Manner::reads);
      when((value & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0, Manner::discards);
    } else if (role == Role::mem) {
      const Memory memory = memory_named(value);
      reach.whole = std::max(reach.whole, memory.size);
      reach.manners |= memory.manners;
    } else if (role == Role::address && (parameter.name == "host" || reach.whole != 0)) {
      reach.addresses |= value;
    } else if (role == Role::triple && value != 0) {
      const auto* triple = pointed_at<std::size_t>(value);
      if (parameter.name == "extent") reach.size = triple[0] * triple[1] * triple[2];
      if (parameter.name != "extent") when((triple[0] | triple[1] | triple[2]) != 0, Manner::offset);
    } else if (role == Role::number) {
      if (parameter.name == "size") reach.size = value;
      if (parameter.name.ends_with("offset")) reach.offsets |= value;
    }
  }

  void add_pointer(Reach& reach, std::uint64_t address) const {
    if (address == 0) return;
    const auto [start, size] = allocation_at(address);
    reach.whole = std::max(reach.whole, size);
    reach.addresses |= address;
    reach.offsets |= size != 0 ? address - start : 0;
    reach.manners |= size == 0 ? bit(Manner::host_ptr) : 0;
  }

  void see_command(const Call& call, std::uint32_t& manners) {
    Reach reach;
    const std::vector<cl::Parameter>& parameters = call.signature.parameters;
    for (std::size_t i = 0; i < parameters.size(); ++i) add_argument(reach, parameters[i], call.arguments[i]);
    if (call[Role::mem] == 0) {
      add_pointer(reach, call["address"]);
      add_pointer(reach, call["source"]);
    }
    // The fixture ends every case with such a marker.
    if (reach.manners == 0 && call.signature.name == "clEnqueueMarkerWithWaitList") return;
    const std::uint64_t queue = call[Role::queue];
    if (manners_are_blank()) first_queue_ = queue;
    const auto known = queues_.find(queue);
    const bool unordered = known != queues_.end() && known->second;
    const std::uint64_t size = reach.size.value_or(reach.whole);
    const auto when = [&](bool seen, Manner manner) { manners |= seen ? bit(manner) : 0; };
    manners |= reach.manners | bit(Manner::made);
    when(size < reach.whole || reach.offsets != 0, Manner::part);
    when(reach.offsets != 0, Manner::offset);
    when((reach.offsets | reach.addresses | (call[Role::triple] == 0 ? size : 0)) % 4 != 0, Manner::odd);
    when(size > large_size, Manner::large);
    when(reach.size == std::uint64_t{0}, Manner::empty);
    when(!unset_events_.empty(), Manner::held);
    when(queue != first_queue_, Manner::later_queue);
    when(unordered, Manner::out_of_order);
    note(Setting::two_queues, queue != first_queue_);
    note(Setting::out_of_order, unordered);
    note(Setting::threads, std::this_thread::get_id() != thread_);
  }

  bool manners_are_blank() const {
    return std::ranges::all_of(record_->manners, [](std::uint32_t each) { return each == 0; });
  }

  std::mutex mutex_;
  evidence::Record* record_ = nullptr;
  std::thread::id thread_;
  std::uint64_t first_queue_ = 0;  // That got a command.
  std::unordered_map<const cl::Signature*, Habit> habits_;
  std::unordered_map<std::uint64_t, Memory> memories_;
  std::map<std::uint64_t, std::uint64_t> allocations_;  // Sizes, by address.
  std::unordered_map<std::uint64_t, bool> queues_;      // Whether each is out of order.
  std::set<std::uint64_t> unset_events_;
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
}

void end_evidence() {
  cl::remove_tap(evidence_tap());
  evidence_tap().begin(nullptr);
}

}  // namespace svmcheck
