// How long to wait for one device, in seconds. The figures grow with what the device has shown, so that a slow or a
// loaded one is not taken for a hung one.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck {

class Deadlines {
 public:
  // `fixed` is --timeout.
  explicit Deadlines(std::optional<double> fixed) : fixed_(fixed) {}

  void saw_start_up(double seconds);
  void saw_case(const CaseInfo& info, double seconds, bool hung);

  // For a worker to get its context, and for one kernel build.
  double start_up_or_build() const;
  // For a case in which no OpenCL call starts or returns, and for a worker to give up its context.
  double silence(const CaseInfo& info, bool hang_expected) const;
  // For a whole case, kernel builds aside.
  double whole_case(const CaseInfo& info) const;

 private:
  // From 1 to 20: how many times slower than a desktop the machine is, going by its fastest start of a worker.
  double slowness() const;

  std::optional<double> fixed_;
  std::optional<double> fastest_start_up_;
  double slowest_start_up_ = 0;
  double slowest_case_ = 0;
  unsigned hangs_ = 0;
};

}  // namespace svmcheck
