#include "harness/results/evidence.hpp"

#include <algorithm>

namespace svmcheck::evidence {
namespace {

constexpr std::string_view digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_";
constexpr unsigned digit_bits = 6;
constexpr unsigned setting_digits = setting_count / digit_bits;
constexpr unsigned manner_digits = manner_count / digit_bits;
static_assert(setting_count == static_cast<unsigned>(Setting::large_memory) + 1 && setting_count % digit_bits == 0);
static_assert(manner_count == static_cast<unsigned>(Manner::out_of_order) + 1 && manner_count % digit_bits == 0);

void put_digits(std::string& text, std::uint64_t number, unsigned count) {
  for (; count > 0; --count, number >>= digit_bits) text += digits[number % digits.size()];
}

std::uint64_t take_digits(std::string_view& text, unsigned count) {
  std::uint64_t number = 0;
  for (unsigned i = 0; i < count && !text.empty(); ++i, text.remove_prefix(1)) {
    const std::size_t digit = digits.find(text.front());
    if (digit != std::string_view::npos) number |= std::uint64_t{digit} << (i * digit_bits);
  }
  return number;
}

}  // namespace

std::optional<std::size_t> command_index(std::string_view call) {
  const auto* const found = std::ranges::find(commands, call, &Command::call);
  return found == commands.end() ? std::nullopt : std::optional<std::size_t>(found - commands.begin());
}

std::string Record::text() const {
  std::string text;
  if (*this == Record{}) return text;
  put_digits(text, settings, setting_digits);
  for (std::size_t i = 0; i < manners.size(); ++i) {
    if (manners[i] == 0) continue;
    put_digits(text, i, 1);
    put_digits(text, manners[i], manner_digits);
  }
  return text;
}

Record Record::parse(std::string_view text) {
  Record record{take_digits(text, setting_digits)};
  while (!text.empty()) {
    const std::uint64_t command = take_digits(text, 1);
    const auto seen = static_cast<std::uint32_t>(take_digits(text, manner_digits));
    if (command < commands.size()) record.manners.at(command) = seen;
  }
  return record;
}

}  // namespace svmcheck::evidence
