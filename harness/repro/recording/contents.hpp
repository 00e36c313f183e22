// Says in a few lines of C what a range of bytes holds: pieces of patterns, repeats, addresses, and the rest as it is.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace svmcheck::repro {

using Bytes = std::span<const std::uint8_t>;

struct Piece {
  enum class Sort { literal, noise, constant, repeat, address };

  Sort sort = Sort::literal;
  std::size_t offset = 0;
  std::size_t size = 0;
  std::string arguments;  // Those that say what is written.

  // The statement that writes it at the C expression `place`.
  std::string written_at(const std::string& place) const;
};

// The C expression for an address that the program knows, or nothing.
using AddressNamer = std::function<std::string(std::uintptr_t)>;

// The pieces that cover bytes[from, to). They may reach beyond where a pattern does, since a changed byte can equal
// the old one by chance. Addresses lie at multiples of their size from bytes[-skew]. Empty when more than
// `most_literal` bytes follow no rule.
std::vector<Piece> pieces_of(Bytes bytes, std::size_t from, std::size_t to, std::size_t skew, const AddressNamer& name,
                             std::size_t most_literal);

bool holds_address(Bytes bytes, std::size_t skew, const AddressNamer& name);

// As a C string.
std::string literal_of(Bytes bytes);

}  // namespace svmcheck::repro
