#include "checker/tracking/lock.hpp"

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "checker/tracking/call.hpp"

namespace checker {
namespace {

using Actions = std::vector<std::function<void()>>;

std::mutex state_mutex;
// Both are trivial, since static destructors of the application call OpenCL after thread-local ones have run.
thread_local int lock_depth = 0;
thread_local Actions* postponed = nullptr;

}  // namespace

void Lock::acquire() {
  if (lock_depth++ == 0) state_mutex.lock();
}

void Lock::release() {
  if (lock_depth == 1) state_mutex.unlock();
  if (--lock_depth > 0 || postponed == nullptr) return;
  const Role role(Party::driver);
  const std::unique_ptr<Actions> actions(std::exchange(postponed, nullptr));
  for (const auto& action : *actions) action();
}

bool Lock::held() { return lock_depth > 0; }

void Lock::afterwards(std::function<void()> action) {
  if (postponed == nullptr) postponed = new Actions;
  postponed->push_back(std::move(action));
}

}  // namespace checker
