// Text from a driver or a user, made safe for where it goes.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace svmcheck {

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);
// The parts between any of `separators`, without empty ones.
std::vector<std::string> words_of(std::string_view text, std::string_view separators = " \t");

// Valid UTF-8 with no control character but newline and tab; anything else becomes U+FFFD.
std::string printable(std::string_view text);
// All before the first newline.
std::string_view first_line(std::string_view text);
// Printable, with newlines and tabs as spaces.
std::string one_line(std::string_view text);
// Printable, with every line but the first indented, and marked where it reads like a verdict.
std::string continued(std::string_view text);
// With nothing left that a CI system would take from its log as a command, such as "::error::".
std::string log_safe(std::string_view text);
// One word for a POSIX shell, quoted only where needed.
std::string shell_word(std::string_view text);
// "1 case", "2 cases".
std::string counted(std::size_t count, std::string_view noun);

// FNV-1a. Shards and data patterns depend on it, so it never changes.
std::uint64_t stable_hash(std::string_view text);

// Empty unless all of the text is a number of this type.
template <class T>
std::optional<T> read_number(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

}  // namespace svmcheck
