#include "cli/reproducing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "harness/os/signals.hpp"
#include "harness/results/process_cases.hpp"
#include "harness/run/supervisor.hpp"

namespace svmcheck {
namespace {

// Of the files that a run keeps in its results.
constexpr std::size_t largest_kept_file = 64 << 10;
constexpr std::size_t most_kept_files = 100;
constexpr std::size_t most_earlier_cases = 20;

Recording recording_of(const Result& failure, std::span<const Result> recorded) {
  Recording recording{failure};
  for (const Result& each : recorded) recording.traces.push_back(repro::parse_trace(each.payload));
  const Result& own = recorded.back();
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

void add_reproducers(const Run& run, Device& device, const Catalog& all) {
  std::vector<std::pair<Cause*, const Result*>> alone;
  std::vector<std::string> names;
  for (Cause& cause : device.causes) {
    const Result& failure = *std::ranges::find(device.results, cause.cases.front(), &Result::name);
    if (process::is_case(failure.name)) {
      cause.no_reproducer = "the process died outside any case";
    } else if (names.size() == most_kept_files) {
      cause.no_reproducer = fmt::format("a run writes files for its first {} causes only", most_kept_files);
    } else if (failure.after.size() > most_earlier_cases) {
      cause.no_reproducer = fmt::format("it fails only after earlier cases, some of {}", failure.after.size());
    } else if (!failure.after.empty()) {
      keep_file(run, device, record(run, device, all, failure), cause);
    } else {
      alone.emplace_back(&cause, &failure);
      names.push_back(failure.name);
    }
  }
  if (names.empty()) return;
  const std::vector<Result> recorded = run_once(run, device, all, names, repro::record, true);
  for (std::size_t i = 0; i < alone.size(); ++i)
    keep_file(run, device, recording_of(*alone[i].second, {&recorded[i], 1}), *alone[i].first);
}

}  // namespace

std::vector<Result> run_once(const Run& run, const Device& device, const Catalog& all,
                             const std::vector<std::string>& names, const char* treatment, bool apart) {
  Catalog some{.requirements = all.requirements};
  for (const std::string& name : names) {
    const auto info = std::ranges::find(all.cases, name, &CaseInfo::name);
    if (info == all.cases.end()) throw InputError(fmt::format("there is no case named '{}'", name));
    some.cases.emplace_back(*info).treatment = treatment;
  }
  Run part{.kind = "repro", .seed = run.seed, .devices = {device}};
  // With the hangs known, their waits are short.
  const Baseline known = baseline_of(Run{.requirements = run.requirements, .devices = {device}}, "");
  supervise(part, some,
            {.jobs = apart ? std::nullopt : std::optional(1U),
             .retry = false,
             .least_per_worker = 2,
             .baseline = device.results.empty() ? nullptr : &known});
  part.devices[0].results.resize(names.size());
  return std::move(part.devices[0].results);
}

Recording record(const Run& run, const Device& device, const Catalog& all, const Result& failure) {
  std::vector<std::string> names = failure.after;
  names.push_back(failure.name);
  return recording_of(failure, run_once(run, device, all, names, repro::record));
}

void add_reproducers(Run& run, const Catalog& all) {
  for (Device& device : run.devices) {
    if (!os::interrupted()) add_reproducers(run, device, all);
  }
}

}  // namespace svmcheck
