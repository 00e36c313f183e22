#include "harness/verdict/gate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <unordered_set>

#include "harness/text/text.hpp"
#include "harness/verdict/cost_gate.hpp"
#include "harness/verdict/pairing.hpp"

namespace svmcheck {
namespace {

std::string describe(const Expectation& expected) {
  if (expected.status == Status::notrun) return "";
  if (!expected.fault_class) return std::string(name_of(expected.status));
  return fmt::format("{} ({})", name_of(expected.status), name_of(*expected.fault_class));
}

std::optional<ChangeKind> change_of_failure(const Expectation& before, const Result& now) {
  if (!is_failure(before.status)) return now.status == Status::flaky ? ChangeKind::new_flaky : ChangeKind::new_failure;
  if (!is_expected(before, now)) return ChangeKind::worse_failure;
  const bool class_known = before.fault_class || before.status != Status::fail;
  if (class_known && before.status != Status::flaky && now.severity() < before.allowed()) {
    return ChangeKind::milder_failure;
  }
  return std::nullopt;
}

std::optional<ChangeKind> change_of(const std::optional<Expectation>& before, const Result& now) {
  if (now.status == Status::notrun) return std::nullopt;
  if (!before) return ChangeKind::new_case;
  if (is_failure(now.status)) return change_of_failure(*before, now);
  const Status was = before->status;
  if (now.status == Status::unsupported) {
    if (was == Status::pass || was == Status::warn || was == Status::flaky) return ChangeKind::now_unsupported;
    return is_failure(was) ? std::optional(ChangeKind::failure_untested) : std::nullopt;
  }
  if (was == Status::unsupported) return ChangeKind::now_supported;
  if (is_failure(was) && was != Status::flaky) return ChangeKind::fixed;
  if (was == Status::pass && now.status == Status::warn) return ChangeKind::new_warning;
  return std::nullopt;
}

class Judge {
 public:
  Judge(const Run& run, const Baseline* baseline, const GateOptions& options)
      : run_(run), baseline_(baseline), options_(options) {}

  Verdict verdict() {
    verdict_.earlier.resize(run_.devices.size());
    verdict_.known_failures.resize(run_.devices.size());
    check_completeness();
    if (baseline_ != nullptr && !run_.devices.empty()) {
      compare_devices();
    } else {
      for (std::size_t i = 0; i < run_.devices.size(); ++i) compare_cases(i, nullptr);
    }
    if (baseline_ != nullptr) verdict_.baseline = baseline_->source;
    judge_costs(run_, baseline_ != nullptr, options_, verdict_);
    note_limits();

    std::stable_sort(verdict_.changes.begin(), verdict_.changes.end(), [](const Change& a, const Change& b) {
      const auto rank = [](const Change& c) {
        return std::tuple(!c.stops, c.kind > ChangeKind::lost_capability, c.kind > ChangeKind::new_flaky,
                          -static_cast<int>(c.severity), c.kind);
      };
      return rank(a) < rank(b);
    });
    const bool stops = !verdict_.changes.empty() && verdict_.changes.front().stops;
    verdict_.code = stops ? ExitCode::regression : verdict_.no_verdict.empty() ? ExitCode::ok : ExitCode::no_verdict;
    return std::move(verdict_);
  }

 private:
  void check_completeness() {
    Tally tally;
    for (const Device& device : run_.devices) {
      for (const Result& result : device.results) tally.add(result.status);
      if (!is_measure_only(run_)) continue;
      for (const Measurement& measurement : device.measurements) tally.add(measurement.status);
    }
    std::vector<std::string>& reasons = verdict_.no_verdict;
    // One shard of many may rightly be left with nothing that the device can run.
    const bool sharded = run_.selection.shard.count > 1;
    if (run_.devices.empty()) {
      reasons.emplace_back("there is no device");
    } else if (tally.of(Status::notrun) > 0) {
      reasons.push_back(
          fmt::format("the run is incomplete: {} did not run", counted(tally.of(Status::notrun), "case")));
    } else if (!run_.complete) {
      reasons.emplace_back("the run is incomplete");
    } else if (tally.tested() == 0 && !(sharded && tally.of(Status::unsupported) == 0)) {
      verdict_.all_unsupported = tally.of(Status::unsupported) > 0;
      reasons.emplace_back(verdict_.all_unsupported ? "every case is unsupported" : "no case ran");
    }
  }

  void compare_devices() {
    const Pairing pairing = pair_devices(*baseline_, run_.devices, options_.pairs);
    verdict_.no_verdict.insert(verdict_.no_verdict.end(), pairing.ambiguous.begin(), pairing.ambiguous.end());
    if (baseline_->devices.empty() && !baseline_->bare) verdict_.no_verdict.emplace_back("the old run has no device");
    if (!baseline_->complete) verdict_.no_verdict.emplace_back("the old run is incomplete");
    bool all_paired = true;
    for (std::size_t i = 0; i < run_.devices.size(); ++i) {
      if (pairing.undecided.contains(i)) continue;
      const BaselineDevice* old = pairing.partner(*baseline_, i);
      if (old != nullptr) {
        verdict_.earlier[i] = old->identity;
        compare_claims(i, old->identity);
        find_lost_cases(i, *old);
        note_stale_entries(old->entries, {&run_.devices[i], 1});
      } else if (!baseline_->bare) {
        all_paired = false;
        add(ChangeKind::new_device, i, run_.devices[i].title()).stops = options_.strict;
      }
      compare_cases(i, old);
    }
    note_stale_entries(baseline_->shared, run_.devices);
    for (const std::size_t missing : pairing.missing) {
      const Device& device = baseline_->devices[missing].identity;
      if (all_paired && left_out_on_purpose(device)) {
        verdict_.notes.push_back("Not selected, so not judged: " + device.title());
      } else {
        add(ChangeKind::missing_device, std::nullopt, device.title()).stops = true;
      }
    }
  }

  bool left_out_on_purpose(const Device& device) const {
    const std::vector<std::string>& selectors = run_.selection.devices;
    return !selectors.empty() && std::all_of(selectors.begin(), selectors.end(), [&](const std::string& selector) {
      // An index says nothing of which device had it in another run.
      const bool index =
          lower_case(selector).starts_with("index:") || selector.find_first_not_of("0123456789") == std::string::npos;
      return index || select_devices(selector, {&device}).empty();
    });
  }

  void compare_claims(std::size_t index, const Device& old) {
    const Device& now = run_.devices[index];
    const std::set<std::string> before = old.claims();
    const std::set<std::string> after = now.claims();
    const auto changed = [&](bool lost, const std::string& what) {
      add(lost ? ChangeKind::lost_capability : ChangeKind::gained_capability, index, what).stops =
          lost || options_.strict;
    };
    for (const std::string& claim : before) {
      if (!after.contains(claim)) changed(true, claim);
    }
    for (const std::string& claim : after) {
      if (!before.contains(claim)) changed(false, claim);
    }
    const auto was = parse_version(old.opencl_version());
    const auto is = parse_version(now.opencl_version());
    if (was != is && !old.opencl_version().empty()) {
      changed(is < was, fmt::format("OpenCL {} -> {}", old.opencl_version(), now.opencl_version()));
    }
  }

  void compare_cases(std::size_t index, const BaselineDevice* old) {
    const std::vector<Result>& results = run_.devices[index].results;
    for (std::size_t i = 0; i < results.size(); ++i) {
      const Result& result = results[i];
      const auto before = baseline_ != nullptr ? baseline_->expectation(old, result.name) : Expectation{Status::notrun};
      if (before && is_expected(*before, result)) verdict_.known_failures[index].insert(result.name);
      const std::optional<ChangeKind> kind = change_of(before, result);
      if (!kind) continue;
      Change& change = group(*kind, index, result.requirement, stops(*kind, result));
      change.cases.push_back({result.name, before ? describe(*before) : "", describe(Expectation::of(result))});
      if (!change.example || result.severity() > change.severity) change.example = i;
      change.severity = std::max(change.severity, result.severity());
    }
  }

  bool stops(ChangeKind kind, const Result& result) const {
    if (kind == ChangeKind::new_warning || !counts_for_gate(result, run_.requirement_of(result), options_))
      return false;
    return kind <= ChangeKind::lost_case || options_.strict;
  }

  void find_lost_cases(std::size_t index, const BaselineDevice& old) {
    if (!run_.complete) return;
    std::unordered_set<std::string_view> present;
    for (const Result& result : run_.devices[index].results) present.insert(result.name);
    std::map<std::string, Expectation> lost;
    for (const auto& [name, known] : old.cases) {
      const bool was_tested = known.status != Status::unsupported && known.status != Status::notrun;
      if (was_tested && !present.contains(name) && run_.selection.includes(name)) {
        lost.emplace(name, baseline_->expectation(&old, name).value_or(known));
      }
    }
    for (const auto& [name, before] : lost) {
      group(ChangeKind::lost_case, index, std::string(suite_of(name)), true)
          .cases.push_back({name, describe(before), "absent"});
    }
  }

  void note_stale_entries(const BaselineEntries& entries, std::span<const Device> devices) {
    if (entries.all().empty() || !run_.complete) return;
    std::set<std::size_t> used;
    std::set<std::size_t> borne_out;
    for (const Device& device : devices) {
      for (const Result& result : device.results) {
        const BaselineEntry* entry = entries.find(result.name);
        if (entry == nullptr) continue;
        used.insert(entry->line);
        const Status expected = entry->expected.status;
        // A case that was not tested says nothing of whether it still fails.
        const bool fixed = result.status == Status::pass || result.status == Status::warn;
        if (!fixed || !is_failure(expected) || expected == Status::flaky) borne_out.insert(entry->line);
      }
    }
    for (const BaselineEntry& entry : entries.all()) {
      if (!run_.selection.covers(entry.glob) || borne_out.contains(entry.line)) continue;
      verdict_.notes.push_back(fmt::format("{}:{}: stale entry, {} {}", baseline_->source, entry.line, entry.glob,
                                           used.contains(entry.line) ? "no longer fails" : "matches no case"));
    }
  }

  void note_limits() {
    std::vector<std::string> limits;
    if (run_.selection.is_partial()) {
      std::string arguments = run_.selection.arguments();
      for (const std::string& selector : run_.selection.devices) arguments += " --device " + shell_word(selector);
      limits.push_back("This is a filtered run, judged on its selection only:" + arguments);
    }
    const std::string old_arguments = baseline_ != nullptr ? baseline_->selection.arguments() : "";
    if (!old_arguments.empty() && old_arguments != run_.selection.arguments() && baseline_->selection.is_partial()) {
      limits.push_back("The baseline is filtered, and any failure outside it is new:" + old_arguments);
    }
    if (!options_.classes.empty()) {
      std::string classes;
      for (const FaultClass fault_class : options_.classes) classes += fmt::format("{}, ", name_of(fault_class));
      limits.push_back(fmt::format("The gate is limited to {}crashes and timeouts.", classes));
    }
    if (baseline_ != nullptr && baseline_->bare) {
      limits.emplace_back(
          "The baseline is a bare list, so these cannot be judged: lost devices, capabilities and cases, a pass that "
          "became unsupported, and a failure that got worse where its line has no class.");
    } else if (baseline_ != nullptr && !baseline_->complete && !is_measure_only(run_)) {
      limits.emplace_back("The old run is incomplete: any failure in a case that it lacks counts as new.");
    }
    verdict_.notes.insert(verdict_.notes.begin(), limits.begin(), limits.end());
  }

  Change& add(ChangeKind kind, std::optional<std::size_t> device, const std::string& subject) {
    return verdict_.changes.emplace_back(Change{kind, device, subject});
  }

  Change& group(ChangeKind kind, std::size_t device, const std::string& subject, bool stops) {
    const auto [found, added] = groups_.emplace(std::tuple(kind, device, subject, stops), verdict_.changes.size());
    if (added) add(kind, device, subject).stops = stops;
    return verdict_.changes[found->second];
  }

  const Run& run_;
  const Baseline* baseline_;
  const GateOptions& options_;
  Verdict verdict_;
  std::map<std::tuple<ChangeKind, std::size_t, std::string, bool>, std::size_t> groups_;
};

}  // namespace

std::string_view name_of(ChangeKind kind) {
  constexpr std::array names{"missing device",   "lost capability",
                             "new failure",      "worse failure",
                             "new flaky case",   "now unsupported",
                             "lost case",        "fixed",
                             "milder failure",   "gained capability",
                             "now supported",    "new case",
                             "new device",       "failure no longer tested",
                             "new warning",      "failed measurement",
                             "lost zero-copy",   "slower",
                             "gained zero-copy", "faster"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string Verdict::headline() const {
  const auto stopping = static_cast<std::size_t>(
      std::count_if(changes.begin(), changes.end(), [](const Change& change) { return change.stops; }));
  if (code == ExitCode::no_verdict)
    return "NO VERDICT: " + no_verdict.front().substr(0, no_verdict.front().find(":\n"));
  if (baseline.empty()) {
    return stopping == 0 ? "PASS: nothing unexpected"
                         : fmt::format("FAIL: {} in the driver", counted(stopping, "finding"));
  }
  if (stopping == 0) return "PASS: no regression against " + baseline;
  return fmt::format("STOP: {} against {}", counted(stopping, "finding"), baseline);
}

bool is_expected(const Expectation& expected, const Result& result) {
  return is_failure(result.status) && result.severity() <= expected.allowed();
}

bool counts_for_gate(const Result& result, const Requirement& requirement, const GateOptions& options) {
  // A refused call is a wrong code, but it also kept the case from checking its own class.
  return options.classes.empty() || result.severity() == Severity::fatal ||
         options.classes.contains(result.fault_class) ||
         (result.refused && (options.classes.contains(requirement.fault_class) || !result.case_requirement.empty()));
}

Verdict judge(const Run& run, const Baseline* baseline, const GateOptions& options) {
  return Judge(run, baseline, options).verdict();
}

}  // namespace svmcheck
