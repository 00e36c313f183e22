#include "harness/results/merge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/results/causes.hpp"
#include "harness/results/process_cases.hpp"
#include "harness/text/text.hpp"

namespace svmcheck {
namespace {

std::multiset<std::string> merge_identities(const Run& run) {
  std::multiset<std::string> identities;
  for (const Device& device : run.devices) identities.insert(driver_identity(device));
  return identities;
}

std::string device_titles(const Run& run) {
  std::vector<std::string> titles;
  titles.reserve(run.devices.size());
  for (const Device& device : run.devices) titles.push_back(device.title());
  return titles.empty() ? "no device" : fmt::format("{}", fmt::join(titles, ", "));
}

void check_same_job(const NamedRun& first, const NamedRun& other) {
  const auto differ = [&](std::string_view what) {
    throw InputError(fmt::format("{} and {} are not shards of one run: {}", first.source, other.source, what));
  };
  Selection selection = other.run.selection;
  selection.shard.index = first.run.selection.shard.index;
  if (selection.shard.count != first.run.selection.shard.count) differ("their numbers of shards differ");
  if (merge_identities(first.run) != merge_identities(other.run)) {
    const std::string titles = device_titles(first.run);
    differ(titles == device_titles(other.run)
               ? "mixed drivers, with one version but other libraries, layers or claims"
               : fmt::format("mixed drivers, {} and {}", titles, device_titles(other.run)));
  }
  if (selection != first.run.selection) differ("their filters differ");
  if (other.run.seed != first.run.seed) differ("their seeds differ");
  if (other.run.version != first.run.version || other.run.catalog != first.run.catalog)
    differ("their versions of svmcheck differ");
}

// Returns a note on the missing shards, if any are.
std::optional<std::string> check_shards(const std::vector<const NamedRun*>& parts) {
  const auto sharded = [](const NamedRun* part) { return part->run.selection.shard.count > 1; };
  if (std::none_of(parts.begin(), parts.end(), sharded)) return std::nullopt;
  std::map<unsigned, const NamedRun*> seen;
  for (const NamedRun* part : parts) {
    check_same_job(*parts.front(), *part);
    const Shard& shard = part->run.selection.shard;
    if (const auto [earlier, added] = seen.emplace(shard.index, part); !added) {
      throw InputError(fmt::format("shard {}/{} is there twice: in {} and in {}", shard.index, shard.count,
                                   earlier->second->source, part->source));
    }
  }
  const unsigned count = parts.front()->run.selection.shard.count;
  if (seen.size() == count) return std::nullopt;
  std::vector<std::string> missing;
  for (unsigned index = 1; index <= count && missing.size() < 20; ++index) {
    if (!seen.contains(index)) missing.push_back(fmt::format("{}/{}", index, count));
  }
  return fmt::format("{} missing: {}", counted(count - seen.size(), "shard"), fmt::join(missing, ", "));
}

class Merger {
 public:
  explicit Merger(Run& merged) : merged_(merged) {}

  void add(NamedRun& part) {
    std::map<std::string, unsigned> copies;
    for (Device& device : part.run.devices) {
      const std::string identity = driver_identity(device);
      const auto [place, added] = places_.emplace(std::pair(identity, copies[identity]++), merged_.devices.size());
      const auto enter = [&, index = place->second](const std::string& name) {
        const auto [earlier, fresh] = sources_.emplace(std::pair(index, name), &part.source);
        if (fresh || process::is_case(name)) return;
        throw InputError(fmt::format("{} on {} is there twice: in {} and in {}", name, device.title(), *earlier->second,
                                     part.source));
      };
      for (const Result& result : device.results) enter(result.name);
      for (const Measurement& measurement : device.measurements) enter("the measurement " + measurement.name);
      if (added) {
        merged_.devices.push_back(std::move(device));
      } else {
        std::vector<Result>& results = merged_.devices[place->second].results;
        std::move(device.results.begin(), device.results.end(), std::back_inserter(results));
        std::ranges::move(device.causes, std::back_inserter(merged_.devices[place->second].causes));
        std::ranges::move(device.measurements, std::back_inserter(merged_.devices[place->second].measurements));
      }
    }
    // Measurements that were cut short take nothing from a conformance run.
    const bool complete = merged_.complete;
    add_totals(merged_, part.run);
    if (is_measure_only(part.run) && !is_measure_only(merged_)) merged_.complete = complete;
    if (!part.run.subject.empty() && !merged_.subject.empty() && part.run.subject != merged_.subject)
      throw InputError(part.source + " replays another sequence than the results before it");
    if (!part.run.subject.empty()) merged_.subject = part.run.subject;
    for (const Device& device : part.run.unselected) unselected_.emplace(driver_identity(device), device);
  }

  void finish() {
    for (Device& device : merged_.devices) {
      // Workers may have died in every part; the worst death comes first, and stays.
      std::ranges::stable_sort(device.results, [](const Result& a, const Result& b) {
        return a.name != b.name ? a.name < b.name : a.severity() > b.severity();
      });
      const auto same_case = [](const Result& a, const Result& b) { return a.name == b.name; };
      device.results.erase(std::unique(device.results.begin(), device.results.end(), same_case), device.results.end());
      unselected_.erase(driver_identity(device));
    }
    for (auto& [identity, device] : unselected_) merged_.unselected.push_back(std::move(device));
  }

 private:
  Run& merged_;
  std::map<std::string, Device> unselected_;
  std::map<std::pair<std::string, unsigned>, std::size_t> places_;
  std::map<std::pair<std::size_t, std::string>, const std::string*> sources_;
};

}  // namespace

// The library's path is left out: it may differ between the machines of one pool.
std::string driver_identity(const Device& device) {
  return fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}", device.platform, device.name, device.driver_version, device.position,
                     fmt::join(device.claims(), " "), device.library_digest, device.layer_names());
}

void add_totals(Run& whole, const Run& part) {
  whole.complete = whole.complete && part.complete && part.lost_results == 0;
  whole.requirements.insert(part.requirements.begin(), part.requirements.end());
  add_origin(whole, part);
  whole.seconds += part.seconds;
  whole.worker_seconds += part.worker_seconds;
  whole.driver_seconds += part.driver_seconds;
  for (const std::string& note : part.notes) {
    if (std::ranges::count(whole.notes, note) == 0) whole.notes.push_back(note);
  }
}

Run merge_runs(std::vector<NamedRun> parts) {
  if (parts.empty()) throw InputError("there are no results to merge");
  // The conformance runs say what the whole is; anything else only adds to them.
  std::vector<const NamedRun*> leading;
  for (const NamedRun& part : parts) {
    if (part.run.kind == "run") leading.push_back(&part);
  }
  if (leading.empty()) leading.push_back(&parts.front());

  const Run& first = leading.front()->run;
  Run merged{.kind = first.kind,
             .version = first.version,
             .catalog = first.catalog,
             .complete = true,
             .seed = first.seed,
             .host = first.host};
  if (const std::optional<std::string> missing = check_shards(leading)) {
    merged.complete = false;
    merged.notes.push_back(*missing);
  }
  for (const NamedRun* part : leading) {
    if (part->run.seed != first.seed) {
      throw InputError(fmt::format("{} and {} have different seeds", leading.front()->source, part->source));
    }
    Selection unsharded = part->run.selection;
    unsharded.shard = {};
    merged.selection = part == leading.front() ? unsharded : united(merged.selection, unsharded);
  }

  Merger merger(merged);
  for (NamedRun& part : parts) merger.add(part);
  merger.finish();
  find_causes(merged);
  return merged;
}

}  // namespace svmcheck
