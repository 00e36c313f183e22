// What cases take for granted on the way to their own rules. When a valid call is refused, its simplest use is tried.
// If that is refused in the same way, the case was only the first to run into a fault that belongs to another rule.
#pragma once

#include <functional>

#include "harness/testing/scenario.hpp"

namespace svmcheck {

struct Basic {
  Rule rule;
  std::vector<std::string_view> calls;  // Whose refusal it can explain; empty for any.
  std::function<void(Case&)> use;
  // It is tried on those of these that the case used. With `stands_for_all`, on the first whatever the case used.
  Kinds kinds;
  bool stands_for_all = true;
};

// The suites give the list, in the order in which it is to be tried.
struct Basics {
  explicit Basics(std::vector<Basic> (*list)()) noexcept { all = list; }

  static inline std::vector<Basic> (*all)() = [] { return std::vector<Basic>(); };
};

}  // namespace svmcheck
