#include "harness/testing/death_watch.hpp"

#include <atomic>
#include <chrono>
#include <deque>
#include <set>
#include <thread>

#include "harness/cl/api.hpp"
#include "harness/results/model.hpp"

namespace svmcheck {
namespace {

class ReleaseTap final : public cl::Tap {
 public:
  struct Watched {
    std::string case_name;
    std::atomic<std::size_t> alive = 0;
  };

  // A view is left alone: it keeps its parent alive, and a driver is known to abort after a callback on one.
  void before(cl::Call& call) override {
    if (std::this_thread::get_id() != thread || call.signature.name != "clReleaseMemObject") return;
    auto* const object = cl::from_number<cl_mem>(call[cl::Role::mem]);
    cl_mem parent = nullptr;
    cl::api::clGetMemObjectInfo(object, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), static_cast<void*>(&parent),
                                nullptr);
    if (parent != nullptr) return;
    std::atomic<std::size_t>& alive = cases.back().alive;
    const auto died = [](cl_mem /*object*/, void* count) { --*static_cast<std::atomic<std::size_t>*>(count); };
    if (cl::api::clSetMemObjectDestructorCallback(object, +died, &alive).ok()) ++alive;
  }
  void after(cl::Call& /*call*/) override {}

  const std::thread::id thread = std::this_thread::get_id();
  std::deque<Watched> cases;
};

// Never destroyed: a callback may come at any time.
ReleaseTap& release_tap() {
  static auto* const tap = new ReleaseTap;
  return *tap;
}

}  // namespace

DeathWatch::DeathWatch(std::string case_name) {
  release_tap().cases.emplace_back().case_name = std::move(case_name);
  cl::add_tap(release_tap());
}

DeathWatch::~DeathWatch() { cl::remove_tap(release_tap()); }

std::vector<std::string> cases_that_leaked() {
  using namespace std::chrono_literals;
  const auto end = std::chrono::steady_clock::now() + 200ms;
  std::set<std::string_view> scenarios;
  std::vector<std::string> names;
  for (const auto& [name, alive] : release_tap().cases) {
    while (alive > 0 && std::chrono::steady_clock::now() < end) std::this_thread::sleep_for(1ms);
    if (alive > 0 && scenarios.insert(scenario_of(name)).second) names.push_back(name);
  }
  return names;
}

}  // namespace svmcheck
