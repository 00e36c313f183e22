#include "harness/repro/recording/contents.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <optional>

namespace svmcheck::repro {
namespace {

constexpr std::size_t shortest_run = 16;
constexpr std::size_t literal_per_line = 24;
constexpr std::uint64_t stride = 0x9e3779b97f4a7c15;
constexpr std::uint64_t inverse_of_stride = 0xf1de83e19937733d;
static_assert(stride * inverse_of_stride == 1);

template <class T>
T value_at(Bytes bytes, std::size_t at) {
  T value = 0;
  std::memcpy(&value, &bytes[at], sizeof value);
  return value;
}

// As noise() in c/support.c has it. Every pattern of the cases is a part of this one sequence of words.
std::uint64_t noise_word(std::uint64_t index) { return index * stride ^ index * stride >> 29; }
std::uint64_t index_of_word(std::uint64_t word) { return (word ^ word >> 29 ^ word >> 58) * inverse_of_stride; }

// It reaches back as far as `earliest`.
std::optional<Piece> noise_at(Bytes bytes, std::size_t at, std::size_t earliest) {
  for (std::size_t word = at; word < at + 8 && word + 16 <= bytes.size(); ++word) {
    const std::uint64_t index = index_of_word(value_at<std::uint64_t>(bytes, word));
    if (noise_word(index + 1) != value_at<std::uint64_t>(bytes, word + 8)) continue;
    const std::uint64_t seed = index >> 32;
    const std::uint64_t origin = 8 * (index & 0xffffffff) - word;
    const auto fits = [&](std::size_t i) {
      return bytes[i] == static_cast<std::uint8_t>(noise_word((seed << 32) + (origin + i) / 8) >> (origin + i) % 8 * 8);
    };
    std::size_t start = word;
    while (start > earliest && origin + start > 0 && fits(start - 1)) --start;
    if (start > at) return std::nullopt;
    std::size_t end = word;
    while (end < bytes.size() && fits(end)) ++end;
    return Piece{Piece::Sort::noise, start, end - start, fmt::format("{}, {}", seed, origin + start)};
  }
  return std::nullopt;
}

// Of one byte, or of what the range holds before `at`.
std::optional<Piece> run_at(Bytes bytes, std::size_t from, std::size_t at) {
  const auto length = [&](std::size_t start, std::size_t period) {
    return std::mismatch(bytes.begin() + start, bytes.end(), bytes.begin() + (start - period)).first - bytes.begin() -
           at;
  };
  if (const std::size_t size = length(at + 1, 1); size >= shortest_run)
    return Piece{Piece::Sort::constant, at, size, fmt::format("{:#04x}", bytes[at])};
  for (std::size_t period = 2; period <= std::min<std::size_t>(128, at - from); period *= 2) {
    if (const std::size_t size = length(at, period); size >= 2 * shortest_run)
      return Piece{Piece::Sort::repeat, at, size, std::to_string(period)};
  }
  return std::nullopt;
}

// A generated program keeps each link's complement beside it.
std::optional<Piece> address_at(Bytes bytes, std::size_t at, std::size_t skew, const AddressNamer& name) {
  if ((at + skew) % sizeof(void*) != 0 || at + sizeof(void*) > bytes.size()) return std::nullopt;
  const auto value = value_at<std::uintptr_t>(bytes, at);
  for (const bool complement : {false, true}) {
    if (const std::string place = name(complement ? ~value : value); !place.empty())
      return Piece{Piece::Sort::address, at, sizeof value, fmt::format("{}(size_t)({})", complement ? "~" : "", place)};
  }
  return std::nullopt;
}

}  // namespace

std::string Piece::written_at(const std::string& place) const {
  switch (sort) {
    case Sort::noise:
      return fmt::format("noise({}, {}, {})", place, size, arguments);
    case Sort::constant:
      return fmt::format("memset({}, {}, {})", place, arguments, size);
    case Sort::repeat:
      return fmt::format("repeat({}, {}, {})", place, size, arguments);
    case Sort::address:
      return fmt::format("store_address({}, {})", place, arguments);
    default:
      return fmt::format("memcpy({}, {}, {})", place, arguments, size);
  }
}

std::vector<Piece> pieces_of(Bytes bytes, std::size_t from, std::size_t to, std::size_t skew, const AddressNamer& name,
                             std::size_t most_literal) {
  // Only a part of an address may have changed.
  const std::size_t word = from - std::min(from, (from + skew) % sizeof(void*));
  if (address_at(bytes, word, skew, name)) from = word;
  std::vector<Piece> pieces;
  std::size_t literal = 0;
  for (std::size_t at = from; at < to;) {
    std::optional<Piece> piece = address_at(bytes, at, skew, name);
    if (!piece) piece = noise_at(bytes, at, at == from ? at - std::min<std::size_t>(at, 3) : at);
    if (!piece) piece = run_at(bytes.first(to), from, at);
    if (piece) {
      // A pattern that goes on far past the change was there before.
      piece->size = std::min(piece->size, to + (piece->sort == Piece::Sort::address ? 8 : 3) - piece->offset);
      at = piece->offset + piece->size;
      pieces.push_back(*piece);
      continue;
    }
    if (++literal > most_literal) return {};
    if (pieces.empty() || pieces.back().sort != Piece::Sort::literal || pieces.back().size == literal_per_line)
      pieces.push_back({Piece::Sort::literal, at});
    ++pieces.back().size;
    ++at;
  }
  for (Piece& piece : pieces) {
    if (piece.sort == Piece::Sort::literal) piece.arguments = literal_of(bytes.subspan(piece.offset, piece.size));
  }
  return pieces;
}

bool holds_address(Bytes bytes, std::size_t skew, const AddressNamer& name) {
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    if (address_at(bytes, at, skew, name)) return true;
  }
  return false;
}

std::string literal_of(Bytes bytes) {
  std::string text = "\"";
  for (const std::uint8_t byte : bytes) text += fmt::format("\\x{:02x}", byte);
  return text + "\"";
}

}  // namespace svmcheck::repro
