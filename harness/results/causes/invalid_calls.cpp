#include "harness/results/causes/invalid_calls.hpp"

#include <algorithm>

#include "harness/text/text.hpp"

namespace svmcheck::causes {
namespace {

// A cause explains failures of invalid calls too when it has this many cases, and this many for each of theirs.
constexpr std::size_t least_wide_cause = 20;
constexpr std::size_t cases_for_a_side_effect = 5;
constexpr std::size_t rare_is_one_in = 10;

// Each mistake is compared with this many wider ones at most.
constexpr std::size_t most_checks_compared = 300;

// One mistake, with one outcome, in any number of calls.
struct MissingCheck {
  Failures failures;
  std::set<std::string> calls;
  std::set<std::string> words;

  explicit MissingCheck(Failures alike) : failures(std::move(alike)) {
    for (const Failure& failure : failures) calls.insert(failure.symptom.call);
    for (std::string& word : words_of(mistake_in(*failures.front().result), "_")) {
      if (word.size() > 3 && word != "invalid") words.insert(std::move(word));
    }
  }

  // The same calls take another mistake in the same way; or some of them do, and the mistakes are akin.
  bool covers(const MissingCheck& other) const {
    const Symptom& own = failures.front().symptom;
    const Symptom& theirs = other.failures.front().symptom;
    return own.how == theirs.how && own.detail == theirs.detail &&
           (calls == other.calls ||
            (own.wanted == theirs.wanted && std::ranges::includes(calls, other.calls) && overlap(words, other.words)));
  }
};

bool spoils_data(const Failure& failure) { return harm_of(failure.symptom.how) == How::wrong_data; }

// A cause of valid programs that may show in the cases of invalid calls too.
struct WideCause {
  std::size_t place = 0;
  std::size_t cases = 0;
  Features usual;  // Only those that few passing cases have.

  // Such a case looks at the memory afterwards, so it meets any common fault of data. A command that mishandles its
  // arguments also checks the wrong ones. A crash stays apart: no valid program has been seen to suffer it.
  bool explains(const Failures& invalid) const {
    const auto is_explained = [&](const Failure& each) {
      if (spoils_data(each)) return true;
      const auto command = evidence::command_index(each.symptom.call);
      return each.symptom.how == How::accepted && command &&
             std::ranges::binary_search(usual, feature_of(*command, evidence::Manner::made));
    };
    return cases >= cases_for_a_side_effect * invalid.size() && std::ranges::all_of(invalid, is_explained);
  }
};

// Whether the fault that a valid program met keeps the same call from making a check.
bool forestalls(const Failure& valid, const Failure& invalid) {
  if (valid.symptom.call != invalid.symptom.call) return false;
  // A call that refuses valid input may give that code before it has looked at the rest.
  if (invalid.symptom.how == How::wrong_code)
    return valid.symptom.how == How::refused && valid.symptom.detail == invalid.symptom.detail;
  // A call that does not wait for its list does not check that list either.
  return invalid.symptom.how == How::accepted && mistake_in(*invalid.result).ends_with("_event") &&
         valid.result->requirement.ends_with(".waits");
}

bool forestalls_all(const Failures& cause, const Failures& invalid) {
  return std::ranges::all_of(invalid, [&](const Failure& each) {
    return std::ranges::any_of(cause, [&](const Failure& valid) { return forestalls(valid, each); });
  });
}

}  // namespace

std::string_view mistake_in(const Result& result) {
  return std::string_view(result.requirement).substr(result.requirement.rfind('.') + 1);
}

std::vector<Failures> group_invalid_calls(const Failures& failures) {
  std::vector<MissingCheck> checks;
  const auto mistake_and_outcome = [](const Failure& each) {
    // Wrong data says little of the mistake: the calls that look at the memory afterwards may be at fault.
    return std::tuple(each.symptom.how == How::wrong_data ? "" : mistake_in(*each.result), each.symptom.how,
                      each.symptom.detail);
  };
  for (Failures& alike : split_by(failures, mistake_and_outcome)) checks.emplace_back(std::move(alike));
  std::ranges::stable_sort(checks, std::greater(), [](const MissingCheck& each) { return each.calls.size(); });
  std::vector<MissingCheck> kept;
  for (MissingCheck& check : checks) {
    const auto end = kept.begin() + std::min(kept.size(), most_checks_compared);
    const auto wider = std::find_if(kept.begin(), end, [&](const MissingCheck& each) { return each.covers(check); });
    if (wider == end) {
      kept.push_back(std::move(check));
    } else {
      wider->failures.insert(wider->failures.end(), check.failures.begin(), check.failures.end());
      wider->words.merge(check.words);
    }
  }
  std::vector<Failures> groups;
  groups.reserve(kept.size());
  for (MissingCheck& check : kept) groups.push_back(std::move(check.failures));
  return groups;
}

std::vector<Failures> take_side_effects(const std::vector<Failures>& valid, std::vector<Failures>& invalid,
                                        const FeatureIndex& index) {
  std::vector<WideCause> wide;
  for (std::size_t i = 0; i < valid.size(); ++i) {
    const auto cases = static_cast<std::size_t>(std::ranges::count_if(valid[i], spoils_data));
    if (cases < least_wide_cause) continue;
    wide.push_back({i, cases, usual_in(valid[i])});
    std::erase_if(wide.back().usual, [&](std::uint32_t feature) {
      return rare_is_one_in * index.passing_with({feature}) > index.passing_with({});
    });
  }
  std::ranges::stable_sort(wide, std::greater(), &WideCause::cases);
  std::vector<Failures> taken(valid.size());
  for (Failures& group : invalid) {
    const auto cause = std::ranges::find_if(wide, [&](const WideCause& each) { return each.explains(group); });
    const auto comes_first = [&](const Failures& each) { return forestalls_all(each, group); };
    const std::size_t place =
        cause != wide.end() ? cause->place : std::ranges::find_if(valid, comes_first) - valid.begin();
    if (place == valid.size()) continue;
    taken[place].insert(taken[place].end(), group.begin(), group.end());
    group.clear();
  }
  std::erase_if(invalid, [](const Failures& group) { return group.empty(); });
  return taken;
}

}  // namespace svmcheck::causes
