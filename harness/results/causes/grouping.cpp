#include "harness/results/causes/grouping.hpp"

#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>

#include "harness/text/text.hpp"

namespace svmcheck::causes {
namespace {

// In bits. docs/causes.md says how they were chosen.
constexpr double price_of_a_cause = 6;
constexpr double price_of_a_feature = 1;
constexpr double against_any_union = 1;
constexpr double against_lone_seeds = 2;
constexpr double for_wider_group = 1;  // For each doubling of its seeds.
constexpr double for_narrower_group = 5;
constexpr double for_same_action = 2;
constexpr double for_same_other_call = 5;
constexpr double for_same_kind = 5;
constexpr double for_same_scenario = 4;
constexpr double for_same_rule = 2;
constexpr double against_other_symptom = 2;
constexpr double against_other_harm = 6;
constexpr double against_other_signature = 12;
constexpr double against_other_code = 16;
// Among fewer passing cases, any two failures are cheap to point out, so a cause must be cheaper too.
constexpr double passing_at_full_price = 1024;
// What a cause's cases share must narrow the passing ones by this many bits, or it would take in any failure.
constexpr double least_narrowing = 1.5;
constexpr double against_vagueness = 10;  // For each bit that is missing.

// A cause explains failures of invalid calls too when it has this many cases, and this many for each of theirs.
constexpr std::size_t least_wide_cause = 20;
constexpr std::size_t cases_for_a_side_effect = 5;
constexpr std::size_t rare_is_one_in = 10;

constexpr std::size_t failures_that_stand_alone = 3;

// Joining compares every pair, so a device that fails nearly everything gets coarser seeds.
constexpr std::size_t most_seeds = 300;

template <class Key>
std::vector<Failures> split_by(const Failures& failures, Key key_of) {
  std::map<decltype(key_of(failures.front())), Failures> parts;
  for (const Failure& failure : failures) parts[key_of(failure)].push_back(failure);
  std::vector<Failures> groups;
  groups.reserve(parts.size());
  for (auto& [key, part] : parts) groups.push_back(std::move(part));
  return groups;
}

// Such a symptom names its fault wherever it shows. A call that waits for commands may die of any of them.
bool is_telling(const Symptom& symptom) {
  if (symptom.how == How::crash)
    return !symptom.call.empty() && symptom.call != "clFinish" && symptom.call != "clWaitForEvents";
  return symptom.how == How::refused || symptom.how == How::early_return ||
         (symptom.how == How::wrong_answer && !symptom.detail.empty());
}

std::vector<Failures> seeds_of(const Failures& failures) {
  std::vector<Failures> seeds = split_by(failures, [](const Failure& each) {
    Symptom symptom = each.symptom;
    // Whether a command blocks is decided in one place for buffers, rectangles and images. Without evidence,
    // such a seed would share too little to keep other failures out.
    const auto command = evidence::command_index(symptom.call);
    if (command && symptom.how == How::early_return && !each.result->evidence.empty())
      symptom.call = evidence::commands.at(*command).family;
    return std::pair(symptom, is_telling(symptom) ? "" : scenario_of(each.result->name));
  });
  if (seeds.size() > most_seeds) seeds = split_by(failures, [](const Failure& each) { return each.symptom; });
  if (seeds.size() > most_seeds) seeds = split_by(failures, [](const Failure& each) { return each.symptom.how; });
  return seeds;
}

template <class T>
bool overlap(const std::set<T>& some, const std::set<T>& others) {
  return std::ranges::any_of(some, [&](const T& each) { return others.contains(each); });
}

// Symptoms that one fault often shows side by side have the same.
How harm_of(How how) {
  if (how == How::early_return || how == How::wrong_order) return How::wrong_data;
  return how == How::hang ? How::crash : how == How::accepted || how == How::wrong_code ? How::refused : how;
}

struct Cluster {
  Failures failures;
  Features common;
  std::size_t seeds = 1;
  double cost = 0;
  std::set<std::string_view> actions;      // The families of the blamed commands.
  std::set<std::string_view> other_calls;  // Those blamed that are no commands.
  std::set<std::string_view> kinds;
  std::set<std::string_view> scenarios;
  std::set<std::string_view> rules;
  std::set<How> hows;
  std::set<How> harms;
  std::set<std::string> codes;  // With which valid calls were refused.
  bool established = false;     // It has a wrong query, or a telling symptom in several scenarios.
};

// The bits that it takes to point out the failures: up to two features that they share, and then which of the cases
// with those features fail. With more features, any few failures would look alike.
double cost_of(std::size_t seeds, std::size_t failing, const Narrowing& narrowing) {
  double least = INFINITY;
  double features = 0;
  for (const std::size_t passing : narrowing) {
    const double odds = static_cast<double>(passing) / static_cast<double>(failing);
    least = std::min(least, static_cast<double>(seeds) * std::log2(1 + odds) + price_of_a_feature * features++);
  }
  return least;
}

Cluster cluster_of(Failures seed, const FeatureIndex& index) {
  Cluster cluster{.common = index.common_to(seed)};
  for (const auto& [result, symptom] : seed) {
    if (const auto command = evidence::command_index(symptom.call)) {
      cluster.actions.insert(evidence::commands.at(*command).family);
    } else if (!symptom.call.empty()) {
      cluster.other_calls.insert(result->call);
    }
    if (!result->kind.empty()) cluster.kinds.insert(result->kind);
    cluster.scenarios.insert(scenario_of(result->name));
    cluster.rules.insert(result->requirement);
    const bool widespread = scenario_of(result->name) != scenario_of(seed.front().result->name);
    if (is_telling(symptom) && (widespread || symptom.how == How::wrong_answer)) cluster.established = true;
    cluster.hows.insert(symptom.how);
    cluster.harms.insert(harm_of(symptom.how));
    if (symptom.how == How::refused) cluster.codes.insert(symptom.detail);
  }
  cluster.cost = cost_of(1, seed.size(), index.narrowed_by(cluster.common));
  cluster.failures = std::move(seed);
  return cluster;
}

double gain_of_joining(const Cluster& a, const Cluster& b, const FeatureIndex& index) {
  // Large groups gain so much from each other that no price would keep two sorts of fault apart.
  const bool other_refusal = (!a.codes.empty() || !b.codes.empty()) && !overlap(a.codes, b.codes);
  const bool other_signature =
      a.established && b.established && !overlap(a.other_calls, b.other_calls) && !overlap(a.actions, b.actions);
  if ((other_refusal || other_signature) && std::min(a.failures.size(), b.failures.size()) >= failures_that_stand_alone)
    return 0;
  const auto bits = [](std::size_t count) { return std::log2(static_cast<double>(count)); };
  const Narrowing passing = index.narrowed_by(shared_by(a.common, b.common));
  const std::size_t failing = a.failures.size() + b.failures.size();
  double gain = a.cost + b.cost - cost_of(a.seeds + b.seeds, failing, passing) - against_any_union;
  gain += std::clamp(price_of_a_cause + 2 * (bits(passing.front() + 1) - std::log2(passing_at_full_price)), 0.0,
                     price_of_a_cause);
  // A fault that has shown in many places is the likelier to explain one more.
  gain += for_wider_group * bits(std::max(a.seeds, b.seeds)) + for_narrower_group * bits(std::min(a.seeds, b.seeds));
  if (a.seeds == 1 && b.seeds == 1) gain -= against_lone_seeds;
  if (passing.back() > failing)
    gain -= against_vagueness * std::max(0.0, least_narrowing - bits(passing.front() + 1) + bits(passing.back() + 1));
  // A command is often blamed only for being the last to write.
  if (overlap(a.other_calls, b.other_calls)) {
    gain += for_same_other_call;
  } else if (overlap(a.actions, b.actions)) {
    gain += for_same_action;
  } else if (other_signature) {
    gain -= against_other_signature;
  }
  if (overlap(a.kinds, b.kinds)) gain += for_same_kind;
  if (overlap(a.scenarios, b.scenarios)) gain += for_same_scenario;
  if (overlap(a.rules, b.rules)) gain += for_same_rule;
  if (!overlap(a.hows, b.hows)) gain -= against_other_symptom;
  if (!overlap(a.harms, b.harms)) gain -= against_other_harm;
  if (other_refusal) gain -= against_other_code;
  return gain;
}

// Leaves both without failures.
Cluster join(Cluster& a, Cluster& b, const FeatureIndex& index) {
  Cluster both = std::exchange(a, {});
  Cluster other = std::exchange(b, {});
  both.failures.insert(both.failures.end(), other.failures.begin(), other.failures.end());
  both.common = shared_by(both.common, other.common);
  both.seeds += other.seeds;
  both.cost = cost_of(both.seeds, both.failures.size(), index.narrowed_by(both.common));
  both.established = both.established || other.established;
  both.actions.merge(other.actions);
  both.other_calls.merge(other.other_calls);
  both.kinds.merge(other.kinds);
  both.scenarios.merge(other.scenarios);
  both.rules.merge(other.rules);
  both.hows.merge(other.hows);
  both.harms.merge(other.harms);
  both.codes.merge(other.codes);
  return both;
}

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

}  // namespace

std::vector<Failures> group_valid_programs(const Failures& failures, const FeatureIndex& index) {
  std::vector<Cluster> clusters;
  std::priority_queue<std::tuple<double, std::size_t, std::size_t>> offers;
  const auto add = [&](Cluster cluster) {
    for (std::size_t i = 0; i < clusters.size(); ++i) {
      const double gain = clusters[i].failures.empty() ? 0 : gain_of_joining(clusters[i], cluster, index);
      if (gain > 0) offers.emplace(gain, i, clusters.size());
    }
    clusters.push_back(std::move(cluster));
  };
  for (Failures& seed : seeds_of(failures)) add(cluster_of(std::move(seed), index));
  while (!offers.empty()) {
    const auto [gain, a, b] = offers.top();
    offers.pop();
    if (!clusters[a].failures.empty() && !clusters[b].failures.empty()) add(join(clusters[a], clusters[b], index));
  }
  std::vector<Failures> groups;
  for (Cluster& cluster : clusters) {
    if (!cluster.failures.empty()) groups.push_back(std::move(cluster.failures));
  }
  return groups;
}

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
    const auto end = kept.begin() + std::min(kept.size(), most_seeds);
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
    if (cause == wide.end()) continue;
    taken[cause->place].insert(taken[cause->place].end(), group.begin(), group.end());
    group.clear();
  }
  std::erase_if(invalid, [](const Failures& group) { return group.empty(); });
  return taken;
}

}  // namespace svmcheck::causes
