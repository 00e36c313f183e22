// Keeps count of a driver's callbacks, which may come on any thread and at any later time.
#pragma once

#include <chrono>
#include <condition_variable>
#include <ctime>
#include <functional>
#include <list>

#include "harness/cl/witness.hpp"
#include "suites/sections.hpp"

namespace svmcheck {

inline const Rule completes{
    "events.completion", FaultClass::ordering, section::memory_order, "1.0",
    "A command has had its whole effect by the time that a wait for its event, or for its queue, is over."};

class Callbacks {
 public:
  // The log is never freed, so that a callback which comes too late does no harm to another case.
  static Callbacks& make() {
    static auto* const all = new std::list<Callbacks>;
    return all->emplace_back();
  }

  void add(std::uintptr_t what) {
    const std::lock_guard lock(mutex_);
    calls_.push_back(what);
    arrived_.notify_all();
  }

  // What was added so far, in order.
  std::vector<std::uintptr_t> seen() {
    const std::lock_guard lock(mutex_);
    return calls_;
  }

  // The same, once there are `count`. The specification sets no time for a callback; seconds on an idle device are
  // taken for never.
  std::vector<std::uintptr_t> await(std::size_t count, std::chrono::milliseconds patience = std::chrono::seconds(5)) {
    std::unique_lock lock(mutex_);
    arrived_.wait_for(lock, patience, [&] { return calls_.size() >= count; });
    return calls_;
  }

  // For checks, which a reproducer then makes too: after waiting as above, there are exactly `count`.
  bool come_to(std::size_t count, std::chrono::milliseconds patience = std::chrono::seconds(5)) {
    const std::size_t got = await(count, patience).size();
    cl::witness().checked_callbacks(this, got, count);
    return got == count;
  }
  // Before the call that hands over a callback which adds to this log.
  Callbacks* for_next_call() {
    cl::witness().counts_next_callback(this);
    return this;
  }

 private:
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::vector<std::uintptr_t> calls_;
};

// A log that gets an entry when the memory object dies.
inline Callbacks& on_destruction(cl_mem object) {
  Callbacks& log = Callbacks::make();
  const auto note = [](cl_mem /*object*/, void* data) { static_cast<Callbacks*>(data)->add(0); };
  check(cl::api::clSetMemObjectDestructorCallback(object, +note, log.for_next_call()));
  return log;
}

// Has `action` run, and then an entry added to the log, when the event completes. The action must own all it touches.
inline Callbacks& on_completion(cl_event event, std::function<void()> action) {
  Callbacks& log = Callbacks::make();
  auto held = std::make_unique<std::function<void()>>([&log, action = std::move(action)] {
    action();
    log.add(0);
  });
  const auto run = [](cl_event /*event*/, cl_int /*status*/, void* data) {
    (*std::unique_ptr<std::function<void()>>(static_cast<std::function<void()>*>(data)))();
  };
  log.for_next_call();
  check(cl::api::clSetEventCallback(event, CL_COMPLETE, +run, held.get()));
  static_cast<void>(held.release());
  return log;
}

// Waits for a command by a callback on its event alone. Ends the case if that never comes.
inline void await_callback(cl::On command) {
  Callbacks& log = on_completion(*command.event, [] {});
  check(cl::api::clFlush(command.queue));
  // The seconds for the callback start once the process is idle: on a slow machine, a first launch compiles for long.
  for (int turn = 0; turn < 50; ++turn) {
    const std::clock_t start = std::clock();
    if (!log.await(1, std::chrono::seconds(2)).empty() || std::clock() - start < CLOCKS_PER_SEC / 50) break;
    if (cl::query<cl_int>(cl::api::clGetEventInfo, *command.event, CL_EVENT_COMMAND_EXECUTION_STATUS) <= CL_COMPLETE)
      break;
  }
  if (log.come_to(1)) return;
  report({FaultClass::ordering, "clSetEventCallback", "The callback for CL_COMPLETE never ran.", std::nullopt, false,
          completes.id()});
  throw CaseOver();
}

}  // namespace svmcheck
