#include "checker/checker.hpp"

#include "checker/checks/frees.hpp"
#include "checker/checks/host_access.hpp"
#include "checker/os/process.hpp"
#include "checker/perturb/hooks.hpp"
#include "checker/tracking/hooks.hpp"

namespace checker {
namespace {

bool installed = false;

// The child has none of the driver's threads, and its copy of the memory is its own.
void start_as_child() {
  report_as_child();
  Watch::end_all();
  for (const auto& object : all_objects()) {
    if (auto* context = dynamic_cast<Context*>(object.get())) {
      context->inherited = true;
      context->judged = false;
    }
  }
  Lock::release();
}

// The program's own static destructors, which may release things, have run by now.
[[gnu::destructor]] void finish() {
  if (!installed) return;
  const Lock lock;
  report_leaks();
  report_final_counts();
  Watch::end_all();
}

}  // namespace

void install(cl_icd_dispatch& table, bool perturb, Observer observer) {
  installed = true;
  perturbing = perturb;
  if (perturb) perturb::install(table);
  driver = table;
  start_reporting(observer);
  Watch::start();
  os::around_fork(Lock::acquire, Lock::release, start_as_child);
  for (const auto track : {track_objects, track_memory, track_events, track_transfers, track_maps, track_allocations,
                           track_kernels, track_extensions})
    track(table);
}

}  // namespace checker
