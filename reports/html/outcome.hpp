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
  unsupported,
};

struct Look {
  std::string_view symbol;
  std::string_view tone;     // A CSS class.
  std::string_view word;     // For one case.
  std::string_view verdict;  // For a memory kind whose worst case it is.
};

// In the order of Outcome.
inline constexpr std::array<Look, 12> looks{{
    {"✸", "bad", "crash", "Crashes"},
    {"∞", "bad", "hang", "Hangs"},
    {"≠", "bad", "wrong data", "Wrong data"},
    {"⇄", "bad", "wrong order", "Wrong order"},
    {"⊘", "poor", "valid call refused", "Refuses valid calls"},
    {"?", "unknown", "not run", "Incomplete"},
    {"↯", "poor", "crash or hang on an invalid call", "Bad calls crash it"},
    {"!", "mild", "wrong query answer", "Works, wrong queries"},
    {"#", "mild", "wrong error code", "Works, wrong codes"},
    {"△", "warn", "warning", "Works"},
    {"✓", "good", "pass", "Works"},
    {"–", "none", "unsupported", "Not offered"},
}};

inline const Look& look_of(Outcome outcome) { return looks.at(static_cast<std::size_t>(outcome)); }

// Whether a valid program gets wrong results, or none.
inline bool is_harmful(Outcome outcome) { return outcome <= Outcome::wrong_order; }

Outcome outcome_of(const Run& run, const Result& result);

// The outcomes of a set of cases.
class Outcomes {
 public:
  void add(const Run& run, const Result& result);
  void add(const Outcomes& more);

  std::size_t of(Outcome outcome) const { return counts_.at(static_cast<std::size_t>(outcome)); }
  const Tally& tally() const { return tally_; }
  // Passes that the ICD loader earned. They are in no other count.
  std::size_t by_loader() const { return by_loader_; }
  std::size_t harmful() const;
  // Empty when there is no case.
  std::optional<Outcome> worst() const;
  // "crash: 2 · pass: 118".
  std::string breakdown() const;

 private:
  std::array<std::size_t, looks.size()> counts_{};
  Tally tally_;
  std::size_t by_loader_ = 0;
};

}  // namespace svmcheck::html
