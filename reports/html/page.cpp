// Puts the page together: its form, styles and scripts, the static summary, and the data.
#include <fmt/format.h>

#include <algorithm>

#include "harness/text/text.hpp"
#include "reports/costs/section.hpp"
#include "reports/formats.hpp"
#include "reports/html/data.hpp"
#include "reports/html/markup.hpp"
#include "reports/html/notices.hpp"
#include "reports/html/summary.hpp"

namespace svmcheck {
namespace html {

namespace {

std::string style_sheet() {
  std::string sheet;
  for (const char* name : {"theme", "layout", "grid", "summary", "matrix", "lists", "causes", "cell", "phone", "print"})
    sheet += embedded(fmt::format("html/styles/{}.css", name));
  return sheet;
}

// A page opened from disk cannot import, so the modules become one, each after those that it imports. Their top-level
// names must therefore differ.
void add_module(const std::string& name, std::set<std::string>& added, std::string& script) {
  if (!added.insert(name).second) return;
  std::string body;
  for (const std::string& line : words_of(embedded("html/scripts/" + name), "\n")) {
    if (line.starts_with("import ")) {
      const std::size_t start = line.rfind("'./") + 3;
      add_module(line.substr(start, line.rfind('\'') - start), added, script);
    } else {
      body.append(line).append("\n");
    }
  }
  script += body;
}

std::string page_script() {
  std::set<std::string> added;
  std::string script;
  add_module("main.js", added, script);
  return script;
}

std::string_view first_view(const std::vector<Column>& columns, const Verdict* verdict, bool has_costs) {
  const auto any = [&](auto test) { return std::any_of(columns.begin(), columns.end(), test); };
  const bool has_results = any([](const Column& column) { return !column.device->results.empty(); });
  if (has_costs && !has_results) return "costs";
  if (verdict != nullptr && !verdict->baseline.empty()) return "upgrade";
  // The few generated cases of another command say little of each memory kind.
  if (has_results && !any([](const Column& column) { return column.run->kind == "run"; })) return "matrix";
  if (!any([](const Column& column) { return !column.device->causes.empty(); })) return "summary";
  if (columns.size() == 1) return "causes";
  const bool one_device = !any([&](const Column& column) {
    return column.device->results.empty() || column.family != columns[0].family ||
           column.device->name != columns[0].device->name;
  });
  return one_device && any([](const Column& column) { return !column.tag.empty(); }) ? "timeline" : "summary";
}

std::string whole_page(const std::vector<const Run*>& runs, const Verdict* verdict, const std::string& costs) {
  const std::vector<Column> columns = columns_of(runs);
  const std::vector<KindGroup> groups = kind_groups(columns);
  const std::string subject = columns.size() == 1 ? columns[0].device->title() : counted(columns.size(), "device");
  return filled(embedded("html/page.html"), {{"subject", escaped(subject)},
                                             {"version", escaped(svmcheck_version())},
                                             {"style", style_sheet()},
                                             {"first_view", std::string(first_view(columns, verdict, !costs.empty()))},
                                             {"notices", notices(runs, columns, verdict)},
                                             {"summary", summary_table(columns, groups)},
                                             {"costs", costs},
                                             {"data", page_data(columns, groups, verdict)},
                                             {"script", page_script()}});
}

}  // namespace
}  // namespace html

std::string html_report(const std::vector<const Run*>& runs, const Verdict* verdict) {
  return html::whole_page(runs, verdict, costs_section(runs, verdict));
}

}  // namespace svmcheck
