#include "reports/html/columns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/text/text.hpp"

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

bool same_driver(const Column& a, const Column& b) {
  return a.family == b.family && a.device->title() == b.device->title();
}

void join_measurements(std::vector<Column>& columns) {
  std::set<const Device*> joined;
  for (const Column& costs : columns) {
    if (!is_measure_only(*costs.run)) continue;
    for (Column& column : columns) {
      if (column.device->results.empty() || column.measured != nullptr || !same_driver(column, costs)) continue;
      column.measured = costs.measured;
      joined.insert(costs.device);
    }
  }
  std::erase_if(columns, [&](const Column& column) { return joined.contains(column.device); });
}

// Each run of a driver gets the shortest tag that tells it from the others.
void tag_runs(const std::vector<Column*>& runs) {
  constexpr std::size_t day = 10;
  constexpr std::size_t minute = 16;
  constexpr std::size_t second = 19;
  const auto tag = [](const Column& column, std::size_t precision) {
    std::string when = one_line(column.run->date.substr(0, precision));
    std::ranges::replace(when, 'T', ' ');
    const std::string label = one_line(column.run->label);
    return label + (label.empty() || when.empty() ? "" : ", ") + when;
  };
  for (std::size_t i = 0; i < runs.size(); ++i) {
    Column& column = *runs[i];
    const auto tells_apart = [&](std::size_t precision) {
      const std::string own = tag(column, precision);
      return runs.size() == 1 || (!own.empty() && std::ranges::count(runs, own, [&](const Column* other) {
                                                    return tag(*other, precision);
                                                  }) == 1);
    };
    constexpr std::array<std::size_t, 4> precisions{0, day, minute, second};
    const auto* const enough = std::ranges::find_if(precisions, tells_apart);
    const std::string start = tag(column, enough != precisions.end() ? *enough : day);
    column.tag =
        enough != precisions.end() ? start : fmt::format("{}{}run {}", start, start.empty() ? "" : ", ", i + 1);
  }
}

// The families that are a record over time, where a driver may go back to an older version: some version was run twice.
std::set<std::size_t> dated_families(const std::vector<Column>& columns) {
  std::set<std::pair<std::size_t, std::string>> versions;
  std::set<std::size_t> dated;
  for (const Column& column : columns) {
    if (!versions.emplace(column.family, column.device->title()).second) dated.insert(column.family);
  }
  for (const Column& column : columns) {
    if (column.run->date.empty()) dated.erase(column.family);
  }
  return dated;
}

}  // namespace

std::string Column::name() const { return device->driver_version + (tag.empty() ? "" : ", " + tag); }

std::vector<Column> columns_of(const std::vector<const Run*>& runs) {
  std::map<std::string, std::size_t> platforms;
  std::map<std::tuple<std::string, std::string, std::string, unsigned>, std::size_t> families;
  std::vector<Column> columns;
  for (const Run* run : runs) {
    for (const Device& device : run->devices) {
      platforms.emplace(device.platform, platforms.size());
      // CPU drivers rename their device from version to version; a GPU with another name is another GPU.
      const std::tuple family(device.platform, device.type, device.type == "cpu" ? "" : device.name, device.position);
      columns.push_back({.run = run,
                         .device = &device,
                         .family = families.emplace(family, families.size()).first->second,
                         .measured = device.measurements.empty() ? nullptr : &device,
                         .readings = readings_of(*run, device)});
    }
  }
  join_measurements(columns);
  const std::set<std::size_t> dated = dated_families(columns);
  const auto place = [&](const Column& column) {
    const std::string& version = column.device->driver_version;
    // What follows the number may be a commit's hash, which says less than the date does.
    const std::string number = version.substr(0, version.find_first_not_of("0123456789._"));
    return std::tuple(platforms[column.device->platform], column.family,
                      dated.contains(column.family) ? "" : sortable_version(number), column.run->date,
                      sortable_version(version));
  };
  std::stable_sort(columns.begin(), columns.end(),
                   [&](const Column& a, const Column& b) { return place(a) < place(b); });
  std::map<std::string, std::vector<Column*>> by_title;
  for (Column& column : columns) by_title[column.device->title()].push_back(&column);
  for (const auto& [title, same] : by_title) tag_runs(same);
  return columns;
}

std::optional<Upgrade> judge_upgrade(const Column& older, const Column& newer) {
  const std::string& was = older.device->library_digest;
  const std::string& is = newer.device->library_digest;
  const bool rebuilt = same_driver(older, newer) && !was.empty() && !is.empty() && was != is;
  if (older.family != newer.family || (older.device->driver_version == newer.device->driver_version && !rebuilt))
    return {};
  if (older.run->kind != "run" || newer.run->kind != "run") return {};
  const Baseline baseline = baseline_of(run_of_one(older), older.name());
  Upgrade upgrade{run_of_one(newer)};
  upgrade.verdict = judge(upgrade.run, &baseline, {.pairs = {"index:0=index:0"}});
  return upgrade;
}

}  // namespace svmcheck::html
