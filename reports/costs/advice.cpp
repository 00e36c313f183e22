#include "reports/costs/advice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/measure/model/measurement.hpp"
#include "harness/measure/model/zero_copy.hpp"
#include "harness/text/text.hpp"
#include "harness/text/units.hpp"

namespace svmcheck {
namespace {

using Advice = std::vector<std::string>;

// Placement and page size alone make memory differ by up to twice.
constexpr double far_slower = 3;

// The kinds that share one trouble, and the worst factor among them.
struct SlowKinds {
  std::vector<std::string> kinds;
  double worst = 0;

  void add_if(double least_factor, const Measurement& measurement, double factor) {
    if (factor < least_factor) return;
    kinds.push_back(measurement.kind);
    worst = std::max(worst, factor);
  }
  // `sentence` has a place for the kinds and one for the factor.
  void tell(Advice& advice, std::string_view sentence) const {
    if (!kinds.empty())
      advice.push_back(fmt::format(fmt::runtime(sentence), fmt::join(kinds, ", "), factor_text(worst)));
  }
};

// By the fastest round, so that load does not pass for slow memory.
double times_yardstick(const Measurement& measurement, std::string_view metric) {
  const Figure* figure = largest_figure(measurement, metric);
  return figure != nullptr && figure->yardstick > 0 ? figure->least / figure->yardstick : 0;
}

// The time per byte to reach the host and return, by two metrics; 0 when either is missing.
double there_and_back(const Measurement* measurement, std::string_view there, std::string_view back) {
  const Figure* first = measurement != nullptr ? largest_figure(*measurement, there) : nullptr;
  const Figure* second = measurement != nullptr ? largest_figure(*measurement, back) : nullptr;
  return first != nullptr && second != nullptr ? (first->median + second->median) / static_cast<double>(first->at) : 0;
}

void advise_on_maps(const Device& device, Advice& advice) {
  std::map<ZeroCopy, std::vector<std::string>> kinds;
  for (const Measurement* map : measured(device, "map")) {
    if (const auto verdict = zero_copy_of(device, *map)) kinds[*verdict].push_back(map->kind);
  }
  const auto named = [&](ZeroCopy verdict) {
    const std::vector<std::string>& these = kinds.at(verdict);
    if (kinds.size() == 1 && these.size() > 3) return fmt::format("all {} kinds", these.size());
    return these.size() > 5 ? fmt::format("{} and {} more kinds", fmt::join(these.begin(), these.begin() + 4, ", "),
                                          these.size() - 4)
                            : fmt::format("{}", fmt::join(these, ", "));
  };
  if (kinds.contains(ZeroCopy::yes)) {
    const std::string& kind = kinds[ZeroCopy::yes].front();
    const double mapped = there_and_back(find_measurement(device, "map." + kind), "map", "unmap");
    const double moved =
        there_and_back(find_measurement(device, "transfer." + kind), "read_pageable", "write_pageable");
    std::string text = fmt::format("Maps are zero-copy for {}.", named(ZeroCopy::yes));
    if (mapped > 0 && moved > 2 * mapped)
      text += fmt::format(" Map large data instead of reading and writing it: {} faster for {}.",
                          factor_text(moved / mapped), kind);
    advice.push_back(text);
  }
  if (kinds.contains(ZeroCopy::no)) {
    const std::string& kind = kinds[ZeroCopy::no].front();
    const double per_byte = there_and_back(find_measurement(device, "map." + kind), "map", "unmap");
    advice.push_back(fmt::format("Maps copy for {}. Map seldom, and only the range that is needed: {} per MiB for {}.",
                                 named(ZeroCopy::no), duration_text(per_byte * (1 << 20)), kind));
  }
  if (kinds.contains(ZeroCopy::unknown))
    advice.push_back(fmt::format("Whether maps copy is unknown for {}. If the machine was busy, measure again.",
                                 named(ZeroCopy::unknown)));
}

void advise_on_alignment(const Device& device, Advice& advice) {
  const std::vector<const Measurement*> tried = measured(device, "alignment");
  const auto copying = static_cast<std::size_t>(std::count_if(tried.begin(), tried.end(), [&](const Measurement* each) {
    return zero_copy_of(device, *each) == ZeroCopy::no;
  }));
  if (const std::optional<std::uint64_t> least = zero_copy_alignment(device)) {
    advice.push_back(copying > 0
                         ? fmt::format("Align USE_HOST_PTR memory to {}: with less, its maps copy.", size_text(*least))
                         : fmt::format("USE_HOST_PTR is zero-copy from an alignment of {}.", size_text(*least)));
  } else if (copying > 0 && copying == tried.size()) {
    advice.emplace_back("USE_HOST_PTR copies at every alignment tried, so aligning does not avoid the copy.");
  } else if (!tried.empty()) {
    advice.emplace_back("The alignment that USE_HOST_PTR needs is unknown. If the machine was busy, measure again.");
  }
}

void advise_on_staging(const Device& device, Advice& advice) {
  const Measurement* transfer = find_measurement(device, "transfer.buffer");
  if (transfer == nullptr) return;
  std::vector<std::string> gains;
  for (const auto& [verb, way] : {std::pair("write", "to"), std::pair("read", "from")}) {
    const Figure* pageable = largest_figure(*transfer, fmt::format("{}_pageable", verb));
    const Figure* pinned = largest_figure(*transfer, fmt::format("{}_pinned", verb));
    if (pageable == nullptr || pinned == nullptr) return;
    const double gain = clear_factor(*pageable, *pinned);
    if (gain >= 1.3) gains.push_back(fmt::format("{} faster {} the device", factor_text(gain), way));
  }
  advice.push_back(gains.empty() ? "Staging transfers through ALLOC_HOST_PTR shows no clear gain over malloc memory."
                                 : fmt::format("Stage transfers through a mapped ALLOC_HOST_PTR buffer: {}.",
                                               fmt::join(gains, ", ")));
}

void advise_on_host_access(const Device& device, Advice& advice) {
  SlowKinds reads;
  SlowKinds writes;
  SlowKinds touches;
  for (const Measurement* host : measured(device, "host")) {
    reads.add_if(far_slower, *host, std::max(times_yardstick(*host, "hot_read"), times_yardstick(*host, "bulk_read")));
    writes.add_if(far_slower, *host, std::max(times_yardstick(*host, "hot_write"), times_yardstick(*host, "fill")));
  }
  for (const Measurement* map : measured(device, "map")) touches.add_if(1, *map, times_yardstick(*map, "first_touch"));
  reads.tell(advice,
             "Do not compute on the host in {}: reads take up to {} as long as in malloc memory, as if uncached or "
             "write-combined.");
  writes.tell(advice,
              "Build data elsewhere and copy it once into {}: host writes take up to {} as long as in malloc memory.");
  touches.tell(
      advice,
      "Avoid alternating host and kernel on {}: the first touch after a kernel costs up to {} a memcpy of the pages.");
}

void advise_on_kernels(const Device& device, Advice& advice) {
  SlowKinds hops;
  const Measurement* plain = find_measurement(device, "chase.buffer");
  const Figure* plain_hop = plain != nullptr ? largest_figure(*plain, "hop") : nullptr;
  for (const Measurement* chase : measured(device, "chase")) {
    const Figure* hop = largest_figure(*chase, "hop");
    if (hop != nullptr && plain_hop != nullptr) hops.add_if(far_slower, *chase, hop->least / plain_hop->high);
  }
  hops.tell(advice, "Keep linked structures out of {}: a kernel's hop takes up to {} as long as in a plain buffer.");

  SlowKinds launches;
  std::uint64_t pointers = 0;
  for (const Measurement* launch : measured(device, "launch")) {
    const Figure* many = largest_figure(*launch, "launch");
    if (many == nullptr) continue;
    launches.add_if(2, *launch, clear_factor(*many, *smallest_figure(*launch, "launch")));
    pointers = many->at;
  }
  launches.tell(advice, "Pool small allocations of {}: declaring " + counted(pointers, "pointer") +
                            " makes a launch take up to {} as long as declaring one.");
}

}  // namespace

std::vector<std::string> advice_for(const Device& device) {
  Advice advice;
  for (const auto advise :
       {advise_on_maps, advise_on_alignment, advise_on_staging, advise_on_host_access, advise_on_kernels})
    advise(device, advice);
  return advice;
}

}  // namespace svmcheck
