#include "tests/causes/regression.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace svmcheck::fitting {
namespace {

using causes::pattern_count;
using causes::Scale;
using causes::term_count;
using Vector = std::array<double, term_count>;
using Row = std::array<double, 1 + pattern_count>;

constexpr int steps = 200;
constexpr double longest_step = 0.06;
// What it costs to be far from 0: for a term's points, its weight in a pattern, and a pattern's points.
constexpr double cost_of_points = 3;
constexpr double cost_of_a_weight = 8;
constexpr double cost_of_a_pattern = 0.5;

// The fit works on terms of one size around 0, so that those costs mean the same for all. The first stays 1.
class Units {
 public:
  explicit Units(std::span<const Choice* const> choices) {
    double count = 1e-9;
    for (const Choice* choice : choices) {
      for (const causes::Terms& offer : choice->offers) {
        ++count;
        for (std::size_t i = 1; i < term_count; ++i) {
          means_[i] += offer[i].value;
          spreads_[i] += offer[i].value * offer[i].value;
        }
      }
    }
    for (std::size_t i = 1; i < term_count; ++i) {
      means_[i] /= count;
      spreads_[i] = std::sqrt(std::max(spreads_[i] / count - means_[i] * means_[i], 0.0)) + 0.05;
    }
    spreads_[0] = 1;
  }

  Vector of(const causes::Terms& terms) const {
    Vector values{};
    for (std::size_t i = 0; i < term_count; ++i) values[i] = (terms[i].value - means_[i]) / spreads_[i];
    return values;
  }

  Scale for_plain_terms(Scale scale) const {
    for (std::size_t i = 1; i < term_count; ++i) {
      for (std::size_t k = 0; k <= pattern_count; ++k)
        scale.of_terms[0][k] -= (scale.of_terms[i][k] /= spreads_[i]) * means_[i];
    }
    return scale;
  }

 private:
  Vector means_{};
  Vector spreads_{};
};

// Adds the slope of the choice's loss, which is the logarithm of one over the chance that it is made rightly.
void add_slope(Scale& slope, const Scale& scale, const Choice& choice, const Vector* offers) {
  std::vector<Row> rows(choice.offers.size());  // The odds of an offer, and then its patterns.
  double all_odds = 1;
  for (std::size_t n = 0; n < rows.size(); ++n) {
    Row& row = rows[n];
    for (std::size_t i = 0; i < term_count; ++i) {
      for (std::size_t k = 0; k < row.size(); ++k) row[k] += offers[n][i] * scale.of_terms[i][k];
    }
    for (std::size_t k = 1; k < row.size(); ++k) row[0] += scale.of_patterns[k - 1] * (row[k] = std::tanh(row[k]));
    all_odds += row[0] = std::exp(std::min(row[0], 60.0));
  }
  for (std::size_t n = 0; n < rows.size(); ++n) {
    Row pull{choice.weight * (rows[n][0] / all_odds - (choice.right == n ? 1 : 0))};
    for (std::size_t k = 1; k < pull.size(); ++k) {
      slope.of_patterns[k - 1] += pull[0] * rows[n][k];
      pull[k] = pull[0] * scale.of_patterns[k - 1] * (1 - rows[n][k] * rows[n][k]);
    }
    for (std::size_t i = 0; i < term_count; ++i) {
      for (std::size_t k = 0; k < pull.size(); ++k) slope.of_terms[i][k] += offers[n][i] * pull[k];
    }
  }
}

struct Unknown {
  double* value = nullptr;
  const double* slope = nullptr;
  double cost = 0;
  double mean_slope = 0;
  double mean_square = 0;
};

std::vector<Unknown> unknowns_of(Scale& scale, const Scale& slope) {
  std::vector<Unknown> unknowns;
  for (std::size_t i = 0; i < term_count; ++i) {
    for (std::size_t k = 0; k <= pattern_count; ++k) {
      const double cost = (k == 0 ? cost_of_points : cost_of_a_weight) / (i == 0 ? 10 : 1);
      unknowns.push_back({&scale.of_terms[i][k], &slope.of_terms[i][k], cost});
    }
  }
  for (std::size_t k = 0; k < pattern_count; ++k)
    unknowns.push_back({&scale.of_patterns[k], &slope.of_patterns[k], cost_of_a_pattern});
  return unknowns;
}

}  // namespace

// Adam's descent, with steps that shorten to nothing.
Scale regress(std::span<const Choice* const> choices) {
  const Units units(choices);
  std::vector<Vector> offers;
  for (const Choice* choice : choices) {
    for (const causes::Terms& offer : choice->offers) offers.push_back(units.of(offer));
  }
  Scale scale, slope;
  std::vector<Unknown> unknowns = unknowns_of(scale, slope);
  // Patterns that start alike stay alike.
  std::minstd_rand noise;  // NOLINT(cert-msc32-c, cert-msc51-cpp): the same runs are to give the same points.
  for (Unknown& each : unknowns) *each.value = static_cast<double>(noise() % 1001) / 2500 - 0.2;
  for (int step = 1; step <= steps; ++step) {
    slope = {};
    std::size_t first = 0;
    for (const Choice* choice : choices) {
      add_slope(slope, scale, *choice, offers.data() + first);
      first += choice->offers.size();
    }
    const double length = longest_step * (1 + std::cos(std::numbers::pi * step / steps)) / 2;
    for (Unknown& each : unknowns) {
      const double now = *each.slope + each.cost * *each.value;
      each.mean_slope += 0.1 * (now - each.mean_slope);
      each.mean_square += 0.01 * (now * now - each.mean_square);
      *each.value -= length * each.mean_slope / (std::sqrt(each.mean_square / (1 - std::pow(0.99, step))) + 1e-6);
    }
  }
  return units.for_plain_terms(scale);
}

}  // namespace svmcheck::fitting
