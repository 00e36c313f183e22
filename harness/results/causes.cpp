#include "harness/results/causes.hpp"

#include <algorithm>

#include "harness/results/causes/grouping.hpp"
#include "harness/results/causes/titles.hpp"

namespace svmcheck {
namespace {

using causes::Failure;
using causes::Failures;

// The best case always fails, by itself, in the way that most of the scenarios do, and is the simplest such.
void put_best_first(Failures& failures) {
  std::map<std::pair<causes::How, std::string>, std::set<std::string_view>> scenarios;
  std::map<std::pair<causes::How, std::string>, std::size_t> counts;
  for (const auto& [result, symptom] : failures) {
    scenarios[{symptom.how, symptom.call}].insert(scenario_of(result->name));
    ++counts[{symptom.how, symptom.call}];
  }
  const auto rank = [&](const Failure& each) {
    const Result& result = *each.result;
    const std::pair key(each.symptom.how, each.symptom.call);
    return std::tuple(result.status == Status::flaky, !result.after.empty(), key.second.empty(),
                      -static_cast<std::ptrdiff_t>(scenarios[key].size() + counts[key]),
                      !result.case_requirement.empty(), result.evidence.empty(), result.evidence.size(),
                      result.name.size(), std::string_view(result.name));
  };
  std::ranges::sort(failures, {}, [](const Failure& each) { return std::string_view(each.result->name); });
  const auto best = std::ranges::min_element(failures, {}, rank);
  std::rotate(failures.begin(), best, best + 1);
}

using StoredCauses = std::map<std::string_view, const Cause*>;

Cause cause_from(const Failures& failures, bool valid_program, std::string title, const StoredCauses& stored) {
  Cause cause{.title = std::move(title), .valid_program = valid_program};
  for (const Failure& failure : failures) cause.cases.push_back(failure.result->name);
  const auto worth = [&](const std::string& name) {
    const auto found = stored.find(name);
    if (found == stored.end()) return 0;
    const Cause& old = *found->second;
    return (old.workaround.empty() ? 0 : 4) + (old.reproducer.empty() ? 0 : 2) + (old.no_reproducer.empty() ? 0 : 1);
  };
  if (const auto kept = std::ranges::max_element(cause.cases, {}, worth); worth(*kept) > 0) {
    const Cause& old = *stored.at(*kept);
    cause.workaround = old.workaround;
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

std::vector<Cause> causes_of(const Run& run, const Device& device) {
  Failures valid;
  Failures invalid;
  for (const Result& result : device.results) {
    if (!is_failure(result.status)) continue;
    (causes::fails_as_valid_program(run, result) ? valid : invalid).push_back({&result, causes::symptom_of(result)});
  }
  for (Failures* failures : {&valid, &invalid})
    std::ranges::sort(*failures, {}, [](const Failure& each) { return std::string_view(each.result->name); });
  StoredCauses stored;
  for (const Cause& cause : device.causes) {
    if (!cause.cases.empty()) stored.emplace(cause.cases.front(), &cause);
  }

  std::vector<Cause> found;
  if (!valid.empty()) {
    const causes::FeatureIndex index(run, device, valid);
    std::vector<Failures> groups = causes::group_valid_programs(valid, index);
    put_worst_first(groups);
    for (const Failures& group : groups)
      found.push_back(cause_from(group, true, causes::title_of_valid_program(group, index), stored));
  }
  std::vector<Failures> groups = causes::group_invalid_calls(invalid);
  put_worst_first(groups);
  for (const Failures& group : groups)
    found.push_back(cause_from(group, false, causes::title_of_invalid_calls(group), stored));
  return found;
}

void find_causes(Run& run) {
  for (Device& device : run.devices) device.causes = causes_of(run, device);
}

}  // namespace svmcheck
