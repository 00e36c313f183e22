// An allocation together with what it must hold. Each command here is enqueued and applied to the expected bytes,
// which are kept apart from the memory under test; a refused command ends the case.
#pragma once

#include <algorithm>
#include <cstring>

#include "harness/testing/case.hpp"

namespace svmcheck {

class Memory;

// A region that the host may touch, once its map has completed.
class Mapping {
 public:
  Mapping(Memory& memory, Range range, Byte* data, const char* call)
      : memory_(&memory), range_(range), data_(data), call_(call) {}

  Byte* data() const { return data_; }
  const char* call() const { return call_; }
  Mapping& expect_current();
  // Gives every byte a new value, without reading any.
  Mapping& write();
  // Likewise for a part, whose offset counts from the start of the memory.
  Mapping& write(Range part);
  void unmap(cl::On on);

 private:
  Memory* memory_;
  Range range_;
  Byte* data_;
  const char* call_;
};

// Bytes on their way to the host, and what they must be.
struct Arrival {
  HostBlock got;
  HostBlock expected;
  Observation observation;

  void expect_right() const;
};

class Memory {
 public:
  Memory(Case& test, std::unique_ptr<Allocation> allocation, HostBlock contents);

  Allocation& raw() const { return *allocation_; }
  const Kind& kind() const { return allocation_->kind(); }
  std::size_t size() const { return allocation_->size(); }
  Range whole() const { return {0, size()}; }
  cl_mem buffer() const { return allocation_->buffer(); }
  template <class T = Byte>
  T* address(std::size_t offset = 0) const {
    return reinterpret_cast<T*>(allocation_->address() + offset);
  }

  const HostBlock& expected() const { return expected_; }
  // The call that changed it last, for messages.
  const char* last_call() const { return last_call_; }
  // For a command that the case enqueues itself: the expected bytes, to be changed as `call` changes the memory.
  std::span<Byte> changed_by(const char* call, Range range);
  template <class T>
  std::span<T> changed_by(const char* call) {
    return {reinterpret_cast<T*>(changed_by(call, whole()).data()), size() / sizeof(T)};
  }

  // `call` puts these bytes at the offset.
  void given_by(const char* call, std::span<const Byte> bytes, std::size_t offset = 0) {
    std::ranges::copy(bytes, changed_by(call, {offset, bytes.size()}).begin());
  }

  // Returns the source, which lives to the end of the case.
  const HostBlock& write(cl::On on, Range range, Placement source = {});
  Arrival& start_read(cl::On on, Range range, Placement destination = {});
  void copy_from(cl::On on, Range range, const Memory& source, std::size_t source_offset);
  // Returns the pattern as it was handed to the driver.
  const HostBlock& fill(cl::On on, Range range, std::size_t pattern_size);
  void migrate(cl::On on, cl_mem_migration_flags flags);
  Mapping map(cl::On on, cl_map_flags flags, Range range);
  // A kernel reads and changes every byte of the range.
  void scramble(cl::On on, Range range);
  // The same through a kernel object of the case's, made with scrambler() and with this memory as its argument 0.
  void scramble_with(Launch& kernel, cl::On on, Range range, std::size_t argument_offset = 0);
  // A kernel writes the range without reading it.
  void stamp(cl::On on, Range range);

  // These wait for the queue, the case's own by default. The host uses the pointer itself, a map or a transfer:
  // the first that the kind allows.
  void host_writes(Range range, cl_command_queue queue = nullptr);
  // Makes the memory hold the expected bytes, after the case has changed them.
  void host_stores(Range range, cl_command_queue queue = nullptr);
  void expect_host_sees(cl_command_queue queue = nullptr);
  void expect_read_gives(cl_command_queue queue = nullptr);
  void expect_kernel_sees(cl_command_queue queue = nullptr);
  // All three.
  void expect_everywhere(cl_command_queue queue = nullptr);
  void expect_surroundings_intact();

  // Compares `got` with the expected bytes from `offset` on.
  void expect_equal(std::span<const Byte> got, std::size_t offset, const std::string& how) const;

 private:
  friend class Mapping;

  cl_command_queue or_own(cl_command_queue queue) const { return queue != nullptr ? queue : queue_; }
  void expect_gathered(Range range, cl_command_queue queue);

  Case& test_;
  cl_command_queue queue_;
  Random random_;
  HostBlock expected_;
  HostBlock old_;  // Before the last change; kept for small memories only.
  const char* last_call_ = "its creation";
  Launch* scrambler_ = nullptr;
  std::unique_ptr<Allocation> allocation_;
};

// A new object of the kernel behind Memory::scramble.
Launch& scrambler(Case& test);

}  // namespace svmcheck
