// Runs in which the true cause of each failure is known.
#pragma once

#include <filesystem>
#include <memory>

#include "harness/results/causes/grouping.hpp"

namespace svmcheck::fitting {

// The injected bugs of a trial are faults 0 and 1. The driver's own follow.
inline constexpr std::size_t first_own_fault = 2;

struct Score {
  bool counted_right = false;  // The bugs' failures lie in one group for each, which has most of its cases.
  bool placed_right = false;   // It has all of them.
  bool mixed = false;          // Such a group also holds failures of the driver's own.
};

// Reports are also made from a part of the cases, and from results that say less.
enum class View { whole, unprobed, without_trails, without_evidence, sample, failing_suites };

struct Trial {
  View view = View::whole;
  double weight = 1;
  std::vector<std::string> bugs;  // None, one or two.
  std::vector<Result> results;    // The failures of valid programs.
  std::vector<std::size_t> faults;
  causes::Failures failures;
  std::unique_ptr<causes::FeatureIndex> index;

  std::size_t fault_of(const causes::Failure& failure) const { return faults[failure.result - results.data()]; }
  Score score(const causes::Points& points) const;
};

// Reads a folder of scripts/score-causes. The driver's own faults are the causes that no-bug.json holds, so look those
// over first. There is a trial for that run, for each bug, and for pairs of bugs, which are made by uniting their runs;
// and some of each in the other views.
std::vector<Trial> read_trials(const std::filesystem::path& folder);

}  // namespace svmcheck::fitting
