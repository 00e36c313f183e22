#include "harness/run/company.hpp"

#include <algorithm>
#include <utility>

#include "harness/os/machine.hpp"

namespace svmcheck {
namespace {

// No worker is to fail an allocation because of its neighbours.
constexpr std::uint64_t memory_for_a_worker = std::uint64_t{2} << 30;
// Seconds. The shortest deadline is no shorter.
constexpr double standstill = 0.9;

}  // namespace

unsigned usual_workers(const Device& device) {
  // A CPU driver has threads of its own.
  if (device.type == "cpu") return std::clamp(os::usable_cores(), 2U, 6U);
  const auto* memory = device.capability<std::uint64_t>("global_memory");
  const std::uint64_t fitting = memory != nullptr ? *memory / memory_for_a_worker : 1;
  return static_cast<unsigned>(std::clamp<std::uint64_t>(std::min<std::uint64_t>(fitting, os::usable_cores()), 1, 4));
}

bool needs_two_cores(const Worker& worker) {
  return worker.current() != nullptr && worker.current()->overlaps && worker.longest_silence() < standstill;
}

void Company::leave(const Worker& worker) {
  std::erase_if(members_, [&](const Member& member) { return member.worker == &worker; });
}

std::size_t Company::starting() const {
  return std::ranges::count_if(members_, [](const Member& member) { return !member.worker->started(); });
}

bool Company::is_turn_of(const Worker& worker) const {
  bool newer = false;
  for (const Member& other : members_) {
    const CaseInfo* const info = other.worker->current();
    const bool hangs = info != nullptr && info->brief && other.worker->longest_silence() > standstill;
    if ((info != nullptr && !hangs) || (newer && other.worker->is_waiting())) return false;
    newer = newer || other.worker == &worker;
  }
  return true;
}

bool Company::may_explain(const Worker& worker, const Result& failure) {
  Member& own = *std::ranges::find(members_, &worker, &Member::worker);
  const bool stood_still = worker.longest_silence() > standstill;
  for (Member& other : members_) {
    if (&other == &own) continue;
    other.may_be_lost = other.may_be_lost || failure.status == Status::timeout;
    if (!stood_still || other.worker->longest_silence() < std::max(standstill, worker.longest_silence() / 2)) continue;
    own.held_up = other.held_up = true;
    if (const CaseInfo* info = other.worker->current()) suspects_.insert(info->name);
  }
  const bool held_up = std::exchange(own.held_up, false) && stood_still;
  if (held_up || failure.status == Status::timeout) suspects_.insert(failure.name);
  return held_up || (own.may_be_lost && failure.refused);
}

std::vector<Result> Company::unexplained(const std::vector<Result>& results) const {
  std::vector<Result> warnings;
  for (const Result& result : results) {
    if (result.status != Status::pass && suspects_.contains(result.name)) return {};
    if (result.status != Status::pass || !retried_.contains(result.name)) continue;
    warnings.push_back(result);
    warnings.back().status = Status::warn;
    warnings.back().first_status = Status::timeout;
    warnings.back().message =
        "The device stood still for several workers at once, and none of their cases does that alone. With --jobs 1, "
        "such a hang is put down to one case.";
  }
  return warnings;
}

}  // namespace svmcheck
