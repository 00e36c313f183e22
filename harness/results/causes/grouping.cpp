#include "harness/results/causes/grouping.hpp"

#include <algorithm>
#include <queue>
#include <utility>

#include "harness/results/causes/kinship.hpp"

namespace svmcheck::causes {
namespace {

// Joining compares every pair, so a device that fails nearly everything gets coarser seeds.
constexpr std::size_t most_seeds = 300;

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

// Joins the two that are most akin, until no two are.
std::vector<Cluster> joined(std::vector<Failures> seeds, const FeatureIndex& index) {
  std::vector<Cluster> clusters;
  std::priority_queue<std::tuple<double, std::size_t, std::size_t>> offers;
  const auto add = [&](Cluster cluster) {
    for (std::size_t i = 0; i < clusters.size(); ++i) {
      const double points = clusters[i].failures.empty() ? 0 : kinship(clusters[i], cluster, index);
      if (points > 0) offers.emplace(points, i, clusters.size());
    }
    clusters.push_back(std::move(cluster));
  };
  for (Failures& seed : seeds) add(cluster_of(std::move(seed), index));
  while (!offers.empty()) {
    const auto [points, a, b] = offers.top();
    offers.pop();
    if (!clusters[a].failures.empty() && !clusters[b].failures.empty())
      add(union_of(std::exchange(clusters[a], {}), std::exchange(clusters[b], {}), index));
  }
  std::erase_if(clusters, [](const Cluster& each) { return each.failures.empty(); });
  return clusters;
}

// The place of the cluster that explains it best, if any does.
std::optional<std::size_t> explanation_of(const Failure& long_program, const std::vector<Cluster>& clusters,
                                          const FeatureIndex& index) {
  const Cluster own = cluster_of({long_program}, index);
  std::optional<std::size_t> best;
  double most = 0;
  for (std::size_t i = 0; i < clusters.size(); ++i) {
    const double points = kinship_of_long_program(clusters[i], own, index);
    if (points > most) best = i;
    most = std::max(most, points);
  }
  return best;
}

}  // namespace

// A long program does nearly everything, so it would be a bridge between any two faults. It is placed last.
std::vector<Failures> group_valid_programs(const Failures& failures, const FeatureIndex& index) {
  Failures focused, long_programs, unexplained;
  for (const Failure& failure : failures)
    (is_long_program(*failure.result) ? long_programs : focused).push_back(failure);
  const std::vector<Cluster> clusters = joined(seeds_of(focused), index);
  std::vector<Failures> groups;
  groups.reserve(clusters.size());
  for (const Cluster& cluster : clusters) groups.push_back(cluster.failures);
  for (const Failure& failure : long_programs) {
    const std::optional<std::size_t> place = explanation_of(failure, clusters, index);
    (place ? groups[*place] : unexplained).push_back(failure);
  }
  const auto harm_and_code = [](const Failure& each) {
    return std::pair(harm_of(each.symptom.how), each.symptom.how == How::refused ? each.symptom.detail : "");
  };
  std::ranges::move(split_by(unexplained, harm_and_code), std::back_inserter(groups));
  return groups;
}

}  // namespace svmcheck::causes
