// check.json. docs/check.md lists its keys.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "reports/check/formats.hpp"
#include "reports/check/wording.hpp"

namespace svmcheck::check {
namespace {

using Document = nlohmann::ordered_json;

constexpr int json_format = 1;

template <class List, class Convert>
Document array_of(const List& list, Convert convert) {
  Document array = Document::array();
  for (const auto& item : list) array.push_back(convert(item));
  return array;
}

Document frame_json(const Frame& frame) {
  return {{"function", frame.function},
          {"file", frame.file},
          {"line", frame.line},
          {"module", frame.module},
          {"address", fmt::format("{:#x}", frame.address)}};
}

Document finding_json(const Report& report, const Finding& finding) {
  return {{"check", finding.check->id},
          {"severity", severity_word(finding)},
          {"title", finding.check->title},
          {"what", finding.what},
          {"call", finding.call},
          {"kernel", finding.kernel},
          {"allocation", finding.allocation},
          {"times", finding.times},
          {"processes", array_of(finding.processes, [&](std::size_t place) { return report.processes[place].id; })},
          {"stack", array_of(finding.stack, frame_json)},
          {"made", array_of(finding.made, frame_json)},
          {"other", finding.other},
          {"other_stack", array_of(finding.other_stack, frame_json)},
          {"rule", finding.check->rule},
          {"link", finding.check->link},
          {"fix", finding.check->fix},
          {"suppression", finding.suppression},
          {"suppressed_by", finding.suppressed_by}};
}

Document process_json(const Process& process) {
  return {{"id", process.id}, {"program", process.program}, {"called", process.called}};
}

Document suppression_json(const Suppression& line) {
  return {{"source", line.source}, {"text", line.text()}, {"findings", line.findings}};
}

}  // namespace

std::string json_of(const Report& report) {
  const auto of_finding = [&](const Finding& finding) { return finding_json(report, finding); };
  const auto of_reason = [](const auto& off) { return Document{{"checks", off.second}, {"reason", off.first}}; };
  const Document document{{"svmcheck_check", json_format},
                          {"svmcheck_version", svmcheck_version()},
                          {"date", report.date},
                          {"command", report.command},
                          {"perturb", report.perturbed},
                          {"exit_code", static_cast<int>(report.code())},
                          {"headline", headline(report)},
                          {"no_verdict", report.no_verdict},
                          {"notes", report.notes},
                          {"ending", report.ending},
                          {"seconds", report.seconds},
                          {"processes", array_of(report.processes, process_json)},
                          {"devices", report.devices},
                          {"uses", report.uses},
                          {"off", array_of(report.off, of_reason)},
                          {"findings", array_of(report.findings, of_finding)},
                          {"suppressed", array_of(report.suppressed, of_finding)},
                          {"suppressions", array_of(report.suppressions, suppression_json)}};
  return document.dump(1, ' ', false, Document::error_handler_t::replace) + "\n";
}

}  // namespace svmcheck::check
