#include <fmt/format.h>

#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/own_cases.hpp"
#include "cli/session.hpp"
#include "harness/explore/histories.hpp"
#include "harness/explore/reproducer.hpp"
#include "harness/explore/search.hpp"
#include "harness/os/files.hpp"
#include "harness/os/machine.hpp"
#include "harness/os/signals.hpp"
#include "harness/results/causes.hpp"
#include "harness/run/supervisor.hpp"
#include "harness/text/text.hpp"
#include "harness/verdict/pairing.hpp"

namespace svmcheck {
namespace {

struct ExploreRequest {
  std::vector<std::string> drivers;
  Selection selection;
  std::optional<std::uint64_t> seed;
  std::optional<double> seconds;
  std::optional<std::uint64_t> sequences;
  std::optional<std::string> replay;
  std::optional<std::string> history;
  std::optional<std::string> baseline;
  std::vector<std::string> pairs;
  std::optional<std::string> out;
  std::optional<double> timeout;
  bool fail_fast = false;
};

ExploreRequest parse_explore_request(const std::vector<std::string>& words) {
  ExploreRequest request;
  Arguments("explore [options]",
            "Runs random legal programs, and checks every byte against a model. It shrinks each distinct failure, and "
            "writes it\nas finding-N/repro.c and finding-N/sequence.txt, beside results.json and report.html.")
      .drivers(request.drivers)
      .selectors(request.selection.devices)
      .number("seed", request.seed, 0, UINT64_MAX, "chooses the sequences (default: 1)")
      .seconds("seconds", request.seconds, "how long to search, shared among the devices (default: 20)")
      .number("sequences", request.sequences, 1, 1'000'000'000, "how many to run on each device, however long it takes")
      .text("replay", "FILE", request.replay, "run one saved sequence, and generate none")
      .text("case", "NAME", request.history, "run one history of the default run, and shrink it if it fails")
      .text("baseline", "FILE", request.baseline, "of a run: leave out the steps that meet the faults which it lists")
      .list("pair", "OLD=NEW", request.pairs, "which device of the baseline a device is, where that is not clear")
      .text("out", "DIR", request.out, "where the results go (default: svmcheck-results)")
      .seconds("timeout", request.timeout,
               "for each sequence, kernel builds aside (default: scaled from the device's speed)")
      .flag("fail-fast", request.fail_fast, "stop at the first finding, once it is shrunk")
      .parse(words);
  if (request.seconds && request.sequences) throw InputError("give --seconds or --sequences, not both");
  if (request.replay && request.history) throw InputError("give --replay or --case, not both");
  if ((request.replay || request.history) &&
      (request.seconds || request.sequences || request.seed || request.baseline)) {
    throw InputError(fmt::format("{} sequence, so it takes no --seed, --seconds, --sequences or --baseline",
                                 request.replay ? "--replay runs one saved" : "--case runs one fixed"));
  }
  if (!request.pairs.empty() && !request.baseline) throw InputError("--pair needs --baseline");
  return request;
}

explore::Sequence load_sequence(const std::filesystem::path& path) {
  std::error_code ignored;
  return load_sequence_file(std::filesystem::is_directory(path, ignored) ? path / "sequence.txt" : path).sequence;
}

explore::Sequence sequence_of_case(const std::string& name) {
  std::optional<explore::Script> script = explore::script_of_case(name);
  if (!script)
    throw InputError(fmt::format("--case takes the whole name of a history, and '{}' is none", one_line(name)));
  return std::move(script->sequence);
}

Baseline load_known_faults(const std::string& path) {
  Baseline baseline = load_baseline(path);
  if (baseline.kind != "run")
    throw InputError(fmt::format("{} is from 'svmcheck {}'; --baseline takes that of a run", path, baseline.kind));
  return baseline;
}

// For each device, the hazards that its known failures show.
std::vector<std::vector<explore::Hazard>> hazards_in(const Baseline& baseline, const Catalog& catalog,
                                                     const std::vector<std::string>& pairs, Run& run) {
  const Pairing pairing = pair_devices(baseline, run.devices, pairs);
  if (!pairing.ambiguous.empty()) throw InputError(pairing.ambiguous[0]);
  std::vector<std::vector<explore::Hazard>> hazards(run.devices.size());
  for (std::size_t i = 0; i < run.devices.size(); ++i) {
    const BaselineDevice* partner = pairing.partner(baseline, i);
    std::string steps;
    for (const explore::KnownHazard& known : explore::known_hazards()) {
      const auto shows = [&](const CaseInfo& info) {
        return glob_matches(known.cases, info.name) &&
               is_failure(baseline.expectation(partner, info.name).value_or(Expectation{}).status);
      };
      if (std::none_of(catalog.cases.begin(), catalog.cases.end(), shows)) continue;
      hazards[i].push_back(known.hazard);
      steps += fmt::format("{}{}", steps.empty() ? "" : "; ", known.steps);
    }
    run.notes.push_back(fmt::format("{}: {}.", run.devices[i].title(),
                                    !steps.empty()                         ? "left out for its known faults: " + steps
                                    : partner == nullptr && !baseline.bare ? "the baseline does not have this device"
                                                                           : "the baseline has no fault to go round"));
  }
  return hazards;
}

class Exploration {
 public:
  Exploration(const ExploreRequest& request, Run& run)
      : request_(request), run_(run), out_(request.out.value_or(usual_out)) {}

  // False when the device has no verdict. With a `given` sequence, it generates none.
  bool search(Device& device, explore::Clock::time_point deadline, const std::vector<explore::Hazard>& hazards,
              const std::optional<explore::Sequence>& given) {
    const std::string name =
        fmt::format("{}.{}", explore::scenario_name, given ? "history" : fmt::format("seed_{}", run_.seed));
    const std::vector<Result> claims = run_cases(device, {{.name = "explore.features"}}, {});
    if (claims.empty() || claims[0].status != Status::pass) {
      device.results.push_back(
          summary(name + ".untested", Status::notrun, "No sequence ran. " + (claims.empty() ? "" : claims[0].message)));
      return false;
    }
    explore::Clock::time_point spoke = explore::Clock::now();
    explore::Features features = explore::parse_features(claims[0].payload);
    for (const explore::Hazard hazard : hazards) features.avoid(hazard);
    explore::Search search(features, run_.seed, [&](const explore::Batch& batch) {
      if (explore::Clock::now() > spoke + std::chrono::seconds(30)) {
        say(counted(search.tried(), "sequence") + " so far.\n");
        spoke = explore::Clock::now();
      }
      return run_batch(device, batch);
    });
    std::vector<std::filesystem::path> folders;
    const auto announce = [&](const explore::Discovery& found) {
      folders.push_back(save(device, found.sequence, found.result));
      say(fmt::format("Sequence {}: {}, in {}: {}\n", found.index + 1, found.result.what_went_wrong(),
                      counted(found.sequence.steps.size(), "step"), one_line((folders.back() / "repro.c").string())));
    };
    const bool finished =
        given ? search.examine(*given, announce)
              : search.run({deadline, request_.sequences.value_or(UINT64_MAX), request_.fail_fast}, announce);
    for (std::size_t i = 0; i < folders.size(); ++i) {
      const explore::Discovery& found = search.discoveries()[i];
      Result result = found.result;
      result.name = fmt::format("{}.number_{}", name, found.index + 1);
      result.message += fmt::format("\nIt had {} before shrinking, and {} failed like it.",
                                    counted(found.original_steps, "step"), counted(found.sightings, "sequence"));
      add_finding(device, std::move(result), found.sequence, folders[i]);
    }
    std::string tally = fmt::format("{} of {} passed.", search.passed(), counted(search.tried(), "sequence"));
    if (search.passed() > 0) tally += fmt::format(" That covers {}.", search.coverage().summary());
    say(fmt::format("{}: {}\n", device.title(), tally));
    run_.notes.push_back(device.title() + ": " + tally);
    if (search.passed() > 0) device.results.push_back(summary(name + ".passing", Status::pass, tally));
    const std::optional<Result>& untested = search.untested();
    if (untested) device.results.push_back(summary(name + ".untested", untested->status, untested->message));
    if (device.results.empty())
      device.results.push_back(summary(name + ".untested", Status::notrun, "No sequence ran."));
    return finished;
  }

  bool replay(Device& device, const explore::Sequence& sequence) {
    const std::vector<Result> results = run_batch(device, {{sequence}});
    Result result = results.empty() ? summary("", Status::notrun, "The sequence did not run.") : results[0];
    result.name = fmt::format("{}.replay", explore::scenario_name);
    if (is_failure(result.status)) {
      add_finding(device, result, sequence, save(device, sequence, result));
    } else {
      device.results.push_back(result);
    }
    return result.status != Status::notrun;
  }

 private:
  struct TimeIsUp {};

  static Result summary(std::string name, Status status, std::string message) {
    return {.name = std::move(name),
            .status = status,
            .requirement = explore::requirement_id,
            .message = std::move(message)};
  }

  std::vector<Result> run_batch(Device& device, const explore::Batch& batch) {
    std::vector<CaseInfo> cases;
    for (const explore::Sequence& sequence : batch.sequences) {
      cases.push_back({.name = fmt::format("{}.number_{}", explore::scenario_name, cases.size()),
                       .brief = batch.impatient,
                       .input = to_text(sequence)});
    }
    return run_cases(device, std::move(cases), batch);
  }

  std::vector<Result> run_cases(Device& device, std::vector<CaseInfo> cases, const explore::Batch& batch) {
    std::vector<Result> results;
    if (os::interrupted()) return results;
    for (CaseInfo& info : cases) info.requirement = explore::requirement_id;
    const Catalog catalog{std::move(cases), run_.requirements};
    Run part{.kind = run_.kind, .seed = run_.seed, .devices = {device}};
    // One worker, so that the results come in order and a failure has one history.
    SupervisorOptions options{
        .jobs = 1, .timeout = request_.timeout, .fail_fast = batch.stop_at_failure, .retry = false};
    bool over = false;
    options.on_result = [&](const Device& /*device*/, const Result& result, bool /*expected*/) {
      if (!over) results.push_back(result);
      over = over || explore::Clock::now() >= batch.deadline;
    };
    // Only just after a result, so that a hang is waited for and never passed over.
    options.on_progress = [&](const Advance& /*now*/) {
      if (over) throw TimeIsUp();
    };
    try {
      supervise(part, catalog, options);
    } catch (const TimeIsUp&) {
      // Its worker is stopped as the supervisor unwinds.
    }
    add_part(run_, device, part);
    for (const std::string& note : part.notes) {
      if (note.starts_with(device.title()) && run_.notes.size() < 20) run_.notes.push_back(note);
    }
    return results;
  }

  // A folder that is in use is never touched: it may hold the only copy of an earlier finding.
  std::filesystem::path save(const Device& device, const explore::Sequence& sequence, const Result& result) {
    std::filesystem::path folder;
    std::error_code ignored;
    do {
      folder = std::filesystem::absolute(out_ / fmt::format("finding-{}", ++findings_));
    } while (std::filesystem::exists(folder, ignored));
    os::make_folder(folder);
    os::AtomicFiles files;
    files.add(folder / "sequence.txt", to_text(sequence));
    files.add(folder / "repro.c", explore::reproducer(sequence, device, result));
    files.commit();
    return folder;
  }

  static void add_finding(Device& device, Result result, const explore::Sequence& sequence,
                          const std::filesystem::path& folder) {
    result.message +=
        fmt::format("\nReproducer, of {}: {}", counted(sequence.steps.size(), "step"), (folder / "repro.c").string());
    if (sequence.steps.size() <= 20) {
      for (const explore::Step& step : sequence.steps) result.message += "\n  " + to_text(step);
    }
    result.repeat = "svmcheck explore --icd " + shell_word(device.icd);
    if (!device.selector.empty()) result.repeat += " --device " + shell_word(device.selector);
    result.repeat += " --replay " + shell_word((folder / "sequence.txt").string());
    device.results.push_back(std::move(result));
  }

  const ExploreRequest& request_;
  Run& run_;
  std::filesystem::path out_;
  unsigned findings_ = 0;
};

}  // namespace

ExitCode explore_command(const Invocation& invocation) {
  using explore::Clock;
  const Clock::time_point start = Clock::now();
  const ExploreRequest request = parse_explore_request(invocation.words);
  const ResultsFolder out(request.out.value_or(usual_out));
  std::optional<explore::Sequence> saved;
  if (request.replay) saved = load_sequence(*request.replay);
  if (request.history) saved = sequence_of_case(*request.history);
  const std::optional<Baseline> known =
      request.baseline ? std::optional(load_known_faults(*request.baseline)) : std::nullopt;
  out.open();

  os::catch_interrupts();
  Run run{.kind = "explore",
          .date = os::current_date(),
          .seed = request.seed.value_or(1),
          .selection = request.selection,
          .requirements = {*invocation.catalog().requirements.find(explore::requirement_id)}};
  if (saved) run.subject = fmt::format("sequence {:016x}", stable_hash(to_text(*saved)));
  run.complete = find_devices(run, request.drivers, request.timeout);
  const auto seconds =
      std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(request.seconds.value_or(20)));
  if (!saved && !run.devices.empty()) {
    say(fmt::format("Exploring {} with seed {}, for {}.\n", counted(run.devices.size(), "device"), run.seed,
                    request.sequences ? counted(*request.sequences, "sequence")
                                      : fmt::format("{} s", request.seconds.value_or(20))));
  }
  const auto hazards = known ? hazards_in(*known, invocation.catalog(), request.pairs, run)
                             : std::vector<std::vector<explore::Hazard>>(run.devices.size());
  Exploration exploration(request, run);
  for (std::size_t i = 0; i < run.devices.size(); ++i) {
    const Clock::time_point now = Clock::now();
    const Clock::time_point deadline = now + (start + seconds - now) / static_cast<int>(run.devices.size() - i);
    const bool finished =
        saved && request.replay
            ? exploration.replay(run.devices[i], *saved)
            : exploration.search(run.devices[i], request.sequences ? Clock::time_point::max() : deadline, hazards[i],
                                 saved);
    run.complete = run.complete && finished;
  }
  if (os::interrupted()) {
    run.complete = false;
    run.notes.emplace_back("The run was interrupted.");
  }
  run.seconds = std::chrono::duration<double>(Clock::now() - start).count();

  find_causes(run);
  const Verdict verdict = judge(run, nullptr, {});
  conclude(run, verdict, out);
  return verdict.code;
}

}  // namespace svmcheck
