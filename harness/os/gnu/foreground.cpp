#include "harness/os/foreground.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <system_error>

#include "harness/os/files.hpp"
#include "harness/text/input_error.hpp"

namespace svmcheck::os {
namespace {

// The terminal signals the whole group, so the program has those already. A hang-up goes to the session's leader alone.
bool is_for_the_program(const siginfo_t& signal, int program) {
  if (signal.si_code == SI_KERNEL) return signal.si_signo == SIGHUP && getsid(0) == getpid();
  return signal.si_pid != program;
}

}  // namespace

// They are blocked and asked for, so that what the program inherits is untouched, such as nohup's choice.
struct Foreground::HeldSignals {
  HeldSignals() {
    sigemptyset(&set);
    for (const int signal : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGALRM})
      sigaddset(&set, signal);
    sigprocmask(SIG_BLOCK, &set, &earlier);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() {
    const timespec at_once{};
    while (sigtimedwait(&set, nullptr, &at_once) > 0) continue;
    sigprocmask(SIG_SETMASK, &earlier, nullptr);
  }

  sigset_t set{};
  sigset_t earlier{};
};

Foreground::Foreground(std::vector<std::string> command_line) : held_(std::make_unique<HeldSignals>()) {
  std::vector<char*> words(command_line.size() + 1);
  for (std::size_t i = 0; i < command_line.size(); ++i) words[i] = command_line[i].data();
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  const Descriptor failure(ends[0]);
  Descriptor their_end(ends[1]);
  // What the program leaves behind becomes a child of this process, and can be waited for.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const int starter = getpid();
  pid_ = fork();
  if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != starter) _exit(1);
    std::signal(SIGXFSZ, SIG_DFL);
    sigprocmask(SIG_SETMASK, &held_->earlier, nullptr);
    execvp(words[0], words.data());
    write_all(their_end.get(), std::strerror(errno));
    _exit(1);
  }
  their_end = Descriptor();
  std::array<char, 256> reason{};
  if (read(failure.get(), reason.data(), reason.size() - 1) <= 0) return;
  waitpid(pid_, nullptr, 0);
  const std::string& name = command_line[0];
  const bool is_here = name.find('/') == std::string::npos && access(name.c_str(), F_OK) == 0;
  throw InputError(fmt::format("cannot run '{}': {}{}", name, reason.data(), is_here ? "; try ./" + name : ""));
}

Foreground::~Foreground() { prctl(PR_SET_CHILD_SUBREAPER, 0); }

std::string Foreground::wait() {
  for (;;) {
    siginfo_t signal{};
    if (sigwaitinfo(&held_->set, &signal) < 0) continue;
    if (signal.si_signo != SIGCHLD && is_for_the_program(signal, pid_)) kill(pid_, signal.si_signo);
    int status = 0;
    for (int ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended != pid_) continue;
      succeeded_ = status == 0;
      if (WIFEXITED(status)) return fmt::format("exited with code {}", WEXITSTATUS(status));
      return fmt::format("was killed by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
    }
  }
}

bool Foreground::wait_for_the_rest(std::chrono::seconds limit) {
  const timespec moment{0, 100'000'000};
  for (const auto deadline = std::chrono::steady_clock::now() + limit;;) {
    const int ended = waitpid(-1, nullptr, WNOHANG);
    if (ended < 0) return true;
    if (std::chrono::steady_clock::now() > deadline) return false;
    if (ended == 0) sigtimedwait(&held_->set, nullptr, &moment);
  }
}

bool has_mapped(int process, const std::filesystem::path& file) {
  std::ifstream maps(fmt::format("/proc/{}/maps", process));
  for (std::string line; std::getline(maps, line);) {
    if (line.ends_with(file.string())) return true;
  }
  return false;
}

bool allow_execution(const std::filesystem::path& file) {
  return chmod(file.c_str(), 0700) == 0 && access(file.c_str(), X_OK) == 0;
}

}  // namespace svmcheck::os
