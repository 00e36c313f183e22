// Reads a baseline file, or a bare deqp-runner list.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "harness/text/csv_line.hpp"
#include "harness/text/text.hpp"
#include "harness/verdict/baseline.hpp"
#include "harness/verdict/case_inventory.hpp"

namespace svmcheck {
namespace {

constexpr std::size_t max_listed_cases = 5'000'000;
constexpr std::size_t max_cases_in_a_line = 100'000;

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

bool is_header(const std::vector<std::string>& fields) {
  static const std::set<std::string> titles{"status", "result", "expected", "expectation", "outcome", "expectedstatus"};
  return fields.size() >= 2 && titles.contains(without_separators(fields[1])) &&
         fields[0].find('.') == std::string::npos;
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
  explicit BaselineReader(const std::string& source) : baseline_{.source = source} {}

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
    baseline_.bare = !has_format_;
    if (has_format_ && !ended_) refuse("the file is cut short: its last line, '#@ end', is missing");
    if (has_format_ && baseline_.devices.empty()) refuse("it names no device");
    if (blank_) refuse("the file is empty; a list that expects no failure needs at least a comment");
    return std::move(baseline_);
  }

 private:
  void read_entry(const std::vector<std::string>& fields, std::string_view line) {
    if (is_header(fields) || lower_case(line).starts_with("sep=")) return;
    if (fields.size() < 2) throw InputError(fmt::format("'{}' has no status: write name,Status", fields[0]));
    BaselineEntry entry{.glob = lower_case(fields[0]), .line = line_};
    if (entry.glob.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.*?") != std::string::npos) {
      throw InputError(fmt::format("'{}' is not a case name or a glob", fields[0]));
    }
    const std::optional<Status> status = deqp_status(fields[1]);
    if (!status) {
      throw InputError(
          fmt::format("'{}' is not a status: write Pass, Fail, Crash, Timeout, Flake, Warn or Skip", fields[1]));
    }
    entry.expected.status = *status;
    if (fields.size() > 3) throw InputError(fmt::format("'{}' is a field too many: start a remark with #", fields[3]));
    if (fields.size() == 3 && !is_duration(fields[2])) read_class(fields[2], entry.expected);

    // Lines added below the end, as `>>` adds them, cannot belong to one device of several by their place alone.
    const bool shared = baseline_.devices.empty() || (ended_ && baseline_.devices.size() > 1);
    const BaselineEntry* earlier = (shared ? baseline_.shared : baseline_.devices.back().entries).add(entry);
    if (earlier != nullptr && earlier->expected != entry.expected) {
      throw InputError(fmt::format("line {} expects something else of {}", earlier->line, entry.glob));
    }
  }

  static void read_class(const std::string& field, Expectation& expected) {
    const std::string word = without_separators(field);
    if (expected.status == Status::flaky && (word == "crash" || word == "timeout")) {
      expected.fatal = true;
      return;
    }
    const std::optional<FaultClass> fault_class = parse_class(word == "errorcode" ? "error_code" : word);
    if (!fault_class) {
      throw InputError(fmt::format("'{}' is not a class: write data, ordering, query or error_code", field));
    }
    if (expected.status == Status::fail || expected.status == Status::flaky) expected.fault_class = fault_class;
  }

  void read_directive(std::string_view text) {
    const std::string key = lower_case(text.substr(0, text.find_first_of(" \t")));
    const std::string value = percent_decoded(trimmed(text.substr(key.size())));
    if (key == "format") return read_format(value);
    if (!has_format_) throw InputError("'#@ format' must come before any other '#@' line");
    Selection& selection = baseline_.selection;
    if (key == "end") {
      ended_ = true;
    } else if (key == "filter") {
      selection.filters.push_back(lower_case(value));
    } else if (key == "exclude") {
      selection.excludes.push_back(lower_case(value));
    } else if (key == "shard") {
      selection.shard = parse_shard(value);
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
    has_format_ = true;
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
    } else if (key == "claims") {
      for (const std::string& claim : words_of(lower_case(value))) device.identity.capabilities[claim] = true;
    } else if (key == "ran" || key == "unsupported") {
      const std::size_t room = std::min(max_cases_in_a_line, max_listed_cases - listed_);
      for (std::string& name : unfold_names(lower_case(value), room)) {
        baseline_.known_cases.insert(name);
        device.cases[std::move(name)] = {key == "ran" ? Status::pass : Status::unsupported};
        ++listed_;
      }
    } else {
      throw InputError(fmt::format("'#@ {}' is not a known directive", key));
    }
  }

  Baseline baseline_;
  std::size_t line_ = 0;
  std::size_t listed_ = 0;
  bool blank_ = true;
  bool has_format_ = false;
  bool ended_ = false;
};

}  // namespace

Baseline parse_baseline(std::string_view text, const std::string& source) {
  // Before the lines are held one by one, which costs far more than their bytes.
  const auto count = [&](char end) { return static_cast<std::size_t>(std::count(text.begin(), text.end(), end)); };
  if (std::max(count('\n'), count('\r')) > max_baseline_lines) {
    throw InputError(fmt::format("{}: longer than the limit of {} lines", source, max_baseline_lines));
  }
  BaselineReader reader(source);
  std::size_t number = 0;
  for (const std::string& line : text_lines(text)) {
    try {
      reader.read(line, ++number);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", source, number, std::string_view(error.what()).substr(0, 300)));
    }
  }
  return reader.finish();
}

}  // namespace svmcheck
