// What a case does between its OpenCL calls, as far as a reproducer must do the same. Only a recording `listens`; the
// evidence of a case takes note of its findings.
#pragma once

#include <chrono>
#include <span>
#include <string>

#include "harness/cl/api.hpp"

namespace svmcheck::cl {

class Witness {
 public:
  using Bytes = std::span<const std::uint8_t>;

  virtual ~Witness() = default;
  virtual bool listens() const { return false; }

  // Guarded host memory.
  virtual void made_block(Bytes /*block*/) {}
  virtual void sealed_block(Bytes /*block*/) {}
  virtual void dropped_block(Bytes /*block*/) {}
  virtual void copied(Bytes /*to*/, const void* /*from*/) {}
  virtual void paused(std::chrono::microseconds /*time*/) {}
  // The case runs this sequence of `explore`, which has a writer of C of its own.
  virtual void runs_sequence(const std::string& /*text*/) {}
  // The case does something that no list of calls can say.
  virtual void cannot_follow(const char* /*why*/) {}

  // Another thread will end the user event, unless this one is first. Returns how long that thread is to wait.
  virtual std::chrono::microseconds will_set(cl_event /*latch*/, cl_int /*status*/, std::chrono::microseconds delay) {
    return delay;
  }
  virtual void sets_now(cl_event /*latch*/, cl_int /*status*/) {}
  // The next call hands over a callback whose runs `log` counts.
  virtual void counts_next_callback(const void* /*log*/) {}

  // Checks. Each is told before the finding that it leads to, if any.
  virtual void checked_code(Outcome /*got*/, cl_int /*expected*/) {}
  // That code was success on a device that claims this SVM, and CL_INVALID_OPERATION on any other.
  virtual void code_follows_claim(cl_device_svm_capabilities /*claim*/) {}
  virtual void checked_bytes(Bytes /*got*/, Bytes /*expected*/) {}
  virtual void checked_value(std::uint64_t /*got*/, std::uint64_t /*expected*/) {}
  virtual void checked_guards(bool /*intact*/) {}
  virtual void checked_set(cl_event /*latch*/, bool /*set*/) {}
  // The command of `held` has not completed unless the latch is set.
  virtual void checked_held(cl_event /*latch*/, cl_event /*held*/, bool /*holds*/) {}
  virtual void checked_callbacks(const void* /*log*/, std::size_t /*got*/, std::size_t /*expected*/) {}
  // The list that the callback of a free was given.
  virtual void checked_freed_list(const void* /*log*/, Bytes /*expected*/, bool /*holds*/) {}
  // `refused_call` is empty unless the finding is that a valid call did not succeed.
  virtual void found(const std::string& /*message*/, const std::string& /*refused_call*/) {}
};

Witness& witness();
// For bytes that are checked later, in their copy.
void copy_to_check(std::span<std::uint8_t> to, const void* from);
// Gives the device time for what it must not do.
void pause(std::chrono::microseconds time);
// Null for nobody. Like a tap, a witness must live on.
void use_witness(Witness* listener);

}  // namespace svmcheck::cl
