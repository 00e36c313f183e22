#include "harness/measure/model/zero_copy.hpp"

#include <fmt/format.h>

#include "harness/measure/model/measurement.hpp"
#include "harness/text/units.hpp"

namespace svmcheck {
namespace {

// In memcpys of the largest size. A copy each way over a bus 15 times as fast as the host's memcpy is still above the
// second, and what a larger allocation costs in cache misses alone is below the first.
constexpr double growth_of_no_copy = 0.05;
constexpr double growth_of_a_copy = 0.12;

}  // namespace

// Load only ever adds time, so the large size is judged by its fastest round. To be called a copy, even that round
// must be slower than a usual one of the small size, which has suffered the same load.
ZeroCopyFinding judge_zero_copy(const Measurement& measurement) {
  const Figure* copy = largest_figure(measurement, "memcpy");
  const Figure* touch = largest_figure(measurement, "first_touch");
  double large = 0;
  double small_least = 0;
  double small_usual = 0;
  for (const char* metric : {"map", "unmap"}) {
    const Figure* first = smallest_figure(measurement, metric);
    const Figure* last = largest_figure(measurement, metric);
    if (first == last || copy == nullptr || touch == nullptr)
      return {ZeroCopy::unknown, "Too few sizes were measured."};
    large += last->least;
    small_least += first->least;
    small_usual += first->median;
  }
  const std::string evidence =
      fmt::format("At best, a map and an unmap take {} for {} and {} for {}, of which a memcpy takes {}.",
                  duration_text(small_least), size_text(smallest_figure(measurement, "map")->at), duration_text(large),
                  size_text(copy->at), duration_text(copy->least));
  if (large - small_usual > growth_of_a_copy * copy->least && large > 2 * small_usual) return {ZeroCopy::no, evidence};
  if (large - small_least > growth_of_no_copy * copy->least)
    return {ZeroCopy::unknown, evidence + " That is too much growth for no copy, and too little or too noisy for one."};
  if (small_least > copy->least) return {ZeroCopy::unknown, evidence + " So long a call could hide a copy."};
  if (touch->least > copy->least) {
    return {ZeroCopy::unknown, fmt::format("{} But touching the pages then takes {}, so they may move on demand.",
                                           evidence, duration_text(touch->least))};
  }
  return {ZeroCopy::yes, evidence};
}

std::string_view name_of(ZeroCopy verdict) {
  constexpr std::array names{"no", "yes", "unknown"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::optional<std::uint64_t> zero_copy_alignment(const Device& device) {
  std::map<std::uint64_t, bool, std::greater<>> free_at;
  for (const Measurement& measurement : device.measurements) {
    if (measurement.alignment != 0) free_at[measurement.alignment] = measurement.zero_copy == ZeroCopy::yes;
  }
  std::optional<std::uint64_t> least;
  for (const auto& [alignment, is_free] : free_at) {
    if (!is_free) break;
    least = alignment;
  }
  return least;
}

}  // namespace svmcheck
