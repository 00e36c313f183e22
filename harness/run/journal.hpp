// journal.jsonl: what the run is, then the start and the result of each case as they happen. --resume reads it.
#pragma once

#include <chrono>

#include "harness/os/files.hpp"
#include "harness/results/json.hpp"

namespace svmcheck {

inline constexpr const char* journal_name = "journal.jsonl";

struct JournalHead {
  std::string version;
  std::uint64_t seed = 1;
  Selection selection;
  std::vector<std::string> drivers;  // The --icd arguments.
  std::vector<Device> devices;
  std::string catalog;
  std::string date;
  std::string label;
};

struct JournalContents {
  using Key = std::pair<std::size_t, std::string>;  // A device's position in the head, and a case.

  JournalHead head;
  bool ended = false;  // Nothing is left to resume.
  std::map<Key, Result> results;
  std::map<Key, unsigned> cut_off;  // How often each unfinished case was running when the run died.
};

// Empty when the folder has no journal. A line that a crash tore or spoiled is passed over.
std::optional<JournalContents> read_journal(const std::filesystem::path& folder);

// Throws InputError for whatever cannot be written, and when another run is using the folder.
class Journal {
 public:
  // Starts afresh, unless `resuming`.
  Journal(const std::filesystem::path& folder, const JournalHead& head, bool resuming);

  void started(std::size_t device, const std::string& case_name);
  // The case was stopped on purpose, and is not to blame.
  void stopped(std::size_t device, const std::string& case_name);
  // A later result for a case replaces an earlier one.
  void finished(std::size_t device, const Result& result);
  // Every case has run, and the results are written.
  void ended();
  // Makes the lines so far survive a loss of power, if that was not done in the last half second.
  void sync_now_and_then();

 private:
  void begin(const JournalHead& head);
  void append(const Json& line);
  void sync();

  os::LogFile file_;
  bool resuming_;
  bool unsynced_ = false;
  std::chrono::steady_clock::time_point synced_at_;
};

}  // namespace svmcheck
