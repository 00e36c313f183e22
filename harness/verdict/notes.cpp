#include "harness/verdict/notes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "harness/results/process_cases.hpp"
#include "harness/text/text.hpp"
#include "harness/verdict/profile.hpp"
#include "harness/verdict/released_cases.hpp"

namespace svmcheck {
namespace {

std::vector<std::string> limits_of(const Run& run, const Baseline* baseline, const GateOptions& options) {
  std::vector<std::string> limits;
  if (run.selection.quick) limits.emplace_back("This was a quick run: it misses bugs that a whole run finds.");
  if (run.selection.is_partial() && run.selection.description() != " --quick")
    limits.push_back("This is a filtered run, judged on its selection only:" + run.selection.description());
  if (!options.classes.empty()) {
    std::string classes;
    for (const FaultClass fault_class : options.classes) classes += fmt::format("{}, ", name_of(fault_class));
    limits.push_back(fmt::format("The gate is limited to {}crashes and timeouts.", classes));
  }
  for (const Device& device : run.devices) {
    if (const Profile lacking = unclaimed(run.selection.uses, device); !lacking.empty())
      limits.push_back(
          fmt::format("{} does not claim {}, which --uses names.", device.title(), fmt::join(lacking, ", ")));
  }
  if (baseline == nullptr) return limits;
  if (const auto own = std::ranges::count_if(baseline->known_cases, is_own_case);
      own > 0 && run.selection.own_cases.folder.empty())
    limits.push_back(fmt::format("Not judged without --cases: {} of your own in the baseline.", counted(own, "case")));
  Selection old = baseline->selection;
  old.devices.clear();
  if (old.is_partial() && (old.arguments() != run.selection.arguments() || old.parts != run.selection.parts))
    limits.push_back("The baseline is filtered, and any failure outside it is new:" + old.description());
  if (baseline->bare) {
    limits.emplace_back(
        "The baseline is a bare list, so these cannot be judged: lost devices, capabilities and cases, a pass that "
        "became unsupported, and a failure that got worse where its line has no class.");
  } else if (!baseline->incomplete.empty() && !is_measure_only(run)) {
    limits.emplace_back("The old run is incomplete: any failure in a case that it lacks counts as new.");
  }
  return limits;
}

void note_other_layers(const Run& run, Verdict& verdict) {
  const auto under = [](const Device& device) { return device.layers.empty() ? "no layer" : device.layer_names(); };
  for (std::size_t i = 0; i < run.devices.size(); ++i) {
    const std::optional<Device>& earlier = verdict.earlier[i];
    if (!earlier || under(*earlier) == under(run.devices[i])) continue;
    verdict.notes.push_back(fmt::format("{} ran under {}, and the baseline under {}.", run.devices[i].title(),
                                        under(run.devices[i]), under(*earlier)));
  }
}

// A race in a driver stops the gate by chance: when it shows as flaky, or when a case of the same driver ends
// otherwise.
void note_how_to_learn_races(const Run& run, Verdict& verdict) {
  for (const Change& change : verdict.changes) {
    if (!change.stops || !change.device || !change.example || change.severity == Severity::none) continue;
    const Device& device = run.devices[*change.device];
    const std::optional<Device>& earlier = verdict.earlier[*change.device];
    const bool same_version = earlier && earlier->driver_version == device.driver_version;
    if (device.results[*change.example].status != Status::flaky && !same_version) continue;
    verdict.notes.emplace_back(
        "If the driver has not changed, a case is unstable on it. A baseline learns such cases from repeats on the "
        "accepted driver: 'svmcheck run --repeat 20 --out many', then 'svmcheck baseline many --out FILE'. It also "
        "takes several results, such as this run's: 'svmcheck baseline RESULTS1 RESULTS2 --out FILE'.");
    return;
  }
}

}  // namespace

void note_stale_entries(const Baseline& baseline, const BaselineEntries& entries, const Run& run,
                        std::span<const Device> devices, Verdict& verdict) {
  if (entries.all().empty() || !run.complete) return;
  std::set<std::size_t> used;
  std::set<std::size_t> borne_out;
  const auto weigh = [&](const Result& result, const BaselineEntry* entry) {
    if (entry == nullptr) return;
    used.insert(entry->line);
    const Status expected = entry->expected.status;
    // A case that was not tested says nothing of whether it still fails.
    const bool fixed = result.status == Status::pass || result.status == Status::warn;
    if (!fixed || !is_failure(expected) || expected == Status::flaky) borne_out.insert(entry->line);
  };
  for (const Device& device : devices) {
    for (const Result& result : device.results) weigh(result, entries.find(result.name));
    for (const Result& result : process::survivals(device)) weigh(result, entries.find(result.name));
  }
  for (const BaselineEntry& entry : entries.all()) {
    if (!run.selection.covers(entry.glob) || borne_out.contains(entry.line)) continue;
    verdict.notes.push_back(fmt::format("{}:{}: stale entry, {} {}", baseline.source, entry.line, entry.glob,
                                        used.contains(entry.line) ? "no longer fails" : "matches no case"));
  }
}

void add_notes(const Run& run, const Baseline* baseline, const GateOptions& options, Verdict& verdict) {
  const std::vector<std::string> others = std::exchange(verdict.notes, limits_of(run, baseline, options));
  if (baseline != nullptr) {
    if (baseline->version != first_release) note_other_layers(run, verdict);
    note_how_to_learn_races(run, verdict);
    const auto excuses_failure = [](const Change& change) {
      return change.kind == ChangeKind::new_case && change.severity != Severity::none && !change.stops;
    };
    if (std::ranges::any_of(verdict.changes, excuses_failure)) {
      verdict.notes.emplace_back(
          "Cases fail that the baseline's svmcheck did not have, so they are not judged. To gate them, run the "
          "accepted "
          "driver again and update the baseline.");
    }
  }
  verdict.notes.insert(verdict.notes.end(), others.begin(), others.end());
}

}  // namespace svmcheck
