#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/session.hpp"
#include "harness/measure/model/zero_copy.hpp"
#include "harness/os/machine.hpp"
#include "harness/os/signals.hpp"
#include "harness/results/measurement_json.hpp"
#include "harness/run/supervisor.hpp"
#include "harness/text/text.hpp"
#include "reports/costs/text.hpp"
#include "reports/progress.hpp"

namespace svmcheck {
namespace {

// Runs the cases "measure.NAME" with nothing beside them, and gives their results in order.
std::vector<Result> run_undisturbed(Run& run, Device& device, std::vector<CaseInfo> cases,
                                    const SupervisorOptions& options) {
  for (CaseInfo& info : cases) info.name = "measure." + info.name;
  // They cite no requirement. This blank one binds every device, so that wrong data is not softened to a warning.
  const Catalog catalog{std::move(cases), {{"", Requirement{.since = "0"}}}};
  Run part{.kind = run.kind, .seed = run.seed, .devices = {device}};
  supervise(part, catalog, options);
  run.complete = run.complete && part.complete;
  add_part(run, device, part);
  run.notes.insert(run.notes.end(), part.notes.begin(), part.notes.end());
  return std::move(part.devices.front().results);
}

Measurement measurement_from(const CaseInfo& info, const Result& result) {
  // A case can still fail after it has handed its figures over, on its guard bytes.
  Measurement measurement = result.status == Status::pass
                                ? parse_measurement(result.payload)
                                : Measurement{.status = result.status, .message = result.message};
  measurement.name = info.name;
  measurement.kind = info.kind;
  return measurement;
}

void measure_device(Run& run, Device& device, SupervisorOptions options) {
  const Result plan = run_undisturbed(run, device, {{.name = "plan"}}, options).front();
  if (plan.status != Status::pass) {
    run.complete = false;
    run.notes.push_back(fmt::format("{} was not measured. {}", device.title(), plan.message));
    return;
  }
  const auto planned = Json::parse(plan.payload).get<std::vector<CaseInfo>>();
  std::vector<CaseInfo> cases;
  try {
    cases = selected_cases({planned}, run.selection).cases;
  } catch (const InputError&) {
    throw InputError(fmt::format("a filter matches no measurement, or none is left:{}; see 'svmcheck measure --help'",
                                 run.selection.arguments()));
  }
  say(fmt::format("Measuring {}.\n", device.title()));
  ProgressLine progress;
  options.on_progress = [&](const Advance& now) { progress.show(now.done, now.total, now.to_retry); };
  const std::vector<Result> results = run_undisturbed(run, device, cases, options);
  for (std::size_t i = 0; i < cases.size(); ++i) device.measurements.push_back(measurement_from(cases[i], results[i]));
  withdraw_contradicted_copies(device);
}

}  // namespace

ExitCode measure_command(const Invocation& invocation) {
  const auto start = std::chrono::steady_clock::now();
  Run run{.kind = measure_run_kind, .date = os::current_date()};
  SupervisorOptions options{.jobs = 1, .retry = false};
  std::vector<std::string> drivers;
  std::optional<std::string> out;
  std::optional<std::uint64_t> seed;
  Arguments("measure [options]",
            "Measures what each kind of memory costs, one device at a time, and writes results.json and report.html.\n"
            "A measurement is named TOPIC.KIND, as in map.svm_coarse. The topics are map, alignment, host, transfer,\n"
            "chase and launch.")
      .drivers(drivers)
      .selectors(run.selection.devices)
      .filters(run.selection)
      .text("out", "DIR", out, "where the results go (default: svmcheck-costs)")
      .seconds("timeout", options.timeout, "for each measurement (default: scaled from the device's speed)")
      .number("seed", seed, 0, UINT64_MAX, "for the data (default: 1)")
      .parse(invocation.words);
  run.seed = seed.value_or(1);
  // Not the folder of `run`, whose results these are to be merged with.
  const ResultsFolder folder(out.value_or("svmcheck-costs"));
  folder.open();

  os::catch_interrupts();
  run.complete = find_devices(run, drivers, options.timeout);
  for (Device& device : run.devices) {
    if (!os::interrupted()) measure_device(run, device, options);
  }
  run.complete = run.complete && !os::interrupted();
  run.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

  const Verdict verdict = judge(run, nullptr, {});
  const Palette palette(stdout);
  say(costs_text(run, palette) + "\n" + verdict_text(run, verdict, palette));
  folder.write(run, verdict);
  say_report(folder.path());
  return verdict.code;
}

}  // namespace svmcheck
