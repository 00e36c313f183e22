#include "harness/measure/model/measurement.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/text/text.hpp"

namespace svmcheck {
namespace {

double quantile(const std::vector<double>& sorted, double share) {
  const double place = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  const std::size_t above = std::min(below + 1, sorted.size() - 1);
  return sorted[below] + (place - static_cast<double>(below)) * (sorted[above] - sorted[below]);
}

template <class Better>
const Figure* best_figure(const Measurement& measurement, std::string_view metric, Better better) {
  const Figure* best = nullptr;
  for (const Figure& figure : measurement.figures) {
    if (figure.metric == metric && (best == nullptr || better(figure.at, best->at))) best = &figure;
  }
  return best;
}

}  // namespace

Figure figure_of(std::string metric, std::uint64_t at, std::vector<double> seconds, std::vector<double> yardstick) {
  std::sort(seconds.begin(), seconds.end());
  std::sort(yardstick.begin(), yardstick.end());
  return {.metric = std::move(metric),
          .at = at,
          .samples = static_cast<unsigned>(seconds.size()),
          .least = seconds.at(0),
          .low = quantile(seconds, 0.25),
          .median = quantile(seconds, 0.5),
          .high = quantile(seconds, 0.75),
          .yardstick = yardstick.empty() ? 0 : quantile(yardstick, 0.5)};
}

const Measurement* find_measurement(const Device& device, std::string_view name) {
  for (const Measurement& measurement : device.measurements) {
    if (measurement.name == name) return &measurement;
  }
  return nullptr;
}

std::vector<const Measurement*> measured(const Device& device, std::string_view topic) {
  std::vector<const Measurement*> found;
  for (const Measurement& measurement : device.measurements) {
    if (suite_of(measurement.name) == topic && !measurement.figures.empty()) found.push_back(&measurement);
  }
  return found;
}

const Figure* figure_at(const Measurement& measurement, std::string_view metric, std::uint64_t at) {
  for (const Figure& figure : measurement.figures) {
    if (figure.metric == metric && figure.at == at) return &figure;
  }
  return nullptr;
}

const Figure* smallest_figure(const Measurement& measurement, std::string_view metric) {
  return best_figure(measurement, metric, std::less());
}

const Figure* largest_figure(const Measurement& measurement, std::string_view metric) {
  return best_figure(measurement, metric, std::greater());
}

double clear_factor(const Figure& slow, const Figure& fast) {
  return slow.low > fast.high ? std::min(slow.median / fast.median, slow.least / fast.least) : 1;
}

std::string failure_text(const Measurement& measurement) {
  return one_line(
      fmt::format("{} ({}), figures withheld. {}", measurement.name, name_of(measurement.status), measurement.message));
}

}  // namespace svmcheck
