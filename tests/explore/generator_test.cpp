#include "harness/explore/generator.hpp"

#include <gtest/gtest.h>

#include "harness/explore/model.hpp"
#include "harness/explore/steering.hpp"
#include "harness/text/text.hpp"

namespace svmcheck::explore {
namespace {

TEST(Generator, MakesLegalSequencesWithEveryStepAndKind) {
  std::set<Op> ops;
  std::set<const Kind*> kinds;
  std::set<Mode> modes;
  std::set<std::string_view> fields;
  Number threads = 1;
  for (Number index = 0; index < 600; ++index) {
    const Sequence sequence = generate({}, 1, index);
    ASSERT_EQ(objection_to(sequence, {}), "") << index;
    ASSERT_EQ(parse_sequence(to_text(sequence), "test"), sequence) << index;
    for (const Step& step : sequence.steps) {
      ops.insert(step.op);
      kinds.insert(step.kind);
      modes.insert(step.mode);
      for (const Field& field : numeric_fields()) {
        if (step.*field.member != 0) fields.insert(field.name);
      }
    }
    threads = std::max(threads, sequence.threads);
  }
  EXPECT_EQ(ops.size(), static_cast<std::size_t>(Op::open) + 1);
  for (const Kind* kind : all_kinds()) EXPECT_EQ(kinds.contains(kind), is_allocatable(kind)) << kind->name;
  EXPECT_EQ(modes.size(), static_cast<std::size_t>(Mode::relink) + 1);
  EXPECT_EQ(fields.size(), numeric_fields().size());
  EXPECT_GT(threads, 1U);
}

TEST(Generator, KeepsToADeviceThatClaimsLittle) {
  Features little{.svm = false,
                  .opencl_2_1 = false,
                  .opencl_3_0 = false,
                  .blocking_writes_complete = false,
                  .out_of_order = false,
                  .images = false,
                  .second_device = false,
                  .base_alignment = 512,
                  .max_allocation = 1 << 20};
  for (const Kind* kind : kinds_with(trait::pointers)) little.lacking.emplace(kind->name);
  little = parse_features(to_text(little));
  for (Number index = 0; index < 100; ++index) {
    const Sequence sequence = generate(little, 2, index);
    ASSERT_FALSE(sequence.steps.empty()) << index;
    ASSERT_EQ(objection_to(sequence, little), "") << index;
  }
}

// These are the default run's `explore.fixed` cases, whose outcomes users' baselines hold. The hash must never change.
TEST(Generator, KeepsTheSettledSequences) {
  const Features lesser{
      .lacking = {"svm_fine", "svm_atomics", "svm_system", "usm_host", "usm_device", "usm_shared", "device_address"},
      .base_alignment = 512};
  std::string text;
  for (const Features& features : {Features{}, lesser}) {
    for (Number seed = 1; seed <= 8; ++seed) {
      for (Number index = 0; index < settled_sequences; ++index) text += to_text(generate(features, seed, index));
    }
  }
  EXPECT_EQ(stable_hash(text), 4773057088079030160U);
}

TEST(Steering, LeavesTheSettledSequences) {
  Steering steering({}, 3);
  for (Number index = 0; index < settled_sequences; ++index)
    EXPECT_EQ(steering.next().sequence, generate({}, 3, index));
}

TEST(Steering, CoversMoreThanChanceInAsManySteps) {
  Steering steering({}, 1);
  Coverage steered;
  Coverage by_chance;
  std::size_t steps = 0;
  for (Number index = 0; index < 100; ++index) {
    const Steering::Choice choice = steering.next();
    steered.add(choice.combinations);
    steps += choice.sequence.steps.size();
  }
  for (Number index = 0, spent = 0; spent < steps; ++index) {
    const Sequence sequence = generate({}, 1, index);
    by_chance.add(combinations_in(sequence));
    spent += sequence.steps.size();
  }
  EXPECT_GT(steered.total(), by_chance.total() * 11 / 10);
}

TEST(Steering, GoesRoundAllHazardsAtOnce) {
  Features careful{.images = false, .base_alignment = 512};
  for (const KnownHazard& known : known_hazards()) careful.avoid(known.hazard);
  Steering steering(careful, 1);
  for (Number index = 0; index < 100; ++index) {
    const Sequence sequence = steering.next().sequence;
    ASSERT_FALSE(sequence.steps.empty()) << index;
    ASSERT_EQ(objection_to(sequence, careful), "") << index;
  }
}

TEST(Generator, GivesTheSameSequencesWithEveryCompiler) {
  std::string text;
  for (Number index = 0; index < 200; ++index) text += to_text(generate({}, 7, index));
  EXPECT_EQ(stable_hash(text), 11021474170944474471U);
}

}  // namespace
}  // namespace svmcheck::explore
