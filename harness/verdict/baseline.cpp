#include "harness/verdict/baseline.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/os/files.hpp"
#include "harness/results/json.hpp"
#include "harness/text/text.hpp"

namespace svmcheck {

Expectation Expectation::of(const Result& result) {
  Expectation expected{result.status};
  if (result.status == Status::flaky && result.severity() == Severity::fatal) {
    expected.fatal = true;
  } else if (result.status == Status::fail || result.status == Status::flaky) {
    expected.fault_class = result.fault_class;
  }
  return expected;
}

Severity Expectation::allowed() const {
  return fatal ? Severity::fatal : severity_of(status, fault_class.value_or(FaultClass::data));
}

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
  if (device == nullptr || device->cases.empty())
    return entry != nullptr ? entry->expected : Expectation{Status::notrun};
  const auto known = device->cases.find(case_name);
  if (known != device->cases.end()) {
    // A glob of failures may well span kinds of memory that the device never offered.
    const bool spanned = entry != nullptr && known->second.status == Status::unsupported && has_wildcard(entry->glob);
    return entry != nullptr && !spanned ? entry->expected : known->second;
  }
  if (entry != nullptr) return entry->expected;
  // Only a complete run that asked for this case shows that its svmcheck did not have it. Devices that were merged or
  // updated apart may have been asked for less than the selection says.
  if (complete && conformance && selection.includes(case_name) && !known_cases.contains(case_name)) return std::nullopt;
  return Expectation{Status::notrun};
}

Baseline baseline_of(const Run& run, const std::string& source) {
  Baseline baseline{
      .source = source, .selection = run.selection, .complete = run.complete, .conformance = run.kind == "run"};
  for (const Device& device : run.devices) {
    BaselineDevice& expected = baseline.devices.emplace_back();
    expected.identity = device;
    expected.identity.results = std::vector<Result>();
    for (const Result& result : device.results) {
      expected.cases.emplace(result.name, Expectation::of(result));
      baseline.known_cases.insert(result.name);
    }
  }
  return baseline;
}

Baseline load_baseline(const std::filesystem::path& path) {
  const std::string source = results_file(path).string();
  const std::string text = os::read_file(source);
  const std::string_view start = trimmed(std::string_view(text).substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0));
  if (start.starts_with('{') || start.starts_with('[') || (source.ends_with(".json") && !start.starts_with('#'))) {
    return baseline_of(parse_results(text, source), source);
  }
  return parse_baseline(text, source);
}

}  // namespace svmcheck
