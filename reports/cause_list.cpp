#include "reports/cause_list.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include "harness/results/causes.hpp"
#include "harness/results/causes/titles.hpp"
#include "harness/results/process_cases.hpp"
#include "harness/text/text.hpp"
#include "reports/findings.hpp"

namespace svmcheck {
namespace {

struct CaseOfChange {
  const Change* change;
  const ChangedCase* changed;
};

using CasesByName = std::map<std::string_view, CaseOfChange>;

// Such as "crash", or "20 wrong order and 1 crash".
std::string symptoms_of(const std::vector<const Result*>& failures) {
  std::map<std::string_view, std::size_t> counts;
  for (const Result* failure : failures) ++counts[failure->what_went_wrong()];
  std::vector<std::pair<std::string_view, std::size_t>> sorted(counts.begin(), counts.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& each) { return each.second; });
  std::vector<std::string> parts;
  parts.reserve(sorted.size());
  for (const auto& [symptom, count] : sorted)
    parts.push_back(sorted.size() == 1 ? std::string(symptom) : fmt::format("{} {}", count, symptom));
  return causes::in_prose(parts, parts.size());
}

// Such as " (pass -> crash)". Empty where it is not known what was before.
std::string transitions_of(const Change& change) {
  std::vector<std::string> seen;
  for (const ChangedCase& each : change.cases) {
    const std::string step = each.before + " -> " + each.now;
    if (!each.before.empty() && std::ranges::count(seen, step) == 0) seen.push_back(step);
  }
  return seen.empty() ? "" : fmt::format(" ({})", causes::in_prose(seen, 2));
}

bool hold_just(const std::vector<Cause>& causes, const CasesByName& cases) {
  std::size_t held = 0;
  for (const Cause& cause : causes) {
    if (!std::ranges::all_of(cause.cases, [&](const std::string& name) { return cases.contains(name); })) return false;
    held += cause.cases.size();
  }
  return held == cases.size();
}

class Lister {
 public:
  Lister(const Run& run, const Verdict& verdict) : run_(run), verdict_(verdict) {}

  std::vector<ListedChange> list() {
    std::map<std::optional<std::size_t>, std::vector<const Change*>> by_device;
    for (const Change& change : verdict_.changes) by_device[change.device].push_back(&change);
    for (const auto& [device, changes] : by_device) {
      if (device) {
        list_device(*device, changes);
      } else {
        for (const Change* change : changes) add({*change});
      }
    }
    std::ranges::stable_sort(listed_, {}, [](const ListedChange& each) {
      const Change& change = each.change;
      return std::tuple(!change.stops, change.device, change.kind > ChangeKind::lost_capability, each.invalid_calls,
                        std::max(change.kind, ChangeKind::new_flaky), change.newly_supported);
    });
    return std::move(listed_);
  }

 private:
  void add(ListedChange item, const std::string& symptoms = "", std::size_t of_cases = 0) {
    const Change& change = item.change;
    std::string kind(name_of(change.kind));
    if (!symptoms.empty() && change.newly_supported) kind += " in a newly supported feature";
    // Nothing is new without an earlier run.
    if (verdict_.baseline.empty() && !symptoms.empty()) kind = "breaks";
    item.detail = fmt::format("{}: {}", kind, change.subject);
    if (!symptoms.empty()) item.detail += ", " + symptoms;
    if (of_cases > change.cases.size()) {
      item.detail += fmt::format(", {} of {} cases", change.cases.size(), of_cases);
    } else if (!change.cases.empty()) {
      item.detail += ", " + counted(change.cases.size(), "case");
    }
    item.detail = one_line(item.detail + transitions_of(change));
    listed_.push_back(std::move(item));
  }

  // Takes the cause's cases out of `cases`.
  static ListedChange take(const Cause& cause, CasesByName& cases) {
    ListedChange item{.cause = cause, .invalid_calls = !cause.valid_program};
    Change& whole = item.change;
    std::set<std::string_view> rules;
    for (const std::string& name : cause.cases) {
      const auto taken = cases.extract(name);
      if (taken.empty()) continue;
      const Change& part = *taken.mapped().change;
      const bool newly_supported = part.newly_supported && (whole.cases.empty() || whole.newly_supported);
      if (whole.cases.empty())
        whole = {.kind = part.kind, .device = part.device, .subject = part.subject, .stops = part.stops};
      whole.newly_supported = newly_supported;
      whole.kind = std::min(whole.kind, part.kind);
      whole.cases.push_back(*taken.mapped().changed);
      rules.insert(part.subject);
    }
    if (rules.size() > 1) whole.subject += " and " + counted(rules.size() - 1, "more rule");
    return item;
  }

  void list_failures(const Device& device, CasesByName cases) {
    std::vector<const Result*> failures;
    for (const auto& [name, each] : cases) failures.push_back(results_.at(name));
    for (const Cause& cause : hold_just(device.causes, cases) ? device.causes : causes_among(run_, device, failures)) {
      ListedChange item = take(cause, cases);
      failures.clear();
      for (const std::string& name : cause.cases) {
        failures.push_back(results_.at(name));
        item.change.severity = std::max(item.change.severity, failures.back()->severity());
      }
      item.change.example = failures.front() - device.results.data();
      add(std::move(item), symptoms_of(failures));
    }
  }

  void list_fixes(const std::optional<Device>& earlier, CasesByName& fixes) {
    if (!earlier) return;
    for (const Cause& cause : earlier->causes) {
      ListedChange item = take(cause, fixes);
      item.cause.workaround.clear();
      if (!item.change.cases.empty()) add(std::move(item), "", cause.cases.size());
    }
  }

  // What is good news and long, such as the cases that became runnable, is one line that counts each suite.
  void list_by_suite(const std::vector<ListedChange>& items) {
    constexpr std::size_t most_apart = 3;
    if (items.size() <= most_apart) {
      for (const ListedChange& item : items) add(item);
      return;
    }
    const Change& first = items.front().change;
    Change whole{.kind = first.kind, .device = first.device, .stops = first.stops};
    std::map<std::string_view, std::size_t> suites;
    for (const ListedChange& item : items) {
      for (const ChangedCase& each : item.change.cases) ++suites[suite_of(each.name)];
      whole.cases.insert(whole.cases.end(), item.change.cases.begin(), item.change.cases.end());
    }
    for (const auto& [suite, count] : suites)
      whole.subject += fmt::format("{}{} in {}", whole.subject.empty() ? "" : ", ", count, suite);
    add({whole});
  }

  bool fails_now(const ChangedCase& each) const {
    const auto found = results_.find(each.name);
    return found != results_.end() && is_failure(found->second->status);
  }

  void list_device(std::size_t index, const std::vector<const Change*>& changes) {
    const Device& device = run_.devices[index];
    results_.clear();
    for (const Result& result : device.results) results_.emplace(result.name, &result);
    // One cause is one regression, though some of its cases are new, some worse and some flaky.
    std::map<std::pair<bool, ChangeKind>, CasesByName> failures;
    std::array<CasesByName, 2> fixes;  // By whether they stop the gate.
    for (const Change* change : changes) {
      for (const ChangedCase& each : change->cases) {
        if (fails_now(each))
          failures[{change->stops, std::max(change->kind, ChangeKind::new_flaky)}].insert({each.name, {change, &each}});
        if (change->kind == ChangeKind::fixed) fixes.at(change->stops ? 1 : 0).insert({each.name, {change, &each}});
      }
    }
    for (auto& [sort, cases] : failures) list_failures(device, std::move(cases));
    for (CasesByName& cases : fixes) list_fixes(verdict_.earlier[index], cases);

    std::map<std::pair<bool, ChangeKind>, std::vector<ListedChange>> gains;
    for (const Change* change : changes) {
      const auto rule = run_.requirements.find(change->subject);
      ListedChange rest{.change = *change,
                        .invalid_calls = rule != run_.requirements.end() && rule->second.about_invalid_call()};
      std::erase_if(rest.change.cases, [&](const ChangedCase& each) {
        return fails_now(each) ||
               (change->kind == ChangeKind::fixed && !fixes.at(change->stops ? 1 : 0).contains(each.name));
      });
      rest.change.severity = Severity::none;
      if (rest.change.cases.empty() && !change->cases.empty()) continue;
      if (change->kind == ChangeKind::now_supported || change->kind == ChangeKind::new_case) {
        gains[{change->stops, change->kind}].push_back(std::move(rest));
      } else {
        add(std::move(rest));
      }
    }
    for (const auto& [sort, items] : gains) list_by_suite(items);
  }

  const Run& run_;
  const Verdict& verdict_;
  std::unordered_map<std::string_view, const Result*> results_;  // Of the device in hand.
  std::vector<ListedChange> listed_;
};

}  // namespace

const Result* ListedChange::failure(const Run& run) const {
  if (!change.device || !change.example || change.severity == Severity::none) return nullptr;
  return &run.devices[*change.device].results[*change.example];
}

std::vector<ListedChange> list_by_cause(const Run& run, const Verdict& verdict) { return Lister(run, verdict).list(); }

std::string headline_of(const Verdict& verdict, const std::vector<ListedChange>& listed) {
  std::string headline = verdict.headline();
  if (verdict.code != ExitCode::regression) return headline;
  std::size_t stopping = 0;
  std::size_t valid = 0;
  std::size_t invalid = 0;
  for (const ListedChange& each : listed) {
    stopping += each.change.stops ? 1 : 0;
    if (each.change.stops && !each.cause.title.empty()) ++(each.invalid_calls ? invalid : valid);
  }
  const std::string old_count = counted(std::ranges::count(verdict.changes, true, &Change::stops), "finding");
  if (verdict.baseline.empty() && valid + invalid == stopping)
    return fmt::format("FAIL: {} in valid programs, {} in invalid calls", counted(valid, "cause"), invalid);
  const std::size_t place = headline.find(old_count);
  return place == std::string::npos ? headline
                                    : headline.replace(place, old_count.size(), counted(stopping, "finding"));
}

std::string explain_cause(const Run& run, const ListedChange& item, std::string_view indent) {
  const Device& device = run.devices[*item.change.device];
  const Result& failure = *item.failure(run);
  std::string text = explain_failure(run, device, failure, indent);
  if (const std::size_t more = item.change.cases.size() - 1; more > 0)
    text += fmt::format("{}The same cause seems to fail {}.\n", indent, counted(more, "more case"));
  if (!item.cause.workaround.empty()) text += fmt::format("{}Avoid it: {}\n", indent, one_line(item.cause.workaround));
  const std::string next = repro_command(run, device, failure);
  return next.empty() ? text : text + fmt::format("{}As a C file: {}\n", indent, next);
}

std::string repro_command(const Run& run, const Device& device, const Result& failure) {
  constexpr std::size_t most_named_before = 20;
  if (run.kind != "run" || !failure.repeat.empty() || process::is_case(failure.name)) return "";
  std::string command = fmt::format("svmcheck repro {} --icd {}", shell_word(failure.name), shell_word(device.icd));
  if (!device.selector.empty()) command += " --device " + shell_word(device.selector);
  if (run.seed != Run().seed) command += fmt::format(" --seed {}", run.seed);
  if (is_own_case(failure.name)) command += " --cases " + shell_word(run.selection.own_cases.folder);
  if (failure.after.size() > most_named_before) return one_line(command + " --results RESULTS --out bug.c");
  for (const std::string& earlier : failure.after) command += " --after " + shell_word(earlier);
  return one_line(command + " --out bug.c");
}

}  // namespace svmcheck
