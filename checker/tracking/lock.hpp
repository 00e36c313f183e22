// The one lock over all that tracking/ and checks/ know.
//
// A fault or a free() takes it, on any thread and under any lock of the driver's. So the driver is never called while
// it is held.
#pragma once

#include <functional>

namespace checker {

class Lock {
 public:
  Lock() { acquire(); }
  ~Lock() { release(); }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

  static void acquire();
  static void release();
  static bool held();
  // Runs `action` when this thread lets go of the lock.
  static void afterwards(std::function<void()> action);
};

}  // namespace checker
