#include "reports/html/notices.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/text/text.hpp"
#include "reports/cause_list.hpp"
#include "reports/html/markup.hpp"

namespace svmcheck::html {
namespace {

// More than these would push the summary off the first screen.
constexpr std::size_t most_unfolded_notices = 3;

struct Notice {
  std::string_view label;
  std::string text;
  std::string counts;  // HTML, after the text.
  bool operator==(const Notice&) const = default;
};

std::string devices_of_run(const Run& run) {
  if (run.devices.empty()) return "A run with no device: ";
  const std::size_t more = run.devices.size() - 1;
  const std::string name = !run.label.empty() ? ", " + run.label : "";
  return run.devices.front().title() + name + (more > 0 ? fmt::format(" and {} more: ", more) : ": ");
}

// Empty where every case ran.
std::string cases_not_run(const Run& run, const std::vector<Column>& columns) {
  std::string counts;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].run != &run) continue;
    const auto count = std::ranges::count(columns[i].readings, Outcome::not_run, &Reading::outcome);
    if (count == 0) continue;
    counts += fmt::format(" {} did not run{}.",
                          count_link(fmt::format("devices={}&status=notrun", i), counted(count, "case")),
                          run.devices.size() > 1 ? " on " + escaped(columns[i].device->title()) : "");
  }
  return counts;
}

std::vector<Notice> notices_of(const std::vector<const Run*>& runs, const std::vector<Column>& columns,
                               const Verdict* verdict) {
  std::vector<Notice> list;
  const auto add = [&](const Notice& notice) {
    if (std::find(list.begin(), list.end(), notice) == list.end()) list.push_back(notice);
  };
  const auto whose = [&](const Run& run) { return runs.size() > 1 ? devices_of_run(run) : ""; };
  for (const Run* run : runs) {
    const std::string counts = cases_not_run(*run, columns);
    if (counts.empty() && run->complete) continue;
    add({"Incomplete", whose(*run) + "What was not tested is not known to work.",
         counts.empty() ? " The run did not finish." : counts});
  }
  if (verdict != nullptr) {
    for (const std::string& reason : verdict->no_verdict) {
      if (!verdict->headline().ends_with(reason)) add({"No verdict", reason});
    }
    for (const std::string& note : verdict->notes) add({"Note", note});
  }
  for (const Run* run : runs) {
    const auto unless_all_share = [&](auto Run::*member) {
      const auto same = [&](const Run* other) { return other->*member == run->*member; };
      return std::all_of(runs.begin(), runs.end(), same) ? "" : whose(*run);
    };
    if (run->kind != "run" && std::ranges::count(columns, run, &Column::run) + (run->devices.empty() ? 1 : 0) > 0) {
      add({"Not the suites",
           fmt::format("{}These results come from svmcheck {}.", unless_all_share(&Run::kind), run->kind)});
    }
    // A verdict's notes have said so.
    if (verdict == nullptr && run->selection.is_partial()) {
      const std::string options = run->selection.arguments();
      const char* const only = is_measure_only(*run) ? "Only these costs were measured:" : "Only these cases were run:";
      const std::string what = options.empty() ? "Only some devices were run." : only + options;
      add({"Filtered", unless_all_share(&Run::selection) + what});
    }
    for (const Device& device : run->devices) {
      if (!device.layers.empty())
        add({"Layers", fmt::format("{} ran under {}.", device.title(), device.layer_names())});
    }
    const std::string owner = whose(*run);
    for (const std::string& note : run->notes) add({"Note", note.starts_with(owner) ? note : owner + note});
  }
  return list;
}

}  // namespace

std::string_view tone_of(ExitCode code) {
  return code == ExitCode::ok ? "good" : code == ExitCode::regression ? "bad" : "unknown";
}

std::string notices(const std::vector<const Run*>& runs, const std::vector<Column>& columns, const Verdict* verdict) {
  std::string text;
  if (verdict != nullptr) {
    text += fmt::format(R"(<p id="headline" class="headline {}">{}</p>)", tone_of(verdict->code),
                        escaped(headline_of(*verdict, list_by_cause(*runs.front(), *verdict))));
  }
  const std::vector<Notice> list = notices_of(runs, columns, verdict);
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (i == most_unfolded_notices)
      text += fmt::format("<details><summary>{}</summary>", counted(list.size() - i, "more note"));
    text += fmt::format(R"(<p class="notice{}"><b>{}</b> {}{}</p>)", list[i].label == "Incomplete" ? " urgent" : "",
                        list[i].label, escaped(list[i].text), list[i].counts);
  }
  return list.size() > most_unfolded_notices ? text + "</details>" : text;
}

}  // namespace svmcheck::html
