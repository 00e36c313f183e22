// How failures and a verdict are put into words, for every format that is text.
#pragma once

#include "harness/verdict/gate.hpp"

namespace svmcheck {

// The rule, what happened, the bytes, the driver's output and the command that repeats it; each line after `indent`.
std::string explain_failure(const Run& run, const Device& device, const Result& result, std::string_view indent = "");

// Says how many cases failed, under which layers, and whether any is wrong data. Empty when nothing failed.
std::string summarise_failures(const Run& run, const Verdict& verdict);

// For each suite in any device's results, a tally for each device.
std::map<std::string, std::vector<Tally>> suite_matrix(const Run& run);
// "118/120", or why there is no such figure.
std::string pass_rate(const Tally& tally);

}  // namespace svmcheck
