#include <nlohmann/json.hpp>

#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/session.hpp"
#include "harness/results/json.hpp"
#include "reports/terminal.hpp"

namespace svmcheck {

ExitCode devices_command(const Invocation& invocation) {
  std::vector<std::string> drivers;
  bool as_json = false;
  Run run;
  std::optional<std::string> known;
  GateOptions gate;
  Arguments("devices [options]", "Lists each device with what it claims, and says why a driver gives none.")
      .drivers(drivers)
      .selectors(run.selection.devices)
      .text("baseline", "PATH", known, "also judge the devices and their claims against it, and run no case")
      .uses(run.selection.uses)
      .gate(gate)
      .flag("json", as_json, "print JSON")
      .parse(invocation.words);

  const std::optional<Baseline> baseline = known ? std::optional(load_baseline(*known)) : std::nullopt;
  const bool found = find_devices(run, drivers);
  if (as_json)
    print_data(json_text({{"format", results_format},
                          {"kind", "devices"},
                          {"host", run.host},
                          {"devices", run.devices},
                          {"notes", run.notes}},
                         2) +
               "\n");
  for (std::size_t i = 0; i < run.devices.size() && !as_json; ++i) say(device_text(run.devices[i], i) + "\n");
  for (const std::string& note : run.notes) complain(note);
  if (run.devices.empty()) complain("there is no device");
  if (!found || !baseline) return found ? ExitCode::ok : ExitCode::no_verdict;
  run.notes.clear();
  const Verdict verdict = judge_devices(run, *baseline, gate);
  if (!as_json) say(verdict_text(run, verdict, Palette(stdout)));
  return verdict.code;
}

}  // namespace svmcheck
