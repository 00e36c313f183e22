#include "cli/session.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "harness/os/machine.hpp"
#include "harness/results/process_cases.hpp"
#include "harness/run/discovery.hpp"
#include "harness/text/text.hpp"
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

bool find_devices(Run& run, const std::vector<std::string>& drivers, std::optional<double> timeout,
                  std::vector<Device>* died) {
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
  for (const Device& device : discovery.devices) {
    const auto is_it = [&](const Device& chosen) {
      return chosen.icd == device.icd && chosen.position == device.position;
    };
    if (std::ranges::none_of(run.devices, is_it)) run.unselected.push_back(device);
  }
  if (died != nullptr && drivers.empty() && run.selection.devices.empty()) *died = discovery.died;
  return !discovery.chosen_driver_failed;
}

void add_dead_drivers(Run& run, const std::vector<Device>& died) {
  for (const Device& device : died) process::add_death(run, run.devices.emplace_back(device), device.results.front());
}

void add_part(Run& run, Device& device, const Run& part) {
  run.worker_seconds += part.worker_seconds;
  run.driver_seconds += part.driver_seconds;
  for (const Result& result : part.devices.front().results) {
    if (process::is_case(result.name)) process::add_death(run, device, result);
  }
}

void conclude(const Run& run, const Verdict& verdict, const ResultsFolder& out) {
  const Palette palette(stdout);
  const std::string matrix = matrix_text(run, palette);
  say("\n" + failures_text(run, verdict, palette) + matrix + (matrix.empty() ? "" : "\n") +
      verdict_text(run, verdict, palette));
  out.write(run, verdict);
  say_report(out.path());
}

}  // namespace svmcheck
