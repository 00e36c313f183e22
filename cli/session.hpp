// The steps that the commands which use devices have in common.
#pragma once

#include <filesystem>

#include "harness/verdict/gate.hpp"

namespace svmcheck {

inline constexpr const char* usual_out = "svmcheck-results";

// The selected cases, and every requirement. Throws InputError for a filter that matches no case.
Catalog selected_cases(const Catalog& all, const Selection& selection);

// Gives the run its host and the devices that its selection picks. When a driver that was asked for does not load,
// the others still run, but this returns false: the run can then never be complete.
bool find_devices(Run& run, const std::vector<std::string>& drivers, std::optional<double> timeout = std::nullopt);

// Writes the result files into `out`, and prints the failures, the matrix, the verdict and the page's path.
void conclude(const Run& run, const Verdict& verdict, const std::filesystem::path& out);

}  // namespace svmcheck
