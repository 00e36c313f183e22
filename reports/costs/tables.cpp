#include "reports/costs/tables.hpp"

#include <fmt/format.h>

#include "harness/measure/model/measurement.hpp"
#include "harness/measure/model/zero_copy.hpp"
#include "harness/text/text.hpp"
#include "harness/text/units.hpp"

namespace svmcheck::costs {
namespace {

enum class Shown { time, time_and_ratio, bandwidth };

struct Column {
  const char* heading;  // With a place for the size.
  const char* metric;
  Shown shown = Shown::time_and_ratio;
  decltype(&largest_figure) pick = largest_figure;
};

Cell figure_cell(const Figure& figure, Shown shown) {
  Cell cell{shown == Shown::bandwidth ? bandwidth_text(static_cast<double>(figure.at) / figure.median)
                                      : duration_text(figure.median),
            fmt::format("±{:.0f}%", 50 * (figure.high - figure.low) / figure.median)};
  if (shown != Shown::time && figure.yardstick > 0) cell.detail += " " + factor_text(figure.median / figure.yardstick);
  return cell;
}

Cell zero_copy_cell(std::optional<ZeroCopy> verdict) {
  if (!verdict) return {"no map"};
  constexpr std::array tones{Cell::Tone::bad, Cell::Tone::good, Cell::Tone::plain};
  return {std::string(name_of(*verdict)), "", tones.at(static_cast<std::size_t>(*verdict))};
}

Table topic_table(const Device& device, std::string_view topic, Table table, const std::vector<Column>& columns) {
  const bool of_maps = topic == "map" || topic == "alignment";
  table.headings = {topic == "alignment" ? "aligned to" : "kind"};
  if (of_maps) table.headings.emplace_back("zero-copy");
  const std::size_t first_figure = table.headings.size();
  table.headings.resize(first_figure + columns.size());
  for (const Measurement& measurement : device.measurements) {
    if (suite_of(measurement.name) != topic || measurement.status == Status::unsupported) continue;
    const std::string name = measurement.name.substr(measurement.name.rfind('.') + 1);
    std::vector<Cell>& row = table.rows.emplace_back(1, Cell{one_line(name) + (topic == "alignment" ? " B" : "")});
    if (measurement.status != Status::pass) {
      row.push_back({is_failure(measurement.status) ? "withheld" : "not run", "", Cell::Tone::bad});
      row.resize(table.headings.size());
      continue;
    }
    if (of_maps) row.push_back(zero_copy_cell(zero_copy_of(device, measurement)));
    for (const Column& column : columns) {
      const Figure* figure = column.pick(measurement, column.metric);
      if (figure != nullptr)
        table.headings[row.size()] =
            fmt::format(fmt::runtime(column.heading), size_text(figure->at), counted(figure->at, "pointer"));
      row.push_back(figure != nullptr ? figure_cell(*figure, column.shown) : Cell{});
    }
  }
  return table;
}

}  // namespace

std::vector<Table> tables_of(const Device& device) {
  const Column small_map{"map {}", "map", Shown::time, smallest_figure};
  const Column small_unmap{"unmap {}", "unmap", Shown::time, smallest_figure};
  const Column large_map{"map {}", "map"};
  const Column large_unmap{"unmap {}", "unmap"};
  std::vector<Table> tables{
      topic_table(device, "map", {"Maps after a kernel", "× is the time against a memcpy."},
                  {small_map, small_unmap, large_map, large_unmap, {"first touch {}", "first_touch"}}),
      topic_table(device, "alignment", {"USE_HOST_PTR by alignment", "× is the time against a memcpy."},
                  {large_map, large_unmap}),
      topic_table(
          device, "host", {"Host access", "× is the time against malloc memory."},
          {{"hot read {}", "hot_read"}, {"hot write {}", "hot_write"}, {"read {}", "bulk_read"}, {"fill {}", "fill"}}),
      topic_table(device, "transfer", {"Transfers", "× is the time against a memcpy."},
                  {{"to device, pageable", "write_pageable", Shown::bandwidth},
                   {"to device, pinned", "write_pinned", Shown::bandwidth},
                   {"to host, pageable", "read_pageable", Shown::bandwidth},
                   {"to host, pinned", "read_pinned", Shown::bandwidth}}),
      topic_table(device, "chase", {"Pointer chase in a kernel", "× is the time against the host's chase."},
                  {{"hop within {}", "hop"}}),
      topic_table(device, "launch", {"Launch and wait", "By the number of exec-info pointers."},
                  {{"{1}", "launch", Shown::time, smallest_figure}, {"{1}", "launch", Shown::time}})};
  std::erase_if(tables, [](const Table& table) { return table.rows.empty(); });
  return tables;
}

}  // namespace svmcheck::costs
