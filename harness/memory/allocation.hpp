// One interface to every kind of memory. Each member is one OpenCL call, made with the arguments given, valid or not.
#pragma once

#include <vector>

#include "harness/cl/context.hpp"
#include "harness/memory/host_block.hpp"

namespace svmcheck {

struct Kind;

class Allocation {
 public:
  Allocation(const Kind& kind, std::size_t size) : kind_(kind), size_(size) {}
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  // No command may still use the memory, and no region may still be mapped.
  virtual ~Allocation() = default;

  const Kind& kind() const { return kind_; }
  std::size_t size() const { return size_; }

  // Null unless the kind has trait::buffer_calls.
  virtual cl_mem buffer() const { return nullptr; }
  // Where kernels see it; null unless the kind has trait::pointers.
  virtual Byte* address() const { return nullptr; }
  // The host_ptr behind it; null unless the kind has trait::host_ptr.
  virtual Byte* host_pointer() const { return nullptr; }

  // Sets it as an argument in the kind's usual way.
  virtual cl::Outcome bind(cl_kernel kernel, cl_uint index) const { return bind_pointer(kernel, index, address()); }
  // Sets any address of this kind as an argument.
  virtual cl::Outcome bind_pointer(cl_kernel kernel, cl_uint index, const void* pointer) const;

  virtual cl::Outcome read(cl::On on, Range range, void* destination) = 0;
  virtual cl::Outcome write(cl::On on, Range range, const void* source) = 0;
  // `source` is of a kind that uses the same calls.
  virtual cl::Outcome copy_from(cl::On on, Range range, const Allocation& source, std::size_t source_offset) = 0;
  virtual cl::Outcome fill(cl::On on, Range range, const void* pattern, std::size_t pattern_size) = 0;
  virtual cl::Outcome migrate(cl::On on, cl_mem_migration_flags flags) = 0;

  // For kinds with trait::maps.
  cl::Made<Byte*> map(cl::On on, cl_map_flags flags, Range range);
  cl::Outcome unmap(cl::On on, void* mapped);
  // Enqueues an unmap for each region that is still mapped, and returns their number.
  std::size_t unmap_all();

  // What happened to the guard bytes around it; empty when they are intact. May read through `queue`.
  virtual std::string damage(cl_command_queue queue);
  // Leaves the freeing of the memory at address() to the caller.
  virtual void give_up();

 protected:
  virtual cl::Made<void*> enqueue_map(cl::On on, cl_map_flags flags, Range range);
  virtual cl::Outcome enqueue_unmap(cl::On on, void* mapped);

 private:
  const Kind& kind_;
  std::size_t size_;
  std::vector<std::pair<void*, cl_command_queue>> mapped_;
};

}  // namespace svmcheck
