// Seeded, position-dependent data: the same on every machine for the same seed.
#pragma once

#include <vector>

#include "harness/memory/host_block.hpp"

namespace svmcheck {

// SplitMix64. The standard library's distributions differ between implementations.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next();
  std::size_t below(std::size_t bound) { return next() % bound; }

 private:
  std::uint64_t state_;
};

void fill_pattern(std::span<Byte> bytes, std::uint64_t seed);
// Makes every byte differ from what it was.
void alter(std::span<Byte> bytes, std::uint64_t seed);
// Makes `bytes` differ from `expected` everywhere, so that an output that was not written cannot pass.
void poison(std::span<Byte> bytes, std::span<const Byte> expected);
void repeat_pattern(std::span<Byte> bytes, std::span<const Byte> pattern);

// The host's halves of the kernels of kernels/bytes.cl and pieces.cl.
inline constexpr std::size_t piece_size = 4_KiB;
void scramble_bytes(std::span<Byte> bytes, Byte key);
// A number for each piece, which any change to one of its words changes.
std::vector<std::uint32_t> digests_of(std::span<const Byte> bytes);

}  // namespace svmcheck
