#include "harness/measure/model/zero_copy.hpp"

#include <fmt/format.h>

#include "harness/measure/model/measurement.hpp"
#include "harness/memory/kind.hpp"
#include "harness/text/units.hpp"

namespace svmcheck {
namespace {

// In memcpys of the largest size. A copy each way over a bus 15 times as fast as the host's memcpy is still above the
// second, and what a larger allocation costs in cache misses alone is below the first.
constexpr double growth_of_no_copy = 0.05;
constexpr double growth_of_a_copy = 0.12;

// A copy takes much the same time in every round, and waiting for a core does not.
constexpr double steady_spread = 1.5;

// A map and an unmap together.
struct HandOver {
  double least = 0;
  double median = 0;
  double high = 0;

  void add(const Figure& figure) {
    least += figure.least;
    median += figure.median;
    high += figure.high;
  }
};

// The alignment of the host pointer behind a measurement of USE_HOST_PTR, or 0. That of "map" is a page's.
std::uint64_t host_alignment(const Measurement& measurement) {
  const Kind* kind = find_kind(measurement.kind);
  if (measurement.alignment != 0 || kind == nullptr || !kind->has(trait::host_ptr) || kind->has(trait::view))
    return measurement.alignment;
  return kind->has(trait::unaligned) ? 4 : 4096;
}

}  // namespace

// Load only ever adds time, so one fast round shows that nothing is copied. Slow rounds show a copy only if they are
// steady, and slower than three in four of the small size's, which have suffered the same load.
ZeroCopyFinding judge_zero_copy(const Measurement& measurement) {
  const Figure* copy = largest_figure(measurement, "memcpy");
  const Figure* touch = largest_figure(measurement, "first_touch");
  HandOver small;
  HandOver large;
  for (const char* metric : {"map", "unmap"}) {
    const Figure* first = smallest_figure(measurement, metric);
    const Figure* last = largest_figure(measurement, metric);
    if (first == last || copy == nullptr || touch == nullptr)
      return {ZeroCopy::unknown, "Too few sizes were measured."};
    small.add(*first);
    large.add(*last);
  }
  const std::string evidence =
      fmt::format("At best, a map and an unmap take {} for {} and {} for {}, of which a memcpy takes {}.",
                  duration_text(small.least), size_text(smallest_figure(measurement, "map")->at),
                  duration_text(large.least), size_text(copy->at), duration_text(copy->least));
  const auto unknown = [&](const std::string& why) { return ZeroCopyFinding{ZeroCopy::unknown, evidence + " " + why}; };
  const double a_copy = growth_of_a_copy * copy->least;
  const bool steady = large.median <= steady_spread * large.least;
  if (large.least - small.high > a_copy && large.least > 2 * small.high && steady) return {ZeroCopy::no, evidence};
  if (large.least - small.least > growth_of_no_copy * copy->least)
    return unknown("That is too much growth for no copy, and too little or too noisy for one.");
  // Where the small size's time is noise, subtracting it could take a copy away.
  if (small.least > copy->least || (large.least > a_copy && small.median - small.least > a_copy))
    return unknown("So long a call could hide a copy.");
  if (touch->least > copy->least)
    return unknown(
        fmt::format("But touching the pages then takes {}, so they may move on demand.", duration_text(touch->least)));
  return {ZeroCopy::yes, evidence};
}

std::optional<ZeroCopy> zero_copy_of(const Device& device, const Measurement& measurement) {
  if (measurement.zero_copy != ZeroCopy::no) return measurement.zero_copy;
  for (const Measurement& other : device.measurements) {
    const std::uint64_t alignment = host_alignment(other);
    if (other.zero_copy == ZeroCopy::yes && alignment != 0 && alignment <= host_alignment(measurement))
      return ZeroCopy::unknown;
  }
  return ZeroCopy::no;
}

void withdraw_contradicted_copies(Device& device) {
  for (Measurement& measurement : device.measurements) {
    if (zero_copy_of(device, measurement) == measurement.zero_copy) continue;
    measurement.zero_copy = ZeroCopy::unknown;
    measurement.message += " But memory that is no better aligned was zero-copy, so this may be noise.";
  }
}

std::string_view name_of(ZeroCopy verdict) {
  constexpr std::array names{"no", "yes", "unknown"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::optional<std::uint64_t> zero_copy_alignment(const Device& device) {
  std::map<std::uint64_t, std::optional<ZeroCopy>> verdicts;
  for (const Measurement& measurement : device.measurements) {
    if (measurement.alignment != 0) verdicts[measurement.alignment] = zero_copy_of(device, measurement);
  }
  bool less_copies = true;
  for (const auto& [alignment, verdict] : verdicts) {
    if (verdict == ZeroCopy::yes) return less_copies ? std::optional(alignment) : std::nullopt;
    less_copies = verdict == ZeroCopy::no;
  }
  return std::nullopt;
}

}  // namespace svmcheck
