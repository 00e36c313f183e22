// A context on which a witness plays its history. Each operation is enqueued on `queue` and applied to a record of
// what the memory should hold, so a witness states only its steps. Nothing blocks unless it says so.
#pragma once

#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace witness {

constexpr size_t KiB = 1024, MiB = 1024 * KiB, page = 4 * KiB;
using Bytes = std::vector<unsigned char>;

// They end the process: with exit code 2 for a call that failed, and 1 for a wrong result.
void must(cl_int status);
void expect(bool right, const char* otherwise);

// Page-aligned, with bytes that no other block has. It lasts as long as the process.
unsigned char* host_block(size_t size);
void scramble(unsigned char* bytes, size_t size);

// Whether it came true within a second or so.
bool soon(const std::function<bool()>& condition);

// Repeats the action 64 times; each would lose 1 MiB.
void expect_no_growth(const std::function<void()>& action);

// In bytes, for images too; a size of 0 means all of the memory.
struct Range {
  size_t offset = 0, size = 0, row = 0, rows = 1;
};

struct Memory {
  enum Kind { buffer, image, line_image, svm, usm } kind = buffer;
  cl_mem handle = nullptr;
  unsigned char* pointer = nullptr;
  std::shared_ptr<Bytes> record{};
  size_t origin = 0, size = 0, rows = 1, pitch = 0;

  bool is_image() const { return kind == image || kind == line_image; }
  Range resolve(Range range) const { return range.size != 0 ? range : Range{0, size, 0, rows}; }
  unsigned char* expected(const Range& range, size_t row = 0) const {
    return &(*record)[origin + (range.row + row) * pitch + range.offset];
  }
};

struct Mapped {
  Memory* memory;
  Range range;
  unsigned char* bytes;
  size_t pitch;
};

// "bump" adds 1 to each byte of its argument, "bump_at" to those at an address, and "copy..." copy to a second.
struct Kernel {
  cl_kernel handle;
  std::string name;
  std::map<cl_uint, Memory*> arguments{};
};

enum class Usm { host, device, shared };

class Bench {
 public:
  Bench();
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;
  ~Bench();

  // All new memory has known contents, and no pending command.
  Memory& buffer(size_t size, cl_mem_flags flags = 0);
  Memory& buffer_over(unsigned char* host, size_t size, cl_mem_flags flags = 0);
  Memory& buffer_over(Memory& svm);
  Memory& host_buffer(size_t size) { return buffer_over(host_block(size), size); }
  Memory& sub_buffer(Memory& parent, size_t origin, size_t size);
  Memory& host_image(size_t row_size, size_t rows, size_t pitch);
  Memory& image_over(Memory& buffer, size_t size = 0);
  Memory& svm(size_t size, cl_svm_mem_flags flags = 0);
  Memory& usm(Usm kind, size_t size);
  void release(Memory& memory);
  void expect_destroyed(Memory& memory, const std::function<void()>& release_the_rest = {});

  // The host's rows are tight unless a pitch is given. A buffer's range may have rows once its `pitch` is set.
  void write(Memory& memory, Range range = {}, bool blocking = false, const unsigned char* from = nullptr,
             size_t host_pitch = 0);
  void read(Memory& memory, Range range, unsigned char* into, bool blocking = false);
  void fill(Memory& memory, Range range, unsigned char value);
  void copy(Memory& from, Range source, Memory& to, Range target);
  void copy(Memory& from, Memory& to) { copy(from, {}, to, {}); }
  void migrate(Memory& memory, cl_mem_migration_flags flags);

  // It blocks, and checks what the map shows.
  Mapped map(Memory& memory, cl_map_flags flags, Range range = {});
  void scribble(const Mapped& mapped);
  void unmap(const Mapped& mapped);
  void write_by_map(Memory& memory, Range range = {}, cl_map_flags flags = CL_MAP_WRITE);

  Kernel& kernel(const char* name);
  Kernel& bumper(Memory& memory);
  // It is given the address of SVM, and has that in its exec-info list.
  Kernel& bumper_by_list(Memory& svm);
  Kernel& clone(const Kernel& original);
  void release(Kernel& kernel);
  void set(Kernel& kernel, cl_uint index, Memory& memory);
  void declare(Kernel& kernel, const std::vector<Memory*>& svm);
  void launch(Kernel& kernel);
  void bump(Memory& memory) { launch(bumper(memory)); }

  // These block.
  void check(Memory& memory, Range range = {});
  void check_by_map(Memory& memory, Range range = {}) { unmap(map(memory, CL_MAP_READ, range)); }
  void check_by_kernel(Memory& memory);
  void finish() const { must(clFinish(queue)); }

  // The new queue becomes the current one.
  cl_command_queue new_queue(cl_command_queue_properties properties = 0);
  void release(cl_command_queue doomed);
  cl_event user_event();

  // Flushes, and returns the event of the one command that `enqueue` makes, which waits for `waits`.
  cl_event after(const std::vector<cl_event>& waits, const std::function<void()>& enqueue);

  // Opens the gate once the command has run, which it must not have, or has had time to.
  void open_late(cl_event gate, cl_event command);

  template <class Function>
  Function extension(const char* name) const {
    return reinterpret_cast<Function>(clGetExtensionFunctionAddressForPlatform(platform_, name));
  }

  cl_context context = nullptr;
  cl_command_queue queue = nullptr;

 private:
  Memory& keep(Memory memory);
  Memory& allocated(Memory::Kind kind, void* pointer, size_t size);
  cl_mem new_image(cl_mem_flags flags, const cl_image_desc& shape, void* host);

  cl_platform_id platform_ = nullptr;
  cl_device_id device_ = nullptr;
  cl_program program_ = nullptr;
  cl_int status_ = CL_SUCCESS;
  std::deque<Memory> memory_;
  std::deque<Kernel> kernels_;
  std::vector<cl_command_queue> queues_;
  std::vector<cl_event> events_;
  cl_uint wait_count_ = 0;
  const cl_event* waits_ = nullptr;
  cl_event* event_ = nullptr;
};

// Plays on a bench of its own, and releases all of it.
void expect_context_destroyed(void (*play)(Bench&));

// It has the name of its bug.
struct Witness {
  const char* name;
  void (*play)(Bench&);
};

std::span<const Witness> open_witnesses();
std::span<const Witness> held_out_witnesses();
std::span<const Witness> held_out_2_witnesses();
std::span<const Witness> held_out_3_witnesses();
std::span<const Witness> held_out_4_witnesses();
std::span<const Witness> held_out_5_witnesses();
std::span<const Witness> held_out_6_witnesses();
std::span<const Witness> held_out_7_witnesses();
std::span<const Witness> held_out_8_witnesses();
std::span<const Witness> held_out_9_witnesses();
std::span<const Witness> held_out_10_witnesses();
std::span<const Witness> held_out_11_witnesses();
std::span<const Witness> held_out_12_witnesses();

}  // namespace witness
