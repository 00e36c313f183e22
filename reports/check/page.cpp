// check.html: one file with no script, in the styles of the report.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/text/text.hpp"
#include "harness/text/units.hpp"
#include "reports/check/formats.hpp"
#include "reports/check/wording.hpp"
#include "reports/html/markup.hpp"

namespace svmcheck::check {
namespace {

using html::escaped;

std::string styles() {
  std::string sheet;
  for (const char* name : {"theme", "layout", "lists", "phone", "print"})
    sheet += html::embedded(fmt::format("html/styles/{}.css", name));
  return sheet.append(html::embedded("check/page.css"));
}

const char* tone_of(const Finding& finding) {
  return !finding.suppressed_by.empty() ? "none" : finding.is_error() ? "bad" : "mild";
}

std::string badge_of(const Finding& finding) {
  return fmt::format(R"(<span class="badge {}">{}</span>)", tone_of(finding), severity_word(finding));
}

std::string notices_html(const Report& report) {
  const ExitCode code = report.code();
  std::string text = fmt::format(R"(<p class="headline {}">{}</p>)",
                                 code == ExitCode::ok           ? "good"
                                 : code == ExitCode::regression ? "bad"
                                                                : "poor",
                                 headline(report));
  for (const std::string& reason : report.no_verdict)
    text += fmt::format(R"(<p class="notice urgent">{}</p>)", escaped(reason));
  for (const std::string& note : report.notes) text += fmt::format(R"(<p class="notice">{}</p>)", escaped(note));
  return text;
}

std::string run_html(const Report& report) {
  std::string text =
      fmt::format("{}. The program {} after {}{}.", report.date.substr(0, report.date.find('T')), report.ending,
                  duration_text(report.seconds), report.perturbed ? ", under --perturb" : "");
  const auto callers = std::ranges::count_if(report.processes, &Process::called);
  if (callers > 1) text += fmt::format(" {} processes called OpenCL.", callers);
  if (!report.devices.empty()) text += fmt::format(" On {}.", fmt::join(report.devices, "; "));
  return escaped(text);
}

std::string overview_html(const Report& report) {
  if (report.findings.size() < 2) return "";
  std::string rows;
  for (std::size_t i = 0; i < report.findings.size(); ++i) {
    const Finding& finding = report.findings[i];
    rows += fmt::format("<tr><td>{}</td><td>{} <small>{}</small></td><td>{}</td></tr>", badge_of(finding),
                        html::page_link(fmt::format("finding-{}", i + 1), escaped(finding.check->title)),
                        escaped(where_text(finding)), finding.times);
  }
  return fmt::format(R"(<table class="coverage"><tr><th>Severity</th><th>Finding</th><th>Times</th></tr>{}</table>)",
                     rows);
}

// The culprit's frame stands out, and plumbing is faint.
std::string stack_html(const Stack& frames, const Frame* culprit) {
  std::string text;
  for (const Frame& frame : frames) {
    const char* const tag = culprit != nullptr && frame.text() == culprit->text() ? "b"
                            : frame.is_plumbing()                                 ? "i"
                                                                                  : "span";
    text += fmt::format(R"({0}<{1} title="{2}">{3}</{1}>)", text.empty() ? "" : "\n", tag,
                        escaped(frame.file.empty() ? frame.module : frame.file), escaped(one_line(frame.text())));
  }
  return fmt::format(R"(<pre tabindex="0">{}</pre>)", text);
}

std::string finding_html(const Finding& finding, const std::string& id) {
  std::string facts;
  const auto add = [&](std::string_view term, const std::string& content) {
    if (!content.empty()) facts += fmt::format("<dt>{}</dt><dd>{}</dd>", escaped(term), content);
  };
  const Check& check = *finding.check;
  add("Memory", escaped(finding.allocation));
  add("Call", escaped(finding.call));
  add("Kernel", escaped(finding.kernel));
  for (const auto& [heading, frames] : stacks_of(finding)) add(heading, stack_html(*frames, finding.culprit()));
  add("Rule", fmt::format(R"({} <a href="{}">Specification</a>)", escaped(check.rule), escaped(check.link)));
  add("Fix", fmt::format(R"(<span class="fix">{}</span>)", escaped(check.fix)));
  if (finding.suppressed_by.empty())
    add("To suppress it", fmt::format(R"(<code class="copy">{}</code>)", escaped(finding.suppression)));
  add("Suppressed by", escaped(finding.suppressed_by));
  return fmt::format(
      R"(<article class="finding {}" id="{}"><h3>{} {} <small>{}</small></h3><p>{}</p><dl>{}</dl></article>)",
      tone_of(finding), id, badge_of(finding), escaped(check.title), times_text(finding), escaped(finding.what), facts);
}

std::string findings_html(const std::vector<Finding>& findings, std::string_view prefix) {
  std::string text;
  for (std::size_t i = 0; i < findings.size(); ++i)
    text += finding_html(findings[i], fmt::format("{}-{}", prefix, i + 1));
  return text;
}

std::string section(std::string_view id, std::string_view heading, const std::string& content) {
  return content.empty() ? "" : fmt::format(R"(<section id="{}"><h2>{}</h2>{}</section>)", id, heading, content);
}

std::string off_html(const Report& report) {
  std::string items;
  for (const auto& [reason, checks] : report.off) {
    items += fmt::format("<li><code>{}</code>: {}</li>", escaped(fmt::format("{}", fmt::join(checks, ", "))),
                         escaped(reason));
  }
  return items.empty() ? "" : fmt::format("<ul>{}</ul>", items);
}

std::string suppressions_html(const Report& report) {
  std::string items;
  for (const Suppression& line : report.suppressions) {
    items += fmt::format(R"(<li><span class="badge {}">{}</span> <code>{}</code> <small>{}</small></li>)",
                         line.findings > 0 ? "good" : "mild",
                         line.findings > 0 ? counted(line.findings, "finding") : "matched nothing",
                         escaped(line.text()), escaped(line.source));
  }
  if (items.empty()) return "";
  std::string list = fmt::format("<ul>{}</ul>", items);
  if (report.suppressed.empty()) return list;
  return fmt::format(R"({}<details class="part"><summary>{}</summary>{}</details>)", list,
                     counted(report.suppressed.size(), "suppressed finding"),
                     findings_html(report.suppressed, "suppressed"));
}

std::string profile_html(const Report& report) {
  if (!has_profile(report)) return "";
  return fmt::format(R"(<p>This runs the cases that concern the program. <code>--profile {}</code> does the same.</p>)"
                     R"(<pre class="copy">svmcheck run --uses {}</pre>)",
                     profile_name, escaped(shell_word(fmt::format("{}", fmt::join(report.uses, ",")))));
}

}  // namespace

std::string page_of(const Report& report) {
  return html::filled(html::embedded("check/page.html"),
                      {{"command", escaped(command_text(report))},
                       {"style", styles()},
                       {"notices", notices_html(report)},
                       {"run", run_html(report)},
                       {"overview", overview_html(report)},
                       {"findings", section("findings", "Findings", findings_html(report.findings, "finding"))},
                       {"off", section("off", "Checks that were off, for some or all memory", off_html(report))},
                       {"suppressions", section("suppressions", "Suppressions", suppressions_html(report))},
                       {"profile", section("profile", "Test a driver for this program", profile_html(report))},
                       {"version", escaped(svmcheck_version())}});
}

}  // namespace svmcheck::check
