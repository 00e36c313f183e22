#include <windows.h>

#include <cstdio>
#include <cstdlib>

#include "tests/windows/forwarder.hpp"

namespace forwarder {
namespace {

DWORD WINAPI crash(void* /*nothing*/) {
  *static_cast<volatile char*>(VirtualAlloc(nullptr, 1, MEM_RESERVE, PAGE_NOACCESS)) = 0;
  return 0;
}

}  // namespace

void misbehave(Word offset, char* mapped) {
  static const char* const chosen = std::getenv("MISBEHAVE_OFFSET");
  if (chosen == nullptr || std::strtoull(chosen, nullptr, 10) != offset) return;
  if (const char* const log = std::getenv("MISBEHAVE_LOG")) std::fclose(std::fopen(log, "w"));
  std::fputs("the driver's last words\n", stderr);
  const std::string_view misdeed = std::getenv("MISBEHAVE");
  if (misdeed == "crash") crash(nullptr);
  if (misdeed == "crash_on_thread") WaitForSingleObject(CreateThread(nullptr, 0, crash, nullptr, 0, nullptr), INFINITE);
  // It reads on until a page stops it, and tells which kind of page that is.
  for (volatile char* at = mapped; misdeed == "overrun"; ++at) {
    MEMORY_BASIC_INFORMATION region{};
    if (reinterpret_cast<Word>(at) % 4096 == 0 && VirtualQuery(const_cast<char*>(at), &region, sizeof region) != 0 &&
        region.State == MEM_COMMIT && region.Protect == PAGE_NOACCESS)
      std::fputs("a guard page is next\n", stderr);
    [[maybe_unused]] const char byte = *at;
  }
  if (misdeed == "abort") std::abort();
  if (misdeed == "exit") std::exit(0);
  if (misdeed == "hang") Sleep(INFINITE);
}

}  // namespace forwarder
