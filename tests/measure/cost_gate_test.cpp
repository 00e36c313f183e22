#include "harness/verdict/gate.hpp"
#include "made_up.hpp"

namespace svmcheck::made_up {
namespace {

const GateOptions keep_zero_copy{.stop_on_lost_zero_copy = true};
const GateOptions at_most_twice{.stop_on_slowdown = 2};
const Run sharing = measure_run({map(1e-5, ZeroCopy::yes)});
const Run copying = measure_run({map(1e-3, ZeroCopy::no)});

Verdict compared(const Run& old, const Run& now, const GateOptions& options = {}) {
  const Baseline baseline = baseline_of(old, "old");
  return judge(now, &baseline, options);
}

TEST(CostGate, ShowsChangesWithoutStoppingEvenWhenStrict) {
  const Verdict verdict = compared(sharing, copying, {.strict = true});
  EXPECT_EQ(verdict.code, ExitCode::ok);
  ASSERT_EQ(verdict.changes.size(), 2);
  EXPECT_EQ(verdict.changes[0].kind, ChangeKind::lost_zero_copy);
  EXPECT_EQ(verdict.changes[1].kind, ChangeKind::slower);
}

TEST(CostGate, StopsOnLostZeroCopyWhenAsked) {
  EXPECT_EQ(compared(sharing, copying, keep_zero_copy).code, ExitCode::regression);
  EXPECT_EQ(compared(copying, sharing, keep_zero_copy).code, ExitCode::ok);
  EXPECT_EQ(compared(copying, copying, keep_zero_copy).code, ExitCode::ok);
}

TEST(CostGate, ACopyThatTheSameResultsContradictIsNoLoss) {
  using enum ZeroCopy;
  const auto old = aligned({yes, yes, yes});
  EXPECT_EQ(compared(old, aligned({yes, no, yes}, no), keep_zero_copy).code, ExitCode::no_verdict);
  EXPECT_EQ(compared(old, aligned({no, no, yes}), keep_zero_copy).code, ExitCode::regression);
}

TEST(CostGate, StopsOnlyPastTheFactor) {
  const auto old = measure_run({transfer(1e-3)});
  EXPECT_EQ(compared(old, measure_run({transfer(2.1e-3)}), at_most_twice).code, ExitCode::regression);
  EXPECT_EQ(compared(old, measure_run({transfer(1.9e-3)}), at_most_twice).code, ExitCode::ok);
}

TEST(CostGate, DoesNotBlameTheDriverForASlowerHostOrForNoise) {
  const auto old = measure_run({transfer(1e-3)});
  EXPECT_EQ(compared(old, measure_run({transfer(3e-3, 3e-3, 3e-3)}), at_most_twice).code, ExitCode::ok);
  auto noisy = measure_run({transfer(3e-3)});
  for (Figure& figure : noisy.devices[0].measurements[0].figures) figure.low = 0.9e-3;
  EXPECT_EQ(compared(old, noisy, at_most_twice).code, ExitCode::ok);
}

TEST(CostGate, WhatCannotBeCheckedDoesNotPass) {
  auto measured_too = conformance_run();
  measured_too.devices[0].measurements = sharing.devices[0].measurements;
  for (const GateOptions& options : {keep_zero_copy, at_most_twice}) {
    EXPECT_EQ(compared(measured_too, measured_too, options).code, ExitCode::ok);
    EXPECT_EQ(compared(conformance_run(), measured_too, options).code, ExitCode::no_verdict);
    EXPECT_EQ(compared(measured_too, conformance_run(), options).code, ExitCode::no_verdict);
    EXPECT_EQ(compared(sharing, measure_run({failed_map()}), options).code, ExitCode::no_verdict);
    EXPECT_EQ(compared(sharing, measure_run({transfer(1e-3)}), options).code, ExitCode::no_verdict);
  }
  EXPECT_EQ(compared(sharing, measure_run({map(1e-5)}), keep_zero_copy).code, ExitCode::no_verdict);
}

TEST(CostGate, WrongDataFailsMeasuringButNoConformanceRun) {
  EXPECT_EQ(judge(measure_run({failed_map()}), nullptr, {}).code, ExitCode::regression);
  auto run = conformance_run();
  run.devices[0].measurements = {failed_map()};
  const Verdict verdict = judge(run, nullptr, {});
  EXPECT_EQ(verdict.code, ExitCode::ok);
  EXPECT_EQ(verdict.changes.at(0).kind, ChangeKind::failed_measurement);
}

}  // namespace
}  // namespace svmcheck::made_up
