#include "harness/worker/remedies/remedies.hpp"

#include <utility>

#include "harness/testing/case.hpp"
#include "harness/worker/remedies/tap.hpp"

namespace svmcheck {
namespace remedies {

void Tap::tidy_up() {
  const std::lock_guard lock(mutex_);
  for (const auto& step : std::exchange(last_steps_, {})) step();
}

void Tap::at_the_end(std::function<void()> step) {
  const std::lock_guard lock(mutex_);
  last_steps_.push_back(std::move(step));
}

void Tap::free_at_the_end(cl_context context, void* address, bool is_svm) {
  cl::api::clRetainContext(context);
  at_the_end([=] {
    if (is_svm) cl::api::clSVMFree.raw(context, address);
    if (!is_svm) cl::api::clMemFreeINTEL(context, address);
    cl::api::clReleaseContext(context);
  });
}

namespace {

std::unique_ptr<Tap> tap_for(const protocol::Remedy& remedy) {
  switch (remedy.change) {
    case Change::indirect_access:
    case Change::fresh_kernels:
      return make_kernel_tap(remedy);
    case Change::keep_objects:
    case Change::padding:
    case Change::plain_flags:
      return make_memory_tap(remedy);
    case Change::interpose:
    case Change::twice:
      return make_traffic_tap(remedy);
    case Change::relay_writes:
    case Change::relay_reads:
    case Change::relay_copies:
    case Change::relay_fills:
    case Change::no_migration:
    case Change::pieces:
    case Change::waits_apart:
      return make_route_tap(remedy);
    default:
      return make_waiting_tap(remedy);
  }
}

// The last is the running case's. None is ever destroyed: a driver's thread may make a call at any time.
std::vector<std::unique_ptr<Tap>>& taps_so_far() {
  static auto* const taps = new std::vector<std::unique_ptr<Tap>>;
  return *taps;
}

}  // namespace
}  // namespace remedies

void begin_remedy(const protocol::Remedy& remedy) {
  cl::add_tap(*remedies::taps_so_far().emplace_back(remedies::tap_for(remedy)));
}

bool end_remedy() {
  remedies::Tap& tap = *remedies::taps_so_far().back();
  cl::remove_tap(tap);
  if (!Case::context_abandoned()) tap.tidy_up();
  return tap.was_fair();
}

}  // namespace svmcheck
