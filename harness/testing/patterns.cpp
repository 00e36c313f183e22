#include "harness/testing/patterns.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "harness/cl/witness.hpp"

namespace svmcheck {
namespace {

constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;

// Calls change(word, noise) on each 8 bytes. The noise takes only additions and shifts, which every vector unit has.
template <class Change>
void for_each_word(std::span<Byte> bytes, std::uint64_t seed, Change change) {
  Byte* const data = bytes.data();
  const std::size_t words = bytes.size() / 8;
  static std::atomic<std::uint64_t> recorded = 0;
  // A reproducer names a pattern by its number.
  std::uint64_t counter = cl::witness().listens() ? (++recorded << 32) * golden_ratio : Random(seed).next();
  for (std::size_t i = 0; i < words; ++i, counter += golden_ratio) {
    std::uint64_t word = 0;
    std::memcpy(&word, data + 8 * i, 8);
    word = change(word, counter ^ counter >> 29);
    std::memcpy(data + 8 * i, &word, 8);
  }
  std::uint64_t noise = counter ^ counter >> 29;
  for (Byte& byte : bytes.subspan(8 * words)) {
    byte = static_cast<Byte>(change(byte, noise));
    noise >>= 8;
  }
}

}  // namespace

std::uint64_t Random::next() {
  std::uint64_t mixed = state_ += golden_ratio;
  mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
  return mixed ^ mixed >> 31;
}

void fill_pattern(std::span<Byte> bytes, std::uint64_t seed) {
  for_each_word(bytes, seed, [](std::uint64_t /*word*/, std::uint64_t noise) { return noise; });
}

void alter(std::span<Byte> bytes, std::uint64_t seed) {
  // A reproducer's data do not build on earlier data, here and below.
  if (cl::witness().listens()) return fill_pattern(bytes, seed);
  for_each_word(bytes, seed,
                [](std::uint64_t word, std::uint64_t noise) { return word ^ (noise | 0x0101010101010101); });
}

void poison(std::span<Byte> bytes, std::span<const Byte> expected) {
  if (cl::witness().listens()) return std::fill(bytes.begin(), bytes.begin() + expected.size(), 0xa7);
  std::transform(expected.begin(), expected.end(), bytes.begin(), [](Byte byte) { return static_cast<Byte>(~byte); });
}

void repeat_pattern(std::span<Byte> bytes, std::span<const Byte> pattern) {
  std::size_t done = std::min(pattern.size(), bytes.size());
  std::memcpy(bytes.data(), pattern.data(), done);
  const std::size_t most_at_once = pattern.size() * 4096;
  while (done < bytes.size()) {
    const std::size_t step = std::min({done, bytes.size() - done, most_at_once});
    std::memcpy(bytes.data() + done, bytes.data(), step);
    done += step;
  }
}

void scramble_bytes(std::span<Byte> bytes, Byte key) {
  for (Byte& byte : bytes) byte = static_cast<Byte>(byte * 5 + key);
}

std::vector<std::uint32_t> digests_of(std::span<const Byte> bytes) {
  std::vector<std::uint32_t> digests;
  while (!bytes.empty()) {
    std::span<const Byte> piece = bytes.first(std::min(piece_size, bytes.size()));
    bytes = bytes.subspan(piece.size());
    std::array<std::uint32_t, 16> lanes{};
    for (; piece.size() >= sizeof lanes; piece = piece.subspan(sizeof lanes)) {
      for (std::size_t i = 0; i < lanes.size(); ++i) {
        std::uint32_t word = 0;
        std::memcpy(&word, &piece[4 * i], 4);
        lanes[i] = (lanes[i] ^ lanes[i] >> 15) * 33 + word;
      }
    }
    std::uint32_t digest = 0;
    for (const std::uint32_t lane : lanes) digest = digest * 33 + lane;
    for (const Byte byte : piece) digest = digest * 33 + byte;
    digests.push_back(digest);
  }
  return digests;
}

}  // namespace svmcheck
