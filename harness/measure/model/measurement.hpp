// Making and finding the figures of `svmcheck measure`.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck {

// `seconds` is not empty; `yardstick` may be.
Figure figure_of(std::string metric, std::uint64_t at, std::vector<double> seconds, std::vector<double> yardstick = {});

// Null when there is none.
const Measurement* find_measurement(const Device& device, std::string_view name);
// The measurements of one topic that have figures.
std::vector<const Measurement*> measured(const Device& device, std::string_view topic);

// These give null for a metric that the measurement lacks.
const Figure* figure_at(const Measurement& measurement, std::string_view metric, std::uint64_t at);
const Figure* smallest_figure(const Measurement& measurement, std::string_view metric);
const Figure* largest_figure(const Measurement& measurement, std::string_view metric);

// How many times longer `slow` takes than `fast`, both as a rule and at best; 1 where their spreads overlap.
double clear_factor(const Figure& slow, const Figure& fast);

// What happened to a measurement that failed, in one line.
std::string failure_text(const Measurement& measurement);

}  // namespace svmcheck
