#include "harness/worker/evidence/call_log.hpp"

#include <algorithm>
#include <set>

namespace svmcheck::evidence {
namespace {

constexpr std::size_t least_calls_kept = 1024;

bool moves_bytes_between_storages(const Step& step) {
  const std::string_view family = commands.at(step.command).family;
  return family == "copy" || family == "launch";
}

}  // namespace

void CallLog::add(const LoggedCall& call) {
  if (calls_.size() == 2 * least_calls_kept) calls_.erase(calls_.begin(), calls_.begin() + least_calls_kept);
  calls_.push_back(call);
}

void CallLog::mapped_at(std::uint64_t address) {
  if (!calls_.empty()) calls_.back().host = address;
}

Trail CallLog::trail_to(std::uint64_t address, std::uint64_t storage) const {
  const auto has_brought_them = [&](const LoggedCall& call) {
    return call.host != 0 && address - call.host < call.host_size;
  };
  const auto has_memory = [](const LoggedCall& call) { return call.is_command() && call.storages[0] != 0; };
  std::set suspects{storage};
  auto call = calls_.rbegin();
  if (storage == 0) {
    auto last = std::find_if(call, calls_.rend(), has_brought_them);
    if (last != calls_.rend()) call = last;
    last = std::find_if(call, calls_.rend(), has_memory);
    if (last != calls_.rend()) suspects.insert(last->storages.begin(), last->storages.end());
  }

  Trail trail;
  std::set<std::uint64_t> kernels;
  const auto is_suspect = [&](std::uint64_t key) { return key != 0 && suspects.contains(key); };
  for (; call != calls_.rend(); ++call) {
    const bool touches = std::ranges::any_of(call->storages, is_suspect);
    if (!call->is_command()) {
      if (!trail.empty() && (touches || kernels.contains(call->kernel))) trail.back().settings |= call->step.settings;
    } else if (touches || (trail.empty() && storage == 0)) {
      if (trail.size() == longest_trail) break;
      trail.push_back(call->step);
      if (moves_bytes_between_storages(call->step)) suspects.insert(call->storages.begin(), call->storages.end());
      if (call->kernel != 0) kernels.insert(call->kernel);
    }
  }
  return trail;
}

}  // namespace svmcheck::evidence
