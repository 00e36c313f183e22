#include "harness/os/signals.hpp"

#include <atomic>

#include "harness/os/windows/win32.hpp"

namespace svmcheck::os {
namespace {

std::atomic<bool> interrupt_seen = false;

BOOL WINAPI note_interrupt(DWORD event) {
  interrupt_seen = true;
  // When the console closes, the process ends as soon as this returns. Until then it has five seconds.
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
  return TRUE;
}

}  // namespace

// A full disk is a write error already, and a child can always be waited for.
void prepare_signals() {}

void catch_interrupts() { SetConsoleCtrlHandler(note_interrupt, TRUE); }

bool interrupted() { return interrupt_seen; }

}  // namespace svmcheck::os
