// Records a case in its worker: the calls, what the host writes between them, and the checks.
#pragma once

#include <functional>
#include <string>

#include "harness/cl/context.hpp"

namespace svmcheck::repro {

// `sink` gets each line of the trace as it comes. All recordings of a process are of one context.
void begin_recording(const cl::Context& context, std::function<void(const std::string& line)> sink);
void end_recording();

}  // namespace svmcheck::repro
