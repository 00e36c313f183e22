#include "reports/terminal.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "harness/os/machine.hpp"
#include "harness/text/text.hpp"
#include "reports/cause_list.hpp"
#include "reports/findings.hpp"

namespace svmcheck {
namespace {

constexpr std::size_t most_in_full = 12;
constexpr std::size_t most_listed = 40;
constexpr std::size_t most_listed_harmless = 12;
constexpr std::size_t columns_per_table = 6;

std::string device_heading(const Run& run, const Verdict& verdict, std::size_t index) {
  const std::optional<Device>& earlier = verdict.earlier[index];
  const Device& now = run.devices[index];
  const bool upgraded = earlier && (earlier->driver_version != now.driver_version ||
                                    (!earlier->name.empty() && earlier->name != now.name));
  return fmt::format("  {}{}\n", now.title(), upgraded ? ", was " + earlier->title() : "");
}

std::string change_lines(const ListedChange& item, const Palette& palette) {
  const char* const indent = item.change.device ? "    " : "  ";
  const std::string mark = item.change.stops ? palette.bad("x") : palette.faint("-");
  if (item.cause.title.empty()) return fmt::format("{}{} {}\n", indent, mark, item.detail);
  std::string text = fmt::format("{0}{1} {2}\n{0}    {3}\n", indent, mark, one_line(item.cause.title), item.detail);
  if (!item.cause.workaround.empty())
    text += fmt::format("{}    Avoid it: {}\n", indent, one_line(item.cause.workaround));
  return text;
}

// The changes of each device, under its name. Only so many of those about invalid calls are listed: the page has all.
std::string list_changes(const Run& run, const Verdict& verdict, const std::vector<ListedChange>& listed,
                         bool (*wanted)(const Change&), const Palette& palette) {
  std::map<std::optional<std::size_t>, std::vector<const ListedChange*>> by_device;
  for (const ListedChange& item : listed) {
    if (wanted(item.change)) by_device[item.change.device].push_back(&item);
  }
  std::string text;
  for (const auto& [device, items] : by_device) {
    if (device) text += device_heading(run, verdict, *device);
    const std::size_t most = items.front()->change.stops ? most_listed : most_listed_harmless;
    std::size_t invalid = 0;
    for (const ListedChange* item : items) {
      if (item->invalid_calls && invalid++ == 0) text += "   Invalid calls:\n";
      if (invalid <= most) text += change_lines(*item, palette);
    }
    if (invalid > most) text += fmt::format("    and {} more about invalid calls, in the report\n", invalid - most);
  }
  return text;
}

std::string matrix_cell(const Tally& tally, std::size_t width, const Palette& palette) {
  const std::string text = fmt::format("  {:<{}}", pass_rate(tally), width);
  if (tally.failures() > 0) return palette.bad(text);
  if (tally.of(Status::warn) + tally.of(Status::notrun) > 0) return palette.doubtful(text);
  return tally.tested() > 0 ? palette.good(text) : palette.faint(text);
}

}  // namespace

bool is_terminal(std::FILE* stream) {
  return stream != nullptr && os::is_terminal(stream) && os::environment("TERM") != "dumb";
}

Palette::Palette(std::FILE* stream) : enabled_(is_terminal(stream) && os::environment("NO_COLOR").empty()) {}

std::string Palette::paint(const char* code, std::string_view text) const {
  return enabled_ ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
}

std::string verdict_text(const Run& run, const Verdict& verdict, const Palette& palette) {
  const std::vector<ListedChange> listed = list_by_cause(run, verdict);
  const std::string headline = one_line(headline_of(verdict, listed));
  std::string text = (verdict.code == ExitCode::ok ? palette.good(headline) : palette.bad(headline)) + "\n";
  for (const std::string& reason : verdict.no_verdict) {
    if (!headline.ends_with(reason)) text += fmt::format("  {}\n", continued(reason));
  }
  for (const ListSection& section : list_sections) {
    const std::string lines = list_changes(run, verdict, listed, section.holds, palette);
    if (!lines.empty()) text += fmt::format("{}{}{}", section.heading, section.heading.empty() ? "" : ":\n", lines);
  }
  for (const auto* notes : {&run.notes, &verdict.notes}) {
    const std::size_t shown = std::min(notes->size(), most_listed);
    for (std::size_t i = 0; i < shown; ++i) text += "Note: " + continued((*notes)[i]) + "\n";
    if (shown < notes->size()) text += fmt::format("And {} more notes, in the report.\n", notes->size() - shown);
  }
  const std::string summary = summarise_failures(run, verdict);
  if (!summary.empty()) text += summary + "\n";
  const auto first =
      std::ranges::find_if(listed, [&](const ListedChange& each) { return each.failure(run) != nullptr; });
  if (first == listed.end() || !first->change.stops) return text;
  const std::string next = repro_command(run, run.devices[*first->change.device], *first->failure(run));
  return next.empty() ? text : text + "Next, a C file that shows the first: " + next + "\n";
}

std::string failures_text(const Run& run, const Verdict& verdict, const Palette& palette) {
  std::vector<ListedChange> listed = list_by_cause(run, verdict);
  std::erase_if(listed, [&](const ListedChange& each) { return !each.change.stops || each.failure(run) == nullptr; });
  std::ranges::stable_sort(listed, {}, [](const ListedChange& each) {
    return std::pair(each.invalid_calls, -static_cast<int>(each.change.severity));
  });
  std::string text;
  std::size_t shown = 0;
  for (const ListedChange& item : listed) {
    if (shown++ == most_in_full) return text + "The report has the other causes in full.\n\n";
    const Device& device = run.devices[*item.change.device];
    const Result& result = *item.failure(run);
    text += fmt::format("{}. {}\n", shown, one_line(item.cause.title));
    text += fmt::format("{}  {:<62}  {}\n", palette.bad(boost::to_upper_copy(std::string(name_of(result.status)))),
                        one_line(result.name), result.what_went_wrong());
    if (run.devices.size() > 1) text += fmt::format("  On {}.\n", device.title());
    text += explain_cause(run, item, "  ") + "\n";
  }
  return text;
}

std::string matrix_text(const Run& run, const Palette& palette) {
  const auto matrix = suite_matrix(run);
  std::string text;
  for (std::size_t i = 0; i < run.devices.size(); ++i) text += fmt::format("[{}] {}\n", i, run.devices[i].title());
  if (matrix.empty()) return text;
  std::size_t width = 12;
  for (const auto& [suite, tallies] : matrix) {
    for (const Tally& tally : tallies) width = std::max(width, pass_rate(tally).size());
  }
  for (std::size_t first = 0; first < run.devices.size(); first += columns_per_table) {
    const std::size_t end = std::min(first + columns_per_table, run.devices.size());
    text += fmt::format("\n{:<16}", "passed/tested");
    for (std::size_t i = first; i < end; ++i)
      text += fmt::format("  {:<{}}", fmt::format("[{}]", i), i + 1 < end ? width : 0);
    for (const auto& [suite, tallies] : matrix) {
      text += fmt::format("\n{:<16}", one_line(suite));
      for (std::size_t i = first; i < end; ++i) text += matrix_cell(tallies[i], i + 1 < end ? width : 0, palette);
    }
    text += "\n";
  }
  return text;
}

std::string device_text(const Device& device, std::size_t index) {
  std::string text = fmt::format("index:{}  {}\n", index, one_line(device.name));
  const auto add = [&](std::string_view key, const std::string& value) {
    text += fmt::format("  {:<21}{}\n", key, value.empty() ? "none" : one_line(value));
  };
  add("type", device.type);
  add("platform", device.platform);
  add("driver", fmt::format("{} ({})", device.driver_version, device.icd));
  add("library", fmt::format("{} ({})", device.library, device.library_digest));
  add("loader", device.loader);
  add("layers", fmt::format("{}", fmt::join(device.layers, " ")));
  std::vector<std::string> lacking;
  for (const auto& [key, value] : device.capabilities) {
    if (value == Capability(false)) lacking.push_back(key);
  }
  add("claims", fmt::format("{}", fmt::join(device.claims(), " ")));
  add("does not claim", fmt::format("{}", fmt::join(lacking, " ")));
  for (const auto& [key, value] : device.capabilities) {
    if (const auto* number = std::get_if<std::uint64_t>(&value)) add(key, std::to_string(*number));
    if (const auto* word = std::get_if<std::string>(&value)) add(key, *word);
    if (const auto* list = std::get_if<std::vector<std::string>>(&value))
      add(key, fmt::format("{}", fmt::join(*list, " ")));
  }
  return text;
}

}  // namespace svmcheck
