#include "harness/testing/latch.hpp"

namespace svmcheck {

Latch::Latch(cl_context context) : event_(check(cl::api::clCreateUserEvent(context))) {}

Latch::~Latch() {
  if (opener_.joinable()) opener_.join();
}

void Latch::settle(cl_int status) {
  if (!opened_.exchange(true)) outcome_ = cl::api::clSetUserEventStatus(event_.get(), status);
}

void Latch::open() {
  if (opener_.joinable()) {
    {
      const std::lock_guard lock(mutex_);
      due_ = true;
    }
    wake_.notify_one();
    opener_.join();
  }
  settle(CL_COMPLETE);
  check(std::exchange(outcome_, {}));
}

void Latch::fail() {
  settle(-1);
  check(outcome_);
}

void Latch::await_settling() {
  if (opened_ && opener_.joinable()) opener_.join();
}

void Latch::settle_within(std::chrono::microseconds delay, cl_int status) {
  opener_ = std::thread([this, delay, status] {
    std::unique_lock lock(mutex_);
    if (wake_.wait_for(lock, delay, [this] { return due_; })) return;
    lock.unlock();
    settle(status);
  });
}

}  // namespace svmcheck
