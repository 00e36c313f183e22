#include "harness/os/pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <memory>
#include <stdexcept>

#include "harness/os/posix/flavour.hpp"

namespace svmcheck::os {

std::size_t page_size() {
  static const auto size = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return size;
}

void* map_pages(std::size_t size, Backing backing) {
  const bool filed = backing == Backing::private_file || backing == Backing::shared_file;
  const int sharing = backing == Backing::shared_pages || backing == Backing::shared_file ? MAP_SHARED : MAP_PRIVATE;
  const std::unique_ptr<std::FILE, void (*)(std::FILE*)> file(filed ? std::tmpfile() : nullptr,
                                                              [](std::FILE* open) { std::fclose(open); });
  if (filed && (!file || !reserve_file(fileno(file.get()), size)))
    throw std::runtime_error("no temporary file can be written");
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, sharing | (filed ? 0 : MAP_ANONYMOUS),
                     filed ? fileno(file.get()) : -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  return pages;
}

void unmap_pages(void* pages, std::size_t size) { munmap(pages, size); }

void replace_pages(void* pages, std::size_t size) {
  if (size > 0 && mmap(pages, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != pages)
    throw std::bad_alloc();
}

bool protect_pages(void* pages, std::size_t size, Access access) {
  const int rights = access == Access::none ? PROT_NONE : access == Access::read ? PROT_READ : PROT_READ | PROT_WRITE;
  return mprotect(pages, size, rights) == 0;
}

bool is_readable(const void* bytes, std::size_t size) {
  // The kernel refuses to copy what the process could not read.
  static const int sink = nameless_file("svmcheck-probe");
  const auto* const first = static_cast<const char*>(bytes);
  for (std::size_t at = 0; at < size; at += page_size()) {
    if (pwrite(sink, first + at, 1, 0) != 1) return false;
  }
  return size == 0 || pwrite(sink, first + size - 1, 1, 0) == 1;
}

}  // namespace svmcheck::os
