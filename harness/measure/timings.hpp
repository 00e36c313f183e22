// The samples of one measurement. They are taken in rounds, each with every operation and its yardstick once, so that
// a change in the machine's load falls on all of them alike.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>

#include "harness/memory/host_block.hpp"
#include "harness/results/model.hpp"

namespace svmcheck {

template <class Step>
double seconds_of(Step step) {
  const auto start = std::chrono::steady_clock::now();
  step();
  // Stores that nothing reads must still be made, and before the clock stops.
  std::atomic_signal_fence(std::memory_order_seq_cst);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

class Timings {
 public:
  // Runs `round` once to warm up, which records nothing, and then as often as a short time allows.
  void take_rounds(const std::function<void()>& round);
  // Goes on for a while longer, unless the samples are `enough`.
  void take_more_rounds(const std::function<void()>& round, const std::function<bool()>& enough);

  // `yardstick` is 0 where there is none.
  void record(const char* metric, std::uint64_t at, double seconds, double yardstick = 0);
  std::vector<Figure> figures() const;

 private:
  struct Series {
    std::vector<double> seconds;
    std::vector<double> yardstick;
  };

  std::map<std::pair<std::string, std::uint64_t>, Series> series_;
};

// The yardstick for whatever moves bytes.
class Memcpy {
 public:
  explicit Memcpy(std::size_t largest);

  double seconds(std::size_t size) const;

 private:
  HostBlock from_;
  HostBlock to_;
};

}  // namespace svmcheck
