// What a person reads in a terminal or a CI log once the program has ended.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/text/text.hpp"
#include "reports/check/formats.hpp"
#include "reports/check/wording.hpp"

namespace svmcheck::check {
namespace {

constexpr std::size_t most_frames_shown = 8;
constexpr std::size_t most_errors_in_full = 10;
constexpr std::size_t most_lines = 20;

// The first lines of a list, under its heading.
std::string listing(std::string_view heading, const std::vector<std::string>& lines) {
  if (lines.empty()) return "";
  std::string text = fmt::format("{}:\n", heading);
  for (std::size_t i = 0; i < std::min(lines.size(), most_lines); ++i) text += fmt::format("  {}\n", lines[i]);
  if (lines.size() > most_lines) text += fmt::format("  and {} more, in the report\n", lines.size() - most_lines);
  return text + "\n";
}

std::string label_of(const Finding& finding, const Palette& palette) {
  return fmt::format("{} {}", finding.is_error() ? palette.bad("error") : palette.doubtful("warning"),
                     finding.check->id);
}

// The first finding of each check is given in full, and so are the first errors. The others get a line.
std::string findings_part(const Report& report, const Palette& palette) {
  std::string text;
  std::vector<std::string> brief;
  std::set<const Check*> seen;
  for (std::size_t i = 0; i < report.findings.size(); ++i) {
    const Finding& finding = report.findings[i];
    const std::string times = finding.times > 1 ? ", " + times_text(finding) : "";
    if (seen.insert(finding.check).second || (finding.is_error() && i < most_errors_in_full)) {
      text += fmt::format("{}: {}{}\n{}\n", label_of(finding, palette), finding.check->title, times,
                          finding_text(finding, most_frames_shown));
    } else {
      brief.push_back(
          fmt::format("{} {}{}: {}", label_of(finding, palette), where_text(finding), times, one_line(finding.what)));
    }
  }
  return text + listing("More of the same checks", brief);
}

std::string suppressions_part(const Report& report) {
  std::vector<std::string> used;
  std::vector<std::string> idle;
  for (const Suppression& line : report.suppressions) {
    const std::string text = one_line(fmt::format("{}: {}", line.source, line.text()));
    if (line.findings > 0) used.push_back(fmt::format("{} ({})", text, counted(line.findings, "finding")));
    if (line.findings == 0) idle.push_back(text);
  }
  return listing("Suppressed", used) + listing("Suppressions that matched nothing", idle);
}

std::string off_part(const Report& report) {
  std::vector<std::string> lines;
  lines.reserve(report.off.size());
  for (const auto& [reason, checks] : report.off)
    lines.push_back(one_line(fmt::format("{}: {}", fmt::join(checks, ", "), reason)));
  return listing("Checks that were off, for some or all memory", lines);
}

}  // namespace

std::string terminal_summary(const Report& report, const Palette& palette) {
  std::string text =
      fmt::format("\nsvmcheck check{}: {}\n", report.perturbed ? " --perturb" : "", command_text(report));
  for (const std::string& device : report.devices) text += fmt::format("  on {}\n", one_line(device));
  text += "\n" + findings_part(report, palette) + suppressions_part(report) + off_part(report);
  text += (report.code() == ExitCode::ok ? palette.good(headline(report)) : palette.bad(headline(report))) + "\n";
  for (const std::vector<std::string>* lines : {&report.no_verdict, &report.notes}) {
    for (const std::string& line : *lines) text += fmt::format("  {}\n", continued(line));
  }
  return text;
}

}  // namespace svmcheck::check
