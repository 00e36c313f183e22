// Shortens lines of C that repeat, but for numbers that grow by even steps.
#pragma once

#include <string>
#include <vector>

namespace svmcheck::repro {

std::vector<std::string> with_loops(const std::vector<std::string>& lines);

}  // namespace svmcheck::repro
