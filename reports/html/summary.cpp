#include "reports/html/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/text/text.hpp"
#include "reports/html/assessment.hpp"
#include "reports/html/markup.hpp"

namespace svmcheck::html {
namespace {

std::string summary_head(const std::vector<Column>& columns) {
  std::string platforms;
  std::string versions;
  for (auto first = columns.begin(); first != columns.end();) {
    const std::string& platform = first->device->platform;
    const auto end =
        std::find_if(first, columns.end(), [&](const Column& column) { return column.device->platform != platform; });
    platforms +=
        fmt::format(R"(<th scope="colgroup" colspan="{}"><span>{}</span></th>)", end - first, escaped(platform));
    for (; first != end; ++first) {
      const std::string tag = first->tag.empty() ? "" : fmt::format(R"(<b class="tag">{}</b>)", escaped(first->tag));
      versions += fmt::format(R"(<th scope="col" title="{}"><b>{}</b>{}<small>{}</small></th>)",
                              escaped(first->device->title()), escaped(first->device->driver_version), tag,
                              escaped(first->device->name));
    }
  }
  return fmt::format(R"(<thead><tr class="platforms"><td></td>{}</tr><tr><td></td>{}</tr></thead>)", platforms,
                     versions);
}

std::string claims_cell(const Device& device) {
  constexpr std::array<std::pair<const char*, const char*>, 4> svm_claims{
      {{"svm_coarse", "coarse"}, {"svm_fine", "fine"}, {"svm_atomics", "atomics"}, {"svm_system", "system"}}};
  const std::set<std::string> claimed = device.claims();
  std::vector<const char*> words;
  for (const auto& [claim, word] : svm_claims) {
    if (claimed.contains(claim)) words.push_back(word);
  }
  const bool only_arm = words.empty() && claimed.contains("arm_svm_coarse");
  for (const auto& [claim, word] : svm_claims) {
    if (only_arm && claimed.contains(std::string("arm_") + claim)) words.push_back(word);
  }
  if (words.empty()) words.push_back("no");
  return fmt::format(R"(<td class="claims">OpenCL {}; {} SVM{}</td>)", escaped(device.opencl_version()),
                     fmt::join(words, ", "), only_arm ? " (Arm)" : "");
}

std::string cause_html(const Cause& cause, std::size_t column) {
  std::string title = fmt::format(R"(<a href="#view=causes&amp;devices={0}&amp;cause={1}" title="{2}">{2}</a>)", column,
                                  url_value(cause.id), escaped(cause.title));
  if (cause.workaround.empty()) return title;
  return fmt::format(R"({0} <span class="workaround" title="{1}">{1}</span>)", title, escaped(cause.workaround));
}

std::string verdict_cell(const PlainVerdict& verdict, std::size_t column) {
  const Cause* cause = verdict.worst_cause;
  return fmt::format(
      R"(<td><div class="verdict {}"><i aria-hidden="true">{}</i><b>{}</b> <small>{}</small>{}</div></td>)",
      verdict.tone, verdict.symbol, verdict.words, fmt::join(verdict.reasons, "; "),
      cause != nullptr ? fmt::format(R"(<p>{}</p>)", cause_html(*cause, column)) : "");
}

// The worst causes of valid programs, on any kind of memory.
std::string avoid_cell(const Device& device, std::size_t column, std::size_t most) {
  std::string items;
  std::size_t count = 0;
  for (const Cause& cause : device.causes) {
    if (cause.valid_program && ++count <= most) items += fmt::format("<li>{}</li>", cause_html(cause, column));
  }
  if (count == 0) return "<td><small>Nothing found</small></td>";
  const std::string all = fmt::format("view=causes&devices={}&program=valid", column);
  return fmt::format("<td><ul>{}</ul>{}</td>", items,
                     count > most ? page_link(all, "All " + counted(count, "bug")) : "");
}

std::string total_cell(const Outcomes& all, std::size_t column) {
  const Tally& tally = all.tally();
  const auto link = [&](std::string_view filter, const std::string& text) {
    return count_link(fmt::format("devices={}&{}", column, filter), text);
  };
  std::vector<std::string> rest;
  const auto count = [&](std::size_t number, std::string_view filter, std::string_view words) {
    if (number > 0) rest.push_back(link(filter, fmt::format("{} {}", number, words)));
  };
  count(tally.failures(), "status=failing", "fail");
  count(tally.of(Status::warn), "status=warn", "warn");
  count(tally.of(Status::notrun), "status=notrun", "not run");
  count(all.of(Outcome::loader), "outcome=loader", "left to the loader");
  const std::string rate = fmt::format("{}/{}", tally.of(Status::pass), tally.tested());
  return fmt::format(R"(<td><div class="total"><b>{}</b> <small>{}</small></div></td>)",
                     tally.tested() > 0 ? link("status=tested", rate) : "none tested", fmt::join(rest, ", "));
}

template <class Cell>
std::string summary_row(std::string_view role, const std::string& heading, std::size_t columns, const Cell& cell) {
  std::string row = fmt::format(R"(<tr class="{}"><th scope="row">{}</th>)", role, heading);
  for (std::size_t i = 0; i < columns; ++i) row += cell(i);
  return row + "</tr>\n";
}

std::string group_rows(const KindGroup& group, const std::vector<Assessment>& devices) {
  const auto row_of = [&](std::string_view role, const std::string& heading, std::span<const KindRow> rows) {
    return summary_row(role, heading, devices.size(),
                       [&](std::size_t i) { return verdict_cell(devices[i].of_kinds(rows), i); });
  };
  const bool folded = !group.title.empty();
  std::string body = "<tbody>";
  // The style sheet shows the group's members while this is open, so that unfolding needs no script.
  if (folded) {
    body += row_of("group",
                   fmt::format("<details><summary>{} <small>{}</small></summary></details>", group.title,
                               counted(group.rows.size(), "kind")),
                   group.rows);
  }
  for (const KindRow& row : group.rows) body += row_of(folded ? "member" : "kind", escaped(row.title), {&row, 1});
  return body + "</tbody>";
}

}  // namespace

std::string summary_table(const std::vector<Column>& columns, const std::vector<KindGroup>& groups) {
  if (columns.empty()) return R"(<p class="empty">There is no device, so nothing was tested.</p>)";
  std::vector<Assessment> devices;
  devices.reserve(columns.size());
  for (const Column& column : columns) devices.emplace_back(column, devices.size());
  const std::size_t most_causes = columns.size() <= 2 ? 6 : 3;
  std::string rows = summary_row("avoid", "What to avoid", columns.size(),
                                 [&](std::size_t i) { return avoid_cell(*columns[i].device, i, most_causes); });
  rows += summary_row("answer", "Can I use SVM?", columns.size(),
                      [&](std::size_t i) { return verdict_cell(devices[i].of_svm(groups.front().rows), i); });
  rows += summary_row("claimed", "It claims", columns.size(),
                      [&](std::size_t i) { return claims_cell(*columns[i].device); });
  std::string table =
      fmt::format(R"(<div class="scroller"><table class="grid summary{}" style="--columns:{}">{}<tbody>{}</tbody>)",
                  columns.size() == 1 ? " single" : "", columns.size(), summary_head(columns), rows);
  for (const KindGroup& group : groups) table += group_rows(group, devices);
  return table + fmt::format("<tfoot>{}</tfoot></table></div>",
                             summary_row("totals", "Passed/tested, all cases", columns.size(),
                                         [&](std::size_t i) { return total_cell(devices[i].all(), i); }));
}

}  // namespace svmcheck::html
