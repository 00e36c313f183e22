// A user event that holds commands back, so that order is tested without racing the device.
#pragma once

#include <atomic>
#include <chrono>
#include <optional>

#include "harness/cl/handles.hpp"
#include "harness/testing/alarm.hpp"

namespace svmcheck {

class Latch {
 public:
  explicit Latch(cl_context context);

  // A wait list of one.
  const cl_event* event() { return event_.address(); }

  void open();
  // Ends the event with an error.
  void fail();
  // Has another thread open it after `delay`, unless open() comes first: for when this thread may block behind it.
  // The delay decides only how surely a fault shows, never whether a correct driver passes. A later call
  // replaces an earlier one.
  void open_within(std::chrono::microseconds delay) { settle_within(delay, CL_COMPLETE); }
  // For a case that does not mean to block: nothing promises that a driver flushes, takes any number of commands or
  // moves another queue while this is shut. It waits a second, or a moment if the latch before it was stuck too.
  void open_if_stuck();
  void fail_within(std::chrono::microseconds delay) { settle_within(delay, -1); }
  // Waits for the other thread, if that has begun to end the event.
  void await_settling();
  // True from just before the event is completed. What was seen before this says false was seen while it was shut.
  bool opened() const { return opened_; }
  // For checks, which a reproducer then makes too. The first is opened(), after a call that had to wait for the latch.
  bool was_waited_for() const;
  // The command has not completed while the latch was shut.
  bool holds_back(cl_event command) const;

 private:
  void settle(cl_int status);
  void dismiss_opener();
  void settle_within(std::chrono::microseconds delay, cl_int status);

  cl::Event event_;
  std::atomic<bool> opened_ = false;
  cl::Outcome outcome_;
  bool watching_for_stall_ = false;
  std::optional<Alarm> opener_;
};

}  // namespace svmcheck
