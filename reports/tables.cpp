// Markdown for job summaries, and CSV.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>

#include "harness/text/text.hpp"
#include "reports/cause_list.hpp"
#include "reports/findings.hpp"
#include "reports/formats.hpp"
#include "reports/porting.hpp"

namespace svmcheck {
namespace {

constexpr std::size_t most_markdown_lines = 100;  // GitHub takes 1 MiB of summary.

std::string markdown_text(std::string_view text) {
  std::string escaped;
  const std::string line = one_line(text);
  const auto in_word = [&](std::size_t at) { return at < line.size() && std::isalnum(line[at] & 0xff) != 0; };
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (c == '<' || c == '>' || c == '&') {
      escaped += c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;";
      continue;
    }
    // An underscore inside a word is no markup, and a case's name stays fit for grep.
    const bool harmless = c == '_' && i > 0 && in_word(i - 1) && in_word(i + 1);
    if (!harmless && std::string_view("\\`*_[]|~#!$").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string markdown_change(const Run& run, const ListedChange& item) {
  const Change& change = item.change;
  std::string text = change.device && run.devices.size() > 1 ? fmt::format("- Device {}: ", *change.device) : "- ";
  if (item.cause.title.empty()) return text + markdown_text(item.detail) + "\n";
  text += fmt::format("**{}**\n  - {}\n", markdown_text(item.cause.title), markdown_text(item.detail));
  const Result* const failure = change.stops ? item.failure(run) : nullptr;
  if (failure != nullptr)
    text += fmt::format("  - {}: {}\n", markdown_text(failure->name), markdown_text(failure->message.substr(0, 400)));
  if (!item.cause.workaround.empty()) text += "  - Avoid it: " + markdown_text(item.cause.workaround) + "\n";
  const std::string next = failure != nullptr ? repro_command(run, run.devices[*change.device], *failure) : "";
  return next.empty() || item.invalid_calls ? text : text + "  - As a C file: " + markdown_text(next) + "\n";
}

std::string markdown_changes(const Run& run, const std::vector<ListedChange>& listed, const ListSection& section) {
  std::string valid;
  std::string invalid;
  std::size_t invalid_count = 0;
  for (const ListedChange& item : listed) {
    if (!section.holds(item.change)) continue;
    if (!item.invalid_calls) valid += markdown_change(run, item);
    if (item.invalid_calls && ++invalid_count <= most_markdown_lines) invalid += markdown_change(run, item);
  }
  if (invalid_count > most_markdown_lines)
    invalid += fmt::format("- and {} more\n", invalid_count - most_markdown_lines);
  if (!invalid.empty()) valid += (valid.empty() ? "Invalid calls:\n\n" : "\nInvalid calls:\n\n") + invalid;
  return valid.empty() || section.heading.empty() ? valid : fmt::format("\n### {}\n\n{}", section.heading, valid);
}

std::string markdown_head(const Run& run, std::string_view corner) {
  std::string titles = fmt::format("\n| {} |", corner);
  std::string rule = "\n|---|";
  for (std::size_t i = 0; i < run.devices.size(); ++i) {
    titles += fmt::format(" {}: {} |", i, markdown_text(run.devices[i].title()));
    rule += "---|";
  }
  return titles + rule + "\n";
}

std::string markdown_porting(const Run& run) {
  std::vector<std::string> rows;
  for (const Device& device : run.devices) {
    const std::vector<PortingRow> table = porting_table(device);
    rows.resize(table.size());
    for (std::size_t i = 0; i < table.size(); ++i) {
      if (rows[i].empty()) rows[i] = fmt::format("| {} |", table[i].cuda);
      rows[i] += fmt::format(" {}{} |", table[i].state, table[i].way.empty() ? "" : ": " + markdown_text(table[i].way));
    }
  }
  return markdown_head(run, "porting from CUDA") + fmt::format("{}\n", fmt::join(rows, "\n"));
}

std::string csv_field(std::string_view text) {
  std::string field = printable(text);
  // A spreadsheet would run it as a formula.
  if (field.find_first_of("=+-@\t") == 0) field.insert(0, "'");
  if (field.find_first_of(",;\"\n") == std::string::npos) return field;
  std::string quoted = "\"";
  for (const char c : field) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + "\"";
}

}  // namespace

std::string markdown_report(const Run& run, const Verdict& verdict) {
  const std::vector<ListedChange> listed = list_by_cause(run, verdict);
  std::string text = fmt::format("## svmcheck: {}\n\n", markdown_text(headline_of(verdict, listed)));
  for (const ListSection& section : list_sections) text += markdown_changes(run, listed, section);
  for (const auto* notes : {&verdict.no_verdict, &run.notes, &verdict.notes}) {
    for (std::size_t i = 0; i < std::min(notes->size(), most_markdown_lines); ++i)
      text += "\nNote: " + markdown_text((*notes)[i]) + "\n";
  }
  if (const std::string summary = summarise_failures(run, verdict); !summary.empty()) text += "\n" + summary + "\n";
  const auto matrix = suite_matrix(run);
  if (matrix.empty()) return text;
  text += markdown_head(run, "passed/tested");
  for (const auto& [suite, tallies] : matrix) {
    text += fmt::format("| {} |", markdown_text(suite));
    for (const Tally& tally : tallies)
      text += fmt::format(tally.failures() > 0 ? fmt::runtime(" **{}** |") : fmt::runtime(" {} |"), pass_rate(tally));
    text += "\n";
  }
  return matrix.contains("managed") ? text + markdown_porting(run) : text;
}

std::string csv_report(const Run& run) {
  std::string text = "device,platform,driver_version,case,status,class,requirement,kind,call,message\r\n";
  for (const Device& device : run.devices) {
    const std::string identity =
        fmt::format("{},{},{}", csv_field(device.name), csv_field(device.platform), csv_field(device.driver_version));
    for (const Result& result : device.results) {
      text += fmt::format("{},{},{},{},{},{},{},{}\r\n", identity, csv_field(result.name), name_of(result.status),
                          name_of(result.fault_class), csv_field(result.requirement), csv_field(result.kind),
                          csv_field(result.call), csv_field(result.message));
    }
  }
  return text;
}

}  // namespace svmcheck
