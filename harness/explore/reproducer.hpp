// A sequence as one C file that needs nothing but OpenCL.
#pragma once

#include "harness/explore/sequence.hpp"
#include "harness/results/model.hpp"

namespace svmcheck::explore {

// `result` is how the sequence failed on `device`.
std::string reproducer(const Sequence& sequence, const Device& device, const Result& result);

}  // namespace svmcheck::explore
