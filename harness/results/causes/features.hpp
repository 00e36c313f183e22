// What failing cases have in common, and how many passing cases have the same.
#pragma once

#include <unordered_map>

#include "harness/results/causes/symptom.hpp"
#include "harness/results/evidence.hpp"

namespace svmcheck::causes {

// Features by number, ascending. A feature is a setting, a command in a manner, a kind, a requirement, or a part or
// word of a case's name.
using Features = std::vector<std::uint32_t>;

Features shared_by(const Features& some, const Features& others);
std::uint32_t feature_of(evidence::Setting setting);
std::uint32_t feature_of(std::size_t command, evidence::Manner manner);

// Those of the evidence that at least four in five of the failures have.
Features usual_in(const Failures& failures);

// Whether its calls were of so many sorts that they say little of what went wrong.
bool is_long_program(const Result& result);

class FeatureIndex {
 public:
  // It knows the features of `failures`, and which of the valid programs that pass on the device have each.
  FeatureIndex(const Run& run, const Device& device, const Failures& failures);

  // Those that all have. A case without evidence takes nothing from what the others' evidence shares.
  Features common_to(const Failures& failures) const;
  std::size_t passing_with(const Features& features) const;
  std::size_t passing_with_both(std::uint32_t one, std::uint32_t other) const;
  // How many passing cases have the rarest of the features, and also the one that is rarest among those cases. With
  // more than two, any few failures would look alike.
  std::size_t narrowed_by(const Features& features) const;
  // In bits, among the passing cases.
  double rarity(std::uint32_t feature) const { return rarities_[feature]; }
  // The same where each scenario counts once, however many cases it has.
  double rarity_in_scenarios(std::uint32_t feature) const { return rarities_in_scenarios_[feature]; }

  // Of one of the failures.
  Features of(const Result& failure) const;
  // What it did just before it failed, each with a weight that falls from 1 along its trail. Without a trail, all that
  // it did must stand in.
  std::map<std::uint32_t, double> on_trail_of(const Result& failure) const;
  std::uint32_t scenario_feature(const Result& failure) const { return words_.at(scenario_of(failure.name)); }
  static bool is_of_name(std::uint32_t feature);
  // Where the results have no evidence, names must stand in for it.
  bool is_of_conduct(std::uint32_t feature) const { return !has_evidence_ || !is_of_name(feature); }

 private:
  Features of_name(const Result& result) const;

  std::unordered_map<std::string_view, std::uint32_t> words_;
  std::size_t passing_ = 0;
  std::vector<std::vector<std::uint64_t>> holders_;  // For each feature, a bit for each passing case; empty for none.
  std::vector<std::size_t> counts_;                  // Of those bits.
  std::vector<double> rarities_;
  std::vector<double> rarities_in_scenarios_;
  bool has_evidence_ = false;
  mutable std::unordered_map<std::uint64_t, std::size_t> pair_counts_;
};

}  // namespace svmcheck::causes
