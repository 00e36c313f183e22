// A test for each finding, and one for each check that has none.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/check/formats.hpp"
#include "reports/check/wording.hpp"
#include "reports/junit_parts.hpp"

namespace svmcheck::check {
namespace {

// A CI system keeps a test's history by its name, and the line that would suppress a finding outlasts most edits.
void add_findings(pugi::xml_node suite, const std::vector<Finding>& findings, std::map<std::string, unsigned>& names) {
  for (const Finding& finding : findings) {
    const unsigned times = ++names[finding.suppression];
    const pugi::xml_node test =
        junit::add_test(suite, fmt::format("check.{}", finding.check->id),
                        times == 1 ? finding.suppression : fmt::format("{} ({})", finding.suppression, times), 0);
    const bool stops = finding.is_error() && finding.suppressed_by.empty();
    const std::string excuse = finding.suppressed_by.empty() ? "warning" : "suppressed by " + finding.suppressed_by;
    junit::add_outcome(test, stops ? "failure" : "skipped", finding.check->id,
                       stops ? finding.what : fmt::format("{}: {}", excuse, finding.what),
                       fmt::format("{}\n{}", finding.check->title, finding_text(finding, SIZE_MAX)));
  }
}

void add_quiet_checks(pugi::xml_node suite, const Report& report) {
  std::set<const Check*> found;
  for (const std::vector<Finding>* findings : {&report.findings, &report.suppressed}) {
    for (const Finding& finding : *findings) found.insert(finding.check);
  }
  for (const Check& check : checker::protocol::checks) {
    if (found.contains(&check)) continue;
    std::vector<std::string> reasons;
    for (const auto& [reason, checks] : report.off) {
      if (checks.contains(std::string(check.id))) reasons.push_back(reason);
    }
    const pugi::xml_node test = junit::add_test(suite, fmt::format("check.{}", check.id), check.id, 0);
    if (!reasons.empty()) junit::add_outcome(test, "skipped", "", fmt::format("off: {}", fmt::join(reasons, " ")), "");
  }
}

}  // namespace

std::string junit_of(const Report& report) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("testsuites");
  junit::set(root, "name", "svmcheck check");
  const pugi::xml_node suite = root.append_child("testsuite");
  junit::set(suite, "name", command_text(report));
  std::map<std::string, unsigned> names;
  add_findings(suite, report.findings, names);
  add_findings(suite, report.suppressed, names);
  const pugi::xml_node whole = junit::add_test(suite, "check.program", "runs to its end", report.seconds);
  if (report.no_verdict.empty()) {
    add_quiet_checks(suite, report);
  } else {
    junit::add_outcome(whole, "error", "no verdict", fmt::format("{}", fmt::join(report.no_verdict, " ")), "");
  }
  return junit::finished(document);
}

}  // namespace svmcheck::check
