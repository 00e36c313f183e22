#include "checker/perturb/lock.hpp"

#include <memory>
#include <utility>
#include <vector>

namespace perturb {
namespace {

using Actions = std::vector<std::function<void()>>;

// Both are trivial, since static destructors of the application call OpenCL after thread-local ones have run.
thread_local int lock_depth = 0;
thread_local Actions* postponed = nullptr;

}  // namespace

Lock::Lock() {
  mutex().lock();
  ++lock_depth;
}

Lock::~Lock() {
  mutex().unlock();
  if (--lock_depth > 0 || postponed == nullptr) return;
  const std::unique_ptr<Actions> actions(std::exchange(postponed, nullptr));
  for (const auto& action : *actions) action();
}

std::recursive_mutex& Lock::mutex() {
  static auto& the_mutex = *new std::recursive_mutex;
  return the_mutex;
}

void Lock::afterwards(std::function<void()> action) {
  if (postponed == nullptr) postponed = new Actions;
  postponed->push_back(std::move(action));
}

}  // namespace perturb
