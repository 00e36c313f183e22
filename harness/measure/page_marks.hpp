// The first byte of every 4 KiB of a memory. Changing these makes one side the owner of every page, and checking them
// shows that every page arrived, at a small part of the cost of a copy.
#pragma once

#include "harness/testing/scenario.hpp"

namespace svmcheck {

class PageMarks {
 public:
  PageMarks(Case& test, Memory& memory);

  Memory& memory() const { return memory_; }

  // Waits for the kernel.
  void change_by_kernel();
  // Reads and changes the marks through `data`, and does no more, so that it can be timed.
  void change_by_host(Byte* data);
  // Checks what the host read there; `call` is what gave it access.
  void expect_host_saw(const char* call);

 private:
  void change_expected(const char* call);

  Case& test_;
  Memory& memory_;
  Launch& kernel_;
  std::vector<Byte> seen_;
};

}  // namespace svmcheck
