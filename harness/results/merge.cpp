#include "harness/results/merge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/text/text.hpp"

namespace svmcheck {
namespace {

// The library's path is left out: it may differ between the machines of one pool.
std::string merge_identity(const Device& device) {
  return fmt::format("{}\n{}\n{}\n{}\n{}", device.platform, device.name, device.driver_version, device.position,
                     fmt::join(device.claims(), " "));
}

std::multiset<std::string> merge_identities(const Run& run) {
  std::multiset<std::string> identities;
  for (const Device& device : run.devices) identities.insert(merge_identity(device));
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
    differ(fmt::format("mixed drivers, {} and {}", device_titles(first.run), device_titles(other.run)));
  }
  if (selection != first.run.selection) differ("their filters differ");
  if (other.run.seed != first.run.seed) differ("their seeds differ");
  if (other.run.version != first.run.version) differ("their versions of svmcheck differ");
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

// The narrowest selection that covers both.
Selection widened(Selection all, const Selection& part) {
  const auto unite = [](std::vector<std::string>& into, const std::vector<std::string>& more) {
    if (into.empty() || more.empty()) return into.clear();
    for (const std::string& entry : more) {
      if (std::find(into.begin(), into.end(), entry) == into.end()) into.push_back(entry);
    }
  };
  unite(all.filters, part.filters);
  unite(all.devices, part.devices);
  std::erase_if(all.excludes, [&](const std::string& glob) {
    return std::find(part.excludes.begin(), part.excludes.end(), glob) == part.excludes.end();
  });
  all.large = all.large || part.large;
  return all;
}

class Merger {
 public:
  explicit Merger(Run& merged) : merged_(merged) {}

  void add(NamedRun& part) {
    std::map<std::string, unsigned> copies;
    for (Device& device : part.run.devices) {
      const std::string identity = merge_identity(device);
      const auto [place, added] = places_.emplace(std::pair(identity, copies[identity]++), merged_.devices.size());
      const auto enter = [&, index = place->second](const std::string& name) {
        const auto [earlier, fresh] = sources_.emplace(std::pair(index, name), &part.source);
        if (fresh) return;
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
        std::ranges::move(device.measurements, std::back_inserter(merged_.devices[place->second].measurements));
      }
    }
    // Measurements that were cut short take nothing from a conformance run.
    if (!is_measure_only(part.run) || is_measure_only(merged_))
      merged_.complete = merged_.complete && part.run.complete;
    merged_.requirements.merge(part.run.requirements);
    merged_.seconds += part.run.seconds;
    merged_.worker_seconds += part.run.worker_seconds;
    merged_.driver_seconds += part.run.driver_seconds;
    for (const std::string& note : part.run.notes) {
      if (std::find(merged_.notes.begin(), merged_.notes.end(), note) == merged_.notes.end())
        merged_.notes.push_back(note);
    }
  }

 private:
  Run& merged_;
  std::map<std::pair<std::string, unsigned>, std::size_t> places_;
  std::map<std::pair<std::size_t, std::string>, const std::string*> sources_;
};

}  // namespace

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
             .complete = true,
             .seed = first.seed,
             .selection = first.selection,
             .host = first.host};
  if (const std::optional<std::string> missing = check_shards(leading)) {
    merged.complete = false;
    merged.notes.push_back(*missing);
  }
  for (const NamedRun* part : leading) {
    if (part->run.seed != first.seed) {
      throw InputError(fmt::format("{} and {} have different seeds", leading.front()->source, part->source));
    }
    merged.selection = widened(merged.selection, part->run.selection);
  }
  merged.selection.shard = {};

  Merger merger(merged);
  for (NamedRun& part : parts) merger.add(part);
  for (Device& device : merged.devices) {
    std::sort(device.results.begin(), device.results.end(),
              [](const Result& a, const Result& b) { return a.name < b.name; });
  }
  return merged;
}

}  // namespace svmcheck
