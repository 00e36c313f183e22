#include "harness/testing/alarm.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace svmcheck {

// A thread that serves one alarm at a time, and lasts as long as the process.
class Alarm::Ringer {
 public:
  static Ringer& hire() {
    const std::lock_guard lock(staff().mutex);
    for (Ringer* each : staff().ringers) {
      if (!std::exchange(each->hired_, true)) return *each;
    }
    return *staff().ringers.emplace_back(new Ringer);
  }

  static bool any_within(std::chrono::microseconds delay) {
    const std::lock_guard lock(staff().mutex);
    return std::ranges::any_of(staff().ringers, [&](Ringer* each) {
      const std::lock_guard its_lock(each->mutex_);
      return each->ringing_ || (each->action_ && each->delay_ <= delay);
    });
  }

  void set(std::chrono::microseconds delay, std::function<void()> action) {
    const std::lock_guard lock(mutex_);
    delay_ = delay;
    action_ = std::move(action);
    due_ = Clock::now() + delay;
    if (wakes_at_ > due_) changed_.notify_all();
  }

  // The thread finds out when it next wakes.
  void call_off() {
    const std::lock_guard lock(mutex_);
    action_ = nullptr;
  }

  void dismiss() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !action_ && !ringing_; });
    lock.unlock();
    const std::lock_guard staff_lock(staff().mutex);
    hired_ = false;
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct Staff {
    std::mutex mutex;
    std::vector<Ringer*> ringers;
  };

  Ringer() { std::thread(&Ringer::serve, this).detach(); }

  static Staff& staff() {
    static auto* const all = new Staff;
    return *all;
  }

  // A short delay counts from this thread's waking, so that a busy machine does not use it up.
  void sleep(std::unique_lock<std::mutex>& lock) {
    wakes_at_ = action_ ? due_ : Clock::now() + std::chrono::milliseconds(100);
    changed_.wait_until(lock, wakes_at_);
    if (action_ && due_ < wakes_at_) due_ = Clock::now() + delay_;
  }

  [[noreturn]] void serve() {
    for (std::unique_lock lock(mutex_);;) {
      if (!action_ || Clock::now() < due_) {
        sleep(lock);
        continue;
      }
      const std::function<void()> action = std::exchange(action_, nullptr);
      ringing_ = true;
      lock.unlock();
      action();
      lock.lock();
      ringing_ = false;
      changed_.notify_all();
    }
  }

  bool hired_ = true;  // Under the staff's mutex.
  std::mutex mutex_;
  std::condition_variable changed_;
  std::chrono::microseconds delay_{};
  std::function<void()> action_;
  Clock::time_point due_;
  Clock::time_point wakes_at_;  // By itself, so that a later alarm need not wake it.
  bool ringing_ = false;
};

Alarm::Alarm(std::chrono::microseconds delay, std::function<void()> action) : ringer_(Ringer::hire()) {
  ringer_.set(delay, std::move(action));
}

Alarm::~Alarm() { ringer_.dismiss(); }

void Alarm::call_off() { ringer_.call_off(); }

bool Alarm::any_within(std::chrono::microseconds delay) { return Ringer::any_within(delay); }

}  // namespace svmcheck
