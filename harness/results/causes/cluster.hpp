// What some failures are like, in the terms by which two such groups are compared.
#pragma once

#include "harness/results/causes/features.hpp"
#include "harness/results/responses.hpp"

namespace svmcheck::causes {

struct Cluster {
  struct Weight {
    std::uint32_t feature = 0;
    double seeds = 0;  // That have it. A seed counts in part where only some of its cases do.
  };

  // Of the cases that one probe was tried on.
  struct Tally {
    double tried = 0;
    double mended = 0;
  };

  using Weights = std::vector<Weight>;  // Ascending by feature.

  Failures failures;
  std::size_t seeds = 1;
  Weights weights;
  Weights trail;   // What its cases did just before they failed.
  Features usual;  // Those that most seeds have.
  // For each of those, the bits by which it sets the failures apart from the passing cases of their own scenarios.
  std::vector<double> contrasts;
  std::size_t passing_alike = 0;  // Narrowed by the usual features.
  std::array<Tally, evidence::probe_count> tallies{};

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
  bool has_trail = false;
  bool established = false;  // It has a wrong query, or a telling symptom in several scenarios.
};

Cluster cluster_of(Failures seed, const FeatureIndex& index);
Cluster union_of(Cluster one, Cluster other, const FeatureIndex& index);

using Part = Cluster::Weights Cluster::*;

// Calls visit(feature, share of `one`, share of `other`) for each feature that either has in the part named.
template <class Visit>
void visit_shares(const Cluster& one, Part of_one, const Cluster& other, Part of_other, Visit visit) {
  auto a = (one.*of_one).begin();
  auto b = (other.*of_other).begin();
  const auto end_of_a = (one.*of_one).end();
  const auto end_of_b = (other.*of_other).end();
  while (a != end_of_a || b != end_of_b) {
    const std::uint32_t in_one = a != end_of_a ? a->feature : UINT32_MAX;
    const std::uint32_t in_other = b != end_of_b ? b->feature : UINT32_MAX;
    const double own = in_one <= in_other ? (a++)->seeds / static_cast<double>(one.seeds) : 0;
    const double theirs = in_other <= in_one ? (b++)->seeds / static_cast<double>(other.seeds) : 0;
    visit(std::min(in_one, in_other), own, theirs);
  }
}

}  // namespace svmcheck::causes
