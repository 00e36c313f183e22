#include "cli/diagnosis.hpp"

#include <algorithm>
#include <future>

#include "cli/reproducing.hpp"
#include "harness/os/signals.hpp"
#include "harness/results/causes.hpp"
#include "harness/run/probes.hpp"
#include "harness/run/workarounds.hpp"

namespace svmcheck {
namespace {

// Experiments and recordings run side by side, and write to different members of the causes.
void diagnose(const Run& run, Device& device, const Catalog& catalog, const std::set<std::string>& known,
              const SupervisorOptions& options, unsigned width) {
  // A hang that is run again could hold up the others.
  if (device.type != "cpu" && std::ranges::count(device.results, Status::timeout, &Result::status) > 0) width = 1;
  probe_failures(run, device, catalog, known, width);
  device.causes = causes_of(run, device);
  const auto is_known = [&](const std::string& name) { return known.contains(name); };
  std::vector<Cause*> unexpected;
  for (Cause& cause : device.causes) {
    if (cause.valid_program && !std::ranges::all_of(cause.cases, is_known)) unexpected.push_back(&cause);
  }
  // Experiments mostly wait, which on a CPU leaves the cores to the recordings.
  const unsigned share = device.type == "cpu" && !options.jobs ? width : std::max(width / 2, 1U);
  std::future<void> experiments = std::async(width > 1 ? std::launch::async : std::launch::deferred, [&] {
    if (!unexpected.empty()) find_workarounds(run, device, catalog, unexpected, share);
  });
  if (width == 1) experiments.wait();
  add_reproducers(run, device, catalog, known, options.timeout, unexpected.empty() ? width : share);
  experiments.get();
}

}  // namespace

void diagnose(Run& run, const Catalog& catalog, const SupervisorOptions& options, const std::vector<unsigned>& widths) {
  const auto has_failures = [](const Device& device) {
    return std::ranges::any_of(device.results, is_failure, &Result::status);
  };
  if (options.fail_fast || run.selection.quick || os::interrupted() || std::ranges::none_of(run.devices, has_failures))
    return find_causes(run);
  const Verdict verdict = judge(run, options.baseline, options.gate);
  for (std::size_t i = 0; i < run.devices.size(); ++i)
    diagnose(run, run.devices[i], catalog, verdict.known_failures[i], options, i < widths.size() ? widths[i] : 1);
}

}  // namespace svmcheck
