#include "harness/results/baseline_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/results/baseline.hpp"
#include "harness/results/case_inventory.hpp"
#include "harness/results/csv_line.hpp"
#include "harness/results/pairing.hpp"
#include "harness/results/text.hpp"

namespace svmcheck {
namespace {

// Nothing in a directive may look like a separator to a spreadsheet.
std::string directive(std::string_view key, std::string_view value) {
  std::string line = fmt::format("#@ {} ", key);
  for (const char c : value) {
    const bool escape = (c >= 0 && c < ' ') || std::string_view(",;|\"%").find(c) != std::string_view::npos;
    line += escape ? fmt::format("%{:02X}", c) : std::string(1, c);
  }
  return std::string(trimmed(line)) + "\n";
}

std::string entry_line(const std::string& name, const Expectation& expected) {
  constexpr std::array statuses{"Pass", "Fail", "Crash", "Timeout", "Flake", "Warn", "Skip", "Missing"};
  std::string line = fmt::format("{},{}", name, statuses.at(static_cast<std::size_t>(expected.status)));
  if (expected.fatal) line += ",crash";
  if (expected.fault_class) line += fmt::format(",{}", name_of(*expected.fault_class));
  return line;
}

// A flaky case may pass or fail on any one run, so neither makes its line stale.
bool still_holds(const Expectation& expected, const Result& result) {
  if (expected.status == Status::flaky) {
    return result.status != Status::unsupported && result.severity() <= expected.allowed();
  }
  return expected == Expectation::of(result);
}

class BaselineWriter {
 public:
  BaselineWriter(const Run& run, std::string_view earlier, const std::string& source)
      : run_(run),
        lines_(text_lines(earlier)),
        old_(lines_.empty() ? Baseline{.bare = true} : parse_baseline(earlier, source)) {}

  BaselineUpdate write(const std::vector<std::string>& pairs) {
    const Pairing pairing = pair_devices(old_, run_.devices, pairs);
    if (!pairing.ambiguous.empty()) throw InputError(pairing.ambiguous.front());
    find_stale_entries(pairing);

    if (lines_.empty()) {
      text_ =
          "# An svmcheck baseline. Each name,Status,class line is a known fault; any other case is to pass.\n"
          "# Globs and comments are welcome, and 'svmcheck baseline' keeps them. It writes the #@ lines itself.\n";
    }
    shared_ = copy_own_lines(0, section_start(0), old_.shared, nullptr);
    write_head();
    for (std::size_t i = 0; i < old_.devices.size(); ++i) {
      const auto partner = std::find(pairing.old_of_new.begin(), pairing.old_of_new.end(), i);
      write_device(partner == pairing.old_of_new.end() ? nullptr : &run_.devices[partner - pairing.old_of_new.begin()],
                   i);
    }
    for (std::size_t i = 0; i < run_.devices.size(); ++i) {
      if (!pairing.old_of_new[i]) write_device(&run_.devices[i], std::nullopt);
    }
    return {text_ + "#@ end\n", changes_};
  }

 private:
  std::size_t section_start(std::size_t device) const {
    return device < old_.devices.size() ? old_.devices[device].line - 1 : lines_.size();
  }

  // An entry is stale once no case that it speaks for bears it out, unless it speaks of cases that were not run.
  void find_stale_entries(const Pairing& pairing) {
    std::set<std::size_t> borne_out;
    const auto keep_unjudged = [&](const BaselineDevice* device, bool absent) {
      if (device == nullptr) return;
      for (const auto& [name, known] : device->cases) {
        const BaselineEntry* entry = old_.entry_for(device, name);
        if (entry != nullptr && (absent || !run_.selection.includes(name))) borne_out.insert(entry->line);
      }
    };
    const auto collect = [&](const BaselineEntries& entries) {
      for (const BaselineEntry& entry : entries.all()) {
        if (!borne_out.contains(entry.line) && run_.selection.includes(entry.glob)) stale_.insert(entry.line);
      }
    };
    for (const std::size_t missing : pairing.missing) keep_unjudged(&old_.devices[missing], true);
    for (std::size_t i = 0; i < run_.devices.size(); ++i) {
      const BaselineDevice* device = pairing.partner(old_, i);
      keep_unjudged(device, false);
      for (const Result& result : run_.devices[i].results) {
        const BaselineEntry* entry = old_.entry_for(device, result.name);
        if (entry != nullptr && still_holds(entry->expected, result)) borne_out.insert(entry->line);
      }
      if (device != nullptr) collect(device->entries);
    }
    collect(old_.shared);
  }

  // Copies what a person wrote between two lines, and returns the entries that stay. A stale entry for one case of
  // `device` that still fails, in another way, is rewritten where it stands, beside its comments.
  BaselineEntries copy_own_lines(std::size_t from, std::size_t to, const BaselineEntries& entries,
                                 const Device* device) {
    std::map<std::size_t, const BaselineEntry*> by_line;
    for (const BaselineEntry& entry : entries.all()) by_line[entry.line] = &entry;
    BaselineEntries kept;
    std::string copied;
    for (std::size_t i = from; i < to; ++i) {
      const CsvLine split = split_csv_line(lines_[i]);
      const auto entry = by_line.find(i + 1);
      if (entry == by_line.end()) {
        // Of a header row, a repeated entry or a shared one that moves to the top, only the comment stays here.
        if (split.fields.empty() && !split.comment.starts_with("#@")) copied += lines_[i] + "\n";
        if (!split.fields.empty() && !split.comment.empty()) copied += split.comment + "\n";
      } else if (!stale_.contains(i + 1)) {
        copied += lines_[i] + "\n";
        kept.add(*entry->second);
      } else {
        copied += replace_stale(*entry->second, split.comment, device, kept);
      }
    }
    if (&entries == &old_.shared) copied += shared_lines_below_end(to, kept);
    if (!trimmed(copied).empty()) text_ += std::string(trimmed(copied)) + "\n";
    return kept;
  }

  std::string shared_lines_below_end(std::size_t head_end, BaselineEntries& kept) {
    std::string lines;
    for (const BaselineEntry& entry : old_.shared.all()) {
      if (entry.line <= head_end) continue;
      if (stale_.contains(entry.line)) {
        replace_stale(entry, "", nullptr, kept);
      } else {
        lines += entry_line(entry.glob, entry.expected) + "\n";
        kept.add(entry);
      }
    }
    return lines;
  }

  std::string replace_stale(const BaselineEntry& entry, const std::string& comment, const Device* device,
                            BaselineEntries& kept) {
    std::string line;
    for (const Result& result : device != nullptr ? device->results : no_results_) {
      if (result.name != entry.glob || !is_failure(result.status)) continue;
      line = entry_line(result.name, Expectation::of(result));
      kept.add({result.name, Expectation::of(result)});
    }
    changes_.push_back(fmt::format("{}:{}: stale, {}: {}", old_.source, entry.line,
                                   line.empty() ? "removed" : "now " + line, entry_line(entry.glob, entry.expected)));
    if (!comment.empty()) line += line.empty() ? comment : "  " + comment;
    return line.empty() ? "" : line + "\n";
  }

  void write_head() {
    text_ += directive("format", std::to_string(baseline_format));
    // The cases that were not run this time stay listed, so the wider of the two selections describes the file.
    const Selection& selection = old_.bare || !run_.selection.is_partial() ? run_.selection : old_.selection;
    for (const std::string& glob : selection.filters) text_ += directive("filter", glob);
    for (const std::string& glob : selection.excludes) text_ += directive("exclude", glob);
    if (selection.shard.count > 1) {
      text_ += directive("shard", fmt::format("{}/{}", selection.shard.index, selection.shard.count));
    }
    if (selection.large) text_ += directive("large", "");
  }

  void write_device(const Device* device, std::optional<std::size_t> old_index) {
    const BaselineDevice* old = old_index ? &old_.devices[*old_index] : nullptr;
    const Device& identity = device != nullptr ? *device : old->identity;
    if (device == nullptr) changes_.push_back("not in these results, and left as it was: " + identity.title());
    text_ += "\n" + directive("device", identity.type);
    // A baseline whose name line was deleted is meant for any processor.
    if (!identity.name.empty() && (old == nullptr || !old->identity.name.empty()))
      text_ += directive("name", identity.name);
    text_ += directive("platform", identity.platform) + directive("vendor", identity.vendor) +
             directive("driver", identity.driver_version) + directive("opencl", identity.opencl_version()) +
             directive("claims", fmt::format("{}", fmt::join(identity.claims(), " "))) + "\n";

    BaselineEntries kept;
    std::map<std::string, Status> cases;
    if (old != nullptr) {
      kept = copy_own_lines(section_start(*old_index), section_start(*old_index + 1), old->entries, device);
      for (const auto& [name, known] : old->cases) {
        if (device == nullptr || !run_.selection.includes(name)) cases[name] = known.status;
      }
    }
    if (device != nullptr) {
      write_new_entries(*device, kept);
      for (const Result& result : device->results) cases[result.name] = result.status;
    }
    text_ += "\n";
    for (const bool supported : {true, false}) {
      std::vector<std::string> names;
      for (const auto& [name, status] : cases) {
        if ((status != Status::unsupported) == supported) names.push_back(name);
      }
      for (const std::string& line : fold_names(names)) text_ += directive(supported ? "ran" : "unsupported", line);
    }
  }

  void write_new_entries(const Device& device, const BaselineEntries& kept) {
    std::map<std::string, Expectation> added;
    for (const Result& result : device.results) {
      const BaselineEntry* entry = kept.find(result.name);
      if (entry == nullptr) entry = shared_.find(result.name);
      const bool spanned = entry == nullptr || has_wildcard(entry->glob);
      if (result.status == Status::unsupported && spanned) continue;
      if (entry != nullptr ? still_holds(entry->expected, result) : result.status == Status::pass) continue;
      added.emplace(result.name, Expectation::of(result));
    }
    for (const auto& [name, expected] : added) text_ += entry_line(name, expected) + "\n";
    if (!added.empty())
      changes_.push_back(fmt::format("{} added for {}", counted(added.size(), "line"), device.title()));
  }

  const Run& run_;
  const std::vector<std::string> lines_;
  const Baseline old_;
  const std::vector<Result> no_results_;
  std::set<std::size_t> stale_;
  BaselineEntries shared_;
  std::string text_;
  std::vector<std::string> changes_;
};

}  // namespace

BaselineUpdate update_baseline(const Run& run, std::string_view earlier, const std::string& source,
                               const std::vector<std::string>& pairs) {
  bool whole = run.complete && !run.devices.empty();
  for (const Device& device : run.devices) {
    for (const Result& result : device.results) {
      whole = whole && result.status != Status::notrun;
      if (result.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.") != std::string::npos) {
        throw InputError(fmt::format("'{}' is not a case name", result.name));
      }
    }
  }
  if (!whole) throw InputError("the run is incomplete, so it cannot be a baseline: finish it with 'run --resume'");
  if (run.kind != "run") throw InputError(fmt::format("results of '{}' cannot be a baseline", run.kind));
  return BaselineWriter(run, earlier, source).write(pairs);
}

}  // namespace svmcheck
