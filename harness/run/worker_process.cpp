#include "harness/run/worker_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <nlohmann/json.hpp>
#include <system_error>

#include "harness/results/files.hpp"

namespace svmcheck {
namespace {

constexpr std::size_t kept_output = 2048;  // At each end.
constexpr std::size_t longest_message = std::size_t{16} << 20;

int or_throw(int result, const char* what) {
  if (result < 0)
    throw std::system_error(errno, std::generic_category(), std::string("cannot start a worker: ") + what);
  return result;
}

// Out of the way of the numbers that the worker expects.
Descriptor moved_high(int descriptor, const char* what) {
  const Descriptor low(or_throw(descriptor, what));
  return Descriptor(or_throw(fcntl(low.get(), F_DUPFD_CLOEXEC, 10), what));
}

// GoogleTest would let these filter, shard, shuffle or repeat a batch behind the supervisor's back.
std::vector<char*> worker_environment() {
  std::vector<char*> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const bool for_gtest =
        text.starts_with("GTEST_") || text.starts_with("TESTBRIDGE_") || text.starts_with("XML_OUTPUT_FILE=");
    if (!for_gtest) variables.push_back(*entry);
  }
  variables.push_back(nullptr);
  return variables;
}

std::string signal_name(int number) {
  static const std::map<int, const char*> names{{SIGSEGV, "SIGSEGV"}, {SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"},
                                                {SIGILL, "SIGILL"},   {SIGFPE, "SIGFPE"},   {SIGKILL, "SIGKILL"},
                                                {SIGTERM, "SIGTERM"}, {SIGTRAP, "SIGTRAP"}};
  const auto found = names.find(number);
  return found != names.end() ? found->second : fmt::format("signal {}", number);
}

// Reads what is there, up to a bound, so that a flood cannot hold the supervisor. Closes the descriptor at its end.
template <class Consume>
void drain(Descriptor& descriptor, Consume consume) {
  std::array<char, 65536> chunk;
  for (int round = 0; round < 32 && descriptor.is_open(); ++round) {
    const ssize_t got = read(descriptor.get(), chunk.data(), chunk.size());
    if (got < 0 && (errno == EAGAIN || errno == EINTR)) return;
    if (got <= 0) descriptor = Descriptor();
    if (got > 0) consume(std::string_view(chunk.data(), got));
  }
}

std::string name_in(const protocol::Progress::Call& call) { return {call.name, strnlen(call.name, sizeof call.name)}; }

}  // namespace

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

Descriptor::~Descriptor() {
  if (is_open()) close(descriptor_);
}

WorkerProcess::WorkerProcess(const Json& job) {
  std::array<int, 2> ends{};
  or_throw(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  channel_ = moved_high(ends[0], "socketpair");
  const Descriptor their_channel = moved_high(ends[1], "socketpair");
  or_throw(pipe2(ends.data(), O_CLOEXEC), "pipe");
  output_ = moved_high(ends[0], "pipe");
  const Descriptor their_output = moved_high(ends[1], "pipe");
  fcntl(channel_.get(), F_SETFL, O_NONBLOCK);
  fcntl(output_.get(), F_SETFL, O_NONBLOCK);
  const Descriptor no_input = moved_high(open("/dev/null", O_RDONLY | O_CLOEXEC), "/dev/null");
  const Descriptor job_file = moved_high(memfd_create("svmcheck-job", MFD_CLOEXEC), "memfd_create");
  or_throw(write_all(job_file.get(), json_text(job)) ? 0 : -1, "writing its job");
  const Descriptor progress_file = moved_high(memfd_create("svmcheck-progress", MFD_CLOEXEC), "memfd_create");
  or_throw(ftruncate(progress_file.get(), sizeof(protocol::Progress)), "ftruncate");
  void* page = mmap(nullptr, sizeof(protocol::Progress), PROT_READ, MAP_SHARED, progress_file.get(), 0);
  or_throw(page == MAP_FAILED ? -1 : 0, "mmap");
  progress_ = static_cast<protocol::Progress*>(page);

  const std::vector<char*> variables = worker_environment();
  std::string executable = own_executable();
  std::string command = "worker";
  const std::array<char*, 3> arguments{executable.data(), command.data(), nullptr};
  const int supervisor = getpid();
  pid_ = or_throw(fork(), "fork");
  setpgid(pid_, pid_);
  if (pid_ != 0) return;

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != supervisor) _exit(1);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(SIGPIPE, SIG_DFL);
  dup2(no_input.get(), STDIN_FILENO);
  dup2(their_output.get(), STDOUT_FILENO);
  dup2(their_output.get(), STDERR_FILENO);
  dup2(their_channel.get(), protocol::channel_descriptor);
  dup2(job_file.get(), protocol::job_descriptor);
  dup2(progress_file.get(), protocol::progress_descriptor);
  // This stays the same program even when an upgrade replaces its file during the run.
  execve("/proc/self/exe", arguments.data(), variables.data());
  _exit(127);
}

WorkerProcess::~WorkerProcess() {
  kill();
  while (!ending() && !unkillable()) poll(nullptr, 0, 1);
  munmap(progress_, sizeof(protocol::Progress));
}

void WorkerProcess::collect_output() {
  drain(output_, [this](std::string_view text) {
    output_size_ += text.size();
    const std::size_t to_head = std::min(text.size(), kept_output - output_head_.size());
    output_head_ += text.substr(0, to_head);
    output_tail_ += text.substr(to_head);
    if (output_tail_.size() > kept_output) output_tail_.erase(0, output_tail_.size() - kept_output);
  });
}

std::vector<Json> WorkerProcess::receive() {
  drain(channel_, [this](std::string_view text) { partial_line_ += text; });
  collect_output();
  std::vector<Json> messages;
  std::size_t start = 0;
  for (std::size_t end = 0; (end = partial_line_.find('\n', start)) != std::string::npos; start = end + 1) {
    Json message = Json::parse(std::string_view(partial_line_).substr(start, end - start), nullptr, false);
    if (message.is_object() && message.contains("event")) messages.push_back(std::move(message));
  }
  partial_line_.erase(0, start);
  if (partial_line_.size() > longest_message) partial_line_.clear();
  return messages;
}

void WorkerProcess::proceed() { send(channel_.get(), "g", 1, MSG_NOSIGNAL); }

std::string WorkerProcess::take_output() {
  const std::size_t dropped = std::exchange(output_size_, 0) - output_head_.size() - output_tail_.size();
  return std::exchange(output_head_, "") + (dropped > 0 ? fmt::format("\n[{} bytes left out]\n", dropped) : "") +
         std::exchange(output_tail_, "");
}

std::optional<std::string> WorkerProcess::ending() {
  siginfo_t info{};
  if (ending_ || waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0) return ending_;
  // Until it is reaped its id cannot be reused, so this reaches its own children and nothing else.
  ::kill(-pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
  ending_ = info.si_code == CLD_EXITED ? fmt::format("exited with code {}", info.si_status)
                                       : "was killed by " + signal_name(info.si_status);
  return ending_;
}

void WorkerProcess::kill() {
  if (ending_ || killed_at_) return;
  ::kill(-pid_, SIGKILL);
  ::kill(pid_, SIGKILL);
  killed_at_ = std::chrono::steady_clock::now();
}

bool WorkerProcess::unkillable() const {
  return !ending_ && killed_at_ && std::chrono::steady_clock::now() - *killed_at_ > std::chrono::seconds(3);
}

std::string WorkerProcess::call_in_flight() const {
  if (progress_->main_thread.in_flight > 0) return name_in(progress_->main_thread);
  return progress_->other_threads.in_flight > 0 ? name_in(progress_->other_threads) : "";
}

std::string WorkerProcess::last_call() const { return name_in(progress_->main_thread); }

void WorkerProcess::wait_for_any(const std::vector<const WorkerProcess*>& processes) {
  std::vector<pollfd> watched;
  int milliseconds = 25;
  for (const WorkerProcess* process : processes) {
    watched.push_back({process->channel_.get(), POLLIN, 0});
    watched.push_back({process->output_.get(), POLLIN, 0});
    if (!process->channel_.is_open()) milliseconds = 1;
  }
  poll(watched.data(), watched.size(), milliseconds);
}

std::string own_executable() { return std::filesystem::read_symlink("/proc/self/exe").string(); }

}  // namespace svmcheck
