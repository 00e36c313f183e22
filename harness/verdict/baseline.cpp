#include "harness/verdict/baseline.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/os/files.hpp"
#include "harness/results/causes.hpp"
#include "harness/results/json.hpp"
#include "harness/results/process_cases.hpp"
#include "harness/text/text.hpp"
#include "harness/verdict/released_cases.hpp"

namespace svmcheck {

Expectation Expectation::of(const Result& result) {
  Expectation expected{result.status};
  if (result.deviation() == Severity::fatal) {
    expected.fatal = result.status == Status::flaky || result.status == Status::warn;
  } else if (result.deviation() != Severity::none) {
    expected.fault_class = result.fault_class;
  }
  return expected;
}

Severity Expectation::allowed() const {
  if (fatal) return Severity::fatal;
  return severity_of(status == Status::warn && fault_class ? Status::fail : status,
                     fault_class.value_or(FaultClass::data));
}

bool BaselineDevice::never_started() const { return identity.platform == unloaded_platform; }

const BaselineEntry* BaselineEntries::add(BaselineEntry entry) {
  const auto [found, added] = by_text_.emplace(entry.glob, entries_.size());
  if (!added) return &entries_[found->second];
  if (has_wildcard(entry.glob)) globs_.push_back(entries_.size());
  if (globs_.size() > max_baseline_globs) {
    throw InputError(fmt::format("past the limit of {} globs", max_baseline_globs));
  }
  entries_.push_back(std::move(entry));
  return nullptr;
}

const BaselineEntry* BaselineEntries::find(const std::string& case_name) const {
  if (const auto own = by_text_.find(case_name); own != by_text_.end()) return &entries_[own->second];
  const auto literals = [](const BaselineEntry& entry) {
    return entry.glob.size() - std::count(entry.glob.begin(), entry.glob.end(), '*');
  };
  const BaselineEntry* best = nullptr;
  for (const std::size_t index : globs_) {
    const BaselineEntry& entry = entries_[index];
    if (glob_matches(entry.glob, case_name) && (best == nullptr || literals(entry) >= literals(*best))) best = &entry;
  }
  return best;
}

const BaselineEntry* Baseline::entry_for(const BaselineDevice* device, const std::string& case_name) const {
  const BaselineEntry* own = device != nullptr ? device->entries.find(case_name) : nullptr;
  return own != nullptr ? own : shared.find(case_name);
}

std::optional<Expectation> Baseline::expectation(const BaselineDevice* device, const std::string& case_name) const {
  const BaselineEntry* entry = entry_for(device, case_name);
  if (process::is_case(case_name) && !bare && entry == nullptr &&
      (device == nullptr || !device->cases.contains(case_name)))
    return version == first_release ? std::nullopt : std::optional(Expectation{});
  if (device == nullptr || device->cases.empty())
    return entry != nullptr ? entry->expected : Expectation{Status::notrun};
  const auto known = device->cases.find(case_name);
  if (known != device->cases.end()) {
    // A glob of failures may well span kinds of memory that the device never offered.
    const bool spanned = entry != nullptr && known->second.status == Status::unsupported && has_wildcard(entry->glob);
    return entry != nullptr && !spanned ? entry->expected : known->second;
  }
  // Only a complete run that asked for this case shows that its svmcheck did not have it. Devices that were merged or
  // updated apart may have been asked for less than the selection says.
  // A case of the user's own is never excused for being new: no upgrade of svmcheck has brought it.
  const bool is_new = !is_own_case(case_name) && incomplete.empty() && kind == "run" && selection.includes(case_name) &&
                      !known_cases.contains(case_name) && !(version == first_release && first_release_had(case_name));
  // Whoever wrote a glob did not mean cases that came later.
  if (entry != nullptr && !(is_new && has_wildcard(entry->glob))) return entry->expected;
  return is_new ? std::nullopt : std::optional(Expectation{Status::notrun});
}

std::optional<Expectation> Baseline::expectation(const BaselineDevice* device, const std::string& case_name,
                                                 const Run& run, const Device& now) const {
  if (const std::optional<Expectation> expected = expectation(device, case_name)) return expected;
  // A file of the first release cannot say that its driver died outside a case. That excuses only the same driver.
  const bool other_driver = device != nullptr && device->identity.driver_version != now.driver_version;
  const bool same_svmcheck = !catalog.empty() && catalog == run.catalog && version == run.version;
  const bool existed = process::is_case(case_name) ? other_driver : same_svmcheck;
  return existed ? std::optional(Expectation{Status::notrun}) : std::nullopt;
}

Baseline baseline_of(Run run, const std::string& source) {
  Baseline baseline{source, run.kind, run.version, run.subject, run.catalog, run.selection};
  if (!run.complete) baseline.incomplete = "the old run is incomplete";
  if (run.lost_results > 0 && run.version == svmcheck_version())
    baseline.incomplete = fmt::format("the old run's file has lost {}", counted(run.lost_results, "result"));
  if (std::ranges::all_of(run.devices, [](const Device& device) { return device.causes.empty(); })) find_causes(run);
  for (Device& device : run.devices) {
    BaselineDevice& expected = baseline.devices.emplace_back();
    std::vector<Result> results = std::exchange(device.results, {});
    expected.identity = device;
    expected.cases.reserve(results.size());
    for (Result& result : results) {
      const Expectation its = Expectation::of(result);
      baseline.known_cases.insert(result.name);
      expected.cases.emplace(std::move(result.name), its);
    }
    if (run.version != first_release) continue;
    // It kept a death outside a case only as a note.
    const bool died = std::ranges::any_of(
        run.notes, [&](const std::string& note) { return note.starts_with(device.title() + ": a worker "); });
    for (const CaseInfo& info : process::catalog().cases)
      expected.cases.emplace(info.name, died ? Expectation{.status = Status::flaky, .fatal = true} : Expectation{});
  }
  return baseline;
}

Baseline load_baseline(const std::filesystem::path& path) {
  const std::string source = results_file(path).string();
  std::string text = os::read_file(source);
  const std::string_view start = trimmed(std::string_view(text).substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0));
  if (start.starts_with('{') || start.starts_with('[') || (source.ends_with(".json") && !start.starts_with('#'))) {
    Run run = parse_results_file(text, source);
    std::string().swap(text);
    const std::string why = !run.complete && !run.notes.empty() ? ":\n" + run.notes.back() : "";
    Baseline baseline = baseline_of(std::move(run), source);
    baseline.incomplete += why;
    return baseline;
  }
  return parse_baseline(text, source);
}

}  // namespace svmcheck
