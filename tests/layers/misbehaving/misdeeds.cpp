// The ways to misbehave.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <string>

#include "tests/layers/misbehaving/misbehaving.hpp"

namespace misbehaving {
namespace {

// False when the one misdeed that was asked for has been done, by this process or another.
bool log_misdeed() {
  const std::string log(setting("MISBEHAVE_LOG"));
  if (log.empty()) return true;
  const int only_new = setting("MISBEHAVE_ONCE").empty() ? 0 : O_EXCL;
  const int file = open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | only_new, 0666);
  if (file < 0) return false;
  dprintf(file, "%d\n", getpid());
  close(file);
  return true;
}

int open_setting(const char* name, int flags) { return open(setting(name).data(), O_WRONLY | O_CLOEXEC | flags, 0666); }

[[noreturn]] void hang() {
  if (!setting("MISBEHAVE_SHARED").empty()) {
    const int device = open_setting("MISBEHAVE_SHARED", O_CREAT);
    flock(device, LOCK_EX);
    dprintf(device, "hung\n");
  }
  while (true) pause();
}

void flood() {
  const std::string line = std::string(65535, 'x') + "\n";
  for (int i = 0; i < 256; ++i) std::fputs(line.c_str(), i % 2 == 0 ? stdout : stderr);
}

// Only a parent that runs this same executable, so that a slip in the environment cannot cost anyone a shell.
void kill_supervisor() {
  const pid_t parent = getppid();
  std::error_code gone;
  if (std::filesystem::equivalent("/proc/self/exe", "/proc/" + std::to_string(parent) + "/exe", gone)) {
    kill(parent, SIGKILL);
    hang();
  }
}

// A parent learns of a traced child's death only after the tracer has. So to the supervisor this is a process stuck in
// the kernel, while in truth it dies, and its tracer leaves with the supervisor or after a minute.
void seem_unkillable() {
  const pid_t worker = getpid();
  const pid_t supervisor = getppid();
  const pid_t tracer = fork();
  if (tracer != 0) {
    prctl(PR_SET_PTRACER, tracer);
    hang();
  }
  setsid();
  for (int descriptor = 0; descriptor < 256; ++descriptor) close(descriptor);
  bool holding = false;
  for (int tenth = 0; tenth < 600 && kill(supervisor, 0) == 0 && (holding || tenth < 10); ++tenth) {
    holding = holding || ptrace(PTRACE_SEIZE, worker, nullptr, nullptr) == 0;
    usleep(100'000);
  }
  _exit(0);
}

}  // namespace

void wait_for_shared_device() {
  if (setting("MISBEHAVE_SHARED").empty()) return;
  const int device = open_setting("MISBEHAVE_SHARED", O_CREAT);
  while (lseek(device, 0, SEEK_END) == 0) usleep(10'000);
  flock(device, LOCK_SH);
  close(device);
}

bool may_have_context() {
  if (setting("MISBEHAVE_EXCLUSIVE").empty()) return true;
  static const int device = open_setting("MISBEHAVE_EXCLUSIVE", O_CREAT | O_APPEND);
  const bool free = flock(device, LOCK_EX | LOCK_NB) == 0;
  if (!free) dprintf(device, "refused\n");
  // The first keeps it until another has asked.
  while (lseek(device, 0, SEEK_END) == 0) usleep(10'000);
  return free;
}

Answer misbehave_in(std::string_view call) {
  const std::string_view misdeed = setting("MISBEHAVE");
  const std::string_view chosen = setting("MISBEHAVE_CALL").empty() ? "clEnqueueMapBuffer" : setting("MISBEHAVE_CALL");
  if (misdeed.empty() || call != chosen || !log_misdeed()) return Answer::honest;
  if (misdeed == "crash") {
    std::fputs("the driver's last words\n", stderr);
    // The driver's compiler, or a sanitizer, may have a handler of its own.
    std::signal(SIGSEGV, SIG_DFL);
    std::raise(SIGSEGV);
  }
  if (misdeed == "wild_store")
    *static_cast<volatile char*>(mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) = 0;
  if (misdeed == "hang") hang();
  if (misdeed == "exit") std::exit(0);
  if (misdeed == "flood") flood();
  if (misdeed == "kill_supervisor") kill_supervisor();
  if (misdeed == "unkillable") seem_unkillable();
  return misdeed == "error" ? Answer::error : misdeed == "corrupt" ? Answer::corrupt : Answer::honest;
}

}  // namespace misbehaving
