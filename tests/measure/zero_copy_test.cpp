#include "harness/measure/model/zero_copy.hpp"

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

TEST(ZeroCopy, AlignmentIsTheLeastWithNoCopyAboveIt) {
  Device device;
  for (const std::uint64_t alignment : {4, 16, 64, 4096})
    device.measurements.push_back(
        {.zero_copy = alignment == 16 ? ZeroCopy::no : ZeroCopy::yes, .alignment = alignment});
  EXPECT_EQ(zero_copy_alignment(device), 64);
  device.measurements.back().zero_copy = ZeroCopy::unknown;
  EXPECT_EQ(zero_copy_alignment(device), std::nullopt);
}

}  // namespace
}  // namespace svmcheck::made_up
