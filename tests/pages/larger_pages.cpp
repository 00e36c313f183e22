// The linker puts these in place of svmcheck's own sysconf and mmap, so that it finds pages of SVMCHECK_PAGE_SIZE
// bytes. The driver goes on seeing the real ones.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <string>

#include "harness/os/machine.hpp"
#include "harness/os/pages.hpp"

extern "C" {
long real_sysconf(int name) asm("__real_sysconf");
long larger_sysconf(int name) asm("__wrap_sysconf");
void* real_mmap(void* at, std::size_t size, int rights, int flags, int file, off_t offset) asm("__real_" MMAP);
void* larger_mmap(void* at, std::size_t size, int rights, int flags, int file, off_t offset) asm("__wrap_" MMAP);
}

long larger_sysconf(int name) {
  return name == _SC_PAGESIZE ? std::stol(svmcheck::os::environment("SVMCHECK_PAGE_SIZE")) : real_sysconf(name);
}

void* larger_mmap(void* at, std::size_t size, int rights, int flags, int file, off_t offset) {
  if (at != nullptr) return real_mmap(at, size, rights, flags, file, offset);
  const std::size_t page = svmcheck::os::page_size();
  void* const room = real_mmap(nullptr, size + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) return room;
  const std::size_t lead = page - reinterpret_cast<std::uintptr_t>(room) % page;
  munmap(room, lead);
  return real_mmap(static_cast<char*>(room) + lead, size, rights, flags | MAP_FIXED, file, offset);
}
