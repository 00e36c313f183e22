#include "reports/costs/brief.hpp"

#include <fmt/format.h>

#include "harness/measure/model/measurement.hpp"
#include "harness/measure/model/zero_copy.hpp"
#include "harness/text/units.hpp"

namespace svmcheck {
namespace {

std::vector<std::string> costs_of_kind(const Device& device, const std::string& kind, bool copied) {
  const auto figure = [&](const char* topic, const char* metric) -> const Figure* {
    const Measurement* measurement = find_measurement(device, fmt::format("{}.{}", topic, kind));
    const Figure* largest = measurement != nullptr ? largest_figure(*measurement, metric) : nullptr;
    return largest != nullptr && largest->median > 0 ? largest : nullptr;
  };
  const auto speed = [](const Figure* of) { return bandwidth_text(static_cast<double>(of->at) / of->median); };
  std::vector<std::string> lines;
  if (copied) {
    const Figure* write = figure("transfer", "write_pageable");
    const Figure* read = figure("transfer", "read_pageable");
    if (write != nullptr && read != nullptr)
      lines.push_back(fmt::format("copies: {} to the device, {} back", speed(write), speed(read)));
    return lines;
  }
  const Figure* map = figure("map", "map");
  const Figure* unmap = figure("map", "unmap");
  if (map != nullptr && unmap != nullptr) {
    const std::optional<ZeroCopy> zero_copy = zero_copy_of(device, *find_measurement(device, "map." + kind));
    lines.push_back(fmt::format("map and unmap of {}: {}{}", size_text(map->at),
                                duration_text(map->median + unmap->median),
                                zero_copy == ZeroCopy::yes  ? ", zero-copy"
                                : zero_copy == ZeroCopy::no ? ", with a copy"
                                                            : ""));
  }
  if (const Figure* touch = figure("map", "first_touch"))
    lines.push_back(
        fmt::format("first touch of {} after a kernel: {}", size_text(touch->at), duration_text(touch->median)));
  if (const Figure* read = figure("host", "bulk_read")) lines.push_back("host reads: " + speed(read));
  return lines;
}

}  // namespace

std::vector<std::string> costs_in_brief(const Device& device, const std::vector<std::string>& kinds, bool copied) {
  for (const std::string& kind : kinds) {
    if (std::vector<std::string> lines = costs_of_kind(device, kind, copied); !lines.empty()) return lines;
  }
  return {};
}

}  // namespace svmcheck
