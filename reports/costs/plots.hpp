// Small plots as inline SVG, coloured by classes that section.css defines.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace svmcheck::costs {

// For HTML and SVG, in text or in a quoted attribute.
std::string escaped(std::string_view text);

struct Line {
  std::string label;  // At its end; of lines that share one, only the first shows it.
  std::string hint;
  std::string_view style;
  std::vector<std::pair<double, double>> points;  // A count, and seconds; both above 0.
};

// Both axes are logarithmic. Empty when there is nothing to draw.
std::string line_plot(const std::vector<Line>& lines, std::string (*name_count)(std::uint64_t));

struct Bar {
  std::string label;
  std::string text;
  std::string_view style;
  double value = 0;
  double low = 0;  // The ends of its whisker.
  double high = 0;
};

// Empty when there is no bar.
std::string bar_plot(const std::vector<Bar>& bars);

}  // namespace svmcheck::costs
