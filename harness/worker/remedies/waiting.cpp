// The changes that make the host wait, or a queue keep its order.
#include <chrono>
#include <set>
#include <thread>
#include <utility>

#include "harness/cl/handles.hpp"
#include "harness/testing/alarm.hpp"
#include "harness/worker/remedies/tap.hpp"

namespace svmcheck::remedies {
namespace {

class WaitingTap final : public Tap {
 public:
  using Tap::Tap;

  bool was_fair() const override { return Tap::was_fair() && !spoiled_; }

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
      call.at(cl::Role::blocking) = CL_FALSE;
      unblocked = true;
    }
    if (is(Change::in_order, call) && (call[cl::Role::queue_flags] & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
      call.at(cl::Role::queue_flags) &= ~std::uint64_t{CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE};
      note_applied();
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
      note_applied();
    }
    if (is(Change::finish_after, call) && call.signature.enqueues) finish(queue_of(call));
  }

 private:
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
      note_applied();
    }
  }

  static inline thread_local bool unblocked = false;  // The call in flight was to block.

  std::mutex mutex_;
  std::set<cl_command_queue> queues_;
  std::atomic<int> unset_events_ = 0;
  std::atomic<bool> spoiled_ = false;
};

}  // namespace

std::unique_ptr<Tap> make_waiting_tap(const protocol::Remedy& remedy) { return std::make_unique<WaitingTap>(remedy); }

}  // namespace svmcheck::remedies
