#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "harness/results/json.hpp"
#include "harness/verdict/profile.hpp"
#include "reports/terminal.hpp"

namespace svmcheck {

ExitCode compare_command(const Invocation& invocation) {
  std::optional<std::string> out;
  GateOptions gate;
  Profile profile;
  const std::vector<std::string> paths =
      Arguments("compare OLD NEW [options]",
                "Says whether the driver behind NEW is safe to take in place of OLD's. Each is a results.json or its "
                "folder;\nOLD may also be a baseline.")
          .text("out", "DIR", out, "also write report.html, summary.md and junit.xml with the verdict")
          .uses(profile)
          .gate(gate)
          .flag("whole", gate.whole, "give no verdict unless NEW holds every case that OLD holds")
          .flag("stop-on-lost-zero-copy", gate.stop_on_lost_zero_copy, "stop when a map that was zero-copy now copies")
          .factor("stop-on-slowdown", gate.stop_on_slowdown,
                  "stop when a measured time has grown more than FACTOR-fold")
          .parse(invocation.words, 2, 2);

  Baseline baseline = load_baseline(paths[0]);
  Run run = load_results(paths[1]);
  const Verdict verdict = judge_within(run, std::move(baseline), gate, profile, paths[1]);
  const Palette palette(stdout);
  const std::string failures = failures_text(run, verdict, palette);
  say(verdict_text(run, verdict, palette) + (failures.empty() ? "" : "\n" + failures));
  if (out) {
    write_reports(*out, run, verdict);
    say_report(*out);
  }
  return verdict.code;
}

}  // namespace svmcheck
