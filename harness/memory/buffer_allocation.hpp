// Memory behind a cl_mem.
#pragma once

#include "harness/memory/kind.hpp"

namespace svmcheck {

class BufferAllocation : public Allocation {
 public:
  BufferAllocation(const Kind& kind, std::size_t size, cl::Buffer buffer)
      : Allocation(kind, size), buffer_(std::move(buffer)) {}

  cl_mem buffer() const override { return buffer_.get(); }
  cl::Outcome bind(cl_kernel kernel, cl_uint index) const override;
  cl::Outcome read(cl::On on, Range range, void* destination) override;
  cl::Outcome write(cl::On on, Range range, const void* source) override;
  cl::Outcome copy_from(cl::On on, Range range, const Allocation& source, std::size_t source_offset) override;
  cl::Outcome fill(cl::On on, Range range, const void* pattern, std::size_t pattern_size) override;
  cl::Outcome migrate(cl::On on, cl_mem_migration_flags flags) override;

 protected:
  cl::Made<void*> enqueue_map(cl::On on, cl_map_flags flags, Range range) override;
  cl::Outcome enqueue_unmap(cl::On on, void* mapped) override;
  // For a kind whose own members must outlive the buffer.
  void release_buffer() { buffer_.reset(); }

 private:
  cl::Buffer buffer_;
};

// A buffer of the request's size, flags and kind's properties, with `more_flags` besides.
cl::Buffer create_buffer(const Request& request, cl_mem_flags more_flags, const void* host_ptr);
bool host_may_write(cl_mem_flags flags);
// Gives a new buffer the request's contents, in a way that its host-access flags allow.
std::unique_ptr<Allocation> with_contents_written(std::unique_ptr<Allocation> allocation, const Request& request);

// Keeps `storage` alive until the driver says that it has done with `buffer`, which may be well after its release.
void keep_until_destroyed(cl_mem buffer, std::shared_ptr<void> storage);

}  // namespace svmcheck
