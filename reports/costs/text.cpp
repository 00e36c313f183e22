#include "reports/costs/text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/text/text.hpp"
#include "reports/costs/advice.hpp"
#include "reports/costs/tables.hpp"

namespace svmcheck {
namespace {

std::size_t characters_in(std::string_view utf8) {
  return std::count_if(utf8.begin(), utf8.end(), [](char byte) { return (byte & 0xc0) != 0x80; });
}

std::string cost_table_text(const costs::Table& table, const Palette& palette) {
  using Tone = costs::Cell::Tone;
  std::vector<std::vector<costs::Cell>> rows(1);
  for (const std::string& heading : table.headings) rows[0].push_back({heading});
  rows.insert(rows.end(), table.rows.begin(), table.rows.end());
  const auto width_of = [](const costs::Cell& cell) {
    return characters_in(cell.value) + (cell.detail.empty() ? 0 : 1 + characters_in(cell.detail));
  };
  std::vector<std::size_t> widths(table.headings.size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text = fmt::format("\n{}. {}\n", table.title, palette.faint(table.about));
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const costs::Cell& cell = row[i];
      text += "  " + (cell.tone == Tone::good  ? palette.good(cell.value)
                      : cell.tone == Tone::bad ? palette.bad(cell.value)
                                               : cell.value);
      if (!cell.detail.empty()) text += " " + palette.faint(cell.detail);
      text += i + 1 < row.size() ? std::string(widths[i] - width_of(cell), ' ') : "\n";
    }
  }
  return text;
}

}  // namespace

std::string costs_text(const Run& run, const Palette& palette) {
  std::string text;
  for (const Device& device : run.devices) {
    const std::vector<costs::Table> tables = costs::tables_of(device);
    if (tables.empty()) continue;
    text += fmt::format("\n{}\n{}\n", device.title(), palette.faint(costs::how_to_read));
    for (const costs::Table& table : tables) text += cost_table_text(table, palette);
    const std::vector<std::string> advice = advice_for(device);
    if (!advice.empty()) text += "\nOn this device:\n";
    for (const std::string& point : advice) text += fmt::format("  - {}\n", one_line(point));
  }
  return text;
}

}  // namespace svmcheck
