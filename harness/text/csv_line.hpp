// The lines and fields of a list that people edit, in an editor or a spreadsheet.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace svmcheck {

// Takes UTF-8 or UTF-16 with a byte order mark, and any line ending. No-break spaces become spaces.
std::vector<std::string> text_lines(std::string_view bytes);

// The same, but a quoted cell of several lines stands whole in its first, and leaves the others empty.
std::vector<std::string> csv_rows(std::string_view bytes);

struct CsvLine {
  std::vector<std::string> fields;  // Trimmed and unquoted, without empty ones at the end.
  std::string comment;              // From its `#` on.
};

// Commas, semicolons, tabs and bars all separate. Throws InputError for a quote that does not close.
CsvLine split_csv_line(std::string_view line);

}  // namespace svmcheck
