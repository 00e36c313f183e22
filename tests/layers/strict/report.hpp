// How the layer stops an illegal program.
#pragma once

#include <string>

namespace strict {

[[noreturn]] void report(const std::string& call, const std::string& what);

}  // namespace strict
