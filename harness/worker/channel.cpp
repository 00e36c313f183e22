#include "harness/worker/channel.hpp"

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <nlohmann/json.hpp>

#include "harness/cl/api.hpp"
#include "harness/os/child.hpp"
#include "harness/os/crashes.hpp"
#include "harness/protocol/protocol.hpp"

namespace svmcheck {
namespace {

bool exiting = false;
protocol::Progress* shared_progress = nullptr;
thread_local bool on_main_thread = false;
thread_local int call_depth = 0;  // A callback may make calls inside a call.
std::chrono::steady_clock::time_point call_start;
std::chrono::steady_clock::duration time_in_calls;

void publish_call(const char* call) {
  protocol::Progress::Call& slot = on_main_thread ? shared_progress->main_thread : shared_progress->other_threads;
  ++shared_progress->steps;
  if (call != nullptr && call_depth++ == 0) {
    std::strncpy(slot.name, call, sizeof slot.name - 1);
    ++slot.in_flight;
    if (on_main_thread) call_start = std::chrono::steady_clock::now();
  } else if (call == nullptr && --call_depth == 0) {
    --slot.in_flight;
    if (on_main_thread) time_in_calls += std::chrono::steady_clock::now() - call_start;
  }
}

void publish_kernel(const char* name) {
  protocol::Progress::Call& slot = shared_progress->kernel;
  if (*name != '\0') std::strncpy(slot.name, name, sizeof slot.name - 1);
  slot.in_flight = *name != '\0' ? 1 : 0;
}

}  // namespace

bool open_channel() {
  shared_progress = static_cast<protocol::Progress*>(os::parent::connect());
  if (shared_progress == nullptr) return false;
  on_main_thread = true;
  cl::observe_calls(publish_call);
  cl::observe_kernels(publish_kernel);
  os::before_crash([] { shared_progress->died_on_driver_thread = !on_main_thread && call_depth == 0; });
  return true;
}

void send_to_supervisor(const Json& message) {
  std::fflush(nullptr);
  os::parent::send(json_text(message) + "\n");
}

void wait_for_supervisor() { os::parent::wait(); }

bool may_go_on() { return shared_progress->may_go_on; }

void end_worker(bool exit_handlers) {
  send_to_supervisor({{"event", "done"}});
  exiting = true;
  if (exit_handlers) std::exit(0);
  std::_Exit(0);
}

double driver_seconds() { return std::chrono::duration<double>(time_in_calls).count(); }

evidence::Record& shared_evidence() { return shared_progress->evidence; }

}  // namespace svmcheck

// Asked by LeakSanitizer, in a build that has it. What a worker leaks is the driver's.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] int __lsan_is_turned_off() { return svmcheck::exiting ? 1 : 0; }
