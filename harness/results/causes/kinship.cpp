#include "harness/results/causes/kinship.hpp"

#include <cmath>
#include <numeric>

namespace svmcheck::causes {
namespace {

double bits(std::size_t more, std::size_t fewer = 1) {
  return std::log2(static_cast<double>(more) / static_cast<double>(fewer));
}

// A weighted mean of shares.
struct Share {
  void add(double weight, double share) {
    whole += weight;
    part += weight * share;
  }
  double value() const { return whole > 0 ? part / whole : 0; }

  double whole = 0;
  double part = 0;
};

// Of a wide group, with more seeds, and a narrow one.
struct Likeness {
  Likeness(const Cluster& wide, const Cluster& narrow, const FeatureIndex& index) {
    visit_shares(wide, narrow, [&](std::uint32_t feature, double in_wide, double in_narrow) {
      const double rarity = index.rarity(feature);
      // A feature is typical of a group when nearly all of its seeds have it, and few passing cases.
      const auto typical = [&](double share) { return share * share * share * share * rarity * rarity; };
      if (index.is_of_conduct(feature)) {
        does_as_wide.add(typical(in_wide), in_narrow);
        does_as_narrow.add(typical(in_narrow), in_wide);
      }
      if (FeatureIndex::is_of_name(feature))
        known_names.add(in_narrow * rarity, std::min(1.0, in_wide * static_cast<double>(wide.seeds)));
    });
    Features shared = shared_by(wide.usual, narrow.usual);
    for (std::size_t i = 0; i < narrow.usual.size(); ++i) {
      if (std::ranges::binary_search(shared, narrow.usual[i])) contrast = std::max(contrast, narrow.contrasts[i]);
    }
    passing_alike = index.narrowed_by(shared);
    std::erase_if(shared, [&](std::uint32_t feature) { return !index.is_of_conduct(feature); });
    passing_with_conduct = index.narrowed_by(shared);
  }

  Share does_as_wide;    // How much of what is typical of the wide group the narrow one does.
  Share does_as_narrow;  // And the reverse.
  Share known_names;     // Of the parts of the narrow group's names, those that the wide one has anywhere.
  double contrast = 0;
  std::size_t passing_alike = 0;
  std::size_t passing_with_conduct = 0;
};

struct Term {
  double value;
  double points;  // For each unit of it.
  double points_for_long_program;
};

// The points are a logistic regression's; docs/causes.md has the method.
double sum_of(double Term::*points, const Cluster& wide, const Cluster& narrow, const FeatureIndex& index) {
  const Likeness like(wide, narrow, index);
  const auto when = [](bool holds) { return holds ? 1.0 : 0.0; };
  const auto same = [&](auto member) { return overlap(wide.*member, narrow.*member); };
  const std::size_t passing = index.passing_with({});
  const std::size_t failing = wide.failures.size() + narrow.failures.size();
  const auto is_usual = [&](std::uint32_t feature) { return std::ranges::binary_search(wide.usual, feature); };
  const auto terms = std::to_array<Term>({
      {1, -2.7, -1.7},
      // Among few passing cases, any two failures look alike.
      {std::max(0.0, bits(4096, passing + 32)), -0.55, 0},
      {bits(wide.failures.size()), -0.1, 0.4},

      {like.does_as_wide.value(), 3.4, 5.4},
      {like.does_as_narrow.value(), 3.2, 11.1},
      {like.known_names.value(), 7.1, 0},
      {like.contrast, 0.3, 0},
      // The share of failures among the cases that do as both do; how rare that is; and how many more passing cases
      // would be like the wide group.
      {static_cast<double>(failing) / static_cast<double>(failing + like.passing_with_conduct + 2), 1.9, 1.4},
      {bits(passing + 1, like.passing_with_conduct + 4), -0.15, -0.1},
      {bits(like.passing_alike + 4, wide.passing_alike + 4), -0.55, 0},
      // Neighbours have much in common whatever their faults, which these two make up for.
      {when(same(&Cluster::scenarios)), -1.4, 0},
      {when(same(&Cluster::suites)), -0.95, 0},
      {when(!wide.kinds.empty() && !narrow.kinds.empty() && !same(&Cluster::kinds)), -1.2, -0.35},

      // A command is often blamed only for being the last to write.
      {when(same(&Cluster::calls)), 0.55, 1},
      {when(same(&Cluster::other_calls)), 1.8, 0},
      {when(std::ranges::any_of(narrow.blamed, is_usual)), -0.25, 0.95},

      {when(same(&Cluster::harms)), 1.2, 1.4},
      {when(wide.harms.contains(How::wrong_data) && narrow.harms.contains(How::wrong_data)), 1.5, 0},
      {when(same(&Cluster::wordings)), 1.3, 0},
      {when(same(&Cluster::states)), 0.9, 1.3},
      {when((!wide.codes.empty() || !narrow.codes.empty()) && !same(&Cluster::codes)), -3.3, -2.1},
      {when(wide.established && narrow.established && !same(&Cluster::actions) && !same(&Cluster::other_calls)), -2.6,
       0},
  });
  return std::accumulate(terms.begin(), terms.end(), 0.0,
                         [&](double sum, const Term& term) { return sum + term.value * term.*points; });
}

}  // namespace

double kinship(const Cluster& one, const Cluster& other, const FeatureIndex& index) {
  const bool is_wider = std::pair(one.seeds, one.failures.size()) >= std::pair(other.seeds, other.failures.size());
  return sum_of(&Term::points, is_wider ? one : other, is_wider ? other : one, index);
}

double kinship_of_long_program(const Cluster& cause, const Cluster& program, const FeatureIndex& index) {
  // Its likeness to any cause is great, so its symptom must fit too. Wrong data may end in a crash.
  const bool fits = !program.codes.empty()
                        ? overlap(program.codes, cause.codes)
                        : overlap(program.harms, cause.harms) ||
                              (program.harms.contains(How::crash) && cause.harms.contains(How::wrong_data));
  return fits ? sum_of(&Term::points_for_long_program, cause, program, index) : 0;
}

}  // namespace svmcheck::causes
