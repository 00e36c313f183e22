#include "reports/html/columns.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace svmcheck::html {
namespace {

// Pads every number, so that 3.9 sorts before 3.10.
std::string sortable_version(std::string_view version) {
  constexpr std::string_view digits = "0123456789";
  std::string key;
  while (!version.empty()) {
    const std::size_t length = std::min(version.find_first_not_of(digits), version.size());
    key += length > 0 ? fmt::format("{:0>20}", version.substr(0, length)) : std::string(1, version.front());
    version.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return key;
}

Run run_of_one(const Column& column) {
  const Run& run = *column.run;
  Run alone{.complete = run.complete,
            .selection = run.selection,
            .requirements = run.requirements,
            .devices = {*column.device}};
  alone.selection.devices.clear();
  return alone;
}

}  // namespace

std::vector<Column> columns_of(const std::vector<const Run*>& runs) {
  std::map<std::string, std::size_t> platforms;
  std::map<std::tuple<std::string, std::string, std::string, unsigned>, std::size_t> families;
  std::map<std::string, unsigned> titles;
  std::vector<Column> columns;
  for (const Run* run : runs) {
    for (const Device& device : run->devices) {
      platforms.emplace(device.platform, platforms.size());
      // CPU drivers rename their device from version to version; a GPU with another name is another GPU.
      const std::tuple family(device.platform, device.type, device.type == "cpu" ? "" : device.name, device.position);
      const unsigned copy = ++titles[device.title()];
      columns.push_back({run, &device, families.emplace(family, families.size()).first->second,
                         copy > 1 ? fmt::format("{} ({})", device.driver_version, copy) : device.driver_version});
    }
  }
  const auto place = [&](const Column& column) {
    return std::tuple(platforms[column.device->platform], column.family,
                      sortable_version(column.device->driver_version));
  };
  std::stable_sort(columns.begin(), columns.end(),
                   [&](const Column& a, const Column& b) { return place(a) < place(b); });
  return columns;
}

std::optional<Verdict> judge_upgrade(const Column& older, const Column& newer) {
  if (older.family != newer.family || older.device->driver_version == newer.device->driver_version) return {};
  if (older.run->kind != "run" || newer.run->kind != "run") return {};
  const Baseline baseline = baseline_of(run_of_one(older), older.version);
  return judge(run_of_one(newer), &baseline, {.pairs = {"index:0=index:0"}});
}

}  // namespace svmcheck::html
