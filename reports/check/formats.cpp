#include "reports/check/formats.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/text/text.hpp"
#include "reports/check/wording.hpp"

namespace svmcheck::check {
namespace {

constexpr std::string_view written_by = "# Written by svmcheck check";

std::string profile_of(const Report& report) {
  if (!has_profile(report)) return "";
  std::string text = fmt::format("{}, for --profile: what this run used.\n# {}\n", written_by, command_text(report));
  if (!report.no_verdict.empty()) text += "# The run did not end well, so words may be missing.\n";
  return text + fmt::format("{}\n", fmt::join(report.uses, "\n"));
}

std::string suppressions_of(const Report& report) {
  std::string text;
  std::set<std::string> seen;
  for (const std::vector<Finding>* findings : {&report.findings, &report.suppressed}) {
    for (const Finding& finding : *findings) {
      if (seen.insert(finding.suppression).second)
        text += fmt::format("{}  # {}\n", finding.suppression, one_line(finding.what));
    }
  }
  if (text.empty()) return "";
  return fmt::format("{}: a line for each finding. Copy those that you accept to a file for --suppress.\n{}",
                     written_by, text);
}

}  // namespace

const std::vector<Format>& formats() {
  static const std::vector<Format> all{{page_name, "<title>svmcheck check", page_of},
                                       {"check.json", "\"svmcheck_check\"", json_of},
                                       {"check.xml", "<testsuites name=\"svmcheck check\"", junit_of},
                                       {profile_name, written_by, profile_of},
                                       {suppressions_name, written_by, suppressions_of}};
  return all;
}

}  // namespace svmcheck::check
