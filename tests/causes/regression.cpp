#include "tests/causes/regression.hpp"

#include <cmath>

namespace svmcheck::fitting {
namespace {

using causes::term_count;
using Vector = std::array<double, term_count>;

constexpr auto worth = &causes::Worth::for_long_program;
constexpr int steps = 20;

// The slope and the curvature of the loss.
struct Bowl {
  Vector slope{};
  std::array<Vector, term_count> curvature{};

  void add(const Choice& choice, const causes::Points& points) {
    const double weight = choice.weight;
    std::vector<double> odds;
    double all = 1;
    for (const causes::Terms& offer : choice.offers) all += odds.emplace_back(std::exp(kinship(offer, points, worth)));
    Vector mean{};
    for (std::size_t k = 0; k < odds.size(); ++k) {
      const causes::Terms& offer = choice.offers[k];
      for (std::size_t i = 0; i < term_count; ++i) {
        const double part = odds[k] / all * offer[i].value;
        mean[i] += part;
        slope[i] += weight * (part - (choice.right == k ? offer[i].value : 0));
        for (std::size_t j = 0; j < term_count; ++j) curvature[i][j] += weight * part * offer[j].value;
      }
    }
    for (std::size_t i = 0; i < term_count; ++i) {
      for (std::size_t j = 0; j < term_count; ++j) curvature[i][j] -= weight * mean[i] * mean[j];
    }
  }

  // Newton's step. The curvature is positive definite, so the elimination needs no pivots.
  Vector step() {
    for (std::size_t i = 0; i < term_count; ++i) {
      for (std::size_t row = 0; row < term_count; ++row) {
        const double factor = row == i ? 0 : curvature[row][i] / curvature[i][i];
        for (std::size_t j = 0; j < term_count; ++j) curvature[row][j] -= factor * curvature[i][j];
        slope[row] -= factor * slope[i];
      }
    }
    for (std::size_t i = 0; i < term_count; ++i) slope[i] /= -curvature[i][i];
    return slope;
  }
};

}  // namespace

causes::Points regress(const causes::Points& prior, const std::vector<Choice>& choices) {
  causes::Points points = prior;
  for (int step = 0; step < steps; ++step) {
    Bowl bowl;
    for (const Choice& choice : choices) bowl.add(choice, points);
    for (std::size_t i = 0; i < term_count; ++i) {
      bowl.slope[i] += points[i].*worth - prior[i].*worth;
      bowl.curvature[i][i] += 1;
    }
    const Vector change = bowl.step();
    // A whole step can overshoot where the bowl is flat.
    const double longest = std::abs(std::ranges::max(change, {}, [](double each) { return std::abs(each); }));
    for (std::size_t i = 0; i < term_count; ++i) points[i].*worth += change[i] / std::max(longest, 1.0);
  }
  for (causes::Worth& each : points) each.*worth = std::round(20 * each.*worth) / 20;
  return points;
}

}  // namespace svmcheck::fitting
