#include "harness/os/crashes.hpp"

#include <csignal>

#include "harness/os/windows/endings.hpp"
#include "harness/os/windows/win32.hpp"

namespace svmcheck::os {
namespace {

void (*crash_note)() = nullptr;

void die_of(DWORD code) {
  crash_note();
  TerminateProcess(GetCurrentProcess(), code);
}

}  // namespace

void before_crash(void (*note)()) {
  crash_note = note;
  SetErrorMode(GetErrorMode() | SEM_NOGPFAULTERRORBOX);
  // Not a vectored handler: a driver may raise exceptions that it handles itself.
  SetUnhandledExceptionFilter([](EXCEPTION_POINTERS* exception) -> LONG {
    // GCC's run time raises this for a C++ exception that nothing catches, and goes on to std::terminate.
    constexpr DWORD gcc_throw = 0x20474343;
    if (exception->ExceptionRecord->ExceptionCode != gcc_throw) die_of(exception->ExceptionRecord->ExceptionCode);
    return EXCEPTION_CONTINUE_EXECUTION;
  });
  // By itself, abort() looks like exit(3).
  std::signal(SIGABRT, [](int /*signal*/) { die_of(aborted); });
}

}  // namespace svmcheck::os
