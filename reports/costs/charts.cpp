#include "reports/costs/charts.hpp"

#include <fmt/format.h>

#include "harness/measure/model/measurement.hpp"
#include "harness/measure/model/zero_copy.hpp"
#include "harness/memory/kind.hpp"
#include "harness/text/units.hpp"
#include "reports/costs/plots.hpp"

namespace svmcheck::costs {
namespace {

// The tables have the kinds with an `unwanted` trait, which mostly cost the same as one of these.
std::vector<const Measurement*> charted(const Device& device, std::string_view topic, unsigned unwanted = 0) {
  std::vector<const Measurement*> all = measured(device, topic);
  std::erase_if(all, [&](const Measurement* each) {
    const Kind* kind = find_kind(each->kind);
    return kind != nullptr && kind->has_any(trait::view | trait::copied | trait::unaligned | unwanted);
  });
  return all;
}

// The sum of the metrics' medians at each size.
std::vector<std::pair<double, double>> medians(const Measurement& measurement, const std::set<std::string>& metrics) {
  std::map<double, double> sums;
  for (const Figure& figure : measurement.figures) {
    if (metrics.contains(figure.metric)) sums[static_cast<double>(figure.at)] += figure.median;
  }
  return {sums.begin(), sums.end()};
}

std::string map_chart(const Device& device) {
  constexpr std::array labels{"copies", "zero-copy", "unknown"};
  constexpr std::array styles{"copies", "free", "plain"};
  std::vector<Line> lines;
  for (const Measurement* map : measured(device, "map")) {
    const std::optional<ZeroCopy> found = zero_copy_of(device, *map);
    if (!found) continue;
    if (lines.empty()) lines.push_back({"memcpy", "memcpy", "yardstick", medians(*map, {"memcpy"})});
    const auto verdict = static_cast<std::size_t>(*found);
    lines.push_back(
        {labels.at(verdict), map->kind + ". " + map->message, styles.at(verdict), medians(*map, {"map", "unmap"})});
  }
  return line_plot(lines, size_text);
}

std::string launch_chart(const Device& device) {
  constexpr std::array styles{"plain", "", "free", "plain dashed", "dashed", "free dashed", "yardstick"};
  std::vector<Line> lines;
  for (const Measurement* launch : measured(device, "launch"))
    lines.push_back(
        {launch->kind, launch->kind, styles.at(lines.size() % styles.size()), medians(*launch, {"launch"})});
  return line_plot(lines, [](std::uint64_t count) { return std::to_string(count); });
}

std::string transfer_chart(const Device& device, const std::string& verb) {
  std::vector<Bar> bars;
  double copy = 0;
  for (const Measurement* each : charted(device, "transfer", trait::direct | trait::host_ptr | trait::host_allocated)) {
    for (const std::string_view host : {"pageable", "pinned"}) {
      const Figure* figure = largest_figure(*each, fmt::format("{}_{}", verb, host));
      if (figure == nullptr) continue;
      const auto bytes = static_cast<double>(figure->at);
      bars.push_back({fmt::format("{}, {}", each->kind, host), bandwidth_text(bytes / figure->median), "plain",
                      bytes / figure->median, bytes / figure->high, bytes / figure->low});
      if (copy == 0 && figure->yardstick > 0) copy = bytes / figure->yardstick;
    }
  }
  if (copy > 0) bars.push_back({"memcpy", bandwidth_text(copy), "yardstick", copy});
  return bar_plot(bars);
}

// Ratios and not times, since the host's speed drifts from one measurement to the next.
std::string ratio_chart(const Device& device, const std::string& topic, std::string_view metric,
                        const char* yardstick) {
  std::vector<Bar> bars;
  for (const Measurement* each : charted(device, topic)) {
    const Figure* figure = largest_figure(*each, metric);
    if (figure == nullptr || figure->yardstick == 0) continue;
    const double unit = figure->yardstick;
    bars.push_back({each->kind, factor_text(figure->median / unit), "plain", figure->median / unit, figure->low / unit,
                    figure->high / unit});
  }
  if (!bars.empty()) bars.push_back({yardstick, factor_text(1), "yardstick", 1});
  return bar_plot(bars);
}

std::string captioned(std::string_view title, std::string_view about, const std::string& svg) {
  return svg.empty() ? "" : fmt::format("<figure><figcaption><b>{}</b> {}</figcaption>{}</figure>", title, about, svg);
}

}  // namespace

std::string charts_of(const Device& device) {
  return captioned("Map and unmap, by size.", "A line for each kind.", map_chart(device)) +
         captioned("Transfer to the device.", "Longer is faster.", transfer_chart(device, "write")) +
         captioned("Transfer to the host.", "Longer is faster.", transfer_chart(device, "read")) +
         captioned("Launch and wait,", "by the number of exec-info pointers.", launch_chart(device)) +
         captioned("Time of host reads.", "Shorter is faster.", ratio_chart(device, "host", "bulk_read", "malloc")) +
         captioned("Time of a pointer chase.", "Shorter is faster.",
                   ratio_chart(device, "chase", "hop", "on the host"));
}

}  // namespace svmcheck::costs
