#include <algorithm>
#include <utility>

#include "tests/unit/samples.hpp"

namespace svmcheck {
namespace {

// One case changes beside one that passes throughout.
Verdict after_change(const Result& before, const Result& now, const GateOptions& options = {}) {
  return compared(run_with({outcome("map.steady"), before}), run_with({outcome("map.steady"), now}), options);
}

Result changing(Status status, FaultClass fault_class = data) { return outcome("map.a", status, fault_class); }

TEST(Gate, JudgesEachChangeOfOneCase) {
  struct Row {
    Result before;
    Result now;
    std::string finding;
  };
  const std::vector<Row> rows{
      {changing(pass), changing(fail), "stop new failure"},
      {changing(pass), changing(crash), "stop new failure"},
      {changing(warn), changing(timeout), "stop new failure"},
      {changing(warn, error_code), changing(fail, data), "stop new failure"},
      {changing(warn, error_code), changing(fail, error_code), "show same behaviour, now a failure"},
      {changing(unsupported), changing(fail), "stop new failure"},
      {changing(pass), changing(flaky), "stop new flaky case"},
      {changing(pass), changing(unsupported), "stop now unsupported"},
      {changing(fail, error_code), changing(fail, data), "stop worse failure"},
      {changing(fail, query), changing(fail, ordering), "stop worse failure"},
      {changing(fail, data), changing(crash), "stop worse failure"},
      {changing(fail, ordering), changing(timeout), "stop worse failure"},
      {changing(flaky, data), changing(crash), "stop worse failure"},
      {changing(fail, error_code), changing(flaky, data), "stop worse failure"},
      {changing(fail), changing(pass), "show fixed"},
      {changing(crash), changing(fail), "show milder failure"},
      {changing(fail), changing(unsupported), "show failure no longer tested"},
      {changing(unsupported), changing(pass), "show now supported"},
      {changing(pass), changing(warn), "show new warning"},
      {changing(fail, error_code), changing(fail, query), ""},
      {changing(crash), changing(timeout), ""},
      {changing(flaky), changing(pass), ""},
      {changing(flaky), changing(fail), ""},
  };
  for (const Row& row : rows) {
    SCOPED_TRACE(std::string(name_of(row.before.status)) + " -> " + std::string(name_of(row.now.status)));
    const Verdict verdict = after_change(row.before, row.now);
    EXPECT_EQ(findings(verdict), row.finding.empty() ? Lines{} : Lines{row.finding + ": map.a"});
    EXPECT_EQ(verdict.code, row.finding.starts_with("stop") ? ExitCode::regression : ExitCode::ok);
  }
}

TEST(Gate, StrictStopsOnFixesAndNewCasesButNeverOnAWarning) {
  const GateOptions strict{.strict = true};
  EXPECT_EQ(findings(after_change(changing(fail), changing(pass), strict)), Lines{"stop fixed: map.a"});
  EXPECT_EQ(after_change(changing(warn), changing(fail), strict).code, ExitCode::regression);
  EXPECT_EQ(after_change(changing(pass), changing(warn), strict).code, ExitCode::ok);
  const Results old_run = run_with({outcome("map.steady")});
  const Results new_run = run_with({outcome("map.steady"), changing(fail)});
  EXPECT_EQ(findings(compared(old_run, new_run)), Lines{"show new case: map.a"});
  EXPECT_EQ(findings(compared(old_run, new_run, strict)), Lines{"stop new case: map.a"});
}

TEST(Gate, ClassLimitsItButACrashAlwaysCounts) {
  const GateOptions only_data{.classes = {data, ordering}};
  EXPECT_EQ(after_change(changing(pass), changing(fail, error_code), only_data).code, ExitCode::ok);
  EXPECT_EQ(after_change(changing(pass), changing(fail, ordering), only_data).code, ExitCode::regression);
  EXPECT_EQ(after_change(changing(pass), changing(timeout, error_code), only_data).code, ExitCode::regression);
  Result refused = changing(fail, error_code);
  refused.refused = true;
  EXPECT_EQ(after_change(changing(pass), refused, only_data).code, ExitCode::regression);
}

TEST(Gate, StopsOnALostCapabilityAndShowsAGainedOne) {
  const Results old_run = run_with({changing(pass)});
  Results new_run = old_run;
  new_run.devices[0].capabilities = {{"opencl_version", std::string("1.2")}, {"svm_fine", true}};
  EXPECT_EQ(findings(compared(old_run, new_run)),
            (Lines{"stop lost capability: svm_coarse", "stop lost capability: OpenCL 3.0 -> 1.2",
                   "show gained capability: svm_fine"}));
}

TEST(Gate, StopsOnAMissingDeviceUnlessItWasNotSelected) {
  const Results old_run = run_on({device_with({changing(pass)}, "left"), device_with({changing(pass)}, "right")});
  Results new_run = run_on({old_run.devices[1]});
  EXPECT_EQ(findings(compared(old_run, new_run)), Lines{"stop missing device: left (Acme CL 1.0)"});
  new_run.selection.devices = {"type:gpu"};
  EXPECT_EQ(compared(old_run, new_run).code, ExitCode::regression);
  new_run.selection.devices = {"name:right"};
  EXPECT_EQ(compared(old_run, new_run).code, ExitCode::ok);
}

TEST(Gate, AnIndexExcusesOnlyADeviceThatIsStillThere) {
  const Results old_run = run_on({device_with({changing(pass)}, "left"), device_with({changing(pass)}, "right")});
  Results new_run = run_on({old_run.devices[1]});
  new_run.selection.devices = {"index:0"};
  EXPECT_EQ(findings(compared(old_run, new_run)), Lines{"stop missing device: left (Acme CL 1.0)"});
  new_run.unselected = {old_run.devices[0]};
  EXPECT_EQ(compared(old_run, new_run).code, ExitCode::ok);
  EXPECT_EQ(compared(old_run, new_run, {.whole = true}).code, ExitCode::no_verdict);
}

TEST(Gate, GivesNoVerdictOnResultsOfAnotherCommandOrSequence) {
  const Results run = run_with({changing(pass)});
  Results measured = run;
  measured.kind = measure_run_kind;
  EXPECT_EQ(compared(run, measured).code, ExitCode::no_verdict);
  EXPECT_EQ(compared(measured, run).code, ExitCode::no_verdict);
  Results one = run;
  Results other = run;
  one.subject = "one";
  other.subject = "other";
  EXPECT_EQ(compared(one, one).code, ExitCode::ok);
  EXPECT_EQ(compared(one, other).code, ExitCode::no_verdict);
}

TEST(Gate, GivesNoVerdictOnWhatWasNotTested) {
  const Results whole = run_with({changing(pass)});
  Results cut = whole;
  cut.complete = false;
  EXPECT_EQ(compared(whole, cut).code, ExitCode::no_verdict);
  EXPECT_EQ(compared(cut, whole).headline(), "NO VERDICT: the old run is incomplete");
  EXPECT_EQ(compared(whole, run_on({})).code, ExitCode::no_verdict);
  EXPECT_EQ(compared(run_on({}), whole).code, ExitCode::no_verdict);
  EXPECT_EQ(after_change(changing(pass), changing(notrun)).code, ExitCode::no_verdict);
  EXPECT_EQ(judge(run_with({changing(unsupported)}), nullptr, {}).headline(), "NO VERDICT: every case is unsupported");
  EXPECT_EQ(judge(run_with({changing(fail), outcome("map.b", notrun)}), nullptr, {}).code, ExitCode::regression);
}

TEST(Gate, JudgesAFilteredRunOnItsSelectionAndSaysSo) {
  const Results whole = run_with({changing(pass), outcome("chase.b")});
  Results part = run_with({changing(pass)});
  EXPECT_EQ(findings(compared(whole, part)), Lines{"stop lost case: chase"});
  part.selection.filters = {"map.*"};
  const Verdict verdict = compared(whole, part);
  EXPECT_EQ(verdict.code, ExitCode::ok);
  EXPECT_EQ(verdict.notes, Lines{"This is a filtered run, judged on its selection only: --filter 'map.*'"});
}

TEST(Gate, AFailureThatTheOldRunWasNotAskedAboutIsNoNewCase) {
  Results part = run_with({changing(pass)});
  part.selection.filters = {"map.*"};
  const Verdict verdict = compared(part, run_with({changing(pass), outcome("chase.b", fail)}));
  EXPECT_EQ(findings(verdict), Lines{"stop new failure: chase.b"});
  EXPECT_EQ(verdict.notes.at(0), "The baseline is filtered, and any failure outside it is new: --filter 'map.*'");
}

TEST(Gate, AGlobSaysNothingOfCasesThatCameLater) {
  const std::string known = baseline_text(run_with({changing(fail)})) + "map.*,Flake\n";
  for (const Status status : {Status::unsupported, Status::crash}) {
    const Verdict verdict = judged_by(known, run_with({changing(fail), outcome("map.later", status)}));
    EXPECT_EQ(findings(verdict), Lines{"show new case: map.later"});
  }
}

TEST(Gate, ACaseThatAnotherOldDeviceRanIsNoNewCase) {
  const Device full = device_with({changing(pass), outcome("chase.b")}, "left");
  const Results old_run = run_on({full, device_with({changing(pass)}, "right")});
  const Results new_run = run_on({full, device_with({changing(pass), outcome("chase.b", fail)}, "right")});
  EXPECT_EQ(findings(compared(old_run, new_run)), Lines{"stop new failure: chase.b"});
  EXPECT_EQ(findings(judged_by(baseline_text(old_run), new_run)), Lines{"stop new failure: chase.b"});
}

TEST(Gate, OneFaultInManyCasesIsOneFindingAndTheWorstComesFirst) {
  std::vector<Result> results{outcome("map.code", fail, error_code)};
  for (int i = 0; i < 200; ++i) results.push_back(outcome("map.bytes.n_" + std::to_string(i), fail));
  const Verdict verdict = judge(run_with(results), nullptr, {});
  ASSERT_EQ(findings(verdict), (Lines{"stop new failure: map.bytes", "stop new failure: map.code"}));
  EXPECT_EQ(verdict.changes[0].cases.size(), 200U);
}

TEST(GateProperty, ARunPassesAgainstItselfEvenWhenStrict) {
  for_seeds(200, [](Dice& dice) {
    const Results run = dice.run();
    EXPECT_EQ(findings(compared(run, run, {.strict = true})), Lines{});
  });
}

TEST(GateProperty, StopsExactlyWhenACaseGotWorse) {
  for_seeds(500, [](Dice& dice) {
    const Results old_run = dice.run();
    Results new_run = old_run;
    std::vector<Result>& results = new_run.devices[dice.below(new_run.devices.size())].results;
    Result& now = results[dice.below(results.size())];
    const Result before = std::exchange(now, dice.result(now.name));
    std::reverse(new_run.devices.begin(), new_run.devices.end());

    const bool could_pass = before.status == pass || before.status == warn || before.status == flaky;
    const bool worse = now.severity() > before.deviation() || (could_pass && now.status == unsupported);
    EXPECT_EQ(compared(old_run, new_run).code == ExitCode::regression, worse);
  });
}

}  // namespace
}  // namespace svmcheck
