#include "harness/text/text.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string.hpp>
#include <boost/locale/utf.hpp>

namespace svmcheck {

std::string lower_case(std::string_view text) {
  return boost::to_lower_copy(std::string(text), std::locale::classic());
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string> words_of(std::string_view text, std::string_view separators) {
  std::vector<std::string> words;
  boost::split(words, text, boost::is_any_of(separators));
  std::erase(words, "");
  return words;
}

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char each) { return each >= ' ' && each <= '~'; })) return std::string(text);
  std::string clean;
  clean.reserve(text.size());
  while (!text.empty()) {
    if (text.starts_with("\r\n")) text.remove_prefix(1);
    const char* end = text.data();
    const char32_t code = boost::locale::utf::utf_traits<char>::decode(end, text.data() + text.size());
    const bool control = (code < 0x20 && code != '\n' && code != '\t') || (code >= 0x7f && code < 0xa0);
    const bool shown = !control && code != 0xfffe && code != 0xffff && code <= 0x10ffff;
    clean += shown ? text.substr(0, end - text.data()) : "\xef\xbf\xbd";
    text.remove_prefix(shown ? end - text.data() : 1);
  }
  return clean;
}

std::string_view first_line(std::string_view text) { return text.substr(0, text.find('\n')); }

std::string one_line(std::string_view text) {
  std::string line = printable(text);
  std::replace(line.begin(), line.end(), '\n', ' ');
  std::replace(line.begin(), line.end(), '\t', ' ');
  return line;
}

std::string continued(std::string_view text) {
  std::string joined;
  for (const std::string& line : words_of(printable(text), "\n")) {
    const auto starts = [&](std::string_view word) { return trimmed(line).starts_with(word); };
    const bool like_verdict = std::ranges::any_of(std::array{"PASS", "FAIL", "STOP", "NO VERDICT"}, starts);
    if (!joined.empty()) joined += like_verdict ? "\n  | " : line.starts_with("  ") ? "\n" : "\n  ";
    joined += line;
  }
  return joined;
}

std::string log_safe(std::string_view text) {
  std::string safe;
  bool line_start = true;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto starts = [&](std::string_view word) { return text.substr(i).starts_with(word); };
    if (line_start && starts("::")) safe += "| ";
    safe += text[i];
    if (text[i] == '#' && std::ranges::any_of(std::array{"##[", "##vso[", "##teamcity["}, starts)) safe += ' ';
    // GitHub skips any white space, that of Unicode too.
    line_start = text[i] == '\n' || (line_start && (text[i] == ' ' || text[i] == '\t' || (text[i] & 0x80) != 0));
  }
  return safe;
}

std::string shell_word(std::string_view text) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@";
  if (!text.empty() && text.find_first_not_of(plain) == std::string_view::npos) return std::string(text);
#ifdef _WIN32
  // For PowerShell, where typographic quotes end a word too.
  std::string word(text);
  for (const std::string quote : {"'", "‘", "’", "‚", "‛"}) boost::replace_all(word, quote, quote + quote);
  return "'" + word + "'";
#else
  return "'" + boost::replace_all_copy(std::string(text), "'", "'\\''") + "'";
#endif
}

std::string counted(std::size_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::uint64_t stable_hash(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return hash;
}

}  // namespace svmcheck
