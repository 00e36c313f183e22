#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/text/text.hpp"
#include "reports/cause_list.hpp"
#include "reports/findings.hpp"
#include "reports/formats.hpp"
#include "reports/junit_parts.hpp"

namespace svmcheck {
namespace {

using junit::add_outcome;
using junit::add_test;
using junit::set;

void add_result(pugi::xml_node test, const Run& run, const Device& device, const Result& result, bool stops,
                bool known) {
  const std::string_view message = first_line(result.message);
  if (is_failure(result.status)) {
    const std::string detail = explain_failure(run, device, result);
    if (stops) {
      add_outcome(test, result.status == Status::fail || result.status == Status::flaky ? "failure" : "error",
                  result.what_went_wrong(), message, detail);
    } else {
      add_outcome(test, "skipped", "",
                  fmt::format("{}: {}", known ? "known failure" : "failure outside the gate", message), detail);
    }
  } else if (result.status == Status::notrun) {
    add_outcome(test, "error", "not run", message, "");
  } else if (result.status == Status::unsupported) {
    add_outcome(test, "skipped", "", fmt::format("unsupported: {}", message), "");
  } else if (result.status == Status::warn) {
    add_outcome(test, "skipped", "", fmt::format("warning: {}", message), explain_failure(run, device, result));
  }
}

// CI systems keep a test's history by its class and name, so neither holds what an upgrade changes: the driver's
// version or the device's name. Jenkins takes what follows the last dot for the class.
std::vector<std::string> packages_of(const Run& run) {
  std::vector<std::string> packages;
  std::map<std::string, unsigned> seen;
  for (const Device& device : run.devices) {
    std::string name = lower_case(device.platform + " " + device.type);
    std::ranges::replace_if(
        name, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, ' ');
    name = fmt::format("{}", fmt::join(words_of(name), "_"));
    packages.push_back(name + std::to_string(seen[name]++));
  }
  return packages;
}

// Adds tests to a suite, each under a name of its own.
class SuiteOfChanges {
 public:
  SuiteOfChanges(pugi::xml_node root, const Run& run, const char* name)
      : suite_(root.append_child("testsuite")), name_(name), packages_(packages_of(run)) {
    set(suite_, "name", name);
  }

  pugi::xml_node add(std::optional<std::size_t> device, const std::string& name) {
    const std::string package = device ? packages_[*device] : "svmcheck";
    const unsigned times = ++seen_[package + name];
    return add_test(suite_, package + "." + name_, times == 1 ? name : fmt::format("{} ({})", name, times), 0);
  }

  void drop_if_empty() {
    if (suite_.first_child().empty()) suite_.parent().remove_child(suite_);
  }

 private:
  pugi::xml_node suite_;
  std::string name_;
  std::vector<std::string> packages_;
  std::map<std::string, unsigned> seen_;
};

// A CI system shows the first failures, so these stand in front of the hundreds of cases that they explain.
void add_cause_suite(pugi::xml_node root, const Run& run, std::vector<ListedChange> listed) {
  SuiteOfChanges suite(root, run, "causes");
  std::ranges::stable_sort(listed, {}, &ListedChange::invalid_calls);
  for (const ListedChange& item : listed) {
    const Result* const failure = item.failure(run);
    if (!item.change.stops || failure == nullptr) continue;
    add_outcome(suite.add(item.change.device, item.cause.title), "failure", failure->what_went_wrong(), item.detail,
                one_line(failure->name) + "\n" + explain_cause(run, item));
  }
  suite.drop_if_empty();
}

// What stops the gate and is no failing case must still turn a CI system's test view red.
void add_gate_suite(pugi::xml_node root, const Run& run, const Verdict& verdict,
                    const std::vector<ListedChange>& listed) {
  SuiteOfChanges suite(root, run, "gate");
  for (const ListedChange& item : listed) {
    const Change& change = item.change;
    if (!change.stops || change.severity != Severity::none) continue;
    add_outcome(suite.add(change.device, fmt::format("{}: {}", name_of(change.kind), change.subject)), "failure",
                name_of(change.kind), item.detail, "");
  }
  for (const std::string& reason : verdict.no_verdict)
    add_outcome(suite.add(std::nullopt, "no verdict: " + reason.substr(0, reason.find(':'))), "error", "no verdict",
                reason, "");
  suite.drop_if_empty();
}

}  // namespace

std::string junit_report(const Run& run, const Verdict& verdict) {
  std::vector<std::set<std::string_view>> stopping(run.devices.size());
  for (const Change& change : verdict.changes) {
    if (!change.stops || !change.device) continue;
    for (const ChangedCase& each : change.cases) stopping[*change.device].insert(each.name);
  }
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("testsuites");
  set(root, "name", "svmcheck");
  const std::vector<ListedChange> listed = list_by_cause(run, verdict);
  add_cause_suite(root, run, listed);
  const std::vector<std::string> packages = packages_of(run);
  for (std::size_t i = 0; i < run.devices.size(); ++i) {
    const Device& device = run.devices[i];
    // Two devices can share a name.
    const std::string title = fmt::format("[{}] {}", i, device.title());
    pugi::xml_node suite = root.append_child("testsuite");
    set(suite, "name", title);
    for (const Result& result : device.results) {
      const bool known = verdict.known_failures[i].contains(result.name);
      // Without a verdict, as for a device that could not be matched, no failure may be excused.
      const bool stops = stopping[i].contains(result.name) || (!known && !verdict.no_verdict.empty());
      add_result(add_test(suite, fmt::format("{}.{}", packages[i], suite_of(result.name)), result.name, result.seconds),
                 run, device, result, stops, known);
    }
  }
  add_gate_suite(root, run, verdict, listed);
  return junit::finished(document);
}

}  // namespace svmcheck
