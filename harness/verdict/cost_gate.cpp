#include "harness/verdict/cost_gate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/measure/model/measurement.hpp"
#include "harness/measure/model/zero_copy.hpp"
#include "harness/text/text.hpp"
#include "harness/text/units.hpp"

namespace svmcheck {
namespace {

constexpr double worth_showing = 2;

// What the host's own speed explains of a difference is not the driver's doing.
double driver_factor(const Figure& slow, const Figure& fast) {
  const double host = slow.yardstick > 0 && fast.yardstick > 0 ? slow.yardstick / fast.yardstick : 1;
  return clear_factor(slow, fast) / std::max(host, 1.0);
}

// So cheap a first touch moves no page, and varies threefold with the core on which the kernel happened to run.
bool is_only_cache_misses(const Figure& figure) {
  return figure.metric == "first_touch" && figure.median < 0.15 * figure.yardstick;
}

// The figure of a measurement that has moved most in one direction.
struct Shift {
  double factor = 1;
  const Figure* before = nullptr;
  const Figure* now = nullptr;

  void keep_if_larger(const Shift& other) {
    if (other.factor > factor) *this = other;
  }
  std::string text(const std::string& name) const {
    return fmt::format("{}, {} at {}: {} -> {}", name, now->metric,
                       now->metric == "launch" ? counted(now->at, "pointer") : size_text(now->at),
                       duration_text(before->median), duration_text(now->median));
  }
};

class CostJudge {
 public:
  CostJudge(const Run& run, std::size_t index, const GateOptions& options, Verdict& verdict)
      : run_(run), index_(index), options_(options), verdict_(verdict) {}

  void list_failures(bool stopping) {
    for (const Measurement& now : device().measurements) {
      if (is_failure(now.status)) add(ChangeKind::failed_measurement, failure_text(now), stopping);
    }
  }

  void compare() {
    if (const std::optional<Device>& earlier = verdict_.earlier[index_]) {
      for (const Measurement& before : earlier->measurements) compare(before);
    }
    if (options_.stop_on_lost_zero_copy) insist("--stop-on-lost-zero-copy", maps_);
    if (options_.stop_on_slowdown) insist("--stop-on-slowdown", times_);
    if (excused_ > 0) {
      verdict_.notes.push_back(fmt::format("On {}, the host's own speed explains {}: was the machine busier?",
                                           device().title(), counted(excused_, "slower figure")));
    }
  }

 private:
  struct Coverage {
    std::size_t compared = 0;
    std::vector<std::string> lacking;
  };

  const Device& device() const { return run_.devices[index_]; }

  void compare(const Measurement& before) {
    const Measurement* found = find_measurement(device(), before.name);
    if (found == nullptr && is_measure_only(run_) && !run_.selection.includes(before.name)) return;
    static const Measurement absent;
    const Measurement& now = found != nullptr ? *found : absent;
    compare_zero_copy(before, now);
    if (!before.figures.empty()) compare_times(before, now);
  }

  void compare_zero_copy(const Measurement& before, const Measurement& now) {
    const ZeroCopy was = before.zero_copy.value_or(ZeroCopy::unknown);
    const ZeroCopy is = zero_copy_of(device(), now).value_or(ZeroCopy::unknown);
    if (was == ZeroCopy::unknown) return;
    if (was == ZeroCopy::yes && is == ZeroCopy::unknown) return maps_.lacking.push_back(before.name);
    if (now.zero_copy) ++maps_.compared;
    if (was == ZeroCopy::yes && is == ZeroCopy::no)
      add(ChangeKind::lost_zero_copy, now.name, options_.stop_on_lost_zero_copy);
    if (was == ZeroCopy::no && is == ZeroCopy::yes) add(ChangeKind::gained_zero_copy, now.name, false);
  }

  void compare_times(const Measurement& before, const Measurement& now) {
    const double limit = options_.stop_on_slowdown.value_or(worth_showing);
    Shift slower;
    Shift faster;
    bool any = false;
    for (const Figure& old : before.figures) {
      const Figure* fresh = figure_at(now, old.metric, old.at);
      if (fresh == nullptr || old.metric == "memcpy") continue;
      any = true;
      if (is_only_cache_misses(old) && is_only_cache_misses(*fresh)) continue;
      slower.keep_if_larger({driver_factor(*fresh, old), &old, fresh});
      faster.keep_if_larger({driver_factor(old, *fresh), &old, fresh});
      if (clear_factor(*fresh, old) > limit && driver_factor(*fresh, old) <= limit) ++excused_;
    }
    if (!any) return times_.lacking.push_back(before.name);
    ++times_.compared;
    if (slower.factor > std::min(limit, worth_showing))
      add(ChangeKind::slower, slower.text(now.name), options_.stop_on_slowdown && slower.factor > limit);
    if (faster.factor > worth_showing) add(ChangeKind::faster, faster.text(now.name), false);
  }

  void insist(std::string_view option, const Coverage& coverage) {
    const std::optional<Device>& earlier = verdict_.earlier[index_];
    std::string why;
    if (!earlier || earlier->measurements.empty()) {
      why = "the old results have no measurements";
    } else if (device().measurements.empty()) {
      why = "the new results have no measurements";
    } else if (!coverage.lacking.empty()) {
      why = "the new results have no answer for " + coverage.lacking.front();
      if (coverage.lacking.size() > 1) why += fmt::format(" and {} more", coverage.lacking.size() - 1);
    } else if (coverage.compared == 0) {
      why = "the two results share no measurement that it applies to";
    } else {
      return;
    }
    verdict_.no_verdict.push_back(fmt::format("{} cannot be judged on {}: {}", option, device().title(), why));
  }

  void add(ChangeKind kind, std::string subject, bool stops) {
    verdict_.changes.push_back({.kind = kind, .device = index_, .subject = std::move(subject), .stops = stops});
  }

  const Run& run_;
  std::size_t index_;
  const GateOptions& options_;
  Verdict& verdict_;
  Coverage maps_;
  Coverage times_;
  std::size_t excused_ = 0;
};

}  // namespace

bool is_about_costs(ChangeKind kind) { return kind >= ChangeKind::failed_measurement && kind <= ChangeKind::faster; }

void judge_costs(const Run& run, bool has_baseline, const GateOptions& options, Verdict& verdict) {
  for (std::size_t i = 0; i < run.devices.size(); ++i) {
    CostJudge judge(run, i, options, verdict);
    judge.list_failures(is_measure_only(run) && !has_baseline);
    judge.compare();
  }
  if (is_measure_only(run)) verdict.notes.emplace_back("These are measurements only, and say nothing of conformance.");
}

}  // namespace svmcheck
