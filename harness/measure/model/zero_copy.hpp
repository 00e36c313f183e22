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

// The verdict of one of the device's measurements, in the light of the others: better alignment never brings a copy on.
std::optional<ZeroCopy> zero_copy_of(const Device& device, const Measurement& measurement);
// Stores those verdicts, with the reason.
void withdraw_contradicted_copies(Device& device);

// "yes", "no" or "unknown".
std::string_view name_of(ZeroCopy verdict);

// The least alignment that makes USE_HOST_PTR zero-copy; empty when none does, or the next below it is unknown.
std::optional<std::uint64_t> zero_copy_alignment(const Device& device);

}  // namespace svmcheck
