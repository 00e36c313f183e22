#include "harness/results/causes/grouping.hpp"

#include <algorithm>
#include <queue>
#include <utility>

namespace svmcheck::causes {
namespace {

// Joining compares every pair, so a device that fails nearly everything gets coarser seeds.
constexpr std::size_t most_seeds = 300;
// The points that long programs must gain together before they are shared out among one more cause.
constexpr double price_of_a_further_cause = 4;

// Joins the two that are most akin, until no two are.
std::vector<Cluster> joined(std::vector<Failures> seeds, const FeatureIndex& index, const Points& points) {
  std::vector<Cluster> clusters;
  std::priority_queue<std::tuple<double, std::size_t, std::size_t>> offers;
  const auto add = [&](Cluster cluster) {
    for (std::size_t i = 0; i < clusters.size(); ++i) {
      if (clusters[i].failures.empty()) continue;
      const double sum = kinship(terms_of_groups(clusters[i], cluster, index), points.between_groups);
      if (sum > 0) offers.emplace(sum, i, clusters.size());
    }
    clusters.push_back(std::move(cluster));
  };
  for (Failures& seed : seeds) add(cluster_of(std::move(seed), index));
  while (!offers.empty()) {
    const auto [sum, a, b] = offers.top();
    offers.pop();
    if (!clusters[a].failures.empty() && !clusters[b].failures.empty())
      add(union_of(std::exchange(clusters[a], {}), std::exchange(clusters[b], {}), index));
  }
  std::erase_if(clusters, [](const Cluster& each) { return each.failures.empty(); });
  return clusters;
}

// For each program, the place of the cluster that explains it, or the place behind the last for none. `offers` has each
// program's points with each of those. Programs that fail alike most often have one cause, so they choose together.
std::vector<std::size_t> explanations(const std::vector<std::vector<double>>& offers) {
  const std::size_t none = offers.front().size() - 1;
  std::vector<std::size_t> chosen(offers.size(), none);
  std::vector<double> sums(offers.size(), -price_of_a_further_cause);
  for (double price = 0;; price = price_of_a_further_cause) {
    std::vector<double> gains(none + 1);
    for (std::size_t i = 0; i < offers.size(); ++i) {
      for (std::size_t place = 0; place <= none; ++place) gains[place] += std::max(offers[i][place] - sums[i], 0.0);
    }
    const std::size_t best = std::ranges::max_element(gains) - gains.begin();
    if (gains[best] <= price) return chosen;
    for (std::size_t i = 0; i < offers.size(); ++i) {
      if (offers[i][best] > sums[i]) sums[i] = offers[i][chosen[i] = best];
    }
  }
}

std::vector<double> offers_to(const Failure& long_program, const std::vector<Cluster>& clusters,
                              const FeatureIndex& index, const Points& points) {
  const Cluster own = cluster_of({long_program}, index);
  std::vector<double> offers;
  for (const Cluster& cluster : clusters) {
    const std::optional<Terms> terms = terms_of_long_program(cluster, own, index);
    offers.push_back(terms ? kinship(*terms, points.for_long_program) : -price_of_a_further_cause);
  }
  offers.push_back(0);
  return offers;
}

}  // namespace

std::pair<Failures, Failures> split_by_length(const Failures& failures) {
  Failures focused, long_programs;
  for (const Failure& failure : failures)
    (is_long_program(*failure.result) ? long_programs : focused).push_back(failure);
  return {std::move(focused), std::move(long_programs)};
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

// A long program does nearly everything, so it would be a bridge between any two faults. It is placed last.
std::vector<Failures> group_valid_programs(const Failures& failures, const FeatureIndex& index, const Points& points) {
  const auto [focused, long_programs] = split_by_length(failures);
  const std::vector<Cluster> clusters = joined(seeds_of(focused), index, points);
  std::vector<Failures> groups;
  groups.reserve(clusters.size());
  for (const Cluster& cluster : clusters) groups.push_back(cluster.failures);
  const auto harm_and_code = [](const Failure& each) {
    return std::pair(harm_of(each.symptom.how), each.symptom.how == How::refused ? each.symptom.detail : "");
  };
  for (const Failures& alike : split_by(long_programs, harm_and_code)) {
    std::vector<std::vector<double>> offers;
    for (const Failure& failure : alike) offers.push_back(offers_to(failure, clusters, index, points));
    const std::vector<std::size_t> places = explanations(offers);
    Failures unexplained;
    for (std::size_t i = 0; i < alike.size(); ++i)
      (places[i] < clusters.size() ? groups[places[i]] : unexplained).push_back(alike[i]);
    if (!unexplained.empty()) groups.push_back(std::move(unexplained));
  }
  return groups;
}

}  // namespace svmcheck::causes
