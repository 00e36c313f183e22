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
        fmt::format(R"(<th scope="colgroup" colspan="{0}" title="{1}">{1}</th>)", end - first, escaped(platform));
    for (; first != end; ++first) {
      versions += fmt::format(R"(<th scope="col" title="{}"><b>{}</b><small>{}</small></th>)",
                              escaped(first->device->title()), escaped(first->version), escaped(first->device->name));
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
  if (words.empty()) words.push_back("no");
  return fmt::format(R"(<td class="claims">OpenCL {}; {} SVM</td>)", escaped(device.opencl_version()),
                     fmt::join(words, ", "));
}

std::string verdict_cell(const PlainVerdict& verdict, std::size_t column, const std::string& kinds) {
  const std::string content = fmt::format(R"(<i aria-hidden="true">{}</i><b>{}</b> <small>{}</small>)", verdict.symbol,
                                          verdict.words, verdict.reason);
  if (verdict.breakdown.empty())
    return fmt::format(R"(<td><span class="verdict {}">{}</span></td>)", verdict.tone, content);
  return fmt::format(R"(<td><a class="verdict {}" title="{}" href="#view={}&amp;devices={}&amp;kind={}">{}</a></td>)",
                     verdict.tone, verdict.breakdown, verdict.has_failures ? "findings" : "matrix", column, kinds,
                     content);
}

std::string total_cell(const Outcomes& all, std::size_t column) {
  const Tally& tally = all.tally();
  std::vector<std::string> rest;
  if (tally.failures() > 0) rest.push_back(fmt::format("{} fail", tally.failures()));
  if (tally.of(Status::warn) > 0) rest.push_back(fmt::format("{} warn", tally.of(Status::warn)));
  if (tally.of(Status::notrun) > 0) rest.push_back(fmt::format("{} not run", tally.of(Status::notrun)));
  if (all.by_loader() > 0) rest.push_back(fmt::format("{} left to the loader", all.by_loader()));
  return fmt::format(
      R"(<td><a class="total" title="{}" href="#view=matrix&amp;devices={}"><b>{}</b> <small>{}</small></a></td>)",
      all.breakdown(), column,
      tally.tested() > 0 ? fmt::format("{}/{}", tally.of(Status::pass), tally.tested()) : "none tested",
      fmt::join(rest, ", "));
}

std::string kinds_in_url(std::span<const KindRow> rows) {
  std::vector<std::string> keys;
  for (const KindRow& row : rows) keys.push_back(url_value(kind_key(row.kind)));
  return fmt::format("{}", fmt::join(keys, ","));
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
                       [&](std::size_t i) { return verdict_cell(devices[i].of_kinds(rows), i, kinds_in_url(rows)); });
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
  const std::vector<Assessment> devices(columns.begin(), columns.end());
  const std::vector<KindRow>& svm = groups.front().rows;
  const std::string svm_and_kindless = fmt::format("{},{}", kinds_in_url(svm), kind_key(""));
  std::string rows = summary_row("answer", "Can I use SVM?", columns.size(), [&](std::size_t i) {
    return verdict_cell(devices[i].of_svm(svm), i, svm_and_kindless);
  });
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
