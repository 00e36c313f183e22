#include "cli/reproducing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "harness/results/process_cases.hpp"
#include "harness/run/supervisor.hpp"

namespace svmcheck {
namespace {

// Of the files that a run keeps in its results.
constexpr std::size_t largest_kept_file = 64 << 10;
constexpr double seconds_for_files = 20;
constexpr std::size_t most_earlier_cases = 20;

Recording recording_of(const Result& failure, std::span<const Result> recorded) {
  Recording recording{failure};
  for (const Result& each : recorded) recording.traces.push_back(repro::parse_trace(each.payload));
  const Result& own = recorded.back();
  if (own.status == Status::notrun) recording.traces.clear();
  const bool alike =
      own.status == failure.status && own.requirement == failure.requirement && own.bytes && failure.bytes;
  recording.failure.bytes = alike ? own.bytes : std::nullopt;
  if (alike) recording.failure.message = own.message;
  return recording;
}

void keep_file(const Run& run, const Device& device, const Recording& recording, Cause& cause) {
  const bool race = recording.failure.status == Status::flaky;
  const repro::File file = repro::write_c(run, device, recording.failure, recording.traces,
                                          race ? repro::Extent::rounds : repro::Extent::brief);
  if (file.text.size() > largest_kept_file) {
    cause.no_reproducer = "its file is too long to keep with the results";
  } else {
    cause.reproducer = file.text;
    cause.no_reproducer = file.obstacle;
  }
}

}  // namespace

std::vector<Result> run_once(Trials& trials, const Catalog& all, const std::vector<std::string>& names,
                             const char* treatment, unsigned workers) {
  std::vector<CaseInfo> cases;
  for (const std::string& name : names) {
    const auto info = std::ranges::find(all.cases, name, &CaseInfo::name);
    if (info == all.cases.end()) throw InputError(fmt::format("there is no case named '{}'", name));
    cases.emplace_back(*info).treatment = treatment;
  }
  return trials.run(cases, workers);
}

Recording record(Trials& trials, const Catalog& all, const Result& failure) {
  std::vector<std::string> names = failure.after;
  names.push_back(failure.name);
  return recording_of(failure, run_once(trials, all, names, repro::record));
}

// Valid programs come first among the causes, so no invalid call can have damaged their worker.
void add_reproducers(const Run& run, Device& device, const Catalog& all, const std::set<std::string>& known,
                     std::optional<double> timeout, unsigned workers) {
  Trials trials(device, run.seed, seconds_for_files, timeout);
  std::vector<std::pair<Cause*, const Result*>> alone;
  std::vector<std::string> names;
  for (Cause& cause : device.causes) {
    const Result& failure = *std::ranges::find(device.results, cause.cases.front(), &Result::name);
    if (process::is_case(failure.name)) {
      cause.no_reproducer = "the process died outside any case";
    } else if (failure.message.starts_with(went_down_twice)) {
      cause.no_reproducer = "it took the machine down, so it was not run again";
    } else if (failure.severity() == Severity::fatal && known.contains(failure.name)) {
      cause.no_reproducer = "a crash or hang that the baseline expects is not run again";
    } else if (failure.after.size() > most_earlier_cases) {
      cause.no_reproducer = fmt::format("it fails only after earlier cases, some of {}", failure.after.size());
    } else if (!failure.after.empty()) {
      keep_file(run, device, record(trials, all, failure), cause);
    } else {
      alone.emplace_back(&cause, &failure);
      names.push_back(failure.name);
    }
  }
  const std::vector<Result> recorded = run_once(trials, all, names, repro::record, workers);
  for (std::size_t i = 0; i < alone.size(); ++i)
    keep_file(run, device, recording_of(*alone[i].second, {&recorded[i], 1}), *alone[i].first);
}

}  // namespace svmcheck
