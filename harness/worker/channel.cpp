#include "harness/worker/channel.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <cstring>
#include <nlohmann/json.hpp>

#include "harness/cl/api.hpp"
#include "harness/results/files.hpp"
#include "harness/results/protocol.hpp"

namespace svmcheck {
namespace {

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

}  // namespace

bool open_channel() {
  // A driver's own children, such as a linker, must not keep these open.
  for (const int descriptor : {protocol::channel_descriptor, protocol::job_descriptor, protocol::progress_descriptor}) {
    if (fcntl(descriptor, F_SETFD, FD_CLOEXEC) != 0) return false;
  }
  void* page =
      mmap(nullptr, sizeof(protocol::Progress), PROT_READ | PROT_WRITE, MAP_SHARED, protocol::progress_descriptor, 0);
  if (page == MAP_FAILED) return false;
  shared_progress = static_cast<protocol::Progress*>(page);
  on_main_thread = true;
  cl::observe_calls(publish_call);
  return true;
}

std::string read_job() {
  std::string job(lseek(protocol::job_descriptor, 0, SEEK_END), '\0');
  if (pread(protocol::job_descriptor, job.data(), job.size(), 0) < 0)
    throw std::runtime_error("the job cannot be read");
  return job;
}

void send_to_supervisor(const Json& message) {
  std::fflush(nullptr);
  if (!write_all(protocol::channel_descriptor, json_text(message) + "\n")) _exit(1);
}

void wait_for_supervisor() {
  char go = 0;
  ssize_t got = 0;
  do {
    got = read(protocol::channel_descriptor, &go, 1);
  } while (got < 0 && errno == EINTR);
  if (got != 1) _exit(1);
}

void end_worker() {
  send_to_supervisor({{"event", "done"}});
  // Drivers' exit handlers are slow, and some hang; they are not what is tested.
  _exit(0);
}

double driver_seconds() { return std::chrono::duration<double>(time_in_calls).count(); }

}  // namespace svmcheck
