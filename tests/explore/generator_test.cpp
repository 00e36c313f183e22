#include "harness/explore/generator.hpp"

#include <gtest/gtest.h>

#include "harness/explore/model.hpp"
#include "harness/results/text.hpp"

namespace svmcheck::explore {
namespace {

TEST(Generator, MakesLegalSequencesWithEveryStepAndKind) {
  std::set<Op> ops;
  std::set<Storage> kinds;
  for (Number index = 0; index < 300; ++index) {
    const Sequence sequence = generate({}, 1, index);
    ASSERT_EQ(objection_to(sequence, {}), "") << index;
    ASSERT_EQ(parse_sequence(to_text(sequence), "test"), sequence) << index;
    for (const Step& step : sequence.steps) {
      ops.insert(step.op);
      kinds.insert(step.kind);
    }
  }
  EXPECT_EQ(ops.size(), static_cast<std::size_t>(Op::open) + 1);
  EXPECT_EQ(kinds.size(), static_cast<std::size_t>(Storage::usm_shared) + 1);
}

TEST(Generator, KeepsToADeviceThatClaimsLittle) {
  const Features little = features_of(Device{.capabilities = {{"opencl_version", std::string("1.2")},
                                                              {"base_alignment", Number{512}},
                                                              {"max_allocation", Number{1} << 20}}});
  for (Number index = 0; index < 100; ++index) {
    const Sequence sequence = generate(little, 2, index);
    ASSERT_FALSE(sequence.steps.empty()) << index;
    ASSERT_EQ(objection_to(sequence, little), "") << index;
  }
}

// A change here changes what the default run's `explore.fixed` cases do, and so what baselines expect of them.
TEST(Generator, GivesTheSameSequencesWithEveryCompiler) {
  std::string text;
  for (Number index = 0; index < 200; ++index) text += to_text(generate({}, 7, index));
  EXPECT_EQ(stable_hash(text), 13632503740210176969U);
}

}  // namespace
}  // namespace svmcheck::explore
