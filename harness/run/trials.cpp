#include "harness/run/trials.hpp"

#include <algorithm>
#include <utility>

#include "harness/os/signals.hpp"
#include "harness/protocol/remedies.hpp"
#include "harness/results/evidence.hpp"

namespace svmcheck {
namespace {

// Roughly what one more process costs, with the programs that it has to load.
double seconds_for_a_worker(const Device& device) { return device.type == "cpu" ? 0.12 : 0.4; }
// A change to a case's calls may wait in vain for a queue that a user event holds.
constexpr double seconds_for_a_held_remedy = 0.015;
constexpr double slowest_case_tried = 2;

}  // namespace

CasesByName cases_by_name(const Catalog& catalog) {
  CasesByName cases;
  for (const CaseInfo& info : catalog.cases) cases.emplace(info.name, &info);
  return cases;
}

// A case without evidence may be one that took the machine down.
bool can_run_again(const Result& result, const CasesByName& cases) {
  const auto info = cases.find(result.name);
  return info != cases.end() && !info->second->alone && !result.evidence.empty() && result.status != Status::flaky &&
         result.status != Status::timeout && result.after.empty() && result.seconds < slowest_case_tried;
}

Trials::Trials(const Device& device, std::uint64_t seed, double seconds, std::optional<double> timeout)
    : device_(device),
      seed_(seed),
      end_(std::chrono::steady_clock::now() + std::chrono::milliseconds(static_cast<std::int64_t>(1000 * seconds))),
      deadlines_(timeout) {}

bool Trials::must_stop() const { return os::interrupted() || std::chrono::steady_clock::now() > end_; }

// Cases that are still to be run, and the worker that is at them.
struct Trials::Stretch {
  std::size_t next = 0;
  std::size_t end = 0;
  std::size_t worker_began_at = 0;
  std::optional<Worker> worker;
};

const Result& Trials::earlier_result(const CaseInfo& info) const {
  static const Result none;
  const auto earlier = std::ranges::find(device_.results, info.name, &Result::name);
  return earlier != device_.results.end() ? *earlier : none;
}

// Into stretches that should take equally long.
std::list<Trials::Stretch> Trials::split(const std::vector<CaseInfo>& cases, unsigned workers) const {
  std::vector<double> ends;
  for (const CaseInfo& info : cases) {
    const Result& earlier = earlier_result(info);
    const bool takes_a_worker = earlier.status == Status::crash || earlier.status == Status::timeout;
    const bool may_wait = protocol::Remedy::parse(info.treatment) &&
                          evidence::Record::parse(earlier.evidence).has(evidence::Setting::user_event);
    ends.push_back((ends.empty() ? 0 : ends.back()) + earlier.seconds +
                   (takes_a_worker ? seconds_for_a_worker(device_) : 0) + (may_wait ? seconds_for_a_held_remedy : 0));
  }
  std::list<Stretch> stretches;
  const double length = std::max(seconds_for_a_worker(device_), ends.empty() ? 0 : ends.back() / workers);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (i == 0 || (stretches.size() < workers && ends[i - 1] >= length * static_cast<double>(stretches.size())))
      stretches.emplace_back().next = i;
    stretches.back().end = i + 1;
  }
  return stretches;
}

// True when there is nothing more to do for it.
bool Trials::advance(Stretch& stretch, double elapsed, const std::vector<CaseInfo>& cases,
                     std::vector<Result>& results) {
  const auto is_over = [&] { return must_stop() || stretch.next == stretch.end; };
  if (stretch.worker) {
    const Worker::Hooks hooks{
        [&](const CaseInfo& info) { return earlier_result(info).status == Status::timeout; },
        [&](Result result, double /*driver_seconds*/) { results[stretch.next++] = std::move(result); }};
    if (!stretch.worker->advance(elapsed, hooks)) {
      // How the worker ends is of no interest here.
      if (is_over()) stretch.worker->stop();
      return false;
    }
    if (stretch.next == stretch.worker_began_at) return true;
  }
  if (is_over()) return true;
  std::vector<const CaseInfo*> rest;
  for (std::size_t i = stretch.next; i < stretch.end; ++i) rest.push_back(&cases[i]);
  stretch.worker_began_at = stretch.next;
  stretch.worker.emplace(device_, std::move(rest), seed_, false, deadlines_);
  return false;
}

std::vector<Result> Trials::run(const std::vector<CaseInfo>& cases, unsigned workers) {
  std::vector<Result> results(cases.size());
  std::list<Stretch> stretches = split(cases, workers);
  for (auto last = std::chrono::steady_clock::now();;) {
    const auto now = std::chrono::steady_clock::now();
    const double elapsed = std::chrono::duration<double>(now - std::exchange(last, now)).count();
    stretches.remove_if([&](Stretch& stretch) { return advance(stretch, elapsed, cases, results); });
    if (stretches.empty()) return results;
    std::vector<const os::Child*> processes;
    for (const Stretch& stretch : stretches) processes.push_back(&stretch.worker->process());
    os::Child::wait_for_any(processes);
  }
}

}  // namespace svmcheck
