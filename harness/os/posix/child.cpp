#include "harness/os/child.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <map>
#include <system_error>

#include "harness/os/child_calls.hpp"
#include "harness/os/pages.hpp"
#include "harness/os/posix/flavour.hpp"

#ifdef __APPLE__
extern "C" char** environ;
#endif

namespace svmcheck::os {
namespace {

// Where the child finds them.
constexpr int channel_descriptor = 3;
constexpr int job_descriptor = 4;
constexpr int page_descriptor = 5;

int or_throw(int result, const char* what) {
  if (result < 0)
    throw std::system_error(errno, std::generic_category(), std::string("cannot start a worker: ") + what);
  return result;
}

// Out of the way of the numbers that the child expects, and closed when it starts its program.
Descriptor moved_high(int descriptor, const char* what) {
  const Descriptor low(or_throw(descriptor, what));
  return Descriptor(or_throw(fcntl(low.get(), F_DUPFD_CLOEXEC, 10), what));
}

std::string signal_name(int number) {
  static const std::map<int, const char*> names{{SIGSEGV, "SIGSEGV"}, {SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"},
                                                {SIGILL, "SIGILL"},   {SIGFPE, "SIGFPE"},   {SIGKILL, "SIGKILL"},
                                                {SIGTERM, "SIGTERM"}, {SIGTRAP, "SIGTRAP"}, {SIGALRM, "SIGALRM"}};
  const auto found = names.find(number);
  return found != names.end() ? found->second : fmt::format("signal {}", number);
}

std::vector<char*> null_ended(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

// Closes the descriptor at its end.
void drain(Descriptor& descriptor, const Child::Sink& consume) {
  std::array<char, 65536> chunk;
  for (int round = 0; round < 32 && descriptor.is_open(); ++round) {
    const ssize_t got = read(descriptor.get(), chunk.data(), chunk.size());
    if (got < 0 && (errno == EAGAIN || errno == EINTR)) return;
    if (got <= 0) descriptor = Descriptor();
    if (got > 0) consume(std::string_view(chunk.data(), got));
  }
}

}  // namespace

void Child::start(const std::string& file, std::vector<std::string> arguments, std::vector<std::string> environment,
                  std::string_view job) {
  std::array<int, 2> ends{};
  or_throw(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), "socketpair");
  channel_ = moved_high(ends[0], "socketpair");
  const Descriptor their_channel = moved_high(ends[1], "socketpair");
  or_throw(pipe(ends.data()), "pipe");
  output_ = moved_high(ends[0], "pipe");
  const Descriptor their_output = moved_high(ends[1], "pipe");
  fcntl(channel_.get(), F_SETFL, O_NONBLOCK);
  fcntl(output_.get(), F_SETFL, O_NONBLOCK);
  const Descriptor no_input = moved_high(open("/dev/null", O_RDONLY | O_CLOEXEC), "/dev/null");
  const Descriptor job_file = moved_high(nameless_file("svmcheck-job"), "a file for its job");
  or_throw(write_all(job_file.get(), job) ? 0 : -1, "writing its job");
  const Descriptor page_file = moved_high(nameless_file("svmcheck-page"), "a file for its page");
  or_throw(ftruncate(page_file.get(), page_size()), "ftruncate");
  shared_page_ = mmap(nullptr, page_size(), PROT_READ | PROT_WRITE, MAP_SHARED, page_file.get(), 0);
  or_throw(shared_page_ == MAP_FAILED ? -1 : 0, "mmap");

  const std::vector<char*> words = null_ended(arguments);
  std::vector<char*> variables = null_ended(environment);
  const int supervisor = getpid();
  pid_ = or_throw(fork(), "fork");
  setpgid(pid_, pid_);
  if (pid_ != 0) return;

  end_with_parent_from_fork();
  if (getppid() != supervisor) _exit(1);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(SIGPIPE, SIG_DFL);
  dup2(no_input.get(), STDIN_FILENO);
  dup2(their_output.get(), STDOUT_FILENO);
  dup2(their_output.get(), STDERR_FILENO);
  dup2(their_channel.get(), channel_descriptor);
  dup2(job_file.get(), job_descriptor);
  dup2(page_file.get(), page_descriptor);
  environ = variables.data();
  execvp(file.empty() ? words[0] : file.c_str(), words.data());
  _exit(cannot_execute);
}

Child::~Child() {
  kill();
  while (!ending() && !unkillable()) poll(nullptr, 0, 1);
  munmap(shared_page_, page_size());
}

void Child::read(const Sink& sent, const Sink& printed) {
  drain(channel_, sent);
  drain(output_, printed);
}

void Child::wake() { send(channel_.get(), "g", 1, MSG_NOSIGNAL); }

std::optional<std::string> Child::ending() {
  siginfo_t info{};
  if (ending_ || waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0) return ending_;
  // Until it is reaped its id cannot be reused, so this reaches its own children and nothing else.
  ::kill(-pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
  ending_ = info.si_code == CLD_EXITED ? fmt::format("exited with code {}", info.si_status)
                                       : "was killed by " + signal_name(info.si_status);
  return ending_;
}

void Child::kill() {
  if (ending_ || killed_at_) return;
  ::kill(-pid_, SIGKILL);
  ::kill(pid_, SIGKILL);
  killed_at_ = std::chrono::steady_clock::now();
}

void Child::wait_for_any(const std::vector<const Child*>& children) {
  std::vector<pollfd> watched;
  int milliseconds = 25;
  for (const Child* child : children) {
    watched.push_back({child->channel_.get(), POLLIN, 0});
    watched.push_back({child->output_.get(), POLLIN, 0});
    if (!child->channel_.is_open()) milliseconds = 1;
  }
  poll(watched.data(), watched.size(), milliseconds);
}

void* parent::connect() {
  // A driver's own children, such as a linker, must not keep these open.
  for (const int descriptor : {channel_descriptor, job_descriptor, page_descriptor}) {
    if (fcntl(descriptor, F_SETFD, FD_CLOEXEC) != 0) return nullptr;
  }
  end_with_parent_from_exec();
  void* page = mmap(nullptr, page_size(), PROT_READ | PROT_WRITE, MAP_SHARED, page_descriptor, 0);
  return page == MAP_FAILED ? nullptr : page;
}

std::string parent::job() {
  std::string job(lseek(job_descriptor, 0, SEEK_END), '\0');
  if (pread(job_descriptor, job.data(), job.size(), 0) < 0) throw std::runtime_error("the job cannot be read");
  return job;
}

void parent::send(std::string_view bytes) {
  if (!write_all(channel_descriptor, bytes)) _exit(1);
}

void parent::wait() {
  char go = 0;
  for (ssize_t got = 0; (got = read(channel_descriptor, &go, 1)) != 1;) {
    if (got == 0 || errno != EINTR) _exit(1);
  }
}

std::vector<std::string> environment_entries() {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

}  // namespace svmcheck::os
