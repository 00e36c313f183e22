#include "harness/results/causes/features.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>

namespace svmcheck::causes {
namespace {

using evidence::commands;

// Each command has features of its own, and adds to those of its family.
constexpr std::uint32_t first_word = evidence::setting_count + 2 * commands.size() * evidence::manner_count;
// About one case in a hundred has so many, the details aside.
constexpr std::ptrdiff_t features_of_a_long_program = 110;
// Of each step of a trail, against the one after it. The last two, most often a look and a change, count in full.
constexpr double weight_of_an_earlier_step = 0.85;

template <class Visit>
void visit_settings(std::uint64_t settings, Visit visit) {
  for (; settings != 0; settings &= settings - 1)
    visit(feature_of(static_cast<evidence::Setting>(std::countr_zero(settings))));
}

template <class Visit>
void visit_manners(std::size_t command, evidence::Manners manners, Visit visit) {
  static constexpr auto families = [] {
    std::array<std::size_t, commands.size()> firsts{};
    for (std::size_t i = 0; i < commands.size(); ++i) {
      while (commands[firsts[i]].family != commands[i].family) ++firsts[i];
    }
    return firsts;
  }();
  for (; manners != 0; manners &= manners - 1) {
    const auto manner = static_cast<evidence::Manner>(std::countr_zero(manners));
    visit(feature_of(command, manner));
    visit(feature_of(commands.size() + families[command], manner));
  }
}

template <class Visit>
void visit_evidence(const Result& result, Visit visit) {
  const auto record = evidence::Record::parse(result.evidence);
  visit_settings(record.settings, visit);
  for (std::size_t i = 0; i < commands.size(); ++i) visit_manners(i, record.manners[i], visit);
}

template <class Visit>
void visit_parts(std::string_view text, char separator, Visit visit) {
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find(separator, start), text.size());
    visit(text.substr(start, end - start));
  }
}

template <class Visit>
void visit_words(const Result& result, Visit visit) {
  constexpr std::size_t longest_name = 256;
  visit(scenario_of(result.name));
  visit(result.case_requirement.empty() ? result.requirement : result.case_requirement);
  visit_parts(std::string_view(result.name).substr(0, longest_name), '.', [&](std::string_view part) {
    visit(part);
    // With evidence, the words would only add what cases share by chance.
    if (result.evidence.empty() && part.find('_') != std::string_view::npos) visit_parts(part, '_', visit);
  });
}

Features sorted_once(Features features) {
  std::ranges::sort(features);
  features.erase(std::unique(features.begin(), features.end()), features.end());
  return features;
}

Features of_evidence(const Result& result) {
  Features features;
  visit_evidence(result, [&](std::uint32_t feature) { features.push_back(feature); });
  return sorted_once(std::move(features));
}

}  // namespace

Features shared_by(const Features& some, const Features& others) {
  Features shared;
  std::ranges::set_intersection(some, others, std::back_inserter(shared));
  return shared;
}

std::uint32_t feature_of(evidence::Setting setting) { return static_cast<std::uint32_t>(setting); }

std::uint32_t feature_of(std::size_t command, evidence::Manner manner) {
  return evidence::setting_count + command * evidence::manner_count + static_cast<std::uint32_t>(manner);
}

Features usual_in(const Failures& failures) {
  std::vector<std::size_t> counts(first_word);
  for (const Failure& failure : failures) {
    for (const std::uint32_t feature : of_evidence(*failure.result)) ++counts[feature];
  }
  Features usual;
  for (std::uint32_t feature = 0; feature < first_word; ++feature) {
    if (5 * counts[feature] >= 4 * failures.size()) usual.push_back(feature);
  }
  return usual;
}

bool is_long_program(const Result& result) {
  const auto is_basic = [](std::uint32_t feature) {
    return feature < evidence::setting_count
               ? feature < evidence::basic_settings
               : (feature - evidence::setting_count) % evidence::manner_count < evidence::basic_manners;
  };
  return std::ranges::count_if(of_evidence(result), is_basic) >= features_of_a_long_program;
}

FeatureIndex::FeatureIndex(const Run& run, const Device& device, const Failures& failures) {
  for (const Failure& failure : failures)
    visit_words(*failure.result, [&](std::string_view word) { words_.emplace(word, first_word + words_.size()); });
  holders_.resize(first_word + words_.size());
  std::vector<const Result*> passes;
  std::unordered_map<std::string_view, double> scenario_sizes;
  for (const Result& result : device.results) {
    if (result.status != Status::pass) continue;
    if (result.fault_class == FaultClass::error_code && !fails_as_valid_program(run, result)) continue;
    passes.push_back(&result);
    ++scenario_sizes[scenario_of(result.name)];
  }
  // In whole numbers, so that the order of the results changes no sum.
  constexpr double one_scenario = 1 << 20;
  std::vector<double> scenarios_with(holders_.size());
  for (const Result* pass : passes) {
    const Result& result = *pass;
    const double part = std::floor(one_scenario / scenario_sizes[scenario_of(result.name)]);
    const auto hold = [&](std::uint32_t feature) {
      std::vector<std::uint64_t>& bits = holders_[feature];
      if (bits.size() <= passing_ / 64) bits.resize(passing_ / 64 + 1);
      const std::uint64_t own = std::uint64_t{1} << passing_ % 64;
      if ((bits.back() & own) == 0) scenarios_with[feature] += part;
      bits.back() |= own;
    };
    visit_evidence(result, hold);
    visit_words(result, [&](std::string_view word) {
      if (const auto known = words_.find(word); known != words_.end()) hold(known->second);
    });
    ++passing_;
  }
  for (std::uint32_t feature = 0; feature < holders_.size(); ++feature) {
    counts_.push_back(passing_with({feature}));
    // One that a handful of cases have is no rarer than one that none has, and none is quite worthless.
    const auto rarity = [](std::size_t all, double some) {
      return std::max(std::log2(static_cast<double>(all + 1) / some), 0.25);
    };
    rarities_.push_back(rarity(passing_, static_cast<double>(counts_.back() + 8)));
    rarities_in_scenarios_.push_back(rarity(scenario_sizes.size(), scenarios_with[feature] / one_scenario + 1));
  }
  has_evidence_ = std::ranges::any_of(failures, [](const Failure& each) { return !each.result->evidence.empty(); });
}

bool FeatureIndex::is_of_name(std::uint32_t feature) { return feature >= first_word; }

Features FeatureIndex::of(const Result& failure) const {
  Features features = of_evidence(failure);
  std::ranges::copy(of_name(failure), std::back_inserter(features));
  return features;
}

std::map<std::uint32_t, double> FeatureIndex::on_trail_of(const Result& failure) const {
  std::map<std::uint32_t, double> weights;
  double weight = 1;
  const auto add = [&](std::uint32_t feature) { weights.emplace(feature, weight); };
  const evidence::Trail trail = evidence::trail_in(failure.evidence);
  for (std::size_t i = 0; i < trail.size(); ++i) {
    if (i > 1) weight *= weight_of_an_earlier_step;
    visit_settings(trail[i].settings, add);
    visit_manners(trail[i].command, trail[i].manners, add);
  }
  if (trail.empty()) std::ranges::for_each(has_evidence_ ? of_evidence(failure) : of_name(failure), add);
  return weights;
}

Features FeatureIndex::of_name(const Result& result) const {
  Features features;
  visit_words(result, [&](std::string_view word) { features.push_back(words_.at(word)); });
  return sorted_once(std::move(features));
}

Features FeatureIndex::common_to(const Failures& failures) const {
  std::optional<Features> of_calls;
  std::optional<Features> of_names;
  const auto narrow = [](std::optional<Features>& common, const Features& own) {
    common = common ? shared_by(*common, own) : own;
  };
  for (const Failure& failure : failures) {
    narrow(of_names, of_name(*failure.result));
    if (const Features own = of_evidence(*failure.result); !own.empty()) narrow(of_calls, own);
  }
  Features common = of_calls.value_or(Features());
  if (of_names) common.insert(common.end(), of_names->begin(), of_names->end());
  return common;
}

std::size_t FeatureIndex::passing_with(const Features& features) const {
  if (features.empty()) return passing_;
  std::vector<std::uint64_t> bits = holders_[features.back()];
  for (const std::uint32_t feature : features) {
    const std::vector<std::uint64_t>& holders = holders_[feature];
    bits.resize(std::min(bits.size(), holders.size()));
    for (std::size_t i = 0; i < bits.size(); ++i) bits[i] &= holders[i];
  }
  std::size_t count = 0;
  for (const std::uint64_t word : bits) count += word != 0 ? std::popcount(word) : 0;
  return count;
}

std::size_t FeatureIndex::passing_with_both(std::uint32_t one, std::uint32_t other) const {
  const auto [pair, added] = pair_counts_.try_emplace(std::uint64_t{one} << 32 | other);
  if (added) pair->second = passing_with({one, other});
  return pair->second;
}

std::size_t FeatureIndex::narrowed_by(const Features& features) const {
  if (features.empty()) return passing_;
  const std::uint32_t rarest =
      *std::ranges::min_element(features, {}, [&](std::uint32_t each) { return counts_[each]; });
  std::size_t least = counts_[rarest];
  for (auto other = features.begin(); other != features.end() && least > 0; ++other)
    least = std::min(least, passing_with_both(rarest, *other));
  return least;
}

}  // namespace svmcheck::causes
