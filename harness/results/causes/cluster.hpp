// What some failures are like, in the terms by which two such groups are compared.
#pragma once

#include "harness/results/causes/features.hpp"

namespace svmcheck::causes {

struct Cluster {
  struct Weight {
    std::uint32_t feature = 0;
    double seeds = 0;  // That have it. A seed counts in part where only some of its cases do.
  };

  Failures failures;
  std::size_t seeds = 1;
  std::vector<Weight> weights;  // Ascending by feature.
  Features usual;               // Those that most seeds have.
  // For each of those, the bits by which it sets the failures apart from the passing cases of their own scenarios.
  std::vector<double> contrasts;
  std::size_t passing_alike = 0;  // Narrowed by the usual features.

  std::set<std::string_view> calls;        // Those blamed.
  std::set<std::string_view> actions;      // The families of those that are commands.
  std::set<std::string_view> other_calls;  // The rest.
  std::set<std::uint32_t> blamed;          // The commands, as features.
  std::set<std::uint32_t> scenarios;       // Likewise.
  std::set<std::string_view> suites;
  std::set<std::string_view> kinds;
  std::set<How> hows;
  std::set<How> harms;
  std::set<std::string> codes;  // With which valid calls were refused.
  std::set<std::string> wordings;
  std::set<std::string_view> states;  // Of wrong bytes.
  bool established = false;           // It has a wrong query, or a telling symptom in several scenarios.
};

Cluster cluster_of(Failures seed, const FeatureIndex& index);
Cluster union_of(Cluster one, Cluster other, const FeatureIndex& index);

// Calls visit(feature, share of `one`, share of `other`) for each feature that either has.
template <class Visit>
void visit_shares(const Cluster& one, const Cluster& other, Visit visit) {
  auto a = one.weights.begin();
  auto b = other.weights.begin();
  while (a != one.weights.end() || b != other.weights.end()) {
    const std::uint32_t in_one = a != one.weights.end() ? a->feature : UINT32_MAX;
    const std::uint32_t in_other = b != other.weights.end() ? b->feature : UINT32_MAX;
    const double own = in_one <= in_other ? (a++)->seeds / static_cast<double>(one.seeds) : 0;
    const double theirs = in_other <= in_one ? (b++)->seeds / static_cast<double>(other.seeds) : 0;
    visit(std::min(in_one, in_other), own, theirs);
  }
}

}  // namespace svmcheck::causes
