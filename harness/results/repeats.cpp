#include "harness/results/repeats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "harness/results/process_cases.hpp"

namespace svmcheck {
namespace {

// All the times that one case ran on one device.
class Outcomes {
 public:
  void add(Result result) {
    if (result.status == Status::notrun && runs_ > 0) return;
    const bool failed = is_failure(result.status);
    if (runs_ > 0 && worst_.status == Status::notrun) runs_ = 0;
    varied_ = varied_ || (runs_ > 0 && (result.status == Status::flaky || result.severity() != worst_.severity()));
    failures_ += failed ? 1 : 0;
    if (runs_++ == 0 || rank(result) > rank(worst_)) worst_ = std::move(result);
  }

  Result joined() const {
    Result result = worst_;
    if (!varied_) return result;
    if (result.status != Status::flaky) result.first_status = std::exchange(result.status, Status::flaky);
    result.message += failures_ < runs_ ? fmt::format("\nIt failed in {} of {} runs.", failures_, runs_)
                                        : fmt::format("\nIt did not end alike in {} runs; this was the worst.", runs_);
    return result;
  }

 private:
  // Among the outcomes that are no failure, that which expects least of the next run comes last.
  static std::tuple<Severity, bool, bool, Severity> rank(const Result& result) {
    return {result.severity(), result.status == Status::unsupported, result.status == Status::warn, result.deviation()};
  }

  Result worst_;
  unsigned runs_ = 0;
  unsigned failures_ = 0;
  bool varied_ = false;
};

}  // namespace

Run join_repeats(std::vector<NamedRun> runs) {
  if (runs.size() == 1) return std::move(runs.front().run);
  Run joined = runs.front().run;
  std::vector<std::map<std::string, Outcomes>> outcomes(joined.devices.size());
  for (NamedRun& each : runs) {
    Run& run = each.run;
    const auto same_driver = [](const Device& a, const Device& b) { return driver_identity(a) == driver_identity(b); };
    if (!std::ranges::equal(run.devices, joined.devices, same_driver) || run.kind != joined.kind ||
        run.catalog != joined.catalog) {
      throw InputError(fmt::format("{} and {} are not repeats of one run: their devices, drivers or svmcheck differ",
                                   runs.front().source, each.source));
    }
    for (std::size_t i = 0; i < run.devices.size(); ++i) {
      for (Result& pass : process::survivals(run.devices[i])) run.devices[i].results.push_back(std::move(pass));
      for (Result& result : run.devices[i].results) {
        auto& outcome = outcomes[i][result.name];
        outcome.add(std::move(result));
      }
    }
    if (&each != &runs.front()) add_totals(joined, run);
    joined.selection = united(joined.selection, run.selection);
  }
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    std::vector<Result>& results = joined.devices[i].results;
    results.clear();
    for (const auto& [name, each] : outcomes[i]) results.push_back(each.joined());
    std::erase_if(results, [](const Result& one) { return process::is_case(one.name) && one.status == Status::pass; });
  }
  return joined;
}

}  // namespace svmcheck
