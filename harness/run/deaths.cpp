#include "harness/run/deaths.hpp"

#include <fmt/format.h>

#include <utility>

namespace svmcheck {

void Deaths::died(const Result& death) {
  Count& count = tallies_[death.name];
  ++count.died;
  if (!count.first || death.severity() > count.first->severity()) count.first = death;
}

std::vector<Result> Deaths::results() const {
  std::vector<Result> results;
  for (const auto& [name, count] : tallies_) {
    if (!count.first) continue;
    Result& result = results.emplace_back(*count.first);
    result.message += fmt::format("\nIt happened to {} of {} workers.", count.died, count.died + count.survived);
    if (count.survived > 0 && is_failure(result.status))
      result.first_status = std::exchange(result.status, Status::flaky);
  }
  return results;
}

}  // namespace svmcheck
