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
constexpr double for_same_call = 4;
constexpr double for_same_family = 2;
constexpr double against_other_symptom = 4;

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
    return std::pair(each.symptom, is_telling(each.symptom) ? "" : scenario_of(each.result->name));
  });
  if (seeds.size() > most_seeds) seeds = split_by(failures, [](const Failure& each) { return each.symptom; });
  if (seeds.size() > most_seeds) seeds = split_by(failures, [](const Failure& each) { return each.symptom.how; });
  return seeds;
}

template <class T>
bool overlap(const std::set<T>& some, const std::set<T>& others) {
  return std::ranges::any_of(some, [&](const T& each) { return others.contains(each); });
}

struct Cluster {
  Failures failures;
  Features common;
  std::size_t seeds = 1;
  double cost = 0;
  std::set<std::string> calls;
  std::set<std::string_view> families;
  std::set<How> hows;
};

// The bits that it takes to point out a cluster's failures among the cases that have all which they share.
double cost_of(std::size_t seeds, std::size_t failing, std::size_t passing) {
  return static_cast<double>(seeds) * std::log2(1 + static_cast<double>(passing) / static_cast<double>(failing));
}

Cluster cluster_of(Failures seed, const FeatureIndex& index) {
  Cluster cluster{.common = index.common_to(seed)};
  const Symptom& symptom = seed.front().symptom;
  if (!symptom.call.empty()) cluster.calls = {symptom.call};
  if (const auto command = evidence::command_index(symptom.call))
    cluster.families = {evidence::commands.at(*command).family};
  cluster.hows = {symptom.how};
  cluster.cost = cost_of(1, seed.size(), index.passing_with(cluster.common));
  cluster.failures = std::move(seed);
  return cluster;
}

double joint_cost(const Cluster& a, const Cluster& b, const FeatureIndex& index) {
  return cost_of(a.seeds + b.seeds, a.failures.size() + b.failures.size(),
                 index.passing_with(shared_by(a.common, b.common)));
}

double gain_of_joining(const Cluster& a, const Cluster& b, const FeatureIndex& index) {
  double gain = a.cost + b.cost + price_of_a_cause - joint_cost(a, b, index);
  gain += overlap(a.calls, b.calls) ? for_same_call : overlap(a.families, b.families) ? for_same_family : 0;
  return overlap(a.hows, b.hows) ? gain : gain - against_other_symptom;
}

// Leaves both without failures.
Cluster join(Cluster& a, Cluster& b, const FeatureIndex& index) {
  const double cost = joint_cost(a, b, index);
  Cluster both = std::exchange(a, {});
  Cluster other = std::exchange(b, {});
  both.failures.insert(both.failures.end(), other.failures.begin(), other.failures.end());
  both.common = shared_by(both.common, other.common);
  both.seeds += other.seeds;
  both.cost = cost;
  both.calls.merge(other.calls);
  both.families.merge(other.families);
  both.hows.merge(other.hows);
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
    return own.how == theirs.how && own.detail == theirs.detail && own.wanted == theirs.wanted &&
           (calls == other.calls || (std::ranges::includes(calls, other.calls) && overlap(words, other.words)));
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
    return std::tuple(mistake_in(*each.result), each.symptom.how, each.symptom.detail);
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

}  // namespace svmcheck::causes
