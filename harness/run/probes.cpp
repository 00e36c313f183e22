#include "harness/run/probes.hpp"

#include <algorithm>

#include "harness/results/causes/grouping.hpp"
#include "harness/run/trials.hpp"

namespace svmcheck {
namespace {

using evidence::Response;

constexpr std::size_t most_cases_probed = 48;
// Of the probed cases, as they first ran. Each then runs about nine times, and some probes treble its commands.
constexpr double most_seconds_probed = 0.5;
constexpr double seconds_for_probes = 12;
constexpr double longest_probe = 2;

// The simplest case of each seed that has wrong data or order, and each such long program. Other symptoms name their
// faults, or cost a process for each run.
std::vector<const Result*> candidates_in(const Run& run, const Device& device, const CasesByName& infos) {
  causes::Failures failures;
  for (const Result& result : device.results) {
    if (result.status != Status::fail || !causes::fails_as_valid_program(run, result)) continue;
    const causes::Symptom symptom = causes::symptom_of(result);
    if (causes::harm_of(symptom.how) == causes::How::wrong_data && can_run_again(result, infos))
      failures.push_back({&result, symptom});
  }
  const auto [focused, long_programs] = causes::split_by_length(failures);
  const auto simplicity = [](const causes::Failure& each) {
    return std::pair(evidence::without_trail(each.result->evidence).size(), std::string_view(each.result->name));
  };
  std::vector<const Result*> candidates;
  for (const causes::Failures& seed : causes::seeds_of(focused))
    candidates.push_back(std::ranges::min_element(seed, {}, simplicity)->result);
  for (const causes::Failure& failure : long_programs) candidates.push_back(failure.result);
  return candidates;
}

Response response_in(const Result& outcome, const Result& failure) {
  if (outcome.status == Status::pass) return Response::passes;
  const bool fails_alike =
      outcome.status == Status::fail && causes::symptom_of(outcome).how == causes::symptom_of(failure).how;
  return fails_alike ? Response::fails : Response::unknown;
}

}  // namespace

protocol::Remedy remedy_of(evidence::Probe probe) {
  using enum protocol::Remedy::Change;
  const std::array<protocol::Remedy, evidence::probe_count> remedies{{{finish_after},
                                                                      {in_order},
                                                                      {fresh_kernels},
                                                                      {keep_objects},
                                                                      {padding},
                                                                      {plain_flags},
                                                                      {interpose, "clEnqueueWriteBuffer"},
                                                                      {interpose, "clEnqueueFillBuffer"},
                                                                      {interpose, "clEnqueueCopyBuffer"},
                                                                      {twice}}};
  return remedies.at(static_cast<std::size_t>(probe));
}

bool suits(evidence::Probe probe, const Result& failure) {
  using evidence::Setting;
  const auto seen = evidence::Record::parse(failure.evidence);
  switch (probe) {
    case evidence::Probe::in_order:
      return seen.has(Setting::out_of_order);
    case evidence::Probe::fresh_kernels:
      return seen.manners.at(evidence::command_index("clEnqueueNDRangeKernel").value()) != 0;
    case evidence::Probe::keep_objects:
      return !seen.has(Setting::destructor);
    case evidence::Probe::plain_flags:
      return seen.has(Setting::access_flags) || seen.has(evidence::Manner::discards);
    default:
      return true;
  }
}

void probe_failures(const Run& run, Device& device, const Catalog& catalog, const std::set<std::string>& known,
                    unsigned workers) {
  const CasesByName infos = cases_by_name(catalog);
  std::vector<const Result*> probed = candidates_in(run, device, infos);
  std::ranges::sort(probed, {},
                    [&](const Result* each) { return std::pair(known.contains(each->name), each->seconds); });
  if (probed.empty() || known.contains(probed.front()->name)) return;
  double seconds = 0;
  std::erase_if(probed, [&](const Result* each) {
    const bool fits = seconds + each->seconds <= most_seconds_probed;
    seconds += fits ? each->seconds : 0;
    return !fits;
  });
  probed.resize(std::min(probed.size(), most_cases_probed));

  // Each runs first as it is, since its responses mean nothing unless it then fails again.
  std::vector<CaseInfo> batch;
  for (const Result* failure : probed) {
    const CaseInfo& info = *infos.at(failure->name);
    batch.push_back(info);
    for (std::size_t i = 0; i < evidence::probe_count; ++i) {
      if (suits(static_cast<evidence::Probe>(i), *failure))
        batch.emplace_back(info).treatment = remedy_of(static_cast<evidence::Probe>(i)).treatment();
    }
  }
  const std::vector<Result> outcomes = Trials(device, run.seed, seconds_for_probes, longest_probe).run(batch, workers);
  auto outcome = outcomes.begin();
  for (const Result* failure : probed) {
    const bool fails_again = response_in(*outcome++, *failure) == Response::fails;
    evidence::Responses responses{};
    for (std::size_t i = 0; i < evidence::probe_count; ++i) {
      if (suits(static_cast<evidence::Probe>(i), *failure)) responses.at(i) = response_in(*outcome++, *failure);
    }
    if (fails_again) set_responses(device.results[failure - device.results.data()].evidence, responses);
  }
}

}  // namespace svmcheck
