// The verdict on a run: alone, or against a baseline.
#pragma once

#include "harness/verdict/baseline.hpp"

namespace svmcheck {

enum class ExitCode { ok = 0, regression = 1, bad_input = 2, no_verdict = 3 };

struct GateOptions {
  bool strict = false;
  std::set<FaultClass> classes;  // Empty: all.
  std::vector<std::string> pairs;
  bool whole = false;  // The new run must hold every case of the old.
  bool stop_on_lost_zero_copy = false;
  std::optional<double> stop_on_slowdown;  // A factor above 1.
};

// In the order in which they are shown.
enum class ChangeKind {
  missing_device,
  lost_capability,
  new_failure,
  worse_failure,
  new_flaky,
  now_unsupported,
  lost_case,
  now_binding,
  fixed,
  milder_failure,
  gained_capability,
  now_supported,
  new_case,
  new_device,
  failure_untested,
  new_warning,
  // These are about costs, and their subject says all.
  failed_measurement,
  lost_zero_copy,
  slower,
  gained_zero_copy,
  faster,
};

// "new failure" and so on.
std::string_view name_of(ChangeKind kind);

struct ChangedCase {
  std::string name;
  std::string before;  // Such as "pass" or "fail (error_code)"; empty when it was not known.
  std::string now;
};

// One finding: all the cases of one requirement that changed in one way on one device, or one capability.
struct Change {
  ChangeKind kind = ChangeKind::new_failure;
  std::optional<std::size_t> device;  // In the new run; absent for a missing device.
  std::string subject;                // A requirement's id, a capability or a device.
  std::vector<ChangedCase> cases;
  Severity severity = Severity::none;
  std::optional<std::size_t> example;  // The worst of the cases, among the device's results.
  bool stops = false;
  // Its cases fail, and were unsupported before: a fault in a newly supported feature, and not the loss of something
  // that worked. It stops the gate like any new failure.
  bool newly_supported = false;
};

struct Verdict {
  ExitCode code = ExitCode::ok;
  std::string baseline;                               // Its source; empty when the run was judged alone.
  std::vector<std::optional<Device>> earlier;         // For each new device, the one that it was compared with.
  std::vector<Change> changes;                        // Those that stop the gate first, the worst first.
  std::vector<std::string> no_verdict;                // Why the run cannot be passed, whatever else it shows.
  std::vector<std::string> notes;                     // What was and was not judged; stale entries.
  std::vector<std::set<std::string>> known_failures;  // For each new device, the failures that were expected.
  bool all_unsupported = false;                       // Nothing else stands against a verdict.

  // "STOP: 2 regressions", "PASS: ..." or "NO VERDICT: ...".
  std::string headline() const;
};

// Whether this result is one that the expectation covers, and so is not worth a second try.
bool is_expected(const Expectation& expected, const Result& result);
// Whether --class leaves this failure to the gate.
bool counts_for_gate(const Result& result, const Requirement& requirement, const GateOptions& options);

// `baseline` may be null: then every failure is unexpected.
Verdict judge(const Run& run, const Baseline* baseline, const GateOptions& options);
// The same for a run that has found its devices and run nothing: on what is there, and what it claims.
Verdict judge_devices(const Run& run, const Baseline& baseline, const GateOptions& options);

}  // namespace svmcheck
