#include "harness/results/causes/cluster.hpp"

#include <cmath>

namespace svmcheck::causes {
namespace {

constexpr double usual_share = 0.6;
// Leaving out what is rarer in a seed keeps the time of a comparison from growing with the number of cases.
constexpr double least_share = 1.0 / 256;
constexpr std::size_t most_scenarios_contrasted = 6;

// Fills in what follows from the weights.
Cluster summed_up(Cluster cluster, const FeatureIndex& index) {
  cluster.usual.clear();
  for (const auto& [feature, seeds] : cluster.weights) {
    // Sums of fractions are not exact.
    if (seeds + 1e-9 >= usual_share * static_cast<double>(cluster.seeds)) cluster.usual.push_back(feature);
  }
  cluster.passing_alike = index.narrowed_by(cluster.usual);
  cluster.contrasts.assign(cluster.usual.size(), 0);
  const std::vector scenarios(cluster.scenarios.begin(), cluster.scenarios.end());
  const std::size_t count = std::min(scenarios.size(), most_scenarios_contrasted);
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t scenario = scenarios[i * scenarios.size() / count];
    const auto bits = [&](std::uint32_t feature) { return std::log2(index.passing_with_both(scenario, feature) + 1); };
    for (std::size_t k = 0; k < cluster.usual.size(); ++k)
      cluster.contrasts[k] += (bits(scenario) - bits(cluster.usual[k])) / static_cast<double>(count);
  }
  return cluster;
}

Cluster::Weights shares_of(const std::map<std::uint32_t, double>& sums, std::size_t cases) {
  Cluster::Weights shares;
  for (const auto& [feature, sum] : sums) {
    if (const double share = sum / static_cast<double>(cases); share >= least_share) shares.push_back({feature, share});
  }
  return shares;
}

void note_responses(Cluster& cluster, const Result& failure) {
  const evidence::Responses responses = evidence::responses_in(failure.evidence);
  for (std::size_t i = 0; i < responses.size(); ++i) {
    cluster.tallies.at(i).tried += responses.at(i) != evidence::Response::unknown ? 1 : 0;
    cluster.tallies.at(i).mended += responses.at(i) == evidence::Response::passes ? 1 : 0;
  }
}

void note_blame(Cluster& cluster, const Failure& failure) {
  // Without the ending that Arm's extension gives it.
  const std::string_view call = std::string_view(failure.result->call).substr(0, failure.symptom.call.size());
  if (call.empty()) return;
  cluster.calls.insert(call);
  if (const auto command = evidence::command_index(call)) {
    cluster.actions.insert(evidence::commands.at(*command).family);
    cluster.blamed.insert(feature_of(*command, evidence::Manner::made));
  } else {
    cluster.other_calls.insert(call);
  }
}

}  // namespace

Cluster cluster_of(Failures seed, const FeatureIndex& index) {
  Cluster cluster;
  std::map<std::uint32_t, double> holders, on_trails;
  for (const Failure& failure : seed) {
    const auto& [result, symptom] = failure;
    for (const std::uint32_t feature : index.of(*result)) ++holders[feature];
    for (const auto& [feature, weight] : index.on_trail_of(*result)) on_trails[feature] += weight;
    cluster.has_trail = cluster.has_trail || !evidence::trail_in(result->evidence).empty();
    note_responses(cluster, *result);
    note_blame(cluster, failure);
    cluster.scenarios.insert(index.scenario_feature(*result));
    cluster.suites.insert(suite_of(result->name));
    cluster.kinds.insert(result->kind);
    cluster.hows.insert(symptom.how);
    cluster.harms.insert(harm_of(symptom.how));
    if (symptom.how == How::refused) cluster.codes.insert(symptom.detail);
    cluster.wordings.insert(wording_of(*result));
    cluster.states.insert(state_of_wrong_bytes(*result));
    if (is_telling(symptom) && (cluster.scenarios.size() > 1 || symptom.how == How::wrong_answer))
      cluster.established = true;
  }
  cluster.kinds.erase("");
  cluster.wordings.erase("");
  cluster.states.erase("");
  cluster.weights = shares_of(holders, seed.size());
  cluster.trail = shares_of(on_trails, seed.size());
  cluster.failures = std::move(seed);
  return summed_up(std::move(cluster), index);
}

Cluster union_of(Cluster one, Cluster other, const FeatureIndex& index) {
  for (const auto part : {&Cluster::weights, &Cluster::trail}) {
    Cluster::Weights sums;
    visit_shares(one, part, other, part, [&](std::uint32_t feature, double own, double theirs) {
      sums.push_back({feature, own * static_cast<double>(one.seeds) + theirs * static_cast<double>(other.seeds)});
    });
    one.*part = std::move(sums);
  }
  one.seeds += other.seeds;
  one.failures.insert(one.failures.end(), other.failures.begin(), other.failures.end());
  for (const auto words :
       {&Cluster::calls, &Cluster::actions, &Cluster::other_calls, &Cluster::suites, &Cluster::kinds, &Cluster::states})
    (one.*words).merge(other.*words);
  for (std::size_t i = 0; i < evidence::probe_count; ++i) {
    one.tallies.at(i).tried += other.tallies.at(i).tried;
    one.tallies.at(i).mended += other.tallies.at(i).mended;
  }
  one.blamed.merge(other.blamed);
  one.scenarios.merge(other.scenarios);
  one.hows.merge(other.hows);
  one.harms.merge(other.harms);
  one.codes.merge(other.codes);
  one.wordings.merge(other.wordings);
  one.has_trail = one.has_trail || other.has_trail;
  one.established = one.established || other.established;
  return summed_up(std::move(one), index);
}

}  // namespace svmcheck::causes
