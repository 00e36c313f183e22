#include <fmt/format.h>

#include <algorithm>

#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/own_cases.hpp"
#include "cli/reproducing.hpp"
#include "cli/session.hpp"
#include "harness/explore/reproducer.hpp"
#include "harness/os/signals.hpp"
#include "harness/repro/trial.hpp"
#include "harness/results/json.hpp"
#include "harness/results/process_cases.hpp"
#include "harness/text/text.hpp"

namespace svmcheck {
namespace {

constexpr int tries_alone = 4;
constexpr int most_shortenings = 40;
constexpr double seconds_for_a_device = 3600;

struct ReproRequest {
  std::string name;
  std::vector<std::string> drivers;
  Selection selection;
  std::vector<std::string> after;
  std::string out;
  std::optional<std::string> results;
  std::optional<std::uint64_t> seed;
};

ReproRequest parse_repro_request(const std::vector<std::string>& words) {
  ReproRequest request;
  std::optional<std::string> out;
  Arguments arguments("repro CASE --out FILE.c [options]",
                      "Writes a C file that shows the failure of a case without svmcheck. Where there is a C compiler, "
                      "it runs\nthe file first. It takes the first device on which the case fails.");
  request.name = arguments.drivers(request.drivers)
                     .selectors(request.selection.devices)
                     .own_cases(request.selection.own_cases)
                     .list("after", "CASE", request.after, "a case that must run before it")
                     .list("exclude", "GLOB", request.selection.excludes, "cases that must not be tried before it")
                     .text("out", "FILE.c", out, "the file to write")
                     .text("results", "PATH", request.results,
                           "of a run in which it failed only after other cases (default: svmcheck-results, if there)")
                     .number("seed", request.seed, 0, UINT64_MAX, "that of the run in which it failed (default: 1)")
                     .parse(words, 1, 1)[0];
  request.out = arguments.required("out", out);
  if (!lower_case(request.out).ends_with(".c")) throw InputError("--out takes a file whose name ends in .c");
  return request;
}

bool deviates(const Result& result) { return result.deviation() != Severity::none; }

// The name itself, or the cases of the requirement that has this id.
std::vector<std::string> cases_meant(const Catalog& all, const std::string& name) {
  std::vector<std::string> names;
  for (const CaseInfo& info : all.cases) {
    if (info.name == name) return {name};
    if (info.requirement == name) names.push_back(info.name);
  }
  if (!names.empty()) return names;
  throw InputError(
      fmt::format("there is no case named '{}'; try 'svmcheck list --filter {}'", name, shell_word("*" + name + "*")));
}

// Looks for a case's failure on one device.
class Search {
 public:
  Search(Trials& trials, const Catalog& all, const Selection& allowed)
      : trials_(trials), all_(all), allowed_(allowed) {}

  // `noted` are the cases after which it failed in a run. If it does not fail, the result says what was tried.
  Result failure_of(const std::string& name, const std::vector<std::string>& noted) {
    Result result;
    for (int turn = 0; turn < tries_alone; ++turn) {
      result = run_after({}, name);
      if (deviates(result) && turn > 0) result.first_status = std::exchange(result.status, Status::flaky);
      if (result.status != Status::pass) return result;
    }
    for (const std::vector<std::string>& earlier : {noted, earlier_in_suite(name)}) {
      if (earlier.empty()) continue;
      if (Result late = run_after(earlier, name); deviates(late)) return shortened(late);
    }
    result.message = fmt::format(
        "{} times alone, and after the earlier cases of its suite. If it failed in a run, name that with --results",
        tries_alone);
    return result;
  }

 private:
  Result run_after(const std::vector<std::string>& earlier, const std::string& name) const {
    std::vector<std::string> names = earlier;
    names.push_back(name);
    Result result = run_once(trials_, all_, names).back();
    if (os::interrupted()) throw std::runtime_error("interrupted");
    result.after = earlier;
    return result;
  }

  std::vector<std::string> earlier_in_suite(const std::string& name) const {
    std::vector<std::string> names;
    for (const CaseInfo& info : all_.cases) {
      if (info.name == name) break;
      if (suite_of(info.name) == suite_of(name) && !info.alone && allowed_.includes(info.name))
        names.push_back(info.name);
    }
    return names;
  }

  // Leaves out ever smaller parts of the earlier cases, as long as it still fails.
  Result shortened(Result failure) const {
    int tries = 0;
    for (std::size_t part = (failure.after.size() + 1) / 2; part > 0; part = std::min(part, failure.after.size()) / 2) {
      for (std::size_t at = 0; at < failure.after.size() && failure.after.size() > 1 && ++tries <= most_shortenings;) {
        std::vector<std::string> fewer = failure.after;
        fewer.erase(fewer.begin() + at, fewer.begin() + std::min(at + part, fewer.size()));
        if (Result again = run_after(fewer, failure.name); again.status == failure.status) {
          failure = std::move(again);
        } else {
          at += part;
        }
      }
    }
    return failure;
  }

  Trials& trials_;
  const Catalog& all_;
  const Selection& allowed_;
};

std::optional<Run> earlier_run(const std::optional<std::string>& named) {
  try {
    return load_results(named.value_or(usual_out));
  } catch (const InputError&) {
    if (named) throw;
    return std::nullopt;
  }
}

std::vector<std::string> noted_before(const std::optional<Run>& earlier, const Device& device,
                                      const std::string& name) {
  for (std::size_t i = 0; earlier && i < earlier->devices.size(); ++i) {
    const std::vector<Result>& results = earlier->devices[i].results;
    const auto result = std::ranges::find(results, name, &Result::name);
    if (earlier->devices[i].name == device.name && result != results.end()) return result->after;
  }
  return {};
}

// The shortest first.
std::vector<repro::File> files_of(const Run& run, const Device& device, const Recording& recording) {
  std::vector<repro::File> files;
  for (const repro::Extent extent : {repro::Extent::brief, repro::Extent::whole, repro::Extent::rounds}) {
    files.push_back(repro::write_c(run, device, recording.failure, recording.traces, extent));
    if (files.back().text.empty()) break;
  }
  if (recording.traces.size() != 1) return files;
  // Only the file of a sequence can have its threads.
  const repro::Trace& trace = recording.traces[0];
  const auto last = std::ranges::find(trace.rbegin(), trace.rend(), repro::Form::sequence, &repro::Statement::form);
  if (last != trace.rend()) {
    files.push_back({repro::heading(run, device, recording.failure) + "//\n" +
                     explore::reproducer(explore::parse_sequence(last->text, "the case"), device, recording.failure)});
  }
  std::ranges::stable_sort(files, {}, [](const repro::File& file) { return file.text.size(); });
  return files;
}

// Writes the shortest file that shows the failure. Returns why there is none, or nothing.
std::string reproduce(const Run& run, const Device& device, Trials& trials, const Catalog& all, const Result& failure,
                      const std::string& out) {
  std::string why_not;
  for (const repro::File& file : files_of(run, device, record(trials, all, failure))) {
    if (why_not.empty()) why_not = file.obstacle;
    if (file.text.empty()) continue;
    const repro::Trial trial = repro::try_out(file.text, device, failure);
    if (os::interrupted()) return "interrupted";
    why_not = fmt::format("its calls do not fail alike in a program of their own, which {}", trial.words);
    if (trial.end == repro::Trial::End::not_shown) continue;
    write_report(out, file.text);
    say(fmt::format("Wrote {}, {}.\n", one_line(out), counted(std::ranges::count(file.text, '\n'), "line")));
    say(trial.end == repro::Trial::End::confirmed
            ? fmt::format("Confirmed: compiled and run on this driver, it {}\n", trial.words)
            : fmt::format("Not confirmed: {}\n", trial.words));
    return "";
  }
  return why_not;
}

}  // namespace

ExitCode repro_command(const Invocation& invocation) {
  const ReproRequest request = parse_repro_request(invocation.words);
  if (process::is_case(request.name))
    throw std::runtime_error(request.name + " cannot be reproduced: it is a death outside any case");
  const Catalog all = catalog_with(request.selection.own_cases);
  const std::vector<std::string> names = cases_meant(all, request.name);
  for (const std::string& name : request.after) cases_meant(all, name);
  const std::optional<Run> earlier = earlier_run(request.results);
  os::AtomicFiles().add(request.out, "");

  os::catch_interrupts();
  Run run{.seed = request.seed.value_or(1), .selection = request.selection, .requirements = all.requirements};
  find_devices(run, request.drivers);
  for (const std::string& note : run.notes) complain(note);
  if (run.devices.empty()) throw std::runtime_error("there is no device to run the case on");
  for (const Device& device : run.devices) {
    Trials trials(device, run.seed, seconds_for_a_device, std::nullopt);
    std::string name = names.front();
    if (names.size() > 1) {
      const std::vector<Result> results = run_once(trials, all, names);
      if (const auto first = std::ranges::find_if(results, deviates); first != results.end()) name = first->name;
    }
    const Result result =
        Search(trials, all, run.selection)
            .failure_of(name, request.after.empty() ? noted_before(earlier, device, name) : request.after);
    const std::string subject = fmt::format("{} on {}", name, device.title());
    if (!deviates(result)) {
      const bool passed = result.status == Status::pass;
      say(fmt::format("{} {} {}\n", subject, passed ? "passes:" : "was not tested:", one_line(result.message)));
      continue;
    }
    say(fmt::format("{}: {}{}.\n", subject, result.what_went_wrong(),
                    result.after.empty() ? "" : ", after " + counted(result.after.size(), "earlier case")));
    if (!run.requirement_of(result).binds(device.opencl_version()))
      say("In a run this is only a warning: the rule does not bind this device.\n");
    const std::string why_not = reproduce(run, device, trials, all, result, request.out);
    if (why_not.empty()) return ExitCode::ok;
    say(fmt::format("No reproducer: {}.\n", one_line(why_not)));
  }
  say("No file was written.\n");
  return ExitCode::no_verdict;
}

}  // namespace svmcheck
