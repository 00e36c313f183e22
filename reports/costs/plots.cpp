#include "reports/costs/plots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "harness/text/text.hpp"
#include "harness/text/units.hpp"

namespace svmcheck::costs {
namespace {

constexpr double plot_width = 360;
constexpr double text_height = 12;

struct LogAxis {
  double least;
  double most;
  double from;
  double to;

  double place(double value) const { return from + (to - from) * std::log(value / least) / std::log(most / least); }
};

std::string svg_text(double x, double y, std::string_view style, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" class="{}">{}</text>)", x, y + 3.5, style, escaped(text));
}

std::string svg_rule(double from, double to, double y, std::string_view style) {
  return fmt::format(R"(<path d="M{:.1f} {:.1f}H{:.1f}" class="{}"/>)", from, y, to, style);
}

std::string svg_frame(double height, const std::string& contents) {
  return fmt::format(R"(<svg viewBox="0 0 {} {:.0f}">{}</svg>)", plot_width, height, contents);
}

// Labels move down until they no longer cover each other.
std::string end_labels(const std::vector<Line>& lines, double x, const LogAxis& y) {
  std::set<std::string_view> named;
  std::multimap<double, const Line*> ends;
  for (const Line& line : lines) {
    if (!line.points.empty() && named.insert(line.label).second)
      ends.emplace(y.place(line.points.back().second), &line);
  }
  std::string svg;
  double free_from = 0;
  std::size_t left = ends.size();
  for (const auto& [end, line] : ends) {
    const double place = std::max(std::min(end, y.from - text_height * static_cast<double>(--left)), free_from);
    svg += svg_text(x, place, line->style, line->label);
    free_from = place + text_height;
  }
  return svg;
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : one_line(text)) {
    safe +=
        std::string_view("<>&\"'").find(c) == std::string_view::npos ? std::string(1, c) : fmt::format("&#{};", int{c});
  }
  return safe;
}

std::string line_plot(const std::vector<Line>& lines, std::string (*name_count)(std::uint64_t)) {
  std::set<double> counts;
  std::set<double> times;
  for (const Line& line : lines) {
    for (const auto& [count, seconds] : line.points) {
      counts.insert(count);
      times.insert(seconds);
    }
  }
  if (counts.size() < 2) return "";
  const int lowest = static_cast<int>(std::floor(std::log10(*times.begin())));
  const int highest = static_cast<int>(std::floor(std::log10(*times.rbegin()))) + 1;
  const LogAxis x{*counts.begin(), *counts.rbegin(), 48, plot_width - 92};
  const LogAxis y{std::pow(10.0, lowest), std::pow(10.0, highest), 166, 8};

  std::string svg;
  for (int decade = lowest; decade <= highest; ++decade) {
    const double seconds = std::pow(10.0, decade);
    svg += svg_rule(x.from, x.to, y.place(seconds), "rule") +
           svg_text(x.from - 6, y.place(seconds), "end", duration_text(seconds));
  }
  for (const double count : counts)
    svg += svg_text(x.place(count), y.from + text_height, "middle", name_count(static_cast<std::uint64_t>(count)));
  for (const Line& line : lines) {
    std::string points;
    for (const auto& [count, seconds] : line.points)
      points += fmt::format("{:.1f},{:.1f} ", x.place(count), y.place(seconds));
    svg += fmt::format(R"(<polyline points="{}" class="{}"><title>{}</title></polyline>)", points, line.style,
                       escaped(line.hint));
  }
  return svg_frame(y.from + 2 * text_height, svg + end_labels(lines, x.to + 6, y));
}

std::string bar_plot(const std::vector<Bar>& bars) {
  if (bars.empty()) return "";
  constexpr double left = 128;
  constexpr double room = plot_width - left - 56;
  constexpr double pitch = 18;
  double most = 0;
  for (const Bar& bar : bars) most = std::max(most, bar.value);
  const auto reach = [&](double value) { return left + room * std::min(value / most / 1.1, 1.0); };
  std::string svg;
  double y = pitch / 2;
  for (const Bar& bar : bars) {
    svg += svg_text(left - 6, y, "end", bar.label) +
           svg_rule(left, reach(bar.value), y, fmt::format("beam {}", bar.style)) +
           svg_rule(reach(bar.low), reach(bar.high), y, "whisker") +
           svg_text(reach(std::max(bar.value, bar.high)) + 4, y, "", bar.text);
    y += pitch;
  }
  return svg_frame(y - pitch / 2, svg);
}

}  // namespace svmcheck::costs
