#include "harness/run/trials.hpp"

#include <algorithm>
#include <utility>

#include "harness/os/signals.hpp"

namespace svmcheck {

Trials::Trials(const Device& device, std::uint64_t seed, double seconds, std::optional<double> timeout)
    : device_(device),
      seed_(seed),
      end_(std::chrono::steady_clock::now() + std::chrono::milliseconds(static_cast<std::int64_t>(1000 * seconds))),
      deadlines_(timeout) {}

bool Trials::must_stop() const { return os::interrupted() || std::chrono::steady_clock::now() > end_; }

std::vector<Result> Trials::run(const std::vector<CaseInfo>& cases) {
  std::vector<Result> results;
  const auto hung = [&](const CaseInfo& info) {
    const auto earlier = std::ranges::find(device_.results, info.name, &Result::name);
    return earlier != device_.results.end() && earlier->status == Status::timeout;
  };
  const Worker::Hooks hooks{hung,
                            [&](Result result, double /*driver_seconds*/) { results.push_back(std::move(result)); }};
  while (results.size() < cases.size() && !must_stop()) {
    const std::size_t done = results.size();
    std::vector<const CaseInfo*> rest;
    for (std::size_t i = done; i < cases.size(); ++i) rest.push_back(&cases[i]);
    Worker worker(device_, std::move(rest), seed_, false, deadlines_, binaries_);
    auto last = std::chrono::steady_clock::now();
    for (bool gone = false, stopped = false; !gone;) {
      // How the worker ends is of no interest here.
      if ((must_stop() || results.size() == cases.size()) && !std::exchange(stopped, true)) worker.stop();
      os::Child::wait_for_any({&worker.process()});
      const auto now = std::chrono::steady_clock::now();
      gone = worker.advance(std::chrono::duration<double>(now - std::exchange(last, now)).count(), hooks);
    }
    if (results.size() == done) break;
  }
  results.resize(cases.size());
  return results;
}

}  // namespace svmcheck
