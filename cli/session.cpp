#include "cli/session.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "harness/os/machine.hpp"
#include "harness/run/discovery.hpp"
#include "harness/text/text.hpp"
#include "reports/formats.hpp"
#include "reports/terminal.hpp"

namespace svmcheck {

Catalog selected_cases(const Catalog& all, const Selection& selection) {
  const auto selects_any = [&](const Selection& some) {
    return std::any_of(all.cases.begin(), all.cases.end(),
                       [&](const CaseInfo& info) { return some.includes(info.name); });
  };
  for (const std::string& glob : selection.filters) {
    if (selects_any({.filters = {glob}, .large = selection.large})) continue;
    if (selects_any({.filters = {glob}, .large = true}))
      throw InputError(fmt::format("--filter {} matches only cases that need --large", shell_word(glob)));
    const bool is_prefix = selects_any({.filters = {glob + ".*"}, .large = true});
    throw InputError(fmt::format("--filter {} matches no case; {}", shell_word(glob),
                                 is_prefix ? "try " + shell_word(glob + ".*") : "see 'svmcheck list'"));
  }
  Selection unsharded = selection;
  unsharded.shard = {};
  if (!selects_any(unsharded)) throw InputError("--exclude leaves no case");
  Catalog selected{.requirements = all.requirements};
  std::copy_if(all.cases.begin(), all.cases.end(), std::back_inserter(selected.cases),
               [&](const CaseInfo& info) { return selection.includes(info.name); });
  return selected;
}

bool find_devices(Run& run, const std::vector<std::string>& drivers, std::optional<double> timeout) {
  // A malformed selector is an error even where there is no device to try it on.
  for (const std::string& selector : run.selection.devices) select_devices(selector, {});
  const Discovery discovery = discover(drivers, timeout ? std::max(30.0, 5 * *timeout) : 60);
  run.host = os::describe_host();
  run.notes = discovery.notes;
  if (discovery.devices.empty()) return false;
  try {
    run.devices = chosen_devices(discovery.devices, run.selection.devices);
  } catch (const NoDevice& none) {
    run.notes.emplace_back(none.what());
    return false;
  }
  return !discovery.chosen_driver_failed;
}

void conclude(const Run& run, const Verdict& verdict, const std::filesystem::path& out) {
  const Palette palette(stdout);
  const std::string matrix = matrix_text(run, palette);
  say("\n" + failures_text(run, verdict, palette) + matrix + (matrix.empty() ? "" : "\n") +
      verdict_text(run, verdict, palette));
  write_reports(out, run, verdict);
  say(fmt::format("Report: {}\n", one_line(std::filesystem::absolute(out / "report.html").string())));
}

}  // namespace svmcheck
