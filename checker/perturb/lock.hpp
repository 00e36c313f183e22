// The one lock over all of perturb/. What a thread touches under it is no access of the program's. Records are also
// destroyed only under it.
#pragma once

#include <functional>
#include <mutex>

#include "checker/tracking/call.hpp"

namespace perturb {

class Lock {
 public:
  Lock();
  ~Lock();
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

  // Recursive, because a driver may call the application back from inside any call.
  static std::recursive_mutex& mutex();

  // Runs `action` when this thread lets go of the lock: for releases, which may block or start callbacks.
  static void afterwards(std::function<void()> action);

 private:
  checker::Role role_{checker::Party::layer};
};

}  // namespace perturb
