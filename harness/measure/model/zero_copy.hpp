// Whether a map copies, from how its cost grows with size. An equal address proves nothing: a driver may copy into it.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck {

struct ZeroCopyFinding {
  ZeroCopy verdict = ZeroCopy::unknown;
  std::string reason;
};

// From the figures "map", "unmap", "first_touch" and "memcpy" at the smallest and the largest size.
ZeroCopyFinding judge_zero_copy(const Measurement& measurement);

// "yes", "no" or "unknown".
std::string_view name_of(ZeroCopy verdict);

// The least alignment from which every one measured makes USE_HOST_PTR zero-copy; empty when the largest does not.
std::optional<std::uint64_t> zero_copy_alignment(const Device& device);

}  // namespace svmcheck
