// What an earlier run, or a person, expects of each device. docs/baselines.md has the file's format.
#pragma once

#include <filesystem>
#include <unordered_map>
#include <unordered_set>

#include "harness/results/model.hpp"

namespace svmcheck {

inline constexpr int baseline_format = 2;
inline constexpr std::size_t max_baseline_line = 65536;
inline constexpr std::size_t max_baseline_lines = 1'000'000;
inline constexpr std::size_t max_baseline_globs = 10'000;  // Of one device, or above all devices.

struct Expectation {
  Status status = Status::pass;
  std::optional<FaultClass> fault_class;  // Absent where the file does not say.
  bool fatal = false;                     // Of a flaky case or a warning: it crashes or hangs.

  static Expectation of(const Result& result);
  // The worst outcome that it allows.
  Severity allowed() const;
  bool operator==(const Expectation&) const = default;
};

// A `name,Status` line.
struct BaselineEntry {
  std::string glob;
  Expectation expected;
  std::size_t line = 0;  // From 1.
  // For a row that a header has given other columns, as it is to be written without that header.
  std::optional<std::string> remark;
};

// Entries, found by a case's name: its own line wins, then the glob with the most literal characters, then the last.
class BaselineEntries {
 public:
  // Returns the earlier entry for the same glob, if there is one, and then adds nothing.
  const BaselineEntry* add(BaselineEntry entry);
  const BaselineEntry* find(const std::string& case_name) const;
  const std::vector<BaselineEntry>& all() const { return entries_; }

 private:
  std::vector<BaselineEntry> entries_;
  std::unordered_map<std::string, std::size_t> by_text_;
  std::vector<std::size_t> globs_;
};

struct BaselineDevice {
  Device identity;  // With no results.
  BaselineEntries entries;
  // Every case that the run had, and how it ended. Entries overrule it.
  std::unordered_map<std::string, Expectation> cases;
  std::size_t lost_cases = 0;  // Those that the file was written with, and no longer lists.
  std::size_t line = 0;

  // It stands for a driver that died as it was loaded.
  bool never_started() const;
};

struct Baseline {
  std::string source;
  std::string kind = "run";  // These four are as in Run.
  std::string version;
  std::string subject;
  std::string catalog;
  Selection selection;
  BaselineEntries shared;  // Entries above the first device: they hold for all. A bare list has nothing else.
  std::vector<BaselineDevice> devices;
  std::unordered_set<std::string> known_cases;  // Those of all its devices.
  std::vector<std::size_t> titles;              // Lines of plain words above the entries.
  bool bare = false;
  std::string incomplete;  // Why, if it is.

  // The line that speaks of this case. `device` is null for a device that the baseline does not know.
  const BaselineEntry* entry_for(const BaselineDevice* device, const std::string& case_name) const;
  // Empty for a case that did not exist when the baseline was made.
  std::optional<Expectation> expectation(const BaselineDevice* device, const std::string& case_name) const;
  // The same for a device of `run`, which may show that the case did exist.
  std::optional<Expectation> expectation(const BaselineDevice* device, const std::string& case_name, const Run& run,
                                         const Device& now) const;
};

Baseline baseline_of(Run run, const std::string& source);
Baseline parse_baseline(std::string_view text, const std::string& source);
// Takes a baseline, a results.json or the folder that holds one.
Baseline load_baseline(const std::filesystem::path& path);

}  // namespace svmcheck
