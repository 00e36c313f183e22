#include "harness/results/causes/detours.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/results/causes/symptom.hpp"
#include "harness/results/causes/titles.hpp"
#include "harness/text/text.hpp"

namespace svmcheck::causes {
namespace {

// Of a cause. More would add time, which grows with the square of a scenario's size, and little else.
constexpr std::size_t most_compared = 200;

// The one part in which two names differ, as each has it.
std::optional<std::pair<std::string_view, std::string_view>> only_difference(std::string_view a, std::string_view b) {
  const auto same_start = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  const std::size_t start = a.substr(0, same_start).rfind('.') + 1;
  const std::size_t end_a = std::min(a.find('.', start), a.size());
  const std::size_t end_b = std::min(b.find('.', start), b.size());
  if (a == b || a.substr(end_a) != b.substr(end_b)) return std::nullopt;
  return std::pair(a.substr(start, end_a - start), b.substr(start, end_b - start));
}

// How many words one has and the other lacks.
std::size_t words_apart(std::string_view a, std::string_view b) {
  const std::vector<std::string> some = words_of(a, "_");
  const std::vector<std::string> others = words_of(b, "_");
  const auto shared = static_cast<std::size_t>(
      std::ranges::count_if(some, [&](const std::string& word) { return std::ranges::count(others, word) > 0; }));
  return std::max(some.size(), others.size()) - std::min(shared, others.size());
}

// A parameter may name the very thing that a program wants done. One of many is a way around only as a variant of the
// failing one: its name differs in one word of several, or it is a number too.
void keep_variants(std::vector<Detour>& detours) {
  const auto is_number = [](std::string_view text) { return read_number<std::uint64_t>(text).has_value(); };
  std::map<std::string, std::size_t> choices;
  for (const Detour& detour : detours) ++choices[detour.from];
  std::erase_if(detours, [&](const Detour& each) {
    if (each.from.empty() || choices[each.from] <= 2 || (is_number(each.from) && is_number(each.to))) return false;
    return words_apart(each.from, each.to) != 1 || (each.from + each.to).find('_') == std::string::npos;
  });
}

}  // namespace

Neighbours::Neighbours(const Device& device) {
  for (const Result& result : device.results) {
    if (is_failure(result.status)) by_scenario_[scenario_of(result.name)];
  }
  for (const Result& result : device.results) {
    const auto scenario = by_scenario_.find(scenario_of(result.name));
    if (scenario != by_scenario_.end()) scenario->second.push_back(&result);
  }
}

std::vector<Detour> Neighbours::detours(const std::vector<const Result*>& failures) const {
  struct Outcomes {
    std::set<const Result*> passing;
    std::size_t helped = 0;
    bool fails = false;
  };
  // A neighbour of a case that fails only now and then may pass by chance.
  const auto is_flaky = [](const Result* each) { return each->status == Status::flaky; };
  if (failures.size() > most_compared || std::ranges::all_of(failures, is_flaky)) return {};
  std::map<std::pair<std::string_view, std::string_view>, Outcomes> swaps;
  for (const Result* failure : failures) {
    swaps[{"", failure->kind}].fails = true;
    for (const Result* other : by_scenario_.at(scenario_of(failure->name))) {
      const auto parts = only_difference(failure->name, other->name);
      if (!parts) continue;
      const bool of_kind = parts->first == failure->kind && parts->second == other->kind;
      // The answer to another question is of no use.
      if (!of_kind && failure->fault_class == FaultClass::query) continue;
      Outcomes& outcomes = swaps[{of_kind ? "" : parts->first, parts->second}];
      outcomes.fails = outcomes.fails || other->deviation() != Severity::none;
      if (other->status != Status::pass) continue;
      outcomes.passing.insert(other);
      ++outcomes.helped;
    }
  }
  std::vector<Detour> found;
  for (const auto& [swap, outcomes] : swaps) {
    const bool wide = (swap.first.empty() ? 2 : 1) * outcomes.helped >= failures.size();
    if (!outcomes.fails && wide)
      found.push_back(
          {std::string(swap.first), std::string(swap.second), {outcomes.passing.begin(), outcomes.passing.end()}});
  }
  keep_variants(found);
  std::ranges::stable_sort(found, std::greater(), [](const Detour& each) { return each.passing.size(); });
  return found;
}

std::string in_words(const std::vector<Detour>& detours) {
  constexpr std::size_t most_named = 4;
  std::map<std::string, std::vector<std::string>> choices;
  for (const Detour& detour : detours) {
    if (choices[detour.from].size() < most_named) choices[detour.from].push_back(detour.to);
  }
  std::vector<std::string> ways;
  for (const auto& [from, others] : choices) {
    const std::string listed = in_prose(others, most_named, "or");
    ways.push_back(from.empty() ? fmt::format("on {} memory", listed)
                                : fmt::format("with {} in place of {}", listed, from));
  }
  return fmt::format("{}", fmt::join(ways, ", and "));
}

}  // namespace svmcheck::causes
