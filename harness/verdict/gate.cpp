#include "harness/verdict/gate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "harness/results/process_cases.hpp"
#include "harness/text/text.hpp"
#include "harness/verdict/cost_gate.hpp"
#include "harness/verdict/notes.hpp"
#include "harness/verdict/pairing.hpp"
#include "harness/verdict/profile.hpp"

namespace svmcheck {
namespace {

std::string describe(const Expectation& expected) {
  if (expected.status == Status::notrun) return "";
  if (!expected.fault_class || expected.status == Status::warn) return std::string(name_of(expected.status));
  return fmt::format("{} ({})", name_of(expected.status), name_of(*expected.fault_class));
}

std::optional<ChangeKind> change_of_failure(const Expectation& before, const Result& now) {
  if (before.status == Status::warn && is_expected(before, now)) return ChangeKind::now_binding;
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

// Empty when there is something that both have tested.
std::string why_incomparable(const Baseline& old, const Run& run) {
  const bool measured = std::ranges::any_of(run.devices, [](const Device& each) { return !each.measurements.empty(); });
  if (old.kind != run.kind && !(old.kind == measure_run_kind && measured))
    return fmt::format("the old results are from 'svmcheck {}', and the new from 'svmcheck {}'", old.kind, run.kind);
  // The first release did not say which sequence it replayed.
  const bool unnamed = old.subject.empty() && old.known_cases.contains("explore.sequence.replay");
  return old.subject != run.subject || unnamed ? "the old and the new results are not known to be of the same sequence"
                                               : "";
}

class Judge {
 public:
  Judge(const Run& run, const Baseline* baseline, const GateOptions& options)
      : run_(run), baseline_(baseline), options_(options) {}

  Verdict verdict(bool of_cases) {
    verdict_.earlier.resize(run_.devices.size());
    verdict_.known_failures.resize(run_.devices.size());
    if (of_cases) check_completeness();
    if (baseline_ != nullptr) verdict_.baseline = baseline_->source;
    if (const std::string why = baseline_ != nullptr ? why_incomparable(*baseline_, run_) : ""; !why.empty()) {
      verdict_.no_verdict.insert(verdict_.no_verdict.begin(), why);
      verdict_.code = ExitCode::no_verdict;
      return std::move(verdict_);
    }
    if (baseline_ != nullptr && !run_.devices.empty()) {
      compare_devices();
    } else {
      for (std::size_t i = 0; i < run_.devices.size(); ++i) compare_cases(i, nullptr);
    }
    judge_costs(run_, baseline_ != nullptr, options_, verdict_);
    add_notes(run_, baseline_, options_, verdict_);

    std::stable_sort(verdict_.changes.begin(), verdict_.changes.end(), [](const Change& a, const Change& b) {
      const auto rank = [](const Change& c) {
        return std::tuple(!c.stops, c.kind > ChangeKind::lost_capability, c.kind > ChangeKind::new_flaky,
                          c.newly_supported, -static_cast<int>(c.severity), c.kind);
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
    } else if (run_.lost_results > 0) {
      reasons.push_back(
          fmt::format("the run is incomplete: its file has lost {}", counted(run_.lost_results, "result")));
    } else if (!run_.complete) {
      reasons.emplace_back("the run is incomplete");
    } else if (std::ranges::all_of(run_.devices,
                                   [&](auto& each) { return lacks_every_kind(run_.selection.uses, each); })) {
      // The cases of no kind have passed, which says nothing of this application.
      verdict_.all_unsupported = true;
      reasons.emplace_back("no device claims any of the memory kinds of --uses");
    } else if (tally.tested() == 0 && !(sharded && tally.of(Status::unsupported) == 0)) {
      verdict_.all_unsupported = tally.of(Status::unsupported) > 0;
      reasons.emplace_back(verdict_.all_unsupported ? "every case is unsupported" : "no case ran");
    }
  }

  void compare_devices() {
    const Pairing pairing = pair_devices(*baseline_, run_.devices, options_.pairs);
    verdict_.no_verdict.insert(verdict_.no_verdict.end(), pairing.ambiguous.begin(), pairing.ambiguous.end());
    if (baseline_->devices.empty() && !baseline_->bare) verdict_.no_verdict.emplace_back("the old run has no device");
    if (!baseline_->incomplete.empty()) verdict_.no_verdict.push_back(baseline_->incomplete);
    bool all_paired = true;
    for (std::size_t i = 0; i < run_.devices.size(); ++i) {
      if (pairing.undecided.contains(i)) continue;
      const BaselineDevice* old = pairing.partner(*baseline_, i);
      if (old != nullptr) {
        verdict_.earlier[i] = old->identity;
        compare_claims(i, old->identity);
        find_lost_cases(i, *old);
        note_stale_entries(*baseline_, old->entries, run_, {&run_.devices[i], 1}, verdict_);
      } else if (!baseline_->bare) {
        all_paired = false;
        add(ChangeKind::new_device, i, run_.devices[i].title()).stops = options_.strict;
      }
      compare_cases(i, old);
    }
    note_stale_entries(*baseline_, baseline_->shared, run_, run_.devices, verdict_);
    judge_missing_devices(pairing.missing, all_paired);
    // A bare list names only failures, so it is the selection that must be whole.
    if (options_.whole && (left_out_ > 0 || (baseline_->bare && run_.selection.is_partial()))) {
      verdict_.no_verdict.push_back(fmt::format("--whole: the new run lacks {} of the old",
                                                left_out_ > 0 ? counted(left_out_, "case") : "some cases"));
    }
  }

  void judge_missing_devices(const std::vector<std::size_t>& missing, bool all_paired) {
    // An index says nothing of which device had it in another run, so such a device must be seen to be there still.
    Baseline others;
    for (const std::size_t index : missing) others.devices.push_back({baseline_->devices[index].identity});
    const std::vector<std::size_t> gone = pair_devices(others, run_.unselected, {}).missing;
    for (std::size_t i = 0; i < missing.size(); ++i) {
      const BaselineDevice& old = baseline_->devices[missing[i]];
      const auto passes_over = [&](const std::string& selector) {
        const bool index =
            lower_case(selector).starts_with("index:") || selector.find_first_not_of("0123456789") == std::string::npos;
        return index ? std::ranges::count(gone, i) == 0 : select_devices(selector, {&old.identity}).empty();
      };
      const std::vector<std::string>& selectors = run_.selection.devices;
      if (old.never_started()) {
        verdict_.notes.push_back("No longer dies when loaded, or was not loaded: " + one_line(old.identity.name));
      } else if (all_paired && !selectors.empty() && std::ranges::all_of(selectors, passes_over)) {
        verdict_.notes.push_back("Not selected, so not judged: " + old.identity.title());
        left_out_ += old.cases.size();
      } else {
        add(ChangeKind::missing_device, std::nullopt, old.identity.title()).stops = true;
      }
    }
  }

  void compare_claims(std::size_t index, const Device& old) {
    const Device& now = run_.devices[index];
    const std::set<std::string> before = old.claims();
    const std::set<std::string> after = now.claims();
    const auto changed = [&](bool lost, const std::string& what) {
      add(lost ? ChangeKind::lost_capability : ChangeKind::gained_capability, index, what).stops =
          (lost || options_.strict) && depends_on(run_.selection.uses, what);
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
      const auto before = baseline_ != nullptr ? baseline_->expectation(old, result.name, run_, run_.devices[index])
                                               : Expectation{Status::notrun};
      if (before && is_expected(*before, result)) verdict_.known_failures[index].insert(result.name);
      const std::optional<ChangeKind> kind = change_of(before, result);
      if (!kind) continue;
      const bool newly_runnable = before && before->status == Status::unsupported;
      Change& change =
          group(*kind, index, result.requirement, stops(*kind, result), newly_runnable && is_failure(result.status));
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
      if (present.contains(name) || process::is_case(name)) continue;
      if (known.status != Status::notrun && run_.selection.includes(name)) {
        lost.emplace(name, baseline_->expectation(&old, name).value_or(known));
      } else {
        ++left_out_;
      }
    }
    for (const Result& survival : process::survivals(run_.devices[index])) {
      const Expectation before = baseline_->expectation(&old, survival.name).value_or(Expectation{});
      if (run_.selection.is_partial() || (before.status != Status::crash && before.status != Status::timeout)) continue;
      group(ChangeKind::fixed, index, survival.requirement, options_.strict)
          .cases.push_back({survival.name, describe(before), "pass"});
    }
    for (const auto& [name, before] : lost) {
      group(ChangeKind::lost_case, index, std::string(suite_of(name)), true)
          .cases.push_back({name, describe(before), "absent"});
    }
  }

  Change& add(ChangeKind kind, std::optional<std::size_t> device, const std::string& subject) {
    return verdict_.changes.emplace_back(Change{kind, device, subject});
  }

  Change& group(ChangeKind kind, std::size_t device, const std::string& subject, bool stops,
                bool newly_supported = false) {
    const auto [found, added] =
        groups_.emplace(std::tuple(kind, device, subject, stops, newly_supported), verdict_.changes.size());
    if (added)
      verdict_.changes.push_back(
          {.kind = kind, .device = device, .subject = subject, .stops = stops, .newly_supported = newly_supported});
    return verdict_.changes[found->second];
  }

  const Run& run_;
  const Baseline* baseline_;
  const GateOptions& options_;
  Verdict verdict_;
  std::size_t left_out_ = 0;  // Cases of the old run that the new one was not asked for.
  std::map<std::tuple<ChangeKind, std::size_t, std::string, bool, bool>, std::size_t> groups_;
};

}  // namespace

std::string_view name_of(ChangeKind kind) {
  constexpr std::array names{"missing device",
                             "lost capability",
                             "new failure",
                             "worse failure",
                             "new flaky case",
                             "now unsupported",
                             "lost case",
                             "same behaviour, now a failure",
                             "fixed",
                             "milder failure",
                             "gained capability",
                             "now supported",
                             "new case",
                             "new device",
                             "failure no longer tested",
                             "new warning",
                             "failed measurement",
                             "lost zero-copy",
                             "slower",
                             "gained zero-copy",
                             "faster"};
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
  return Judge(run, baseline, options).verdict(true);
}

Verdict judge_devices(const Run& run, const Baseline& baseline, const GateOptions& options) {
  Verdict verdict = Judge(run, &baseline, options).verdict(false);
  verdict.notes.emplace_back("Only the devices and their claims were judged: no case was run.");
  return verdict;
}

}  // namespace svmcheck
