#include "checker/os/faults.hpp"

#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <utility>

#include "checker/os/modules.hpp"
#include "checker/os/process.hpp"

namespace checker::os {
namespace {

using Action = struct sigaction;
using Entry = void (*)(int, siginfo_t*, void*);

// A module that is not redirected yet can put its handler in front, and pass signals on to the one that it found. The
// layer then goes in front again under another address, so that the chain has no loop.
constexpr size_t most_generations = 16;
std::array<Action, most_generations> program_actions;
std::atomic<int> generation = -1;
FaultHandler layer_handler;
std::atomic<pid_t> owner;  // a child of vfork shares these variables, but not the handlers

Fault describe(const siginfo_t& info, [[maybe_unused]] const ucontext_t& context) {
  Fault fault{address_of(info.si_addr), false, false};
#if defined(__x86_64__) || defined(__i386__)
  fault.writes = (context.uc_mcontext.gregs[REG_ERR] & 2) != 0;
  fault.reads = !fault.writes;
#endif
#if defined(__x86_64__)
  // Arithmetic on memory faults as a write.
  const auto* code = static_cast<const unsigned char*>(pointer_to(context.uc_mcontext.gregs[REG_RIP]));
  while (fault.writes && (*code == 0x66 || *code == 0xF0 || (*code & 0xF0) == 0x40)) ++code;
  fault.reads = fault.reads || (*code & 0xC6) == 0 || (*code & 0xFC) == 0x80 || *code >= 0xFE;
#elif defined(__aarch64__)
  const auto* record = reinterpret_cast<const _aarch64_ctx*>(context.uc_mcontext.__reserved);
  for (; record->magic != 0; record += record->size / sizeof *record) {
    if (record->magic != ESR_MAGIC) continue;
    fault.writes = (reinterpret_cast<const esr_context*>(record)->esr & 0x40) != 0;
    fault.reads = !fault.writes;
  }
#endif
  return fault;
}

void pass_on(Action& stored, int number, siginfo_t* info, void* context) {
  Action action = stored;
  const bool sent = info == nullptr || info->si_code <= 0;
  if (action.sa_handler == SIG_IGN && sent) return;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    // A fault comes again when this returns.
    std::signal(number, SIG_DFL);
    if (sent) std::raise(number);
    return;
  }
  if ((action.sa_flags & SA_RESETHAND) != 0) stored = {};
  if ((action.sa_flags & SA_NODEFER) == 0) sigaddset(&action.sa_mask, number);
  pthread_sigmask(SIG_BLOCK, &action.sa_mask, nullptr);
  (action.sa_flags & SA_SIGINFO) != 0 ? action.sa_sigaction(number, info, context) : action.sa_handler(number);
}

template <size_t own_generation>
void on_signal(int number, siginfo_t* info, void* context) {
  const int saved = errno;
  const bool handled = info != nullptr && context != nullptr && info->si_code == SEGV_ACCERR &&
                       layer_handler(describe(*info, *static_cast<ucontext_t*>(context)));
  errno = saved;
  if (!handled) pass_on(program_actions[own_generation], number, info, context);
}

constexpr auto entries = []<size_t... each>(std::index_sequence<each...>) {
  return std::array<Entry, most_generations>{on_signal<each>...};
}
(std::make_index_sequence<most_generations>());

int generation_of(const Action& action) {
  const auto* const found = std::ranges::find(entries, action.sa_sigaction);
  return found == entries.end() ? -1 : static_cast<int>(found - entries.begin());
}

void go_in_front(int next) {
  Action own{};
  own.sa_sigaction = entries.at(next);
  own.sa_flags = SA_SIGINFO | SA_NODEFER | SA_RESTART | (program_actions.at(next).sa_flags & SA_ONSTACK);
  generation = next;
  sigaction(SIGSEGV, &own, nullptr);
}

bool is_shared(int number) { return number == SIGSEGV && generation >= 0 && getpid() == owner; }

int set_action(int number, const Action* action, Action* old) {
  if (!is_shared(number)) return sigaction(number, action, old);
  const Action before = program_actions.at(generation);
  if (action != nullptr) {
    const int restored = generation_of(*action);
    if (restored < 0) program_actions.at(generation) = *action;
    go_in_front(restored < 0 ? generation.load() : restored);
  }
  if (old != nullptr) *old = before;
  return 0;
}

template <sighandler_t (*real)(int, sighandler_t), unsigned flags>
sighandler_t set_handler(int number, sighandler_t handler) {
  if (!is_shared(number)) return real(number, handler);
  Action action{};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(flags);
  set_action(number, &action, &action);
  return action.sa_handler;
}

// A fault in a thread that blocks the signal ends the process.
template <int (*real)(int, const sigset_t*, sigset_t*)>
int set_mask(int how, const sigset_t* signals, sigset_t* old) {
  if (signals == nullptr || how == SIG_UNBLOCK) return real(how, signals, old);
  sigset_t others = *signals;
  sigdelset(&others, SIGSEGV);
  return real(how, &others, old);
}

bool blocks_faults(const std::filesystem::path& task) {
  std::FILE* const status = std::fopen((task / "status").c_str(), "re");
  if (status == nullptr) return false;
  unsigned long long mask = 0;
  for (std::array<char, 256> line{}; std::fgets(line.data(), line.size(), status) != nullptr;) {
    if (std::strncmp(line.data(), "SigBlk:", 7) == 0) mask = std::strtoull(line.data() + 7, nullptr, 16);
  }
  std::fclose(status);
  // Only libc blocks signal 32, for the moment in which a thread starts.
  return (mask >> (SIGSEGV - 1) & 1) != 0 && (mask >> 31 & 1) == 0;
}

bool any_thread_blocks_faults() {
  std::error_code error;
  for (std::filesystem::directory_iterator task("/proc/self/task", error), end; !error && task != end;
       task.increment(error)) {
    if (blocks_faults(task->path())) return true;
  }
  return false;
}

}  // namespace

void share_fault_signal(FaultHandler handler) {
  layer_handler = handler;
  owner = getpid();
  around_fork(nullptr, nullptr, [] { owner = getpid(); });
  const auto take = [](const char* name, auto* replacement) { redirect(name, reinterpret_cast<void*>(replacement)); };
  take("sigaction", set_action);
  take("signal", set_handler<signal, SA_RESTART>);
  take("__sysv_signal", set_handler<sysv_signal, SA_RESETHAND | SA_NODEFER>);
  take("sigprocmask", set_mask<sigprocmask>);
  take("pthread_sigmask", set_mask<pthread_sigmask>);

  sigset_t faults;
  sigemptyset(&faults);
  sigaddset(&faults, SIGSEGV);
  pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);
}

const char* catch_faults() {
  static const bool some_thread_blocks = any_thread_blocks_faults();
  if (some_thread_blocks) return "a thread of the program blocks SIGSEGV";
  Action current{};
  sigaction(SIGSEGV, nullptr, &current);
  if (const int found = generation_of(current); found >= 0) {
    // Code that saved it with signal() has put it back without its flags.
    if (found != generation || (current.sa_flags & SA_SIGINFO) == 0) go_in_front(found);
    return nullptr;
  }
  const int next = generation + 1;
  if (next == most_generations) return "the program keeps replacing the handler of SIGSEGV";
  program_actions.at(next) = current;
  go_in_front(next);
  return nullptr;
}

}  // namespace checker::os
