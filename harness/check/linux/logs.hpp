// Reads what the layer has written in each process.
#pragma once

#include <filesystem>

#include "harness/check/model.hpp"

namespace svmcheck::check {

// The findings' frames have only modules and addresses.
void read_logs(const std::filesystem::path& folder, Report& report);

// Joins the findings that read the same, such as those of several processes or of an unrolled loop. Errors come first.
void fold_repeats(std::vector<Finding>& findings);

}  // namespace svmcheck::check
