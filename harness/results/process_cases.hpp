// A worker's death outside any case, as a result. A device has such a result only when a worker died; otherwise the
// case counts as passed. No selection leaves them out.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck {
// The platform of the device that stands for a driver which died before it named any.
inline constexpr const char* unloaded_platform = "a driver that dies when loaded";
}  // namespace svmcheck

namespace svmcheck::process {

inline constexpr const char* start = "process.start";
inline constexpr const char* end = "process.end";
// Apart, so that a known fault on an error path hides no death of a valid program.
inline constexpr const char* end_after_invalid_calls = "process.end.after_invalid_calls";
inline constexpr const char* exit = "process.exit";

bool is_case(std::string_view name);
// Whether it is exactly one of the names above.
bool is_id(std::string_view name);
// With the cases above as its cases.
const Catalog& catalog();

// Puts a death among the device's results, and its rule among the run's.
void add_death(Run& run, Device& device, const Result& death);
// A pass for each of these cases that the device has no result for.
std::vector<Result> survivals(const Device& device);

}  // namespace svmcheck::process
