// Generated sequences: the rule that `svmcheck explore` checks, and a few sequences in every run.
#include <fmt/format.h>

#include <numeric>

#include "harness/explore/generator.hpp"
#include "harness/explore/interpreter/executor.hpp"
#include "harness/explore/model.hpp"
#include "harness/explore/search.hpp"
#include "harness/testing/launch.hpp"
#include "harness/testing/memory.hpp"
#include "suites/explore/rule.hpp"
#include "suites/sections.hpp"

namespace svmcheck::explore {

const Rule& legal_sequence() {
  static const Rule rule{requirement_id, FaultClass::data, section::memory_order, "1.0",
                         "In a legal program every call succeeds and returns, and memory holds what the commands "
                         "that happened before left there."};
  return rule;
}

namespace {

Parameters<Number> fixed_seeds() {
  Parameters<Number> seeds;
  for (Number seed = 1; seed <= 8; ++seed) seeds.push_back({fmt::format("seed_{}", seed), seed});
  return seeds;
}

// Generated random programs (fuzzing), from fixed seeds.
// They are the first of `svmcheck explore --seed N`, whatever the run's own seed, so that a baseline can hold them.
SCENARIO(explore, fixed, legal_sequence(), once().with(fixed_seeds())) {
  const Features features = features_in(*this);
  // Atomics need a second program, whose build would take longer than all the rest. A write that is late is a race,
  // which would come and go in a baseline.
  Features modest = features;
  modest.device_atomics = modest.blocking_writes_complete = false;
  for (Number index = 0; index < settled_sequences; ++index) {
    const Sequence sequence = generate(features, parameter(), index);
    if (!objection_to(sequence, modest).empty()) continue;
    execute(*this, sequence, [&](Id /*step*/) {
      return fmt::format("\nTo shrink it to a C file: svmcheck explore --seed {} --sequences {}", parameter(),
                         index + 1);
    });
  }
}

// A kernel's loop writes a ramp of bytes, which a compiler may get wrong.
// An optimizer can get a loop wrong whose 32-bit counter is both stored and added to an offset. Sequences have no such
// loop, since that one fault would hide every other that shows after a launch.
SCENARIO(explore, byte_ramp, legal_sequence(), once()) {
  constexpr cl_uint key = 3;
  constexpr std::size_t items = 256;
  const Range range{0, items * 148 - 1};
  Memory& memory = allocate(kind_named("buffer"), range.size);

  const char* call = kernel("explore.cl", "write_ramp").with(memory, range.offset, range.size, key).run(later(), items);
  const std::span<Byte> expected = memory.changed_by(call, range);
  std::iota(expected.begin(), expected.end(), Byte{key});

  memory.expect_read_gives();
}

}  // namespace
}  // namespace svmcheck::explore
