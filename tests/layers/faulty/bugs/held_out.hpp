// The sets of bugs that are kept from those who write cases. Each has a namespace, with a table for each mechanism.
#pragma once

#include <vector>

#include "tests/layers/faulty/catalogue.hpp"

#define FAULTY_HELD_OUT_SET(set)                                                 \
  namespace faulty::history::set {                                               \
  std::span<const Bug> staging_bugs();                                           \
  std::span<const Bug> dirty_bugs();                                             \
  std::span<const Bug> cache_bugs();                                             \
  std::span<const Bug> residency_bugs();                                         \
  std::span<const Bug> deferred_bugs();                                          \
  std::span<const Bug> neighbour_bugs();                                         \
  std::span<const Bug> lifetime_bugs();                                          \
  inline std::vector<std::span<const Bug>> families() {                          \
    return {staging_bugs(),  dirty_bugs(),     cache_bugs(),   residency_bugs(), \
            deferred_bugs(), neighbour_bugs(), lifetime_bugs()};                 \
  }                                                                              \
  }

FAULTY_HELD_OUT_SET(held_out)
FAULTY_HELD_OUT_SET(held_out_2)
FAULTY_HELD_OUT_SET(held_out_3)
FAULTY_HELD_OUT_SET(held_out_4)
FAULTY_HELD_OUT_SET(held_out_5)
FAULTY_HELD_OUT_SET(held_out_6)
FAULTY_HELD_OUT_SET(held_out_7)
FAULTY_HELD_OUT_SET(held_out_8)
FAULTY_HELD_OUT_SET(held_out_9)
FAULTY_HELD_OUT_SET(held_out_10)
FAULTY_HELD_OUT_SET(held_out_11)
FAULTY_HELD_OUT_SET(held_out_12)
