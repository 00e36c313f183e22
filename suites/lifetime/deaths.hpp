// Whether buffers and images die once nothing holds them.
#pragma once

#include "suites/callbacks.hpp"

namespace svmcheck {

inline const Rule buffer_dies_in_time{
    "lifetime.buffer_dies", FaultClass::ordering, section::releasing, "1.2",
    "Whatever was done with a buffer or an image, it lives until its release, and dies once its commands, events, "
    "kernels and queues are gone too."};

// `deaths` is from on_destruction().
void expect_death(Callbacks& deaths);

// A case keeps this before all else, so that it goes last. Then all that it watches must be dead.
class Deathwatch {
 public:
  Deathwatch() = default;
  Deathwatch(const Deathwatch&) = delete;
  Deathwatch& operator=(const Deathwatch&) = delete;
  ~Deathwatch();

  void watch(cl_mem object) { logs_.push_back(&on_destruction(object)); }
  void expect_all_alive() const;

 private:
  std::vector<Callbacks*> logs_;
};

}  // namespace svmcheck
