#include "harness/measure/model/zero_copy.hpp"

#include <random>

#include "made_up.hpp"

namespace svmcheck::made_up {
namespace {

TEST(Figure, HasTheMedianAndQuartilesOfItsSamples) {
  const Figure figure = figure_of("map", 1, {5, 1000, 2, 3, 1}, {4, 2});
  EXPECT_EQ(std::vector({figure.least, figure.low, figure.median, figure.high, figure.yardstick}),
            std::vector<double>({1, 2, 3, 5, 3}));
}

TEST(ZeroCopy, FlatCostIsNoCopy) { EXPECT_EQ(judge_zero_copy(map(2e-5)).verdict, ZeroCopy::yes); }

TEST(ZeroCopy, ABusTenTimesAsFastAsMemcpyStillCopies) { EXPECT_EQ(judge_zero_copy(map(1.1e-4)).verdict, ZeroCopy::no); }

TEST(ZeroCopy, SlightGrowthIsUnknown) { EXPECT_EQ(judge_zero_copy(map(5e-5)).verdict, ZeroCopy::unknown); }

TEST(ZeroCopy, OneUndisturbedRoundShowsThatNothingIsCopied) {
  Measurement loaded = map(1e-5);
  loaded.figures[1] = figure_of("map", large, {4e-3, 4e-3, 1e-5, 8e-3, 4e-3});
  EXPECT_EQ(judge_zero_copy(loaded).verdict, ZeroCopy::yes);
}

TEST(ZeroCopy, LoadOnEveryLargeRoundIsNotTakenForACopy) {
  Measurement loaded = map(2e-3);
  loaded.figures[0] = figure_of("map", small, {4e-3, 4e-3, 1e-5, 8e-3, 4e-3});
  EXPECT_EQ(judge_zero_copy(loaded).verdict, ZeroCopy::unknown);
}

TEST(ZeroCopy, PagesThatMoveOnDemandAreNotCalledZeroCopy) {
  Measurement migrating = map(1e-5);
  migrating.figures.back() = steady("first_touch", large, 5e-3);
  EXPECT_EQ(judge_zero_copy(migrating).verdict, ZeroCopy::unknown);
}

TEST(ZeroCopy, NoFiguresAreUnknown) { EXPECT_EQ(judge_zero_copy({}).verdict, ZeroCopy::unknown); }

TEST(ZeroCopy, UnsteadyLargeRoundsAreNotTakenForACopy) {
  Measurement loaded = map(1e-5);
  loaded.figures[1] = figure_of("map", large, {4e-3, 3e-4, 2e-3, 8e-3, 4e-3});
  EXPECT_EQ(judge_zero_copy(loaded).verdict, ZeroCopy::unknown);
}

// Each call waits for a core, by some chance, for up to a few of the scheduler's slices.
TEST(ZeroCopy, NoLoadGivesAWrongVerdict) {
  std::mt19937 dice(1);
  std::size_t answers = 0;
  for (unsigned trial = 0; trial < 4000; ++trial) {
    const bool copies = trial % 2 == 0;
    const unsigned busy = dice() % 101;
    Measurement measurement = map(copies ? 5e-4 : 1e-5);
    for (Figure& figure : measurement.figures) {
      std::vector<double> rounds(15, figure.median);
      for (double& seconds : rounds) seconds += dice() % 100 < busy ? static_cast<double>(dice() % 8000) * 1e-6 : 0;
      figure = figure_of(figure.metric, figure.at, rounds);
    }
    const ZeroCopy verdict = judge_zero_copy(measurement).verdict;
    ASSERT_NE(verdict, copies ? ZeroCopy::yes : ZeroCopy::no) << "trial " << trial;
    answers += verdict != ZeroCopy::unknown ? 1 : 0;
  }
  EXPECT_GT(answers, 1000);
}

TEST(ZeroCopy, AlignmentIsTheLeastWithNoCopyWhereTheOneBelowCopies) {
  using enum ZeroCopy;
  EXPECT_EQ(zero_copy_alignment(aligned({no, no, yes, unknown}).devices[0]), 64);
  EXPECT_EQ(zero_copy_alignment(aligned({no, unknown, yes, yes}).devices[0]), std::nullopt);
  EXPECT_EQ(zero_copy_alignment(aligned({no, no, no, no}).devices[0]), std::nullopt);
  EXPECT_EQ(zero_copy_alignment(aligned({yes, no, yes, yes}).devices[0]), 4);
}

TEST(ZeroCopy, ACopyIsUnknownWhereLessAlignmentHasNone) {
  using enum ZeroCopy;
  Device device = aligned({no, yes, no, yes}, no).devices[0];
  withdraw_contradicted_copies(device);
  std::vector<std::optional<ZeroCopy>> verdicts;
  verdicts.reserve(device.measurements.size());
  for (const Measurement& each : device.measurements) verdicts.emplace_back(each.zero_copy);
  EXPECT_EQ(verdicts, (std::vector<std::optional<ZeroCopy>>{unknown, no, yes, unknown, yes}));
}

}  // namespace
}  // namespace svmcheck::made_up
