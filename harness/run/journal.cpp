#include "harness/run/journal.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "harness/text/text.hpp"

namespace svmcheck {
namespace {

void replay_line(const Json& line, JournalContents& contents) {
  contents.ended = line.contains("ended");
  if (contents.ended) return;
  const auto device = line.at("device").get<std::size_t>();
  if (line.contains("result")) {
    auto result = line["result"].get<Result>();
    contents.cut_off.erase({device, result.name});
    const JournalContents::Key key{device, result.name};
    contents.results[key] = std::move(result);
  } else if (line.contains("started")) {
    ++contents.cut_off[{device, line["started"]}];
  } else if (const auto entry = contents.cut_off.find({device, line.at("stopped")}); entry != contents.cut_off.end()) {
    if (--entry->second == 0) contents.cut_off.erase(entry);
  }
}

}  // namespace

std::optional<JournalContents> read_journal(const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / journal_name;
  std::error_code error;
  if (!std::filesystem::exists(path, error)) return std::nullopt;
  std::optional<JournalContents> contents;
  for (const std::string& text : words_of(os::read_file(path), std::string_view("\n\0", 2))) {
    try {
      const Json line = Json::parse(text);
      if (contents) {
        replay_line(line, *contents);
      } else {
        contents = JournalContents{{line.at("svmcheck_version"), line.at("seed"), line.at("selection"),
                                    line.at("drivers"), line.at("devices"), line.value("catalog", ""),
                                    line.value("date", ""), line.value("label", "")}};
      }
    } catch (const std::exception&) {
      // With no head there is nothing to resume; any other line costs at most a case that runs again.
      if (!contents) return std::nullopt;
    }
  }
  return contents;
}

Journal::Journal(const std::filesystem::path& folder, const JournalHead& head, bool resuming)
    : file_(folder / journal_name), resuming_(resuming) {
  if (!file_.lock())
    throw InputError(fmt::format("another run is writing to {}: choose another --out", folder.string()));
  // The empty line ends a torn one.
  resuming ? file_.append("\n") : begin(head);
}

void Journal::begin(const JournalHead& head) {
  file_.clear();
  append({{"svmcheck_version", head.version},
          {"seed", head.seed},
          {"selection", head.selection},
          {"drivers", head.drivers},
          {"devices", head.devices},
          {"catalog", head.catalog},
          {"date", head.date},
          {"label", head.label}});
  sync();
}

void Journal::started(std::size_t device, const std::string& case_name) {
  append({{"device", device}, {"started", case_name}});
  // A sync for each case is too slow for every run. But this run has died once, perhaps with the machine, and the
  // next one must know what was running.
  if (resuming_) sync();
}

void Journal::stopped(std::size_t device, const std::string& case_name) {
  append({{"device", device}, {"stopped", case_name}});
}

void Journal::finished(std::size_t device, const Result& result) { append({{"device", device}, {"result", result}}); }

void Journal::ended() {
  append({{"ended", true}});
  sync();
}

void Journal::sync_now_and_then() {
  if (unsynced_ && std::chrono::steady_clock::now() - synced_at_ > std::chrono::milliseconds(500)) sync();
}

void Journal::append(const Json& line) {
  file_.append(json_text(line) + "\n");
  unsynced_ = true;
}

void Journal::sync() {
  file_.sync();
  unsynced_ = false;
  synced_at_ = std::chrono::steady_clock::now();
}

}  // namespace svmcheck
