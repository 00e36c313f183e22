#include "tests/unit/samples.hpp"

namespace svmcheck {
namespace {

TEST(NewlySupported, FailuresStopTheGateApartFromRegressions) {
  const Verdict verdict =
      compared(run_with({outcome("map.a.1", unsupported), outcome("map.a.2", unsupported), outcome("map.a.3")}),
               run_with({outcome("map.a.1", crash), outcome("map.a.2"), outcome("map.a.3", fail)}));

  EXPECT_EQ(verdict.code, ExitCode::regression);
  ASSERT_EQ(findings(verdict),
            (Lines{"stop new failure: map.a", "stop new failure: map.a", "show now supported: map.a"}));
  EXPECT_FALSE(verdict.changes[0].newly_supported);
  EXPECT_TRUE(verdict.changes[1].newly_supported);
  EXPECT_EQ(verdict.changes[1].cases[0].name, "map.a.1");
}

}  // namespace
}  // namespace svmcheck
