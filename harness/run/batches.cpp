#include "harness/run/batches.hpp"

#include <algorithm>
#include <numeric>

namespace svmcheck {
namespace {

// Such a case ends before its first call, so it can harm no other.
bool lacks_its_kind(const Device& device, const CaseInfo& info) {
  return !info.kind.empty() && device.lists("memory_kinds", info.kind) == false;
}

std::size_t length_of(const CaseInfo* info) { return info->lengthy ? 30 : 1; }

}  // namespace

std::vector<std::vector<const CaseInfo*>> make_batches(const std::vector<const CaseInfo*>& cases,
                                                       const Catalog& catalog, const Device& device, unsigned workers,
                                                       std::size_t least) {
  // A driver that accepts an invalid call may damage its own state, so those cases stay apart from the rest.
  std::vector<const CaseInfo*> invalid_calls;
  std::vector<const CaseInfo*> programs;
  std::vector<const CaseInfo*> loners;
  for (const CaseInfo* info : cases) {
    if (info->alone && !lacks_its_kind(device, *info)) {
      loners.push_back(info);
    } else {
      (catalog.requirements.at(info->requirement).fault_class == FaultClass::error_code ? invalid_calls : programs)
          .push_back(info);
    }
  }
  std::vector<std::vector<const CaseInfo*>> batches;
  // They go first, since their crashes and hangs make a chain of workers.
  if (!invalid_calls.empty()) batches.push_back(std::move(invalid_calls));

  const std::size_t count = programs.empty() ? 0 : std::clamp<std::size_t>(programs.size() / least, 1, workers);
  const std::size_t first = batches.size();
  batches.resize(first + count);
  // Neighbours use the same kernels, and each worker must build those that it uses.
  const std::size_t all =
      std::transform_reduce(programs.begin(), programs.end(), std::size_t{0}, std::plus(), length_of);
  std::vector<std::size_t> places(programs.size());
  std::size_t so_far = 0;
  // The kernels for images are the dearest, and their users are spread over many suites.
  for (const bool with_images : {true, false}) {
    for (std::size_t i = 0; i < programs.size(); ++i) {
      if (programs[i]->uses.contains("images") != with_images) continue;
      places[i] = first + so_far * count / all;
      so_far += length_of(programs[i]);
    }
  }
  for (std::size_t i = 0; i < programs.size(); ++i) batches[places[i]].push_back(programs[i]);
  std::erase(batches, std::vector<const CaseInfo*>());
  // The smallest come last, to fill the time until the longest batch has ended.
  for (const CaseInfo* info : loners) batches.push_back({info});
  return batches;
}

}  // namespace svmcheck
