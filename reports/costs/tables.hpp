// A device's measurements as tables, which the terminal and the page both show.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck::costs {

struct Cell {
  enum class Tone { plain, good, bad };

  std::string value = "-";
  std::string detail;  // The spread, and the ratio to the yardstick.
  Tone tone = Tone::plain;
};

struct Table {
  std::string title;
  std::string about;
  std::vector<std::string> headings;
  std::vector<std::vector<Cell>> rows;  // Each begins with its name.
};

inline constexpr const char* how_to_read = "Each figure is a median, ± half the distance between its quartiles.";

// Leaves out what the device does not support, and tables that this empties.
std::vector<Table> tables_of(const Device& device);

}  // namespace svmcheck::costs
