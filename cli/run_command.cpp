#include <fmt/format.h>

#include "cli/arguments.hpp"
#include "cli/choice.hpp"
#include "cli/commands.hpp"
#include "cli/diagnosis.hpp"
#include "cli/own_cases.hpp"
#include "cli/session.hpp"
#include "harness/os/machine.hpp"
#include "harness/os/signals.hpp"
#include "harness/results/repeats.hpp"
#include "harness/run/supervisor.hpp"
#include "harness/text/text.hpp"
#include "harness/verdict/pairing.hpp"
#include "harness/verdict/profile.hpp"
#include "reports/progress.hpp"

namespace svmcheck {
namespace {

// CTest's code for a skipped test, which only tests that `svmcheck ctest` made ever ask for.
constexpr auto skipped = static_cast<ExitCode>(77);

struct RunRequest {
  std::vector<std::string> drivers;
  Selection selection;
  std::optional<std::string> out;
  std::optional<std::string> baseline;
  std::optional<std::string> label;
  std::optional<std::uint64_t> seed;
  std::optional<std::uint64_t> repeat;
  SupervisorOptions options;
  bool resume = false;
  bool for_ctest = false;
};

RunRequest parse_run_request(const std::vector<std::string>& words) {
  RunRequest request;
  std::optional<std::uint64_t> jobs;
  std::optional<std::string> shard;
  Arguments("run [options]",
            "Runs the cases on every device, each driver in processes of its own, and writes results.json, "
            "report.html,\njunit.xml and summary.md.")
      .drivers(request.drivers)
      .selectors(request.selection.devices)
      .filters(request.selection)
      .uses(request.selection.uses)
      .own_cases(request.selection.own_cases)
      .label(request.label)
      .text("out", "DIR", request.out, "where the results go (default: svmcheck-results)")
      .text("baseline", "PATH", request.baseline, "known failures: a baseline file, a results.json or its folder")
      .number("jobs", jobs, 1, 256, "cases at once (default: up to 6 on the CPU devices, and one on each other device)")
      .seconds("timeout", request.options.timeout,
               "for each case, kernel builds aside (default: scaled from the device's speed)")
      .number("seed", request.seed, 0, UINT64_MAX, "for the data and for --shuffle (default: 1)")
      .flag("fail-fast", request.options.fail_fast, "stop at the first unexpected failure")
      .flag("shuffle", request.selection.shuffle, "run the cases in an order drawn from the seed")
      .flag("quick", request.selection.quick,
            "only the cases that catch most for their time: for slow boards and emulators")
      .flag("large", request.selection.large, "also run the cases that allocate gigabytes")
      .text("shard", "I/N", shard, "run part I of N, counting from 1; 'svmcheck merge' joins the parts")
      .number("repeat", request.repeat, 1, 10'000, "run every case N times, to find those that do not always end alike")
      .flag("resume", request.resume, "continue the run that was cut off in --out")
      .flag("for-ctest", request.for_ctest, nullptr)
      .gate(request.options.gate)
      .flag("whole", request.options.gate.whole, "give no verdict unless the run holds every case of the baseline")
      .parse(words);
  if (jobs) request.options.jobs = *jobs;
  if (shard) request.selection.shard = parse_shard(*shard);
  if (!request.baseline && !request.options.gate.pairs.empty()) throw InputError("--pair needs --baseline");
  if (!request.baseline && request.options.gate.whole) throw InputError("--whole needs --baseline");
  if (request.selection.quick && request.selection.large) throw InputError("give --quick or --large, not both");
  if (request.repeat && request.resume) throw InputError("give --repeat or --resume, not both");
  return request;
}

// What the command line leaves out is as it was; what it gives must not have changed, unless the run has ended.
void continue_from(const JournalContents& earlier, RunRequest& request) {
  const JournalHead& head = earlier.head;
  if (request.drivers.empty()) request.drivers = head.drivers;
  if (request.selection == Selection{}) request.selection = head.selection;
  if (!request.seed) request.seed = head.seed;
  if (earlier.ended) return;
  if (!request.label) request.label = head.label;
  const auto refuse = [](const std::string& why) {
    throw InputError("cannot resume: " + why + "; drop --resume to start afresh");
  };
  if (head.version != svmcheck_version()) refuse("the run was begun by svmcheck " + head.version);
  const OwnCases& own = request.selection.own_cases;
  if (own == head.selection.own_cases && head.catalog != catalog_with(own).digest()) {
    refuse(std::string("the run was begun by a build of svmcheck with other cases") +
           (own.folder.empty() ? "" : ", or the files of --cases have changed"));
  }
  if (request.seed != head.seed) refuse(fmt::format("the run was begun with --seed {}", head.seed));
  if (request.selection != head.selection)
    refuse("the run was begun with another selection of cases or devices:" + head.selection.arguments());
}

void check_same_devices(const std::vector<Device>& before, const std::vector<Device>& now) {
  for (std::size_t i = 0; i < std::max(before.size(), now.size()); ++i) {
    const auto title = [i](const std::vector<Device>& devices) {
      return i < devices.size() ? devices[i].title() : "absent";
    };
    if (title(before) != title(now) || before[i].claims() != now[i].claims()) {
      throw InputError(
          fmt::format("cannot resume: device {} has changed, from {} to {}", i, title(before), title(now)));
    }
    const auto stack = [i](const std::vector<Device>& devices) {
      return fmt::format("{} ({}){}{}", devices[i].library, devices[i].library_digest,
                         devices[i].layers.empty() ? "" : " under ", devices[i].layer_names());
    };
    if (stack(before) != stack(now)) {
      throw InputError(fmt::format("cannot resume: the library of device {} has changed, from {} to {}", i,
                                   stack(before), stack(now)));
    }
  }
}

// The rounds are each other's retries.
void repeat_cases(Run& run, const Catalog& catalog, SupervisorOptions options, std::uint64_t rounds) {
  options.retry = false;
  options.journal = nullptr;
  options.on_result = nullptr;
  std::vector<NamedRun> runs{{"", run}};
  run.seconds = run.worker_seconds = run.driver_seconds = 0;
  while (runs.size() < rounds && runs.back().run.complete) {
    say(fmt::format("Round {} of {}.\n", runs.size() + 1, rounds));
    // With the first round's hangs known, their waits are short.
    const Baseline first = baseline_of(runs.front().run, "");
    options.baseline = &first;
    options.gate.pairs.clear();
    options.fail_fast = false;
    ProgressLine progress;
    options.on_progress = [&](const Advance& now) { progress.show(now.done, now.total, now.to_retry); };
    supervise(runs.emplace_back(NamedRun{"", run}).run, catalog, options);
  }
  run = join_repeats(std::move(runs));
}

// `svmcheck ctest` has matched the devices, and judges those that are missing. Its test is for one of them.
void keep_paired_device(Baseline& baseline, const Run& run, GateOptions& gate) {
  if (run.devices.empty() || baseline.bare) return;
  const std::optional<std::size_t> old = pair_devices(baseline, run.devices, gate.pairs).old_of_new.front();
  baseline.devices = old ? std::vector{baseline.devices[*old]} : baseline.devices;
  if (old) gate.pairs = {"index:0=index:0"};
}

}  // namespace

ExitCode run_command(const Invocation& invocation) {
  const auto start = std::chrono::steady_clock::now();
  RunRequest request = parse_run_request(invocation.words);
  refuse_own_baseline(request.baseline, request.out.value_or(usual_out));
  const ResultsFolder out(request.out.value_or(usual_out));
  const std::optional<JournalContents> earlier = request.resume ? read_journal(out.path()) : std::nullopt;
  if (earlier) continue_from(*earlier, request);
  const Catalog all = catalog_with(request.selection.own_cases);
  const Catalog catalog = chosen_cases(all, request.selection);
  std::optional<Baseline> baseline = request.baseline ? std::optional(load_baseline(*request.baseline)) : std::nullopt;

  os::catch_interrupts();
  Run run{.date = os::current_date(),
          .label = request.label.value_or(""),
          .catalog = all.digest(),
          .seed = request.seed.value_or(1),
          .selection = request.selection,
          .requirements = catalog.requirements,
          .descriptions = all.descriptions};
  std::vector<Device> died;
  const bool all_drivers_loaded = find_devices(run, request.drivers, request.options.timeout, &died);
  const bool resuming = earlier && !earlier->ended && !earlier->head.devices.empty();
  if (resuming && !earlier->head.date.empty()) run.date = earlier->head.date;
  if (resuming && !run.devices.empty()) check_same_devices(earlier->head.devices, run.devices);
  if (request.for_ctest && baseline) keep_paired_device(*baseline, run, request.options.gate);
  out.open();
  // A run with no device leaves an earlier one's journal alone.
  std::optional<Journal> journal;
  if (!run.devices.empty())
    journal.emplace(out.path(),
                    JournalHead{run.version, run.seed, run.selection, request.drivers, run.devices, run.catalog,
                                run.date, run.label},
                    resuming);
  if (request.resume) {
    say(resuming ? fmt::format("Resuming: {} had finished.\n", counted(earlier->results.size(), "case"))
        : earlier && earlier->ended ? "The run there had ended, so it is run again from the start.\n"
                                    : "There is no run to resume, so this one starts afresh.\n");
  }

  SupervisorOptions& options = request.options;
  options.baseline = baseline ? &*baseline : nullptr;
  std::vector<unsigned> widths;
  if (journal) {
    say(fmt::format("Running {} on {}{}.\n", counted(catalog.cases.size(), "case"),
                    counted(run.devices.size(), "device"), run.selection.quick ? ", as a quick run" : ""));
    ProgressLine progress;
    options.journal = &*journal;
    options.resumed = resuming ? &*earlier : nullptr;
    options.on_progress = [&](const Advance& now) { progress.show(now.done, now.total, now.to_retry); };
    options.on_result = [&](const Device& /*device*/, const Result& result, bool expected) {
      if (is_failure(result.status) && !expected) progress.count_failure();
    };
    widths = supervise(run, catalog, options);
  }
  if (journal && request.repeat) repeat_cases(run, catalog, options, *request.repeat);
  const bool every_case_ran = run.complete;
  run.complete = run.complete && all_drivers_loaded;
  add_dead_drivers(run, died);
  const auto elapsed = [&] { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(); };
  run.seconds = elapsed();  // A slower run has more time for experiments.
  diagnose(run, catalog, options, widths);
  if (!run.selection.uses.empty() && !request.for_ctest) run.notes.push_back(left_out_note(all, run.selection));
  run.seconds = elapsed();

  const Verdict verdict = judge(run, options.baseline, options.gate);
  conclude(run, verdict, out);
  if (journal && every_case_ran) journal->ended();
  const bool only_unsupported =
      verdict.code == ExitCode::no_verdict && verdict.all_unsupported && verdict.no_verdict.size() == 1;
  return request.for_ctest && only_unsupported ? skipped : verdict.code;
}

}  // namespace svmcheck
