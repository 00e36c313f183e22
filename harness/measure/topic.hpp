// How a topic is declared. Its measurements are cases that only `svmcheck measure` makes, and that cite no rule.
#pragma once

#include "harness/testing/scenario.hpp"

namespace svmcheck {

// Enters the measurements "NAME.KIND", or "NAME.KIND.INPUT", in the list that the case "measure.plan" hands over.
struct Topic {
  Topic(const std::string& name, const Kinds& kinds, const std::vector<std::string>& inputs = {""});
};

// The last step of a case, once all its data are verified.
void hand_over(Measurement measurement);

#define MEASUREMENT(name, ...)                  \
  const Topic name##_topic{#name, __VA_ARGS__}; \
  SCENARIO(measure, name, std::nullopt, once().on_demand())

}  // namespace svmcheck
