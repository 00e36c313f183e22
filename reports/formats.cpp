#include "reports/formats.hpp"

#include <nlohmann/json.hpp>

#include "harness/measure/model/zero_copy.hpp"
#include "harness/os/files.hpp"
#include "harness/results/json.hpp"
#include "harness/text/text.hpp"
#include "reports/costs/advice.hpp"
#include "reports/porting.hpp"

namespace svmcheck {
namespace {

// All the devices of several runs, for the formats that are one table.
Run side_by_side(const std::vector<Run>& runs) {
  Run all = runs.front();
  for (auto run = runs.begin() + 1; run != runs.end(); ++run) {
    all.complete = all.complete && run->complete;
    all.devices.insert(all.devices.end(), run->devices.begin(), run->devices.end());
    all.requirements.insert(run->requirements.begin(), run->requirements.end());
    all.notes.insert(all.notes.end(), run->notes.begin(), run->notes.end());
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

std::string report_for(const std::filesystem::path& file, const std::vector<Run>& runs) {
  const std::string extension = lower_case(file.extension().string());
  if (extension == ".html" || extension == ".htm") {
    std::vector<const Run*> each;
    each.reserve(runs.size());
    for (const Run& run : runs) each.push_back(&run);
    return html_report(each, nullptr);
  }
  const Run all = side_by_side(runs);
  if (extension == ".csv") return csv_report(all);
  if (extension == ".json") return results_json(all, derived_members);
  if (extension == ".xml") return junit_report(all, judge(all, nullptr, {}));
  if (extension == ".md" || extension == ".markdown") return markdown_report(all, judge(all, nullptr, {}));
  throw InputError(file.string() + ": the extension names no format; use .html, .md, .csv, .xml (JUnit) or .json");
}

void write_reports(const std::filesystem::path& folder, const Run& run, const Verdict& verdict, Keep keep) {
  os::AtomicFiles files;
  files.add(folder / "report.html", html_report({&run}, &verdict));
  files.add(folder / "junit.xml", junit_report(run, verdict));
  files.add(folder / "summary.md", markdown_report(run, verdict));
  if (keep == Keep::results_too) files.add(folder / "results.json", results_json(run, derived_members));
  files.commit();
}

}  // namespace svmcheck
