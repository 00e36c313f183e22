#include "checker/os/pages.hpp"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>

namespace checker::os {
namespace {

// glibc gives a large block a mapping of its own, in which only two words come before it.
bool starts_own_mapping(Span span) {
  std::array<size_t, 2> header{};
  if (span.begin - page_below(span.begin) != sizeof header || span.size() < 16 * page_size()) return false;
  constexpr size_t mapped_flag = 2;
  return read_safely({Span::at(page_below(span.begin), sizeof header)}, header.data()) && header[0] == 0 &&
         header[1] % page_size() == mapped_flag && header[1] > span.size();
}

}  // namespace

size_t page_size() {
  static const size_t size = sysconf(_SC_PAGESIZE);
  return size;
}

Span own_pages(Span span) {
  const Span pages{starts_own_mapping(span) ? page_below(span.begin) : page_above(span.begin), page_below(span.end)};
  return pages.empty() ? Span{} : pages;
}

bool protect(Span pages, Protection protection) {
  constexpr std::array<int, 3> flags{PROT_READ | PROT_WRITE, PROT_READ, PROT_NONE};
  return mprotect(pointer_to(pages.begin), pages.size(), flags.at(static_cast<size_t>(protection))) == 0;
}

// The kernel adds zero to the word, atomically, or says that it cannot.
bool is_writable(uintptr_t address) {
  int nobody = 0;
  return syscall(SYS_futex, &nobody, FUTEX_WAKE_OP_PRIVATE, 0, nullptr, pointer_to(address & ~uintptr_t{3}),
                 FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 1)) >= 0;
}

bool on_this_stack(Span span) {
  thread_local Span stack;
  if (pthread_attr_t attributes; stack.empty() && pthread_getattr_np(pthread_self(), &attributes) == 0) {
    void* base = nullptr;
    size_t size = 0;
    pthread_attr_getstack(&attributes, &base, &size);
    pthread_attr_destroy(&attributes);
    stack = Span::at(base, size);
    // A stack with no limit is said to begin where the heap ends today.
    stack.begin = stack.end - std::min<size_t>(size, 1 << 30);
  }
  return stack.overlaps(span);
}

bool read_safely(const std::vector<Span>& pieces, void* to) {
  std::vector<iovec> sources;
  iovec target{to, 0};
  for (const Span piece : pieces) {
    sources.push_back({pointer_to(piece.begin), piece.size()});
    target.iov_len += piece.size();
  }
  return process_vm_readv(getpid(), &target, 1, sources.data(), sources.size(), 0) ==
         static_cast<ssize_t>(target.iov_len);
}

}  // namespace checker::os
