#include "harness/results/evidence.hpp"

#include <algorithm>

#include "harness/results/responses.hpp"

namespace svmcheck::evidence {
namespace {

constexpr std::string_view digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_";
constexpr unsigned digit_bits = 6;
constexpr unsigned setting_digits = basic_settings / digit_bits;
constexpr unsigned manner_digits = basic_manners / digit_bits;
constexpr unsigned digits_of_all_settings = (setting_count + digit_bits - 1) / digit_bits;
constexpr std::uint64_t all_settings = (std::uint64_t{1} << setting_count) - 1;
constexpr char trail_mark = '~';
static_assert(setting_count == static_cast<unsigned>(Setting::later_context) + 1);
static_assert(manner_count == static_cast<unsigned>(Manner::often) + 1 && manner_count <= 2 * basic_manners);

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

std::string section_of(const Record& record, unsigned section) {
  std::string text;
  put_digits(text, record.settings >> section * basic_settings, setting_digits);
  for (std::size_t i = 0; i < commands.size(); ++i) {
    const Manners manners = record.manners[i] >> section * basic_manners & ((Manners{1} << basic_manners) - 1);
    if (manners == 0) continue;
    put_digits(text, i, 1);
    put_digits(text, manners, manner_digits);
  }
  return text;
}

void add_section(Record& record, unsigned section, std::string_view text) {
  record.settings |= take_digits(text, setting_digits) << section * basic_settings;
  while (!text.empty()) {
    const std::uint64_t command = take_digits(text, 1);
    const Manners seen = take_digits(text, manner_digits);
    if (command < commands.size()) record.manners.at(command) |= seen << section * basic_manners;
  }
}

}  // namespace

std::optional<std::size_t> command_index(std::string_view call) {
  const auto* const found = std::ranges::find(commands, call, &Command::call);
  return found == commands.end() ? std::nullopt : std::optional<std::size_t>(found - commands.begin());
}

bool Record::has(Manner manner) const {
  return std::ranges::any_of(manners, [&](Manners each) { return (each & bit(manner)) != 0; });
}

bool Record::has_command_of(std::string_view family) const {
  for (std::size_t i = 0; i < commands.size(); ++i) {
    if (manners.at(i) != 0 && commands.at(i).family == family) return true;
  }
  return false;
}

std::string Record::text() const {
  if (*this == Record{}) return "";
  const std::string details = section_of(*this, 1);
  return section_of(*this, 0) + (details.find_first_not_of('0') != std::string::npos ? "." + details : "");
}

Record Record::parse(std::string_view text) {
  Record record;
  text = without_trail(text);
  const std::size_t dot = std::min(text.find('.'), text.size());
  add_section(record, 0, text.substr(0, dot));
  if (dot < text.size()) add_section(record, 1, text.substr(dot + 1));
  record.settings &= all_settings;
  return record;
}

std::string text_of(const Trail& trail) {
  std::string text(trail.empty() ? 0 : 1, trail_mark);
  for (const Step& step : trail) {
    put_digits(text, step.command, 1);
    put_digits(text, step.manners, 2 * manner_digits);
    put_digits(text, step.settings, digits_of_all_settings);
  }
  return text;
}

Trail trail_in(std::string_view evidence) {
  evidence = evidence.substr(0, evidence.find(responses_mark));
  evidence.remove_prefix(std::min(without_trail(evidence).size() + 1, evidence.size()));
  Trail trail;
  while (!evidence.empty() && trail.size() < longest_trail) {
    const Step step{static_cast<std::size_t>(take_digits(evidence, 1)), take_digits(evidence, 2 * manner_digits),
                    take_digits(evidence, digits_of_all_settings) & all_settings};
    if (step.command < commands.size()) trail.push_back(step);
  }
  return trail;
}

std::string_view without_trail(std::string_view evidence) {
  return evidence.substr(0, std::min(evidence.find(trail_mark), evidence.find(responses_mark)));
}

}  // namespace svmcheck::evidence
