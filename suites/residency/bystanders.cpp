#include "suites/residency/bystanders.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/sources.hpp"
#include "suites/pointer_calls.hpp"

namespace svmcheck {

std::size_t within_share(const Case& test, cl_ulong size, cl_ulong share) {
  return std::min({size, test.device().global_memory / share, test.device().max_allocation});
}

void churn(Case& test, const Kind& kind, std::size_t count, std::size_t size, std::size_t alive) {
  Launch& carry = test.kernel("bytes.cl", "carry");
  Memory& source = test.allocate(kind, 64);
  auto& blocks = test.keep(std::vector<std::shared_ptr<void>>(alive));
  for (std::size_t i = 0; i < count; ++i) {
    if (i % alive == 0) test.finish();
    std::shared_ptr<void>& block = blocks[i % alive];
    block.reset();
    carry.with(source);
    if (kind.has(trait::buffer_calls)) {
      cl_mem buffer = check(cl::api::clCreateBuffer(test.context().get(), 0, size, nullptr));
      block = std::make_shared<cl::Buffer>(buffer);
      carry.set(1, buffer);
    } else {
      block = bare_pointer(test.context(), kind, size, 0);
      if (!block) throw cl::Refused(kind.allocator->call, "Expected an address, got NULL.");
      check(source.raw().bind_pointer(carry.get(), 1, block.get()));
    }
    cl_uint index = 2;
    for (const std::size_t value : {std::size_t{0}, size - 64, source.size()}) carry.set(index++, value);
    carry.run(test.later(), 1);
  }
  test.finish();
  blocks.clear();
}

void use_another_context(Case& test) {
  cl::Context other(test.context().devices());
  const cl::Queue queue = other.make_queue();
  const HostBlock contents = test.pattern(4_KiB);
  for (const Kind* kind : all_kinds()) {
    if (!kind->offered_by(test.device())) continue;
    const std::unique_ptr<Allocation> allocation = create_allocation({*kind, other, queue.get(), contents});
    const Range half{0, contents.size() / 2};
    Launch copy_up(other, other.make_kernel(kernels::source("tiny.cl"), "copy_up"));
    check(allocation->bind(copy_up.get(), 0));
    copy_up.set(1, half.size);
    copy_up.run({queue.get()}, half.size);
    if (kind->has(trait::fills)) check(allocation->fill({queue.get()}, half, contents.data(), 4));
    if (kind->has(trait::maps))
      check(allocation->unmap({queue.get()}, check(allocation->map({queue.get(), CL_TRUE}, CL_MAP_READ, half))));
    const HostBlock got = test.pattern(half.size);
    const char* call = check(allocation->read({queue.get(), CL_TRUE}, {half.end(), half.size}, got.data()));
    check(cl::api::clFinish(queue.get()));
    expect_bytes(got, contents.part(half), {call, fmt::format("{} of the second context gave", kind->name)});
  }
}

}  // namespace svmcheck
