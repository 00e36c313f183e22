#include "harness/verdict/baseline_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "harness/results/process_cases.hpp"
#include "harness/text/csv_line.hpp"
#include "harness/text/text.hpp"
#include "harness/verdict/baseline.hpp"
#include "harness/verdict/case_inventory.hpp"
#include "harness/verdict/pairing.hpp"
#include "harness/verdict/released_cases.hpp"

namespace svmcheck {
namespace {

// Nothing in a directive may look like a separator to a spreadsheet.
std::string directive(std::string_view key, std::string_view value) {
  std::string line = fmt::format("#@ {} ", key);
  for (const char c : value) {
    const bool escape =
        static_cast<unsigned char>(c) < ' ' || std::string_view(",;|\"%").find(c) != std::string_view::npos;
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

// What a run says of the cases that one entry speaks for.
struct Evidence {
  bool stands = false;                // One of them bears it out, or was not run.
  std::vector<Expectation> failures;  // The different ways in which they failed.
};

std::string identity_lines(const Device& device, bool named) {
  return directive("device", device.type) + (named && !device.name.empty() ? directive("name", device.name) : "") +
         directive("platform", device.platform) + directive("vendor", device.vendor) +
         directive("driver", device.driver_version) + directive("opencl", device.opencl_version()) +
         directive("claims", fmt::format("{}", fmt::join(device.claims(), " "))) +
         (device.layers.empty() ? "" : directive("layer", device.layer_names()));
}

std::string selection_lines(const Selection& selection) {
  std::string text;
  for (const std::string& glob : selection.filters) text += directive("filter", glob);
  for (const std::string& glob : selection.excludes) text += directive("exclude", glob);
  if (selection.shard.count > 1) {
    text += directive("shard", fmt::format("{}/{}", selection.shard.index, selection.shard.count));
  }
  if (!selection.uses.empty()) text += directive("uses", fmt::format("{}", fmt::join(selection.uses, " ")));
  if (selection.quick) text += directive("quick", "");
  if (selection.large) text += directive("large", "");
  for (const Selection& part : selection.parts) text += directive("part", "") + selection_lines(part);
  return text;
}

std::string inventory_lines(const std::map<std::string, Status>& cases, std::size_t lost = 0) {
  std::string text = directive("cases", std::to_string(cases.size() + lost));
  for (const bool supported : {true, false}) {
    std::vector<std::string> names;
    for (const auto& [name, status] : cases) {
      if ((status != Status::unsupported) == supported) names.push_back(name);
    }
    for (const std::string& line : fold_names(names)) text += directive(supported ? "ran" : "unsupported", line);
  }
  return text;
}

std::string paragraph(std::string_view lines) {
  return trimmed(lines).empty() ? "" : fmt::format("\n{}\n", trimmed(lines));
}

class BaselineWriter {
 public:
  BaselineWriter(const Run& run, std::string_view earlier, const std::string& source)
      : run_(run),
        lines_(csv_rows(trimmed(earlier).empty() ? "" : earlier)),
        old_(lines_.empty() ? Baseline{.bare = true} : parse_baseline(earlier, source)) {
    // Of a directive, a header row or a repeated entry, only a remark stays. revise() puts the entries back.
    for (const std::string& line : lines_) {
      const CsvLine split = split_csv_line(line);
      const bool is_directive = split.fields.empty() && split.comment.starts_with("#@");
      own_text_.push_back(is_directive ? "" : split.fields.empty() ? line + "\n" : remark_line(split));
    }
    for (const std::size_t title : old_.titles) own_text_[title - 1] = "# " + one_line(lines_[title - 1]) + "\n";
  }

  BaselineUpdate write(const std::vector<std::string>& pairs) {
    const Pairing pairing = pair_devices(old_, run_.devices, pairs);
    if (!pairing.ambiguous.empty()) throw InputError(pairing.ambiguous.front());
    std::vector<const Device*> successors(old_.devices.size());
    for (std::size_t i = 0; i < run_.devices.size(); ++i) {
      if (const std::optional<std::size_t> old = pairing.old_of_new[i]) successors[*old] = &run_.devices[i];
      gather_evidence(pairing.partner(old_, i), &run_.devices[i]);
    }
    for (const std::size_t missing : pairing.missing) gather_evidence(&old_.devices[missing], nullptr);

    std::string text = head();
    for (std::size_t i = 0; i < old_.devices.size(); ++i) text += updated_device(i, successors[i]);
    for (std::size_t i = 0; i < run_.devices.size(); ++i) {
      const Device& device = run_.devices[i];
      if (pairing.old_of_new[i]) continue;
      text += paragraph(identity_lines(device, true)) + paragraph(new_entries(device, {})) +
              paragraph(inventory_lines(listed_cases(nullptr, &device)));
    }
    return {text + "#@ end\n", changes_};
  }

 private:
  static std::string remark_line(const CsvLine& split) { return split.comment.empty() ? "" : split.comment + "\n"; }

  // `old` is null for a device that is new, and `now` for one that is not in the run.
  void gather_evidence(const BaselineDevice* old, const Device* now) {
    if (old != nullptr) {
      for (const auto& [name, known] : old->cases) {
        const BaselineEntry* entry = is_rerun(name, now) ? nullptr : old_.entry_for(old, name);
        if (entry != nullptr) evidence_[entry->line].stands = true;
      }
    }
    if (now == nullptr) return;
    for (const Result& survival : process::survivals(*now)) {
      const BaselineEntry* entry = old_.entry_for(old, survival.name);
      if (entry != nullptr && entry->expected.status == Status::flaky && process::is_case(entry->glob))
        evidence_[entry->line].stands = true;
    }
    for (const Result& result : now->results) {
      const BaselineEntry* entry = old_.entry_for(old, result.name);
      if (entry == nullptr) continue;
      Evidence& evidence = evidence_[entry->line];
      evidence.stands = evidence.stands || still_holds(entry->expected, result);
      const Expectation seen = Expectation::of(result);
      if (result.deviation() != Severity::none &&
          std::count(evidence.failures.begin(), evidence.failures.end(), seen) == 0) {
        evidence.failures.push_back(seen);
      }
    }
  }

  bool is_rerun(const std::string& case_name, const Device* now) const {
    return now != nullptr && run_.selection.includes(case_name);
  }

  // Returns the entries that stay. A stale one whose cases now all fail in one other way is rewritten where it stands,
  // beside its comments.
  BaselineEntries revise(const BaselineEntries& entries, bool judged) {
    BaselineEntries kept;
    for (const BaselineEntry& entry : entries.all()) {
      const Evidence& evidence = evidence_[entry.line];
      std::string& text = own_text_[entry.line - 1];
      if (entry.remark && !entry.remark->empty())
        text = text.empty() ? fmt::format("# {}\n", *entry.remark) : fmt::format("# {} {}", *entry.remark, text);
      const auto rewrite = [&](const Expectation& expected) {
        text = fmt::format("{}{}{}", entry_line(entry.glob, expected), text.empty() ? "\n" : "  ", text);
      };
      if (!judged || evidence.stands || !run_.selection.covers(entry.glob)) {
        // A plain warning of format 1 means what its class now says.
        const bool as_written =
            !entry.remark && !(old_.version == first_release && entry.expected.status == Status::warn);
        as_written ? void(text = lines_[entry.line - 1] + "\n") : rewrite(entry.expected);
        kept.add(entry);
        continue;
      }
      std::string fate = "removed";
      if (evidence.failures.size() == 1) {
        rewrite(evidence.failures[0]);
        kept.add({entry.glob, evidence.failures[0]});
        fate = "now " + entry_line(entry.glob, evidence.failures[0]);
      }
      changes_.push_back(
          fmt::format("{}:{}: stale, {}: {}", old_.source, entry.line, fate, entry_line(entry.glob, entry.expected)));
    }
    return kept;
  }

  // A device's section takes in the comments that stand directly above it.
  std::size_t section_start(std::size_t device) const {
    if (device == old_.devices.size()) return lines_.size();
    std::size_t start = old_.devices[device].line - 1;
    while (start > 0 && lines_[start - 1].starts_with('#') && !lines_[start - 1].starts_with("#@")) --start;
    return start;
  }

  std::string take_own_text(std::size_t from, std::size_t to) {
    std::string text;
    for (std::size_t i = from; i < to; ++i) text += std::exchange(own_text_[i], "");
    return text;
  }

  std::string head() {
    shared_ = revise(old_.shared, true);
    std::string own = take_own_text(0, section_start(0));
    // Those that were added below the end move up.
    for (const BaselineEntry& entry : old_.shared.all()) own += take_own_text(entry.line - 1, entry.line);
    if (lines_.empty()) {
      own =
          "# An svmcheck baseline. Each name,Status,class line is a known fault; any other case is to pass.\n"
          "# Globs and comments are welcome, and 'svmcheck baseline' keeps them. It writes the #@ lines itself.\n";
    }
    // The cases that were not run this time stay listed, so the wider of the two selections describes the file.
    const bool anew = old_.bare || !run_.selection.is_partial();
    const std::string& catalog = anew ? run_.catalog : old_.catalog;
    // With the format first, a file that is cut short anywhere cannot pass for a bare list.
    return directive("format", std::to_string(baseline_format)) +
           directive("svmcheck", anew ? run_.version : old_.version) +
           (catalog.empty() ? "" : directive("catalog", catalog)) +
           selection_lines(anew ? run_.selection : old_.selection) + paragraph(own);
  }

  std::string updated_device(std::size_t index, const Device* now) {
    const BaselineDevice& old = old_.devices[index];
    if (now == nullptr) changes_.push_back("not in these results, and left as it was: " + old.identity.title());
    const BaselineEntries kept = revise(old.entries, now != nullptr);
    // A baseline whose name line was deleted is meant for any processor.
    const std::string identity = take_own_text(section_start(index), old.line) +
                                 identity_lines(now != nullptr ? *now : old.identity, !old.identity.name.empty());
    std::string entries(trimmed(take_own_text(old.line, section_start(index + 1))));
    if (now != nullptr) entries += "\n" + new_entries(*now, kept);
    const std::map<std::string, Status> cases = listed_cases(&old, now);
    const std::size_t written = now != nullptr && !run_.selection.is_partial() ? 0 : old.cases.size() + old.lost_cases;
    const std::size_t lost = std::min(old.lost_cases, written - std::min(written, cases.size()));
    return paragraph(identity) + paragraph(entries) + paragraph(inventory_lines(cases, lost));
  }

  std::map<std::string, Status> listed_cases(const BaselineDevice* old, const Device* now) const {
    std::map<std::string, Status> cases;
    if (old != nullptr) {
      for (const auto& [name, known] : old->cases) {
        if (!is_rerun(name, now)) cases[name] = known.status;
      }
    }
    if (now != nullptr) {
      for (const Result& result : now->results) {
        if (!process::is_case(result.name)) cases[result.name] = result.status;
      }
    }
    return cases;
  }

  std::string new_entries(const Device& device, const BaselineEntries& kept) {
    std::map<std::string, Expectation> added;
    for (const Result& result : device.results) {
      const BaselineEntry* entry = kept.find(result.name);
      if (entry == nullptr) entry = shared_.find(result.name);
      const bool spanned = entry == nullptr || has_wildcard(entry->glob);
      if (result.status == Status::unsupported && spanned) continue;
      if (entry != nullptr ? still_holds(entry->expected, result) : result.status == Status::pass) continue;
      added.emplace(result.name, Expectation::of(result));
    }
    if (!added.empty()) {
      changes_.push_back(fmt::format("{} added for {}", counted(added.size(), "line"), device.title()));
    }
    std::string text;
    for (const auto& [name, expected] : added) text += entry_line(name, expected) + "\n";
    return text;
  }

  const Run& run_;
  const std::vector<std::string> lines_;
  const Baseline old_;
  std::vector<std::string> own_text_;         // What the new file keeps of each old line.
  std::map<std::size_t, Evidence> evidence_;  // By an entry's line.
  BaselineEntries shared_;
  std::vector<std::string> changes_;
};

}  // namespace

BaselineUpdate update_baseline(const Run& run, std::string_view earlier, const std::string& source,
                               const std::vector<std::string>& pairs) {
  bool whole = run.complete && run.lost_results == 0 && !run.devices.empty();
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
