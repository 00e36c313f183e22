// Seeded, position-dependent data: the same on every machine for the same seed.
#pragma once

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

}  // namespace svmcheck
