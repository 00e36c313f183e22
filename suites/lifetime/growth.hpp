// Looks for leaks that no callback tells of.
#pragma once

#include <fmt/format.h>

#include <functional>

#include "harness/os/pages.hpp"
#include "suites/sections.hpp"

namespace svmcheck {

inline const Rule nothing_is_left{
    "lifetime.nothing_is_left", FaultClass::ordering, section::releasing, not_settled,
    "What is released is soon destroyed, the context too, and its memory given back. The specification sets no time."};

// Something that a leak makes greater.
struct Gauge {
  const char* name;
  std::function<std::size_t()> read;
  std::size_t least = 1;  // A smaller rise counts as none.
};

inline Gauge resident_memory(std::size_t least) {
  return {"The size of the process, in KiB,", [] { return os::resident_bytes() / 1_KiB; }, least / 1_KiB};
}

inline Gauge context_references(cl_context context) {
  return {"The context's reference count",
          [context] { return cl::query<cl_uint>(cl::api::clGetContextInfo, context, CL_CONTEXT_REFERENCE_COUNT); }};
}

// A pool may grow for a while, so `work` is repeated for as long as a gauge rises each time, up to eight times.
inline void expect_no_growth(const std::vector<Gauge>& gauges, const std::function<void()>& work) {
  constexpr int stretches = 8;
  struct Rise {
    const Gauge* gauge;
    std::size_t first;
    std::size_t last = first;
  };
  std::vector<Rise> rises;
  rises.reserve(gauges.size());
  for (const Gauge& gauge : gauges) rises.push_back({&gauge, gauge.read()});
  for (int stretch = 0; stretch < stretches && !rises.empty(); ++stretch) {
    work();
    if (Case::HasFailure()) return;
    for (Rise& rise : rises) {
      const std::size_t before = std::exchange(rise.last, rise.gauge->read());
      if (rise.last < before + rise.gauge->least) rise.gauge = nullptr;
    }
    std::erase_if(rises, [](const Rise& rise) { return rise.gauge == nullptr; });
  }
  for (const auto& [gauge, first, last] : rises) {
    report({FaultClass::ordering, "clFinish",
            fmt::format("{} rose steadily from {} to {}, over {} repeats of work that gave back all that it took.",
                        gauge->name, first, last, stretches),
            std::nullopt, false, nothing_is_left.id()});
  }
}

}  // namespace svmcheck
