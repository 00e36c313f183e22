#include "reports/costs/section.hpp"

#include <fmt/format.h>

#include "harness/measure/model/measurement.hpp"
#include "harness/verdict/cost_gate.hpp"
#include "reports/costs/advice.hpp"
#include "reports/costs/charts.hpp"
#include "reports/costs/plots.hpp"
#include "reports/costs/tables.hpp"

namespace svmcheck {
namespace costs {

std::string_view embedded(std::string_view name);

namespace {

std::string table_html(const Table& table) {
  constexpr std::array tones{"", R"( class="free")", R"( class="copies")"};
  std::string html = fmt::format(R"(<div class="wide" tabindex="0"><table><caption><b>{}.</b> {}</caption><tr>)",
                                 table.title, table.about);
  for (const std::string& heading : table.headings) html += fmt::format(R"(<th scope="col">{}</th>)", escaped(heading));
  for (const std::vector<Cell>& row : table.rows) {
    html += fmt::format(R"(</tr><tr><th scope="row">{}</th>)", escaped(row.front().value));
    for (auto cell = row.begin() + 1; cell != row.end(); ++cell) {
      html += fmt::format("<td{}>{} <small>{}</small></td>", tones.at(static_cast<std::size_t>(cell->tone)),
                          escaped(cell->value), escaped(cell->detail));
    }
  }
  return html + "</tr></table></div>";
}

std::string list_html(std::string_view style, const std::vector<std::string>& items) {
  std::string html;
  for (const std::string& item : items) html += fmt::format("<li>{}</li>", escaped(item));
  return html.empty() ? "" : fmt::format(R"(<ul class="{}">{}</ul>)", style, html);
}

std::string changes_html(const Verdict& verdict, std::size_t device) {
  std::vector<std::string> lines;
  bool stops = false;
  for (const Change& change : verdict.changes) {
    if (change.device != device || !is_about_costs(change.kind) || change.kind == ChangeKind::failed_measurement)
      continue;
    lines.push_back(fmt::format("{}{}: {}", change.stops ? "STOP, " : "", name_of(change.kind), change.subject));
    stops = stops || change.stops;
  }
  if (lines.empty()) return "";
  return fmt::format("<details{}><summary>Changes against {} ({})</summary>{}</details>",
                     stops || lines.size() <= 5 ? " open" : "", escaped(verdict.baseline), lines.size(),
                     list_html("changed", lines));
}

std::string device_html(const Device& device, const std::string& changes) {
  std::vector<std::string> failures;
  for (const Measurement& measurement : device.measurements) {
    if (is_failure(measurement.status)) failures.push_back(failure_text(measurement));
  }
  std::string tables;
  for (const Table& table : tables_of(device)) tables += table_html(table);
  return fmt::format(
      R"(<article><h3>{}</h3>{}{}{}<div class="plots">{}</div><details><summary>All figures</summary><p>{}</p>{}</details></article>)",
      escaped(device.title()), list_html("copies", failures), list_html("advice", advice_for(device)), changes,
      charts_of(device), how_to_read, tables);
}

}  // namespace
}  // namespace costs

std::string costs_section(const std::vector<const Run*>& runs, const Verdict* verdict) {
  std::string devices;
  for (const Run* run : runs) {
    for (std::size_t i = 0; i < run->devices.size(); ++i) {
      if (run->devices[i].measurements.empty()) continue;
      devices += costs::device_html(run->devices[i], verdict != nullptr ? costs::changes_html(*verdict, i) : "");
    }
  }
  if (devices.empty()) return "";
  return fmt::format(R"(<section id="costs"><style>{}</style><h2>What memory costs</h2>{}</section>)",
                     costs::embedded("section.css"), devices);
}

}  // namespace svmcheck
