#include "reports/formats.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/measure/model/zero_copy.hpp"
#include "harness/results/causes.hpp"
#include "harness/results/json.hpp"
#include "harness/results/merge.hpp"
#include "harness/text/text.hpp"
#include "reports/costs/advice.hpp"
#include "reports/porting.hpp"

namespace svmcheck {
namespace {

// The run that these are shards of, which lacks any that are missing. Empty when they are not shards of one run.
std::optional<Run> joined_shards(const std::vector<Run>& runs) {
  std::vector<NamedRun> parts;
  for (const Run& run : runs) {
    if (run.selection.shard.count == 1 || runs.size() == 1) return std::nullopt;
    parts.push_back({"", run});
  }
  try {
    return merge_runs(std::move(parts));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

// All the devices of several runs, for the formats that are one table.
Run side_by_side(const std::vector<Run>& runs) {
  if (std::optional<Run> whole = joined_shards(runs)) return std::move(*whole);
  Run all = runs.front();
  for (auto run = runs.begin() + 1; run != runs.end(); ++run) {
    add_totals(all, *run);
    all.devices.insert(all.devices.end(), run->devices.begin(), run->devices.end());
  }
  return all;
}

// One results file has one selection, so it cannot say what runs that were asked for other things have tested.
Run as_one_result(const std::vector<Run>& runs) {
  if (std::optional<Run> whole = joined_shards(runs)) return std::move(*whole);
  Run all = side_by_side(runs);
  const auto differs = [&](const Run& run) {
    return run.kind != all.kind || run.subject != all.subject || run.selection.parts != all.selection.parts ||
           run.selection.arguments() != all.selection.arguments();
  };
  if (std::ranges::any_of(runs, differs)) {
    all.complete = false;
    all.notes.emplace_back(
        "These are runs of different cases, side by side. 'svmcheck merge' makes one run of such parts.");
  }
  return all;
}

Json derived_members(const Device& device) {
  Json members{{"porting", Json::array()}};
  for (const PortingRow& row : porting_table(device)) {
    members["porting"].push_back({{"cuda", row.cuda},
                                  {"state", row.state},
                                  {"way", row.way},
                                  {"broken", row.broken},
                                  {"cautions", row.cautions}});
  }
  if (device.measurements.empty()) return members;
  const std::optional<std::uint64_t> alignment = zero_copy_alignment(device);
  members["advice"] = advice_for(device);
  members["zero_copy_alignment"] = alignment ? Json(*alignment) : Json();
  return members;
}

}  // namespace

std::string report_for(const std::filesystem::path& file, std::vector<Run> runs) {
  for (Run& run : runs) find_causes(run);
  const std::string extension = lower_case(file.extension().string());
  if (extension == ".html" || extension == ".htm") {
    std::vector<const Run*> each;
    each.reserve(runs.size());
    for (const Run& run : runs) each.push_back(&run);
    return html_report(each, nullptr);
  }
  if (extension == ".json") return results_report(as_one_result(runs));
  const Run all = side_by_side(runs);
  if (extension == ".csv") return csv_report(all);
  if (extension == ".xml") return junit_report(all, judge(all, nullptr, {}));
  if (extension == ".md" || extension == ".markdown") return markdown_report(all, judge(all, nullptr, {}));
  throw InputError(file.string() + ": the extension names no format; use .html, .md, .csv, .xml (JUnit) or .json");
}

std::string results_report(const Run& run) { return results_json(run, derived_members); }

}  // namespace svmcheck
