// Why the layer has seen nothing. A loader drops a layer without a word, and that must not look like a clean program.
#pragma once

#include <filesystem>

#include "harness/check/model.hpp"

namespace svmcheck::check {

// For a program that made no context. It tries the loader and the drivers in the program's environment, which this
// process must still have.
void explain_silence(Report& report, const std::filesystem::path& layer);

}  // namespace svmcheck::check
