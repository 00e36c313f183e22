#include <fmt/format.h>

#include "harness/results/text.hpp"
#include "reports/findings.hpp"
#include "reports/formats.hpp"

namespace svmcheck {
namespace {

std::string html_text(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) escaped += c == '<' ? "&lt;" : c == '&' ? "&amp;" : std::string(1, c);
  return escaped;
}

}  // namespace

std::string html_report(const std::vector<const Run*>& runs, const Verdict* verdict) {
  std::string page = "<!doctype html><meta charset=utf-8><title>svmcheck</title>";
  if (verdict != nullptr) page += "<h1>" + html_text(verdict->headline()) + "</h1>";
  for (const Run* run : runs) {
    page += "<table><tr><th>passed/tested";
    for (const Device& device : run->devices) page += "<th>" + html_text(device.title());
    for (const auto& [suite, tallies] : suite_matrix(*run)) {
      page += "<tr><th>" + html_text(suite);
      for (const Tally& tally : tallies) page += "<td>" + pass_rate(tally);
    }
    page += "</table>";
  }
  return page;
}

}  // namespace svmcheck
