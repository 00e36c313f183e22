#include "harness/results/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "harness/text/text.hpp"

namespace svmcheck {

std::string_view name_of(Status status) {
  constexpr std::array names{"pass", "fail", "crash", "timeout", "flaky", "warn", "unsupported", "notrun"};
  return names.at(static_cast<std::size_t>(status));
}

std::string_view name_of(FaultClass fault_class) {
  constexpr std::array names{"data", "ordering", "query", "error_code"};
  return names.at(static_cast<std::size_t>(fault_class));
}

template <class T, std::size_t count>
static std::optional<T> named(const std::array<T, count>& all, std::string_view name) {
  const auto found = std::ranges::find(all, name, [](T each) { return name_of(each); });
  return found != all.end() ? std::optional(*found) : std::nullopt;
}

std::optional<Status> parse_status(std::string_view text) { return named(all_statuses, text); }
std::optional<FaultClass> parse_class(std::string_view text) { return named(all_classes, text); }

std::string_view svmcheck_version() { return SVMCHECK_VERSION; }

bool is_failure(Status status) {
  return status == Status::fail || status == Status::crash || status == Status::timeout || status == Status::flaky;
}

Severity severity_of(Status status, FaultClass fault_class) {
  if (!is_failure(status)) return Severity::none;
  if (status == Status::crash || status == Status::timeout) return Severity::fatal;
  const bool spoils_data = fault_class == FaultClass::data || fault_class == FaultClass::ordering;
  return spoils_data ? Severity::wrong_data : Severity::wrong_code;
}

std::array<int, 3> parse_version(std::string_view text) {
  std::array<int, 3> version{};
  const char* next = text.data();
  const char* const end = next + text.size();
  for (int& part : version) {
    next = std::from_chars(next, end, part).ptr;
    if (next == end || *next != '.') break;
    ++next;
  }
  return version;
}

bool Requirement::binds(std::string_view device_version) const {
  return !since.empty() && parse_version(since) <= parse_version(device_version);
}

std::string Catalog::digest() const {
  std::string names;
  for (const CaseInfo& info : cases) names += info.name + "\n" + info.input;
  return fmt::format("{:016x}", stable_hash(names));
}

Severity Result::severity() const {
  return severity_of(status == Status::flaky ? first_status.value_or(Status::fail) : status, fault_class);
}

Severity Result::deviation() const {
  return status == Status::warn && first_status ? severity_of(*first_status, fault_class) : severity();
}

std::string_view Result::what_went_wrong() const {
  const Status how = status == Status::flaky ? first_status.value_or(Status::fail) : status;
  if (how == Status::crash) return "crash";
  if (how == Status::timeout) return "hang";
  if (refused) return "valid call refused";
  constexpr std::array words{"wrong data", "wrong order", "wrong query answer", "wrong error code"};
  return words.at(static_cast<std::size_t>(fault_class));
}

std::optional<bool> Device::lists(const std::string& key, std::string_view word) const {
  const auto* words = capability<std::vector<std::string>>(key);
  return words == nullptr ? std::nullopt : std::optional(std::ranges::count(*words, word) > 0);
}

std::string Device::opencl_version() const {
  const auto* text = capability<std::string>("opencl_version");
  return text != nullptr ? *text : "";
}

std::set<std::string> Device::claims() const {
  std::set<std::string> claimed;
  for (const auto& [key, value] : capabilities) {
    if (const bool* offered = std::get_if<bool>(&value); offered != nullptr && *offered) claimed.insert(key);
  }
  return claimed;
}

std::string Device::title() const {
  return one_line(fmt::format("{} ({} {})", name.empty() ? type : name, platform, driver_version));
}

std::string Device::layer_names() const {
  std::string names;
  for (const std::string& path : layers)
    names += (names.empty() ? "" : " ") + path.substr(path.find_last_of("/\\") + 1);
  return one_line(names);
}

const Requirement& Run::requirement_of(const Result& result) const {
  static const Requirement unknown;
  const auto found = requirements.find(result.requirement);
  return found == requirements.end() ? unknown : found->second;
}

void add_origin(Run& whole, const Run& part) {
  if (!part.date.empty() && (whole.date.empty() || part.date < whole.date)) whole.date = part.date;
  if (!part.label.empty() && (", " + whole.label + ", ").find(", " + part.label + ", ") == std::string::npos)
    whole.label += (whole.label.empty() ? "" : ", ") + part.label;
  whole.descriptions.insert(part.descriptions.begin(), part.descriptions.end());
}

bool is_measure_only(const Run& run) { return run.kind == measure_run_kind; }

std::size_t Tally::failures() const {
  return of(Status::fail) + of(Status::crash) + of(Status::timeout) + of(Status::flaky);
}

std::string_view suite_of(std::string_view case_name) { return case_name.substr(0, case_name.find('.')); }

std::string_view scenario_of(std::string_view case_name) {
  return case_name.substr(0, case_name.find('.', suite_of(case_name).size() + 1));
}

std::string repeat_command(const Run& run, const Device& device, const Result& result) {
  if (!result.repeat.empty()) return result.repeat;
  constexpr std::size_t most_filters = 20;
  std::string command = "svmcheck run --icd " + shell_word(device.icd);
  if (!device.selector.empty()) command += " --device " + shell_word(device.selector);
  command += fmt::format(" --seed {}", run.seed);
  if (result.after.size() > most_filters || (!result.after.empty() && run.selection.shuffle)) {
    return command + run.selection.arguments();
  }
  if (needs_large(result.name)) command += " --large";
  if (is_own_case(result.name) || std::ranges::any_of(result.after, is_own_case))
    command += " --cases " + shell_word(run.selection.own_cases.folder);
  if (!result.after.empty()) command += " --jobs 1";
  for (const std::string& earlier : result.after) command += " --filter " + shell_word(earlier);
  return command + " --filter " + shell_word(result.name);
}

}  // namespace svmcheck
