#include "harness/worker/remedy_tap.hpp"

#include <atomic>
#include <chrono>
#include <mutex>
#include <set>
#include <thread>

#include "harness/cl/api.hpp"
#include "harness/cl/handles.hpp"
#include "harness/testing/alarm.hpp"

namespace svmcheck {
namespace {

using Change = protocol::Remedy::Change;

class RemedyTap final : public cl::Tap {
 public:
  void begin(const protocol::Remedy& remedy) {
    const std::lock_guard lock(mutex_);
    remedy_ = remedy;
    queues_.clear();
    unset_events_ = 0;
    applied_ = spoiled_ = false;
  }

  bool was_fair() const { return applied_ && !spoiled_; }

  void before(cl::Call& call) override {
    if (call.signature.name == "clSetUserEventStatus") --unset_events_;
    if (call.signature.name == "clReleaseCommandQueue") {
      const std::lock_guard lock(mutex_);
      queues_.erase(queue_of(call));
    }
    if (is(Change::finish_before, call)) {
      for (cl_command_queue queue : queues()) cl::api::clFlush(queue);
      for (cl_command_queue queue : queues()) finish(queue);
    }
    if (is(Change::non_blocking, call) && call[cl::Role::blocking] != 0) {
      argument(call, cl::Role::blocking) = CL_FALSE;
      unblocked = true;
    }
    if (is(Change::in_order, call) && (call[cl::Role::queue_flags] & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
      argument(call, cl::Role::queue_flags) &= ~std::uint64_t{CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE};
      applied_ = true;
    }
  }

  void after(cl::Call& call) override {
    if (call.signature.result == cl::Role::event) ++unset_events_;
    if (call.signature.result == cl::Role::queue && call.returned != 0) {
      const std::lock_guard lock(mutex_);
      queues_.insert(cl::from_number<cl_command_queue>(call.returned));
    }
    if (std::exchange(unblocked, false)) {
      // The call would have waited as long.
      cl::api::clFinish(queue_of(call));
      applied_ = true;
    }
    if (is(Change::finish_after, call) && call.signature.enqueues) finish(queue_of(call));
    if (is(Change::indirect_access, call) && call[cl::Role::constant] == CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL)
      allow_indirect_access(cl::from_number<cl_kernel>(call[cl::Role::kernel]));
  }

 private:
  static cl_command_queue queue_of(const cl::Call& call) {
    return cl::from_number<cl_command_queue>(call[cl::Role::queue]);
  }

  static std::uint64_t& argument(cl::Call& call, cl::Role role) {
    const auto& parameters = call.signature.parameters;
    return call.arguments[std::ranges::find(parameters, role, &cl::Parameter::role) - parameters.begin()];
  }

  bool is(Change change, const cl::Call& call) {
    const std::lock_guard lock(mutex_);
    return remedy_.change == change && (remedy_.call.empty() || remedy_.call == call.signature.name);
  }

  std::set<cl_command_queue> queues() {
    const std::lock_guard lock(mutex_);
    return queues_;
  }

  // Whether the queue empties while this thread waits, as it does when another thread sets the user events.
  static bool drains(cl_command_queue queue) try {
    constexpr std::chrono::milliseconds for_an_alarm(50), for_the_device(12);
    const auto patience = Alarm::any_within(for_an_alarm) ? for_an_alarm : for_the_device;
    cl::Event marker;
    if (!cl::api::clEnqueueMarkerWithWaitList(queue, 0, nullptr, marker.address()).ok()) return false;
    cl::api::clFlush(queue);
    for (const auto end = std::chrono::steady_clock::now() + patience; std::chrono::steady_clock::now() < end;) {
      cl_int status = CL_QUEUED;
      cl::api::clGetEventInfo(marker.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
      if (status <= CL_COMPLETE) return true;
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    return false;
  } catch (const cl::Unsupported&) {
    return false;
  }

  void finish(cl_command_queue queue) {
    if (spoiled_ || (unset_events_ > 0 && !drains(queue))) {
      spoiled_ = true;
    } else {
      cl::api::clFinish(queue);
      applied_ = true;
    }
  }

  void allow_indirect_access(cl_kernel kernel) {
    const cl_bool yes = CL_TRUE;
    for (const cl_kernel_exec_info flag :
         {CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
          CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL})
      cl::api::clSetKernelExecInfo(kernel, flag, sizeof yes, &yes);
    applied_ = true;
  }

  static inline thread_local bool unblocked = false;  // The call in flight was to block.

  std::mutex mutex_;
  protocol::Remedy remedy_;
  std::set<cl_command_queue> queues_;
  std::atomic<int> unset_events_ = 0;
  std::atomic<bool> applied_ = false;
  std::atomic<bool> spoiled_ = false;
};

// Never destroyed: a driver's thread may make a call at any time.
RemedyTap& remedy_tap() {
  static auto* const tap = new RemedyTap;
  return *tap;
}

}  // namespace

void begin_remedy(const protocol::Remedy& remedy) {
  remedy_tap().begin(remedy);
  cl::add_tap(remedy_tap());
}

bool end_remedy() {
  cl::remove_tap(remedy_tap());
  return remedy_tap().was_fair();
}

}  // namespace svmcheck
