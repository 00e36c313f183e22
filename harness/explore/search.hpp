// The search on one device: it runs sequences, and confirms, shrinks and tells apart those that fail.
#pragma once

#include <chrono>
#include <functional>

#include "harness/explore/steering.hpp"

namespace svmcheck::explore {

using Clock = std::chrono::steady_clock;

// The scenario that runs a sequence, and its requirement.
inline constexpr const char* scenario_name = "explore.sequence";
inline constexpr const char* requirement_id = "explore.legal_sequence";

struct Batch {
  std::vector<Sequence> sequences;
  Clock::time_point deadline = Clock::time_point::max();  // No sequence but the first starts after it.
  bool stop_at_failure = false;
  bool impatient = false;  // A hang is expected, and need not be made sure of.
};

// Runs a batch in a fresh worker. The results are in order, and end where the batch was stopped.
using Runner = std::function<std::vector<Result>(const Batch&)>;

struct Discovery {
  Number index = 0;  // Of the generated sequence.
  std::size_t original_steps = 0;
  Sequence sequence;
  Result result;
  Number sightings = 1;
  std::set<std::string> blamed;  // Each way in which it has shown.
};

struct Limits {
  Clock::time_point deadline = Clock::time_point::max();
  Number sequences = UINT64_MAX;
  bool fail_fast = false;
};

class Search {
 public:
  Search(const Features& features, Number seed, Runner runner)
      : features_(features), steering_(features, seed), runner_(std::move(runner)) {}

  // False when it ended early because sequences could not be run.
  bool run(const Limits& limits, const std::function<void(const Discovery&)>& on_discovery);

  // Runs one given sequence, and shrinks it if it fails. False when it could not be run.
  bool examine(const Sequence& sequence, const std::function<void(const Discovery&)>& on_discovery);

  // Of the sequences that passed.
  const Coverage& coverage() const { return coverage_; }
  Number passed() const { return passed_; }
  Number tried() const { return tried_; }
  const std::vector<Discovery>& discoveries() const { return discoveries_; }
  // The last sequence that was unsupported or could not be run.
  const std::optional<Result>& untested() const { return untested_; }

 private:
  void take(const Steering::Choice& choice, const Result& result,
            const std::function<void(const Discovery&)>& on_discovery);
  // Null when the failure is a known one.
  const Discovery* follow_up(Number index, const Sequence& sequence, const Result& result);
  Discovery* known(const Sequence& sequence, const Result& result, bool by_calls);
  std::optional<bool> confirm(Discovery& discovery, Number copies) const;
  void shrink(Discovery& discovery) const;

  Features features_;
  Steering steering_;
  Coverage coverage_;
  Runner runner_;
  Limits limits_;
  Number passed_ = 0;
  Number tried_ = 0;
  Number shrunk_in_vain_ = 0;
  std::vector<Discovery> discoveries_;
  std::optional<Result> untested_;
};

}  // namespace svmcheck::explore
