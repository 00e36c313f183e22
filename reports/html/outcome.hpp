// What a result means to someone who wants to use the device, and how the page shows it.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck::html {

// Worst first. A case that did not run could hide anything, so it outranks the faults that a valid program never meets.
enum class Outcome {
  crash,
  hang,
  wrong_data,
  wrong_order,
  refused,
  not_run,
  crash_on_misuse,
  wrong_query,
  wrong_code,
  warning,
  pass,
  loader,
  unsupported,
};

struct Look {
  std::string_view key;  // In a link.
  std::string_view symbol;
  std::string_view tone;     // A CSS class.
  std::string_view word;     // For one case.
  std::string_view verdict;  // For a memory kind whose worst valid program it is.
};

// In the order of Outcome.
inline constexpr std::array<Look, 13> looks{{
    {"crash", "✸", "bad", "crash", "Crashes"},
    {"hang", "∞", "bad", "hang", "Hangs"},
    {"wrong_data", "≠", "bad", "wrong data", "Wrong data"},
    {"wrong_order", "⇄", "bad", "wrong order", "Wrong order"},
    {"refused", "⊘", "poor", "valid call refused", "Refuses valid calls"},
    {"not_run", "?", "unknown", "not run", "Incomplete"},
    {"crash_on_misuse", "↯", "poor", "crash or hang on an invalid call"},
    {"wrong_query", "!", "mild", "wrong query answer", "Works, wrong queries"},
    {"wrong_code", "#", "mild", "wrong error code", "Works, wrong codes"},
    {"warning", "△", "warn", "warning", "Works"},
    {"pass", "✓", "good", "pass", "Works"},
    {"loader", "○", "none", "left to the loader"},
    {"unsupported", "–", "none", "unsupported", "Not offered"},
}};

inline const Look& look_of(Outcome outcome) { return looks.at(static_cast<std::size_t>(outcome)); }

// One result, as the page tells it.
struct Reading {
  const Result* result = nullptr;
  const Cause* cause = nullptr;  // Of a failure.
  Outcome outcome = Outcome::not_run;
  bool valid_program = true;
};

// In the order of the device's results.
std::vector<Reading> readings_of(const Run& run, const Device& device);

// The outcomes of a set of cases.
class Outcomes {
 public:
  void add(const Reading& reading);
  void add(const Outcomes& more);

  std::size_t of(Outcome outcome) const { return counts_.at(static_cast<std::size_t>(outcome)); }
  // Without the passes that the ICD loader earned.
  const Tally& tally() const { return tally_; }
  // Empty when there is no case.
  std::optional<Outcome> worst() const;
  std::size_t cause_count() const { return causes_.size(); }
  // That of the worst case; null when none fails.
  const Cause* worst_cause() const;

 private:
  void add_cause(const Cause* cause, Outcome outcome);

  std::array<std::size_t, looks.size()> counts_{};
  Tally tally_;
  std::map<const Cause*, Outcome> causes_;  // Each with its worst outcome here; in the order of Device::causes.
};

}  // namespace svmcheck::html
