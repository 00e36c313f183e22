#include "harness/memory/buffer_allocation.hpp"

namespace svmcheck {

cl::Outcome BufferAllocation::bind(cl_kernel kernel, cl_uint index) const {
  cl_mem object = buffer();
  return cl::api::clSetKernelArg(kernel, index, sizeof object, &object);
}

cl::Outcome BufferAllocation::read(cl::On on, Range range, void* destination) {
  return cl::api::clEnqueueReadBuffer(on.queue, buffer(), on.blocking, range.offset, range.size, destination,
                                      SVMCHECK_EVENTS(on));
}

cl::Outcome BufferAllocation::write(cl::On on, Range range, const void* source) {
  return cl::api::clEnqueueWriteBuffer(on.queue, buffer(), on.blocking, range.offset, range.size, source,
                                       SVMCHECK_EVENTS(on));
}

cl::Outcome BufferAllocation::copy_from(cl::On on, Range range, const Allocation& source, std::size_t source_offset) {
  return cl::api::clEnqueueCopyBuffer(on.queue, source.buffer(), buffer(), source_offset, range.offset, range.size,
                                      SVMCHECK_EVENTS(on));
}

cl::Outcome BufferAllocation::fill(cl::On on, Range range, const void* pattern, std::size_t pattern_size) {
  return cl::api::clEnqueueFillBuffer(on.queue, buffer(), pattern, pattern_size, range.offset, range.size,
                                      SVMCHECK_EVENTS(on));
}

cl::Outcome BufferAllocation::migrate(cl::On on, cl_mem_migration_flags flags) {
  // Nothing says that the list is the caller's again once the call has returned, so it is one that lasts.
  return cl::api::clEnqueueMigrateMemObjects(on.queue, 1, buffer_.address(), flags, SVMCHECK_EVENTS(on));
}

cl::Made<void*> BufferAllocation::enqueue_map(cl::On on, cl_map_flags flags, Range range) {
  return cl::api::clEnqueueMapBuffer(on.queue, buffer(), on.blocking, flags, range.offset, range.size,
                                     SVMCHECK_EVENTS(on));
}

cl::Outcome BufferAllocation::enqueue_unmap(cl::On on, void* mapped) {
  return cl::api::clEnqueueUnmapMemObject(on.queue, buffer(), mapped, SVMCHECK_EVENTS(on));
}

cl::Buffer create_buffer(const Request& request, cl_mem_flags more_flags, const void* host_ptr) {
  cl_context context = request.context.get();
  const cl_mem_flags flags = request.flags | more_flags;
  const std::size_t size = request.contents.size();
  void* const host = const_cast<void*>(host_ptr);
  const std::span properties = request.kind.properties;
  return cl::Buffer(check(properties.empty()
                              ? cl::api::clCreateBuffer(context, flags, size, host)
                              : cl::api::clCreateBufferWithProperties(context, properties.data(), flags, size, host)));
}

bool host_may_write(cl_mem_flags flags) { return (flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0; }

std::unique_ptr<Allocation> with_contents_written(std::unique_ptr<Allocation> allocation, const Request& request) {
  const Range whole{0, request.contents.size()};
  std::unique_ptr<Allocation> staging;
  if (host_may_write(request.flags)) {
    check(allocation->write({request.queue, CL_TRUE}, whole, request.contents.data()));
  } else {
    staging = create_allocation({kind_named("buffer"), request.context, request.queue, request.contents});
    check(allocation->copy_from({request.queue}, whole, *staging, 0));
  }
  check(cl::api::clFinish(request.queue));
  return allocation;
}

void keep_until_destroyed(cl_mem buffer, std::shared_ptr<void> storage) {
  auto held = std::make_unique<std::shared_ptr<void>>(std::move(storage));
  const auto drop = [](cl_mem /*buffer*/, void* data) { delete static_cast<std::shared_ptr<void>*>(data); };
  check(cl::api::clSetMemObjectDestructorCallback(buffer, +drop, held.get()));
  static_cast<void>(held.release());
}

}  // namespace svmcheck
