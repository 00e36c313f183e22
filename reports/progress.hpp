// Shows that a run is moving: one line that rewrites itself on a terminal, a plain line now and then anywhere else.
#pragma once

#include <chrono>

#include "harness/results/model.hpp"

namespace svmcheck {

class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void count_failure() { ++failures_; }
  void show(std::size_t done, std::size_t total, std::size_t to_retry);

 private:
  bool live_;
  std::size_t failures_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double shown_at_ = 0;
};

}  // namespace svmcheck
