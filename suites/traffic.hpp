// Many commands on one memory, with no wait between them. Each is applied to the expected bytes as it is enqueued; what
// it reads is checked later, and a failure names the commands that had touched the first wrong byte.
#pragma once

#include <optional>

#include "harness/testing/scenario.hpp"

namespace svmcheck {

// Every way to write bytes, and then every way to read them. The host's two go through a map or the pointer itself;
// they block, and take no wait list and no event.
enum class Use {
  write,
  write_rectangle,
  copy_in,
  fill,
  kernel_write,
  host_write,
  read,
  read_rectangle,
  copy_out,
  kernel_read,
  host_read
};
using Uses = std::vector<Use>;

const char* name_of(Use use);
inline bool writes(Use use) { return use < Use::read; }
inline bool blocks(Use use) { return use == Use::host_write || use == Use::host_read; }
bool allows(const Kind& kind, Use use);
// Those that the kind allows and `wanted` accepts.
Uses uses_of(const Kind& kind, bool (*wanted)(Use) = nullptr);
// Those that can wait in a queue.
Uses commands_of(const Kind& kind);
// A parameter for each use, over those of `kinds` that allow it.
Parameters<Use> each_use(const Kinds& kinds, bool (*wanted)(Use) = nullptr);

// Of each family of calls, the memory that only the device may hold.
Kinds device_side_kinds();
// One kind for each way in which a driver may keep memory.
Kinds kinds_of_storage();

// Slices of a few large blocks: thousands of guarded blocks would cost more than the commands under test.
class Arena {
 public:
  std::span<Byte> carve(std::size_t size, std::size_t alignment = 1);
  // The same addresses are then given out again.
  void clear() { block_ = used_ = 0; }

 private:
  std::vector<HostBlock> blocks_;
  std::size_t block_ = 0;
  std::size_t used_ = 0;
};

class Traffic {
 public:
  Traffic(Case& test, Memory& memory);
  // With a memory of its own, which dies with it.
  Traffic(Case& test, std::unique_ptr<Allocation> allocation, HostBlock contents);

  Memory& memory() const { return memory_; }
  // Copies and kernels need more objects, and making them waits for `queue`: call this before a latch holds it.
  // `room` is for what they will read until the next settle().
  Traffic& prepare(cl_command_queue queue, std::size_t room = 0);
  // From here on, the host's end of a transfer starts at a multiple of this. At first it is 1.
  void align_host(std::size_t alignment) { host_alignment_ = alignment; }

  // A rectangle touches only some bytes of the range. The host's end of a blocking call is checked or spoiled at once.
  void run(Use use, cl::On on, Range range);
  void run(Use use, cl::On on) { run(use, on, memory_.whole()); }
  // A range of at most `most` bytes, aligned in a random way.
  Range some_range(std::size_t most = SIZE_MAX);

  // Checks the reads into host memory so far, and spoils the sources of the writes. All must have completed.
  void expect_arrived();
  bool has_witnessed() const { return witnessed_ > 0; }
  // Finishes the queue, and checks all that was read. No other queue may still have work of this traffic's.
  void settle(cl_command_queue queue);
  // The same, after a read of the whole.
  void expect_right(cl_command_queue queue, Use reader = Use::read);

  // What it still has to check stays.
  void release_kernels();
  void release_memory() { owned_.reset(); }

 private:
  struct Step {
    Use use;
    const char* call;
    Range range;
  };
  struct Reading {
    std::size_t step;
    std::span<Byte> got;
    std::span<const Byte> due;
    std::size_t margin;
    std::optional<std::size_t> place_in_witness;
  };

  const char* send(Use use, cl::On on, Range range);
  const char* fill(cl::On on, Range range);
  const char* copy_in(cl::On on, Range range);
  const char* host_writes(cl_command_queue queue, Range range);
  const char* receive(Use use, cl::On on, Range range);
  const char* send_to_witness(Use use, cl::On on, Reading& reading, Range range);
  const char* host_reads(cl_command_queue queue, Range range, Byte* got);
  Reading& start_reading(Range range);
  void make_donor(cl_command_queue queue);
  void make_witness(cl_command_queue queue, std::size_t room);
  Launch& launch(std::optional<Launch>& kernel, const char* name);
  void expect_reading(const Reading& reading) const;

  Case& test_;
  cl::Context& context_;
  std::unique_ptr<Memory> owned_;
  Memory& memory_;
  const Kind& kind_;
  Random random_;
  std::size_t host_alignment_ = 1;
  Arena sources_, arrivals_, dues_;
  std::vector<Step> steps_;
  std::vector<Reading> readings_;
  std::vector<std::span<Byte>> sent_;
  // Copies come from the donor. Copies and kernels read into the witness.
  HostBlock donated_;
  std::unique_ptr<Allocation> donor_, witness_;
  std::size_t witnessed_ = 0;
  std::optional<Launch> scramble_, gather_;
};

// Over new memory of a kind, to the end of the case.
Traffic& traffic_on(Case& test, const Kind& kind, std::size_t size = Case::usual_size);
// The same, for the case to reset when it is done with the memory. Only `queue` has seen it.
std::unique_ptr<Traffic>& brief_traffic(Case& test, const Kind& kind, std::size_t size, cl_command_queue queue,
                                        cl_mem_flags flags = 0);

// Over a buffer that the case made, and that holds `contents`.
std::unique_ptr<Traffic>& traffic_over(Case& test, cl_mem buffer, std::span<const Byte> contents);

// Holds back all that `queue` is given from now on. The latch opens by itself when the case is stuck.
Latch& hold(Case& test, cl_command_queue queue);
// For a case that is legal only if another queue got ahead of a latch.
void give_up_if_raced(bool latch_opened_early);

}  // namespace svmcheck
