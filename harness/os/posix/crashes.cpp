#include "harness/os/crashes.hpp"

#include <array>
#include <csignal>

namespace svmcheck::os {
namespace {

void (*crash_note)() = nullptr;
std::array<struct sigaction, NSIG> earlier_actions;

}  // namespace

void before_crash(void (*note)()) {
  crash_note = note;
  struct sigaction action {};
  action.sa_handler = [](int signal) {
    crash_note();
    sigaction(signal, &earlier_actions[signal], nullptr);
    std::raise(signal);
  };
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGABRT}) sigaction(signal, &action, &earlier_actions.at(signal));
}

}  // namespace svmcheck::os
