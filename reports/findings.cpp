#include "reports/findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/text/text.hpp"

namespace svmcheck {

std::string explain_failure(const Run& run, const Device& device, const Result& result, std::string_view indent) {
  std::string text;
  const auto add = [&](std::string_view lines, std::string_view prefix = "") {
    for (const std::string& line : words_of(prefix.empty() ? continued(lines) : printable(lines), "\n"))
      text += fmt::format("{}{}{}\n", indent, prefix, line);
  };
  const Requirement& requirement = run.requirement_of(result);
  if (!requirement.text.empty()) add(fmt::format("{} ({})", requirement.text, requirement.section));
  add(result.message);
  if (const auto& bytes = result.bytes) {
    add(fmt::format("from byte {}:\nexpected  {}\ngot       {}", bytes->offset, bytes->expected, bytes->got), "  ");
  }
  add(result.output, "driver> ");
  add("Again: " + repeat_command(run, device, result));
  return text;
}

std::string summarise_failures(const Run& run, const Verdict& verdict) {
  std::map<std::string_view, std::size_t> by_kind;
  std::size_t failures = 0;
  std::size_t wrong_data = 0;
  for (const Device& device : run.devices) {
    for (const Result& result : device.results) {
      if (!is_failure(result.status)) continue;
      ++failures;
      ++by_kind[result.what_went_wrong()];
      if (result.severity() == Severity::wrong_data) ++wrong_data;
    }
  }
  if (failures == 0) return "";
  std::size_t known = 0;
  for (const std::set<std::string>& names : verdict.known_failures) known += names.size();
  std::vector<std::string> parts;
  parts.reserve(by_kind.size());
  for (const auto& [kind, count] : by_kind) parts.push_back(fmt::format("{} {}", count, kind));
  std::set<std::string> layers;
  for (const Device& device : run.devices) {
    if (!device.layers.empty()) layers.insert(device.layer_names());
  }
  return fmt::format(
      "{} did not go as the OpenCL specification says ({}){}. The report gives the rule, what happened and a command "
      "that repeats it.{} {}",
      counted(failures, "case"), fmt::join(parts, ", "), known > 0 ? fmt::format("; the baseline knows {}", known) : "",
      layers.empty()
          ? ""
          : fmt::format(" The calls went through layers, which may be the cause: {}.", fmt::join(layers, "; ")),
      wrong_data == 0 ? "None is wrong data." : fmt::format("WRONG DATA OR ORDER in {}.", counted(wrong_data, "case")));
}

std::map<std::string, std::vector<Tally>> suite_matrix(const Run& run) {
  std::map<std::string, std::vector<Tally>> matrix;
  for (std::size_t i = 0; i < run.devices.size(); ++i) {
    for (const Result& result : run.devices[i].results) {
      const std::string_view row = result.loader ? "the ICD loader" : suite_of(result.name);
      matrix.try_emplace(std::string(row), run.devices.size()).first->second[i].add(result.status);
    }
  }
  return matrix;
}

std::string pass_rate(const Tally& tally) {
  const std::size_t not_run = tally.of(Status::notrun);
  if (tally.tested() == 0) return not_run > 0 ? "not run" : tally.of(Status::unsupported) > 0 ? "unsupported" : "-";
  std::string rate = fmt::format("{}/{}", tally.of(Status::pass), tally.tested());
  if (tally.failures() > 0) {
    rate += " FAIL";
  } else if (tally.of(Status::warn) > 0) {
    rate += " warn";
  }
  return not_run > 0 ? rate + fmt::format(", {} not run", not_run) : rate;
}

}  // namespace svmcheck
