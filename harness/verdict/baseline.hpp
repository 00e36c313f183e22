// What an earlier run, or a person, expects of each device. docs/baselines.md has the file's format.
#pragma once

#include <filesystem>
#include <unordered_map>
#include <unordered_set>

#include "harness/results/model.hpp"

namespace svmcheck {

inline constexpr int baseline_format = 1;
inline constexpr std::size_t max_baseline_line = 65536;
inline constexpr std::size_t max_baseline_lines = 1'000'000;
inline constexpr std::size_t max_baseline_globs = 10'000;  // Of one device, or above all devices.

struct Expectation {
  Status status = Status::pass;
  std::optional<FaultClass> fault_class;  // Absent where the file does not say.
  bool fatal = false;                     // Of a flaky case: it crashes or hangs at times.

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
  std::size_t line = 0;
};

struct Baseline {
  std::string source;
  Selection selection;
  BaselineEntries shared;  // Entries above the first device: they hold for all. A bare list has nothing else.
  std::vector<BaselineDevice> devices;
  std::unordered_set<std::string> known_cases;  // Those of all its devices.
  bool bare = false;
  bool complete = true;
  bool conformance = true;  // False for the results of a command that does not run the suites.

  // The line that speaks of this case. `device` is null for a device that the baseline does not know.
  const BaselineEntry* entry_for(const BaselineDevice* device, const std::string& case_name) const;
  // Empty for a case that did not exist when the baseline was made.
  std::optional<Expectation> expectation(const BaselineDevice* device, const std::string& case_name) const;
};

Baseline baseline_of(const Run& run, const std::string& source);
Baseline parse_baseline(std::string_view text, const std::string& source);
// Takes a baseline, a results.json or the folder that holds one.
Baseline load_baseline(const std::filesystem::path& path);

}  // namespace svmcheck
