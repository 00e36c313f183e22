// Reads a baseline file, or a bare deqp-runner list.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "harness/text/csv_line.hpp"
#include "harness/text/text.hpp"
#include "harness/verdict/baseline.hpp"
#include "harness/verdict/case_inventory.hpp"
#include "harness/verdict/released_cases.hpp"

namespace svmcheck {
namespace {

constexpr std::size_t max_listed_cases = 5'000'000;

std::string without_separators(std::string_view text) {
  std::string word = lower_case(text);
  std::erase_if(word, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  return word;
}

std::optional<Status> deqp_status(std::string_view text) {
  static const std::map<std::string, Status> others{
      {"skip", Status::unsupported},  {"notsupported", Status::unsupported},
      {"flake", Status::flaky},       {"knownflake", Status::flaky},
      {"expectedfail", Status::fail}, {"unexpectedpass", Status::pass},
      {"warning", Status::warn},      {"missing", Status::notrun}};
  const std::string word = without_separators(text);
  const auto other = others.find(word);
  return other != others.end() ? other->second : parse_status(word);
}

// Where a row has its name, status and class.
struct Columns {
  std::size_t name = 0;
  std::size_t status = 1;
  std::size_t fault_class = 2;
};

// Empty unless the row is a header.
std::optional<Columns> columns_named_by(const std::vector<std::string>& fields) {
  const auto place = [&](const std::set<std::string>& titles) -> std::size_t {
    return std::ranges::find_if(fields,
                                [&](const std::string& field) { return titles.contains(without_separators(field)); }) -
           fields.begin();
  };
  Columns columns{place({"name", "case", "casename", "test", "testname", "testcase", "glob"}),
                  place({"status", "result", "expected", "expectation", "outcome", "expectedstatus"}),
                  place({"class", "faultclass", "failureclass"})};
  if (columns.name == fields.size()) columns.name = columns.status == 0 ? 1 : 0;
  const bool is_header = columns.status < fields.size() && columns.name < fields.size() &&
                         fields[columns.name].find_first_of(".*") == std::string::npos;
  if (columns.fault_class == fields.size()) columns.fault_class = SIZE_MAX;
  return is_header ? std::optional(columns) : std::nullopt;
}

// No field of it could be part of an entry.
bool is_title(const std::vector<std::string>& fields) {
  return std::ranges::none_of(fields, [](const std::string& field) {
    return deqp_status(field) ||
           (field.find_first_of(".*") != std::string::npos && field.find(' ') == std::string::npos);
  });
}

bool is_class(std::string_view field) {
  const std::string word = without_separators(field);
  return parse_class(word) || word == "errorcode" || word == "crash" || word == "timeout";
}

// deqp-runner writes a duration where svmcheck writes a class.
bool is_duration(std::string_view field) { return field.find_first_not_of("0123456789.e-") == std::string_view::npos; }

std::string percent_decoded(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string digits(text.substr(i + 1, 2));
    const bool escape = text[i] == '%' && digits.size() == 2 && std::isxdigit(digits[0] & 0xff) != 0 &&
                        std::isxdigit(digits[1] & 0xff) != 0;
    plain += escape ? static_cast<char>(std::strtol(digits.c_str(), nullptr, 16)) : text[i];
    if (escape) i += 2;
  }
  return plain;
}

class BaselineReader {
 public:
  BaselineReader(const std::string& source, std::size_t size)
      : baseline_{.source = source}, room_((1 << 20) + 64 * size) {}

  void read(std::string_view line, std::size_t number) {
    line_ = number;
    if (line.size() > max_baseline_line) {
      throw InputError(fmt::format("the line is past the limit of {} bytes", max_baseline_line));
    }
    if (line.find('\0') != std::string_view::npos) throw InputError("it holds a NUL byte: save it as UTF-8 text");
    const CsvLine split = split_csv_line(line);
    blank_ = blank_ && split.fields.empty() && split.comment.empty();
    if (!split.fields.empty()) {
      read_entry(split.fields, line);
    } else if (split.comment.starts_with("#@")) {
      // A spreadsheet pads short rows with separators.
      const std::string_view text(split.comment.data(), split.comment.find_last_not_of(",;|\t\" ") + 1);
      read_directive(trimmed(text.substr(2)));
    }
  }

  Baseline finish() {
    const auto refuse = [&](std::string_view why) { throw InputError(fmt::format("{}: {}", baseline_.source, why)); };
    baseline_.bare = format_ == 0;
    if (format_ > 0 && !ended_) refuse("the file is cut short: its last line, '#@ end', is missing");
    if (format_ > 0 && baseline_.devices.empty()) refuse("it names no device");
    if (format_ == 0 && !in_table_ && !baseline_.titles.empty())
      refuse(fmt::format("line {} is no entry, and none follows it: write name,Status", baseline_.titles.front()));
    if (blank_) refuse("the file is empty; a list that expects no failure needs at least a comment");
    for (std::size_t i = 0; i < baseline_.devices.size() && format_ > 1; ++i) {
      BaselineDevice& device = baseline_.devices[i];
      if (!counts_.contains(i) && !device.cases.empty())
        refuse("a device lists cases, but its '#@ cases' line is missing");
      device.lost_cases = counts_[i] - std::min(counts_[i], device.cases.size());
      if (device.lost_cases == 0) continue;
      baseline_.incomplete = fmt::format(
          "the baseline's '#@ ran' and '#@ unsupported' lines have lost {}:\n"
          "restore them, or update it from a whole run with 'svmcheck baseline'",
          counted(device.lost_cases, "case"));
    }
    return std::move(baseline_);
  }

 private:
  // Brings a row into the order name, status, class, and returns what its other columns say.
  std::optional<std::string> take_remark(std::vector<std::string>& fields) const {
    // Rows that svmcheck wrote may follow a header of any order.
    const bool usual = fields.size() > 1 && deqp_status(fields[1]) &&
                       fields[0].find_first_of(".*") != std::string::npos && fields[0].find(' ') == std::string::npos;
    Columns at = usual && (columns_.name != 0 || columns_.status != 1) ? Columns{0, 1, SIZE_MAX} : columns_;
    if (at.fault_class >= fields.size() && at.status + 1 < fields.size() && is_class(fields[at.status + 1]))
      at.fault_class = at.status + 1;
    // With no header, one word here is more likely a misspelt class than a remark.
    if (at.fault_class < fields.size() && fields[at.fault_class].find(' ') != std::string::npos &&
        !is_class(fields[at.fault_class]))
      at.fault_class = SIZE_MAX;
    std::vector<std::string> ordered;
    for (const std::size_t place : {at.name, at.status, at.fault_class}) {
      if (place < fields.size()) ordered.push_back(std::exchange(fields[place], ""));
    }
    std::erase(fields, "");
    const std::string remark = one_line(fmt::format("{}", fmt::join(std::exchange(fields, ordered), "; ")));
    return remark.empty() && at.name == 0 && at.status == 1 && (at.fault_class == 2 || at.fault_class == SIZE_MAX)
               ? std::nullopt
               : std::optional(remark);
  }

  void read_entry(std::vector<std::string> fields, std::string_view line) {
    if (lower_case(line).starts_with("sep=")) return;
    if (const std::optional<Columns> columns = columns_named_by(fields)) {
      columns_ = *columns;
      in_table_ = true;
      return;
    }
    if (!in_table_ && is_title(fields)) {
      baseline_.titles.push_back(line_);
      return;
    }
    in_table_ = true;
    // An empty column, or an indent, may stand before the name.
    while (columns_.name < fields.size() && fields[columns_.name].empty() && fields[0].empty())
      fields.erase(fields.begin());
    const std::string first = fields[0];
    const std::optional<std::string> remark = take_remark(fields);
    if (fields.size() < 2) throw InputError(fmt::format("'{}' has no status: write name,Status", first));
    BaselineEntry entry{.glob = lower_case(fields[0]), .line = line_, .remark = remark};
    if (entry.glob.empty() ||
        entry.glob.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.*?") != std::string::npos) {
      throw InputError(fmt::format("'{}' is not a case name or a glob", fields[0]));
    }
    const std::optional<Status> status = deqp_status(fields[1]);
    if (!status) {
      throw InputError(
          fmt::format("'{}' is not a status: write Pass, Fail, Crash, Timeout, Flake, Warn or Skip", fields[1]));
    }
    entry.expected.status = *status;
    if (fields.size() == 3 && !is_duration(fields[2])) read_class(fields[2], entry.expected);

    // What a warning stood for was not written, but it was a wrong code at the least.
    if (format_ == 1 && entry.expected == Expectation{Status::warn})
      entry.expected.fault_class = FaultClass::error_code;

    // Lines added below the end, as `>>` adds them, cannot belong to one device of several by their place alone.
    const bool shared = baseline_.devices.empty() || (ended_ && baseline_.devices.size() > 1);
    const BaselineEntry* earlier = (shared ? baseline_.shared : baseline_.devices.back().entries).add(entry);
    if (earlier != nullptr && earlier->expected != entry.expected) {
      throw InputError(fmt::format("line {} expects something else of {}", earlier->line, entry.glob));
    }
  }

  static void read_class(const std::string& field, Expectation& expected) {
    const std::string word = without_separators(field);
    if ((expected.status == Status::flaky || expected.status == Status::warn) &&
        (word == "crash" || word == "timeout")) {
      expected.fatal = true;
      return;
    }
    const std::optional<FaultClass> fault_class = parse_class(word == "errorcode" ? "error_code" : word);
    if (!fault_class) {
      throw InputError(fmt::format(
          "'{}' is not a class: write data, ordering, query or error_code, or start a remark with #", field));
    }
    if (expected.status == Status::fail || expected.status == Status::flaky || expected.status == Status::warn)
      expected.fault_class = fault_class;
  }

  void read_directive(std::string_view text) {
    const std::string key = lower_case(text.substr(0, text.find_first_of(" \t")));
    const std::string value = percent_decoded(trimmed(text.substr(key.size())));
    if (key == "format") return read_format(value);
    in_table_ = in_table_ || key == "cases" || key == "ran";
    if (format_ == 0) throw InputError("'#@ format' must come before any other '#@' line");
    std::vector<Selection>& parts = baseline_.selection.parts;
    Selection& selection = parts.empty() ? baseline_.selection : parts.back();
    if (key == "end") {
      ended_ = true;
    } else if (key == "svmcheck") {
      baseline_.version = value;
    } else if (key == "catalog") {
      baseline_.catalog = lower_case(value);
    } else if (key == "part") {
      parts.emplace_back();
    } else if (key == "filter") {
      selection.filters.push_back(lower_case(value));
    } else if (key == "exclude") {
      selection.excludes.push_back(lower_case(value));
    } else if (key == "shard") {
      selection.shard = parse_shard(value);
    } else if (key == "uses") {
      for (const std::string& word : words_of(lower_case(value))) selection.uses.insert(word);
    } else if (key == "quick") {
      selection.quick = true;
    } else if (key == "large") {
      selection.large = true;
    } else if (key == "device") {
      ended_ = false;
      baseline_.devices.push_back({.identity = {.type = lower_case(value)}, .line = line_});
    } else {
      read_device_directive(key, value);
    }
  }

  void read_format(const std::string& value) {
    const int format = parse_version(value)[0];
    if (format < 1) throw InputError(fmt::format("'{}' is not a format number", value));
    if (format > baseline_format) {
      throw InputError(fmt::format("format {} is newer than the format {} of svmcheck {}: upgrade svmcheck", format,
                                   baseline_format, svmcheck_version()));
    }
    format_ = format;
    if (format == 1) baseline_.version = first_release;
  }

  void read_device_directive(const std::string& key, const std::string& value) {
    static const std::map<std::string, std::string Device::*> texts{{"name", &Device::name},
                                                                    {"platform", &Device::platform},
                                                                    {"vendor", &Device::vendor},
                                                                    {"driver", &Device::driver_version}};
    if (baseline_.devices.empty()) throw InputError(fmt::format("'#@ {}' needs a '#@ device' line above it", key));
    BaselineDevice& device = baseline_.devices.back();
    if (const auto text = texts.find(key); text != texts.end()) {
      device.identity.*text->second = value;
    } else if (key == "opencl") {
      device.identity.capabilities["opencl_version"] = value;
    } else if (key == "layer") {
      device.identity.layers.push_back(value);
    } else if (key == "cases") {
      counts_[baseline_.devices.size() - 1] = std::max(0, parse_version(value)[0]);
    } else if (key == "claims") {
      for (const std::string& claim : words_of(lower_case(value))) device.identity.capabilities[claim] = true;
    } else if (key == "ran" || key == "unsupported") {
      for (std::string& name : unfold_names(lower_case(value), room_)) {
        baseline_.known_cases.insert(name);
        device.cases[std::move(name)] = {key == "ran" ? Status::pass : Status::unsupported};
        if (++listed_ > max_listed_cases) throw InputError("it lists more cases than the limit allows");
      }
    } else {
      throw InputError(fmt::format("'#@ {}' is not a known directive", key));
    }
  }

  Baseline baseline_;
  std::size_t room_;  // For the names that braces stand for, in bytes. Real files need a tenth of it.
  Columns columns_;
  std::map<std::size_t, std::size_t> counts_;  // What each device's `cases` line says.
  std::size_t line_ = 0;
  std::size_t listed_ = 0;
  bool blank_ = true;
  bool in_table_ = false;  // A header row or an entry has been read.
  int format_ = 0;         // Of a bare list.
  bool ended_ = false;
};

}  // namespace

Baseline parse_baseline(std::string_view text, const std::string& source) {
  // Before the lines are held one by one, which costs far more than their bytes.
  const auto count = [&](char end) { return static_cast<std::size_t>(std::count(text.begin(), text.end(), end)); };
  if (std::max(count('\n'), count('\r')) > max_baseline_lines) {
    throw InputError(fmt::format("{}: longer than the limit of {} lines", source, max_baseline_lines));
  }
  BaselineReader reader(source, text.size());
  std::size_t number = 0;
  for (const std::string& line : csv_rows(text)) {
    try {
      reader.read(line, ++number);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", source, number, std::string_view(error.what()).substr(0, 300)));
    }
  }
  return reader.finish();
}

}  // namespace svmcheck
