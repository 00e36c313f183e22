// Has another thread do something after a delay.
#pragma once

#include <chrono>
#include <functional>

namespace svmcheck {

// Most alarms are called off before they ring. Starting and joining a thread for each would take longer than the rest
// of a small case, so the threads are reused.
class Alarm {
 public:
  Alarm(std::chrono::microseconds delay, std::function<void()> action);
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;
  // Waits for the action, unless it was called off.
  ~Alarm();

  // An action that has begun goes on.
  void call_off();
  // Whether some alarm is set whose whole delay is no longer than this.
  static bool any_within(std::chrono::microseconds delay);

 private:
  class Ringer;
  Ringer& ringer_;
};

}  // namespace svmcheck
