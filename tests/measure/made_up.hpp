// Measurements with figures of the test's choosing.
#pragma once

#include <gtest/gtest.h>

#include "harness/measure/model/measurement.hpp"

namespace svmcheck::made_up {

inline constexpr std::uint64_t small = 4096;
inline constexpr std::uint64_t large = 16 << 20;

inline Figure steady(const char* metric, std::uint64_t at, double seconds, double yardstick = 1e-3) {
  return figure_of(metric, at, {0.98 * seconds, seconds, 1.02 * seconds}, {yardstick});
}

// A memcpy of the large size takes 1 ms, and a small map or unmap 10 µs.
inline Measurement map(double large_seconds, ZeroCopy verdict = ZeroCopy::unknown) {
  return {.name = "map.buffer",
          .kind = "buffer",
          .status = Status::pass,
          .zero_copy = verdict,
          .figures = {steady("map", small, 1e-5), steady("map", large, large_seconds), steady("unmap", small, 1e-5),
                      steady("unmap", large, large_seconds), steady("memcpy", large, 1e-3),
                      steady("first_touch", large, 1e-4)}};
}

inline Measurement transfer(double pageable, double pinned = 1e-3, double yardstick = 1e-3) {
  return {.name = "transfer.buffer",
          .kind = "buffer",
          .status = Status::pass,
          .figures = {
              steady("write_pageable", large, pageable, yardstick), steady("write_pinned", large, pinned, yardstick),
              steady("read_pageable", large, pageable, yardstick), steady("read_pinned", large, pinned, yardstick)}};
}

inline Measurement failed_map() {
  return {.name = "map.buffer", .kind = "buffer", .status = Status::fail, .message = "the host saw wrong data"};
}

inline Run measure_run(std::vector<Measurement> measurements) {
  return {.kind = measure_run_kind,
          .complete = true,
          .devices = {{.name = "chip", .platform = "maker", .type = "gpu", .measurements = std::move(measurements)}}};
}

// USE_HOST_PTR on a page, and then aligned to 4, 16, 64 and 256 bytes.
inline Run aligned(const std::vector<ZeroCopy>& verdicts, ZeroCopy on_a_page = ZeroCopy::yes) {
  std::vector measurements{map(1e-5, on_a_page)};
  measurements[0].name = "map.use_host_ptr";
  for (const ZeroCopy verdict : verdicts) {
    Measurement& next = measurements.emplace_back(map(1e-5, verdict));
    next.alignment = std::uint64_t{1} << 2 * (measurements.size() - 1);
    next.name = "alignment.use_host_ptr." + std::to_string(next.alignment);
  }
  for (Measurement& each : measurements) each.kind = "use_host_ptr";
  return measure_run(std::move(measurements));
}

inline Run conformance_run() {
  Run run = measure_run({});
  run.kind = "run";
  run.devices[0].results = {{"map.buffer", Status::pass}};
  return run;
}

inline ::testing::AssertionResult holds(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos ? ::testing::AssertionSuccess() : ::testing::AssertionFailure() << text;
}

}  // namespace svmcheck::made_up
