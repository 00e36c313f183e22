#include "harness/run/deadlines.hpp"

#include "tests/unit/samples.hpp"

namespace svmcheck {
namespace {

const CaseInfo usual_case{"map.a"};
const CaseInfo brief_case{.name = "map.b", .brief = true};

TEST(Deadlines, AGivenTimeoutHoldsForEveryCaseButNotForABuild) {
  Deadlines deadlines(2.0);
  deadlines.saw_case(usual_case, 100, false);
  EXPECT_EQ(deadlines.silence(usual_case, false), 2);
  EXPECT_EQ(deadlines.silence(CaseInfo{"large.a"}, false), 2);
  EXPECT_EQ(deadlines.whole_case(usual_case), 2);
  EXPECT_GE(deadlines.start_up_or_build(), 30);
}

TEST(Deadlines, GrowWithASlowDeviceButNotWithAHang) {
  Deadlines deadlines(std::nullopt);
  const double at_first = deadlines.silence(usual_case, false);
  deadlines.saw_case(usual_case, 1000, true);
  EXPECT_EQ(deadlines.silence(usual_case, false), at_first);
  deadlines.saw_case(usual_case, 60, false);
  EXPECT_GT(deadlines.silence(usual_case, false), 2 * 60);
  deadlines.saw_start_up(5);
  EXPECT_GT(deadlines.silence(brief_case, false), 2 * 5);
}

TEST(Deadlines, AreTwentyTimesAsLongOnAMachineTwentyTimesAsSlow) {
  const auto after = [](double slowness, int hangs) {
    Deadlines deadlines(std::nullopt);
    deadlines.saw_start_up(0.1 * slowness);
    deadlines.saw_case(usual_case, 0.5 * slowness, false);
    for (int i = 0; i < hangs; ++i) deadlines.saw_case(usual_case, 1000, true);
    return std::array{deadlines.start_up_or_build(), deadlines.silence(usual_case, false),
                      deadlines.silence(CaseInfo{"large.a"}, false)};
  };
  for (const int hangs : {0, 4}) {
    for (std::size_t i = 0; i < 3; ++i) EXPECT_NEAR(after(20, hangs).at(i), 20 * after(1, hangs).at(i), 1e-6) << i;
  }
}

TEST(Deadlines, TakeNoMachineForSlowAfterOneSlowStart) {
  Deadlines deadlines(std::nullopt);
  const double at_first = deadlines.start_up_or_build();
  for (const double seconds : {3.0, 0.05}) deadlines.saw_start_up(seconds);
  EXPECT_EQ(deadlines.start_up_or_build(), at_first);
}

TEST(Deadlines, AreShorterForBriefCasesKnownHangsAndADriverThatKeepsHanging) {
  Deadlines deadlines(std::nullopt);
  const double usual = deadlines.silence(usual_case, false);
  EXPECT_LT(deadlines.silence(brief_case, false), usual);
  EXPECT_LT(deadlines.silence(usual_case, true), usual);
  for (int i = 0; i < 4; ++i) deadlines.saw_case(usual_case, usual, true);
  EXPECT_LT(deadlines.silence(usual_case, false), usual);
}

}  // namespace
}  // namespace svmcheck
