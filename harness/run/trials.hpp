// Runs a few cases once each, with their treatments, and judges nothing: for experiments after a run.
#pragma once

#include <chrono>
#include <list>
#include <unordered_map>

#include "harness/run/worker.hpp"

namespace svmcheck {

using CasesByName = std::unordered_map<std::string_view, const CaseInfo*>;
CasesByName cases_by_name(const Catalog& catalog);
// Whether it is fit for experiments: steady, quick, and no danger to the cases that share its worker.
bool can_run_again(const Result& result, const CasesByName& cases);

class Trials {
 public:
  // All calls of run() together end after `seconds`. Without a `timeout` for each case, deadlines follow the device,
  // and are short for a case that hung among its results.
  Trials(const Device& device, std::uint64_t seed, double seconds, std::optional<double> timeout);

  // A result for each, in their order; `notrun` for those that time or an interrupt cut off. A case may be there
  // several times. They share a worker, until one kills it. With more `workers`, each takes a stretch of them, if
  // that is worth a process.
  std::vector<Result> run(const std::vector<CaseInfo>& cases, unsigned workers = 1);

 private:
  struct Stretch;

  bool must_stop() const;
  const Result& earlier_result(const CaseInfo& info) const;
  std::list<Stretch> split(const std::vector<CaseInfo>& cases, unsigned workers) const;
  bool advance(Stretch& stretch, double elapsed, const std::vector<CaseInfo>& cases, std::vector<Result>& results);

  const Device& device_;
  std::uint64_t seed_;
  std::chrono::steady_clock::time_point end_;
  Deadlines deadlines_;
};

}  // namespace svmcheck
