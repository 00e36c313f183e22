#include "harness/check/suppressions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/text/text.hpp"

namespace svmcheck::check {
namespace {

// All that a condition may call a frame, in lower case.
void add_names(const Frame& frame, std::set<std::string>& names) {
  const auto add_with_tails = [&](const std::string& name, std::string_view separator) {
    const std::string lower = lower_case(one_line(name));
    for (std::size_t at = 0; at < lower.size(); at += separator.size()) {
      names.insert(lower.substr(at));
      if ((at = lower.find(separator, at)) == std::string::npos) break;
    }
  };
  add_with_tails(frame.function, "::");
  add_with_tails(frame.file, "/");
  if (!frame.file.empty()) add_with_tails(fmt::format("{}:{}", frame.file, frame.line), "/");
  add_with_tails(frame.module, "/");
  add_with_tails(fmt::format("{}+{:#x}", frame.module, frame.address), "/");
  if (const std::size_t version = frame.module.rfind(".so."); version != std::string::npos)
    add_with_tails(frame.module.substr(0, version + 3), "/");
}

class Names {
 public:
  explicit Names(const Finding& finding) {
    if (const Frame* culprit = finding.culprit()) add_names(*culprit, by_key_["at"]);
    for (const Stack* stack : {&finding.stack, &finding.made, &finding.other_stack}) {
      for (const Frame& frame : *stack) add_names(frame, by_key_["in"]);
    }
    if (!finding.kernel.empty()) by_key_["kernel"].insert(lower_case(one_line(finding.kernel)));
  }

  bool meet(const Suppression::Condition& condition) {
    const std::set<std::string>& names = by_key_[condition.key];
    const std::string glob = lower_case(condition.glob);
    if (!has_wildcard(glob)) return names.contains(glob);
    return std::ranges::any_of(names, [&](const std::string& name) { return glob_matches(glob, name); });
  }

 private:
  std::map<std::string, std::set<std::string>> by_key_;
};

// A wildcard stands for each character that the reader would take for a separator, a quote or a comment.
std::string as_one_word(std::string_view name) {
  std::string word = one_line(name);
  for (char& c : word) c = std::string_view(" ,;|#\"'\\").find(c) == std::string_view::npos ? c : '?';
  return word;
}

// The source lines in a finding's stacks, in the order of the stacks.
std::vector<std::string> source_lines(const Finding& finding) {
  std::vector<std::string> lines;
  for (const Stack* stack : {&finding.stack, &finding.made, &finding.other_stack}) {
    for (const Frame& frame : *stack) {
      if (!frame.file.empty() && !frame.is_plumbing() && std::ranges::count(lines, frame.place()) == 0)
        lines.push_back(frame.place());
    }
  }
  return lines;
}

// Findings in one helper differ by its callers.
void add_callers(std::vector<Finding>& findings) {
  std::map<std::string, std::size_t> sharers;
  std::map<std::pair<std::string, std::string>, std::size_t> sharers_with_line;
  for (const Finding& finding : findings) {
    ++sharers[finding.suppression];
    for (const std::string& line : source_lines(finding)) ++sharers_with_line[{finding.suppression, line}];
  }
  for (Finding& finding : findings) {
    const std::vector<std::string> lines = source_lines(finding);
    const auto count_of = [&](const std::string& line) { return sharers_with_line[{finding.suppression, line}]; };
    const auto rarest = std::ranges::min_element(lines, {}, count_of);
    if (rarest != lines.end() && count_of(*rarest) < sharers[finding.suppression])
      finding.suppression += " in:" + as_one_word(*rarest);
  }
}

// A function's name outlasts edits, so the line number is added only where it tells two findings apart.
void suggest_lines(std::vector<Finding>& findings) {
  std::map<std::string, std::set<std::string>> places;
  for (Finding& finding : findings) {
    const Frame* const culprit = finding.culprit();
    finding.suppression = finding.check->id;
    if (!finding.kernel.empty()) finding.suppression += " kernel:" + as_one_word(finding.kernel);
    if (culprit == nullptr) continue;
    finding.suppression += " at:" + as_one_word(culprit->function.empty() ? culprit->place() : culprit->function);
    places[finding.suppression].insert(culprit->place());
  }
  for (Finding& finding : findings) {
    if (places[finding.suppression].size() > 1) finding.suppression += " at:" + as_one_word(finding.culprit()->place());
  }
  add_callers(findings);
}

}  // namespace

void suppress(Report& report, std::vector<Suppression> suppressions) {
  suggest_lines(report.findings);
  report.suppressions = std::move(suppressions);
  if (report.suppressions.empty()) return;
  std::vector<Finding> standing;
  for (Finding& finding : report.findings) {
    Names names(finding);
    const auto met = [&](const Suppression::Condition& condition) { return names.meet(condition); };
    for (Suppression& line : report.suppressions) {
      if (!glob_matches(line.check, finding.check->id) || !std::ranges::all_of(line.conditions, met)) continue;
      ++line.findings;
      if (finding.suppressed_by.empty()) finding.suppressed_by = line.source;
    }
    (finding.suppressed_by.empty() ? standing : report.suppressed).push_back(std::move(finding));
  }
  report.findings = std::move(standing);
}

}  // namespace svmcheck::check
