#include "harness/text/csv_line.hpp"

#include "harness/text/input_error.hpp"
#include "harness/text/text.hpp"

namespace svmcheck {
namespace {

constexpr std::string_view field_ends = ",;\t|#";

std::string from_utf16(std::string_view bytes, bool little_endian) {
  std::string text;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
    const auto byte = [&](std::size_t at) { return static_cast<char32_t>(static_cast<unsigned char>(bytes[at])); };
    const auto unit = [&](std::size_t at) {
      return little_endian ? byte(at) | byte(at + 1) << 8 : byte(at) << 8 | byte(at + 1);
    };
    char32_t code = unit(i);
    if (code >= 0xd800 && code < 0xdc00 && i + 3 < bytes.size()) {
      i += 2;
      code = 0x10000 + ((code & 0x3ff) << 10) + (unit(i) & 0x3ff);
    }
    const int tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    text += static_cast<char>((tail == 0 ? 0 : 0xff00 >> (tail + 1)) | code >> (6 * tail));
    for (int k = tail - 1; k >= 0; --k) text += static_cast<char>(0x80 | (code >> (6 * k) & 0x3f));
  }
  return text;
}

// Takes the quoted field that `rest` starts with.
std::string take_quoted(std::string_view& rest) {
  const char quote = rest.front();
  std::string field;
  for (std::size_t i = 1; i < rest.size(); ++i) {
    if (rest[i] == quote && (i + 1 == rest.size() || rest[i + 1] != quote)) {
      rest.remove_prefix(i + 1);
      return field;
    }
    field += rest[i];
    if (rest[i] == quote) ++i;
  }
  throw InputError("a quote is not closed");
}

}  // namespace

std::vector<std::string> text_lines(std::string_view bytes) {
  std::string converted;
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    converted = from_utf16(bytes, bytes[0] == '\xff');
    bytes = converted;
  }
  std::vector<std::string> lines(1);
  while (!bytes.empty()) {
    std::size_t taken = 1;
    if (bytes.starts_with("\xef\xbb\xbf")) {
      taken = 3;
    } else if (bytes.starts_with("\xc2\xa0")) {
      lines.back() += ' ';
      taken = 2;
    } else if (bytes[0] == '\r' || bytes[0] == '\n') {
      lines.emplace_back();
      taken = bytes.starts_with("\r\n") ? 2 : 1;
    } else {
      lines.back() += bytes[0];
    }
    bytes.remove_prefix(taken);
  }
  if (lines.back().empty()) lines.pop_back();
  return lines;
}

CsvLine split_csv_line(std::string_view line) {
  CsvLine split;
  while (true) {
    line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
    if (line.empty()) break;
    if (line.front() == '#') {
      split.comment = trimmed(line);
      break;
    }
    std::string field = line.front() == '"' || line.front() == '\'' ? take_quoted(line) : "";
    if (trimmed(field).starts_with('#')) {
      split.comment = trimmed(field + std::string(line));
      break;
    }
    const std::size_t end = std::min(line.find_first_of(field_ends), line.size());
    field += line.substr(0, end);
    field = std::string(trimmed(field));
    if (!field.empty() || !split.fields.empty()) split.fields.push_back(std::move(field));
    line.remove_prefix(end + (end < line.size() && line[end] != '#' ? 1 : 0));
  }
  while (!split.fields.empty() && split.fields.back().empty()) split.fields.pop_back();
  return split;
}

}  // namespace svmcheck
