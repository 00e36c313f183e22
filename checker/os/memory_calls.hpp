// Hears of the program's calls of libc that free memory, or hand it to the kernel. The kernel takes no fault on a
// protected page: the call would fail.
#pragma once

#include "checker/os/span.hpp"

namespace checker::os {

struct MemoryListener {
  // Without a lock: false if nothing of interest can start in the span.
  bool (*may_hold)(Span span);
  // `block` is for free(), if that may come later. True if the listener has taken it.
  bool (*freeing)(Span span, void* block);
  void (*reprotecting)(Span span);
  // The kernel is about to use the span. The result goes to `returned` when it has, unless it is negative.
  int (*lending)(Span span, bool written);
  void (*returned)(int loan);
};

void listen_to_memory_calls(const MemoryListener& listener);

}  // namespace checker::os
