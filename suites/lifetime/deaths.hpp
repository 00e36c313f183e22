// Checks on the log of a memory object's destructor callback. Each returns whether it held.
#pragma once

#include "suites/callbacks.hpp"

namespace svmcheck {

inline const Rule buffer_dies_in_time{
    "lifetime.buffer_dies", FaultClass::ordering, section::releasing, "1.2",
    "Whatever was done with a buffer or an image, it lives until its release, and dies once its commands, events, "
    "kernels and queues are gone too."};

inline bool report_death(const std::string& message) {
  report({FaultClass::ordering, "clReleaseMemObject", message, std::nullopt, false, buffer_dies_in_time.id()});
  return false;
}

inline bool expect_alive(Callbacks& deaths) {
  return deaths.come_to(0) || report_death("The destructor callback ran before the release.");
}

// Once one object has been waited for in vain, the driver's other leaks need not cost as much.
inline bool expect_death(Callbacks& deaths) {
  static std::chrono::milliseconds patience = std::chrono::seconds(5);
  if (deaths.come_to(1, patience)) return true;
  const std::size_t count = deaths.seen().size();
  if (count == 0) patience = std::chrono::milliseconds(200);
  return report_death("The destructor callback ran " + std::to_string(count) + " times.");
}

}  // namespace svmcheck
