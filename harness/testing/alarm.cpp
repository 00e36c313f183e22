#include "harness/testing/alarm.hpp"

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
    const std::lock_guard lock(idle().mutex);
    if (idle().ringers.empty()) return *new Ringer;
    Ringer* const ringer = idle().ringers.back();
    idle().ringers.pop_back();
    return *ringer;
  }

  void set(std::chrono::microseconds delay, std::function<void()> action) {
    const std::lock_guard lock(mutex_);
    delay_ = delay;
    action_ = std::move(action);
    ++settings_;
    changed_.notify_all();
  }

  // The thread finds out when it next wakes.
  void call_off() {
    const std::lock_guard lock(mutex_);
    action_ = nullptr;
  }

  void dismiss() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !action_ && !ringing_; });
    const std::lock_guard idle_lock(idle().mutex);
    idle().ringers.push_back(this);
  }

 private:
  struct Idle {
    std::mutex mutex;
    std::vector<Ringer*> ringers;
  };

  Ringer() { std::thread(&Ringer::serve, this).detach(); }

  static Idle& idle() {
    static auto* const all = new Idle;
    return *all;
  }

  [[noreturn]] void serve() {
    for (std::unique_lock lock(mutex_);;) {
      changed_.wait(lock, [this] { return action_ != nullptr; });
      const std::size_t setting = settings_;
      if (changed_.wait_for(lock, delay_, [&] { return settings_ != setting; }) || !action_) continue;
      const std::function<void()> action = std::exchange(action_, nullptr);
      ringing_ = true;
      lock.unlock();
      action();
      lock.lock();
      ringing_ = false;
      changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::chrono::microseconds delay_{};
  std::function<void()> action_;
  std::size_t settings_ = 0;
  bool ringing_ = false;
};

Alarm::Alarm(std::chrono::microseconds delay, std::function<void()> action) : ringer_(Ringer::hire()) {
  ringer_.set(delay, std::move(action));
}

Alarm::~Alarm() { ringer_.dismiss(); }

void Alarm::call_off() { ringer_.call_off(); }

}  // namespace svmcheck
