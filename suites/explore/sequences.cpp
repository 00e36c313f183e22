// Generated sequences: those that `svmcheck explore` asks for, and a few in every run.
#include <fmt/format.h>

#include "harness/explore/generator.hpp"
#include "harness/explore/search.hpp"
#include "suites/explore/executor.hpp"
#include "suites/sections.hpp"

namespace svmcheck::explore {
namespace {

const Rule legal_sequence{requirement_id, FaultClass::data, section::memory_order, "1.0",
                          "In a legal program every call succeeds and returns, and memory holds what the commands "
                          "that happened before left there."};

SCENARIO(explore, sequence, legal_sequence, once().on_demand()) {
  execute(*this, parse_sequence(input(), "the case's input"));
}

Parameters<Number> fixed_seeds() {
  Parameters<Number> seeds;
  for (Number seed = 1; seed <= 8; ++seed) seeds.push_back({fmt::format("seed_{}", seed), seed});
  return seeds;
}

// They are the first of `svmcheck explore --seed N`, whatever the run's own seed, so that a baseline can hold them.
SCENARIO(explore, fixed, legal_sequence, once().with(fixed_seeds())) {
  for (Number index = 0; index < 12; ++index) {
    const Sequence sequence = generate(features_of(device()), parameter(), index);
    const auto is_atomic = [](const Step& step) { return step.op == Op::atomic; };
    // A second program to build would take longer than all the rest.
    if (std::none_of(sequence.steps.begin(), sequence.steps.end(), is_atomic)) {
      execute(
          *this, sequence,
          fmt::format("\nTo shrink it to a C file: svmcheck explore --seed {} --sequences {}", parameter(), index + 1));
    }
  }
}

}  // namespace
}  // namespace svmcheck::explore
