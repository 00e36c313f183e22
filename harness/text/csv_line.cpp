#include "harness/text/csv_line.hpp"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <boost/endian/conversion.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <boost/tokenizer.hpp>
#include <cstring>
#include <utility>

#include "harness/text/input_error.hpp"
#include "harness/text/text.hpp"

namespace svmcheck {
namespace {

// Where its comment starts, and whether a quote before that is left open. A `#` in a quoted cell starts one only as the
// cell's first character, which is how a spreadsheet saves a comment.
std::pair<std::size_t, bool> scan_quotes(std::string_view line) {
  bool quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '#' && (!quoted || trimmed(line.substr(0, i)).ends_with('"'))) return {i, false};
    quoted = quoted != (line[i] == '"');
  }
  return {line.size(), quoted};
}

}  // namespace

std::vector<std::string> text_lines(std::string_view bytes) {
  std::string text(bytes);
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    std::u16string units(bytes.size() / 2, 0);
    std::memcpy(units.data(), bytes.data(), 2 * units.size());
    if (units[0] != 0xfeff) std::ranges::for_each(units, boost::endian::endian_reverse_inplace<char16_t>);
    text = boost::locale::conv::utf_to_utf<char>(units);
  }
  for (const auto& [from, to] : {std::pair("\xef\xbb\xbf", ""), {"\xc2\xa0", " "}, {"\r\n", "\n"}})
    text = boost::replace_all_copy(text, from, to);
  std::vector<std::string> lines;
  boost::split(lines, text, [](char c) { return c == '\r' || c == '\n'; });
  if (lines.back().empty()) lines.pop_back();
  return lines;
}

std::vector<std::string> csv_rows(std::string_view bytes) {
  std::vector<std::string> rows = text_lines(bytes);
  for (auto row = rows.begin(); row != rows.end(); ++row) {
    if (!scan_quotes(*row).second) continue;
    const auto closes = [](const std::string& line) { return std::ranges::count(line, '"') % 2 == 1; };
    const auto last = std::find_if(row + 1, rows.end(), closes);
    if (last == rows.end()) break;
    for (auto next = row + 1; next <= last; ++next) *row += " " + std::exchange(*next, "");
  }
  return rows;
}

CsvLine split_csv_line(std::string_view line) {
  const auto [comment, open] = scan_quotes(line);
  if (open) throw InputError("a quote is not closed");
  CsvLine split{.comment = std::string(trimmed(line.substr(comment)))};
  const std::string cells(line.substr(0, comment));
  if (trimmed(cells).ends_with('"') && std::ranges::count(cells, '"') % 2 == 1) boost::erase_last(split.comment, "\"");
  if (trimmed(cells).ends_with('\'') && std::ranges::count(cells, '\'') % 2 == 1) boost::erase_last(split.comment, "'");
  for (const std::string& cell : boost::tokenizer(cells, boost::escaped_list_separator<char>("", ",;\t|", "\""))) {
    split.fields.push_back(boost::trim_copy_if(cell, [](char c) { return c == ' ' || c == '\''; }));
  }
  while (!split.fields.empty() && split.fields.back().empty()) split.fields.pop_back();
  return split;
}

}  // namespace svmcheck
