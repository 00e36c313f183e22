// The text of a results.json, parsed. A tree of all its results would take ten times the memory of the file, so those
// are read as they come.
#pragma once

#include "harness/results/json.hpp"

namespace svmcheck {

struct DeviceResults {
  std::vector<Result> results;
  std::string error;  // What is wrong with the last of them. Those after it are not read.
};

// Fills `tree` with all but the elements of each device's "results", and returns those by the device's place. Throws
// InputError for text that is no JSON, or is past a limit.
std::map<std::size_t, DeviceResults> parse_document(std::string_view text, Json& tree);

}  // namespace svmcheck
