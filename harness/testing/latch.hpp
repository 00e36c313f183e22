// A user event that holds commands back, so that order is tested without racing the device.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "harness/cl/handles.hpp"

namespace svmcheck {

class Latch {
 public:
  explicit Latch(cl_context context);
  ~Latch();

  // A wait list of one.
  const cl_event* event() { return event_.address(); }

  void open();
  // Ends the event with an error.
  void fail();
  // Has another thread open it after `delay`, unless open() comes first: for when this thread may block behind it.
  // The delay decides only how surely a fault shows, never whether a correct driver passes.
  void open_within(std::chrono::microseconds delay) { settle_within(delay, CL_COMPLETE); }
  void fail_within(std::chrono::microseconds delay) { settle_within(delay, -1); }
  // Waits for the other thread, if that has begun to end the event.
  void await_settling();
  // True from just before the event is completed. What was seen before this says false was seen while it was shut.
  bool opened() const { return opened_; }

 private:
  void settle(cl_int status);
  void settle_within(std::chrono::microseconds delay, cl_int status);

  cl::Event event_;
  std::atomic<bool> opened_ = false;
  cl::Outcome outcome_;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool due_ = false;
  std::thread opener_;
};

}  // namespace svmcheck
