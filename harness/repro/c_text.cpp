#include "harness/repro/c_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/text/text.hpp"

namespace svmcheck::repro {

bool in_name(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::string c_string(std::string_view text) {
  std::string literal = "\"";
  for (const unsigned char c : text) {
    if (c == '"' || c == '\\' || (c == '?' && literal.back() == '?')) literal += '\\';
    literal += c == '\n'            ? "\\n"
               : c < ' ' || c > '~' ? fmt::format("\\{:03o}", c)
                                    : std::string(1, static_cast<char>(c));
  }
  return literal + "\"";
}

std::string commented(std::string_view text, std::string_view indent) {
  std::string lines;
  for (std::string line : words_of(printable(text), "\n")) {
    std::replace(line.begin(), line.end(), '\\', '/');
    std::replace(line.begin(), line.end(), '?', '.');
    lines += fmt::format("// {}{}\n", indent, line);
  }
  return lines;
}

bool mentions(std::string_view text, std::string_view name) {
  for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    const std::size_t end = at + name.size();
    if ((at == 0 || !in_name(text[at - 1])) && (end == text.size() || !in_name(text[end]))) return true;
  }
  return false;
}

std::string needed_from(std::string_view text, const std::string& user) {
  constexpr std::string_view mark = "//@ ";
  std::string needed;
  for (std::size_t cut = text.rfind(mark); cut != std::string_view::npos; cut = text.rfind(mark)) {
    const std::size_t body = text.find('\n', cut);
    const std::string_view name = text.substr(cut + mark.size(), body - cut - mark.size());
    if (mentions(user, name) || mentions(needed, name))
      needed.insert(0, std::string(text.substr(body + 1)) + (text.ends_with("\n\n") ? "" : "\n"));
    text = text.substr(0, cut);
  }
  return needed;
}

}  // namespace svmcheck::repro
