#include "harness/results/causes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/os/side_by_side.hpp"
#include "harness/results/causes/detours.hpp"
#include "harness/results/causes/grouping.hpp"
#include "harness/results/causes/invalid_calls.hpp"
#include "harness/results/causes/titles.hpp"
#include "harness/text/text.hpp"

namespace svmcheck {
namespace {

using causes::Failure;
using causes::Failures;

// The best case always fails, by itself, in the way that most do, and is the simplest such: written, and not generated.
void put_best_first(Failures& failures) {
  std::map<std::pair<causes::How, std::string>, std::set<std::string_view>> scenarios;
  std::map<std::pair<causes::How, std::string>, std::size_t> counts;
  std::map<std::string_view, std::ptrdiff_t> rules;
  std::map<causes::How, std::ptrdiff_t> hows;
  for (const auto& [result, symptom] : failures) {
    scenarios[{symptom.how, symptom.call}].insert(scenario_of(result->name));
    ++counts[{symptom.how, symptom.call}];
    ++hows[symptom.how];
    ++rules[result->requirement];
  }
  const auto rank = [&](const Failure& each) {
    const Result& result = *each.result;
    const std::pair key(each.symptom.how, each.symptom.call);
    return std::tuple(result.status == Status::flaky, !result.after.empty(), causes::is_long_program(result),
                      -hows[key.first], key.second.empty(),
                      -static_cast<std::ptrdiff_t>(scenarios[key].size() + counts[key]),
                      suite_of(result.name) == "explore", -rules[result.requirement], !result.case_requirement.empty(),
                      result.evidence.empty(), evidence::without_trail(result.evidence).size(), result.name.size(),
                      std::string_view(result.name));
  };
  std::ranges::sort(failures, {}, [](const Failure& each) { return std::string_view(each.result->name); });
  const auto best = std::ranges::min_element(failures, {}, rank);
  std::rotate(failures.begin(), best, best + 1);
}

// What follows this in a workaround comes from the results, and is found anew each time.
constexpr std::string_view detours_lead = "The same programs pass ";

std::string shown_by_experiment(const Cause& cause) {
  return std::string(trimmed(std::string_view(cause.workaround).substr(0, cause.workaround.find(detours_lead))));
}

// One passing case may be chance.
void add_detours(Cause& cause, const Failures& failures, const causes::Neighbours& neighbours) {
  std::vector<const Result*> results;
  for (const Failure& failure : failures) results.push_back(failure.result);
  std::vector<causes::Detour> detours = neighbours.detours(results);
  std::erase_if(detours, [](const causes::Detour& each) { return each.passing.size() < 2; });
  if (!detours.empty())
    cause.workaround += fmt::format("{}{}{}.", cause.workaround.empty() ? "" : " ", detours_lead, in_words(detours));
}

using StoredCauses = std::map<std::string_view, const Cause*>;

Cause cause_from(const Failures& failures, bool valid_program, std::string title, const StoredCauses& stored) {
  Cause cause{.title = std::move(title), .valid_program = valid_program};
  for (const Failure& failure : failures) cause.cases.push_back(failure.result->name);
  const auto worth = [&](const std::string& name) {
    const auto found = stored.find(name);
    if (found == stored.end()) return 0;
    const Cause& old = *found->second;
    return (shown_by_experiment(old).empty() ? 0 : 4) + (old.reproducer.empty() ? 0 : 2) +
           (old.no_reproducer.empty() ? 0 : 1);
  };
  if (const auto kept = std::ranges::max_element(cause.cases, {}, worth); worth(*kept) > 0) {
    const Cause& old = *stored.at(*kept);
    cause.workaround = shown_by_experiment(old);
    cause.reproducer = old.reproducer;
    cause.no_reproducer = old.no_reproducer;
    std::rotate(cause.cases.begin(), kept, kept + 1);
  }
  cause.id = cause.cases.front();
  return cause;
}

void put_worst_first(std::vector<Failures>& groups) {
  for (Failures& group : groups) put_best_first(group);
  std::vector<std::pair<std::tuple<int, bool, std::ptrdiff_t, std::string_view>, Failures>> ranked;
  for (Failures& group : groups) {
    Severity worst = Severity::none;
    for (const Failure& failure : group) worst = std::max(worst, failure.result->severity());
    const std::tuple rank(-static_cast<int>(worst), group.front().symptom.how == causes::How::wrong_answer,
                          -std::ssize(group), std::string_view(group.front().result->name));
    ranked.emplace_back(rank, std::move(group));
  }
  std::ranges::sort(ranked, {}, [](const auto& each) { return each.first; });
  for (std::size_t i = 0; i < groups.size(); ++i) groups[i] = std::move(ranked[i].second);
}

}  // namespace

std::vector<Cause> causes_among(const Run& run, const Device& device, const std::vector<const Result*>& failures) {
  Failures valid;
  Failures invalid;
  for (const Result* result : failures)
    (causes::fails_as_valid_program(run, *result) ? valid : invalid).push_back({result, causes::symptom_of(*result)});
  for (Failures* some : {&valid, &invalid})
    std::ranges::sort(*some, {}, [](const Failure& each) { return std::string_view(each.result->name); });
  StoredCauses stored;
  for (const Cause& cause : device.causes) {
    if (!cause.cases.empty()) stored.emplace(cause.cases.front(), &cause);
  }

  std::vector<Cause> found;
  std::vector<Failures> missing_checks = causes::group_invalid_calls(invalid);
  if (!valid.empty()) {
    const causes::FeatureIndex index(run, device, valid);
    std::vector<Failures> groups = causes::group_valid_programs(valid, index);
    put_worst_first(groups);
    const causes::Neighbours neighbours(device);
    const std::vector<Failures> side_effects = causes::take_side_effects(groups, missing_checks, index);
    for (std::size_t i = 0; i < groups.size(); ++i) {
      found.push_back(cause_from(groups[i], true, causes::title_of_valid_program(groups[i], index), stored));
      add_detours(found.back(), groups[i], neighbours);
      // They come last, and have no say in the title, the reproducer or the workaround.
      for (const Failure& failure : side_effects[i]) found.back().cases.push_back(failure.result->name);
    }
  }
  put_worst_first(missing_checks);
  for (const Failures& group : missing_checks)
    found.push_back(cause_from(group, false, causes::title_of_invalid_calls(group), stored));
  std::map<std::string, unsigned> uses;
  for (const Cause& cause : found) ++uses[cause.title];
  for (Cause& cause : found) {
    if (uses[cause.title] > 1) cause.title += ", as in " + cause.id;
  }
  return found;
}

std::vector<Cause> causes_of(const Run& run, const Device& device) {
  std::vector<const Result*> failures;
  for (const Result& result : device.results) {
    if (is_failure(result.status)) failures.push_back(&result);
  }
  return causes_among(run, device, failures);
}

void find_causes(Run& run) {
  os::side_by_side(run.devices.size(), [&](std::size_t i) { run.devices[i].causes = causes_of(run, run.devices[i]); });
}

}  // namespace svmcheck
