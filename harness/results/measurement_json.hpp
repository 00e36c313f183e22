// Measurements in results.json, and on their way from a worker. docs/measure.md has the keys.
#pragma once

#include "harness/results/json.hpp"

namespace svmcheck {

std::string measurement_json(const Measurement& measurement);
// Throws InputError, as does read_measurements.
Measurement parse_measurement(std::string_view text);

// The members that its measurements add to a device's object, each after a comma; empty when it has none.
std::string measurement_members(const Device& device);
std::vector<Measurement> read_measurements(const Json& device);

}  // namespace svmcheck
