#include "harness/testing/latch.hpp"

#include "harness/cl/witness.hpp"

namespace svmcheck {
namespace {

std::atomic<bool> last_was_stuck = false;

}  // namespace

Latch::Latch(cl_context context) : event_(check(cl::api::clCreateUserEvent(context))) {}

void Latch::settle(cl_int status) {
  if (!opened_.exchange(true)) outcome_ = cl::api::clSetUserEventStatus(event_.get(), status);
}

void Latch::dismiss_opener() {
  if (!opener_) return;
  opener_->call_off();
  opener_.reset();
  if (std::exchange(watching_for_stall_, false)) last_was_stuck = opened();
}

void Latch::open_if_stuck() {
  open_within(std::chrono::milliseconds(last_was_stuck ? 3 : 1000));
  watching_for_stall_ = true;
}

void Latch::open() {
  dismiss_opener();
  cl::witness().sets_now(event_.get(), CL_COMPLETE);
  settle(CL_COMPLETE);
  check(std::exchange(outcome_, {}));
}

void Latch::fail() {
  cl::witness().sets_now(event_.get(), -1);
  settle(-1);
  check(outcome_);
}

bool Latch::was_waited_for() const {
  const bool set = opened();
  cl::witness().checked_set(event_.get(), set);
  return set;
}

bool Latch::holds_back(cl_event command) const {
  const auto status = cl::query<cl_int>(cl::api::clGetEventInfo, command, CL_EVENT_COMMAND_EXECUTION_STATUS);
  const bool holds = status != CL_COMPLETE || opened();
  cl::witness().checked_held(event_.get(), command, holds);
  return holds;
}

void Latch::await_settling() {
  if (opened_) opener_.reset();
}

void Latch::settle_within(std::chrono::microseconds delay, cl_int status) {
  dismiss_opener();
  delay = cl::witness().will_set(event_.get(), status, delay);
  opener_.emplace(delay, [this, status] { settle(status); });
}

}  // namespace svmcheck
