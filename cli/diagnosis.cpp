#include "cli/diagnosis.hpp"

#include <algorithm>

#include "cli/reproducing.hpp"
#include "harness/os/signals.hpp"
#include "harness/results/causes.hpp"
#include "harness/run/workarounds.hpp"

namespace svmcheck {

void diagnose(Run& run, const Catalog& catalog, const SupervisorOptions& options) {
  find_causes(run);
  const auto has_causes = [](const Device& device) { return !device.causes.empty(); };
  if (options.fail_fast || os::interrupted() || std::ranges::none_of(run.devices, has_causes)) return;
  const Verdict verdict = judge(run, options.baseline, options.gate);
  for (std::size_t i = 0; i < run.devices.size(); ++i) {
    const auto is_known = [&](const std::string& name) { return verdict.known_failures[i].contains(name); };
    std::vector<Cause*> unexpected;
    for (Cause& cause : run.devices[i].causes) {
      if (cause.valid_program && !std::ranges::all_of(cause.cases, is_known)) unexpected.push_back(&cause);
    }
    if (!unexpected.empty()) find_workarounds(run, run.devices[i], catalog, unexpected);
  }
  find_causes(run);
  add_reproducers(run, catalog, verdict, options.timeout);
}

}  // namespace svmcheck
