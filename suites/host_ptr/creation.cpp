// What a new buffer holds, over what memory it can lie, and what its flags allow.
#include <algorithm>

#include "suites/boundaries.hpp"
#include "suites/host_ptr/buffers.hpp"
#include "suites/host_ptr/host_memory.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

const Rule first_contents{
    "create_buffer.first_contents", FaultClass::data, section::creating_buffers, "1.0",
    "With CL_MEM_COPY_HOST_PTR or CL_MEM_USE_HOST_PTR, a buffer starts with the bytes at host_ptr."};

const Kinds born_with_contents = kinds_with(trait::copied, trait::view) | kinds_with(trait::host_ptr, trait::pointers);

// A new buffer holds the contents of its host pointer.
SCENARIO(host_ptr, first_contents, first_contents,
         over(born_with_contents)
             .with(Parameters<std::size_t>{{"one_byte", 1},
                                           {"3_bytes", 3},
                                           {"page", paged(4096)},
                                           {"past_page", paged(4097)},
                                           {"past_64kib", 64_KiB + 1},
                                           {"past_1mib", 1_MiB + 1},
                                           {"past_32mib", 32_MiB + 1, any::copied_buffer}})) {
  allocate(parameter()).expect_everywhere();
}

// A new buffer's initial contents survive whichever command comes first.
// A driver that uploads on first use must do so whichever command comes first.
SCENARIO(host_ptr, first_use, first_contents,
         over(born_with_contents)
             .with(Parameters<void (*)(Case&, Memory&)>{
                 {"map", [](Case& /*test*/, Memory& memory) { memory.expect_host_sees(); }},
                 {"read", [](Case& /*test*/, Memory& memory) { memory.expect_read_gives(); }},
                 {"partial_write",
                  [](Case& test, Memory& memory) {
                    memory.write(test.later(), {100, 100});
                  }},
                 {"partial_fill",
                  [](Case& test, Memory& memory) {
                    memory.fill(test.later(), {128, 128}, 4);
                  }},
                 {"partial_invalidate",
                  [](Case& test, Memory& memory) {
                    memory.map(test.now(), CL_MAP_WRITE_INVALIDATE_REGION, {100, 100}).write().unmap(test.later());
                  }},
                 {"migration", [](Case& test, Memory& memory) { memory.migrate(test.later(), 0); }},
                 {"copy", [](Case& test, Memory& memory) {
                    Memory& copy = test.allocate();
                    copy.copy_from(test.later(), paged({0, 5000}), memory, 50);
                    copy.expect_read_gives();
                  }}})) {
  Memory& memory = allocate();
  parameter()(*this, memory);
  memory.expect_everywhere();
}

const Rule copied_at_once{
    "create_buffer.copies_at_once", FaultClass::data, section::creating_buffers, "1.0",
    "CL_MEM_COPY_HOST_PTR copies before the call returns, and the buffer has nothing more to do with host_ptr."};

// CL_MEM_COPY_HOST_PTR has copied the bytes when clCreateBuffer returns.
SCENARIO(host_ptr, copied_at_once, copied_at_once,
         over(kinds_with(trait::copied, trait::view))
             .with(Parameters<std::size_t>{
                 {"small", 64}, {"pages", paged(8_KiB)}, {"past_1mib", 1_MiB + paged(4096)}})) {
  const HostBlock& source = keep(pattern(parameter(), Placement{page_size()}));
  HostBlock contents(source.part({0, source.size()}));
  Memory& memory = adopt(create_allocation({kind(), context(), queue(), source}), std::move(contents));
  alter(source, 1);
  const HostBlock reused(source.part({0, source.size()}));

  memory.expect_everywhere();
  memory.scramble(later(), memory.whole());
  memory.expect_everywhere();

  expect_bytes(source, reused, {"clCreateBuffer", "the block that was copied held"});
}

const Rule any_host_memory{
    "create_buffer.any_host_memory", FaultClass::data, section::creating_buffers, "1.0",
    "Any memory of the program's can lie under a buffer, at any alignment that the kernel's types allow."};

void use_both_ways(Case& test, Memory& memory, const Byte* host_ptr) {
  memory.expect_kernel_sees();
  memory.scramble(test.later(), memory.whole());
  Mapping mapping = memory.map(test.now(), CL_MAP_READ | CL_MAP_WRITE, memory.whole());
  expect_address(mapping.data(), host_ptr, FaultClass::data, mapping.call(), "the mapped address");
  mapping.expect_current().write().unmap(test.later());
  memory.expect_everywhere();
}

// CL_MEM_USE_HOST_PTR works at aligned and unaligned addresses.
SCENARIO(host_ptr, alignment, any_host_memory,
         over(any::host_ptr_buffer).with(numbered({1, 2, 4, 8, 16, 32, 64, 128, 256, 2048, 0}, "page"))) {
  const auto block = std::make_shared<HostBlock>(paged(5003), Placement{page_size(), parameter()});
  use_both_ways(*this, buffer_over(*this, {block, block->data()}, block->size()), block->data());
  expect_guards(block->damage(), "clCreateBuffer");
}

// CL_MEM_USE_HOST_PTR works over host memory of every origin, such as the heap and mmap.
SCENARIO(host_ptr, host_memory, any_host_memory, over(any::host_ptr_buffer).with(host_memory_sources())) {
  const std::shared_ptr<Byte> storage = parameter()(usual_size);
  use_both_ways(*this, buffer_over(*this, storage, usual_size), storage.get());
}

// Two buffers over host pointers, and the program's own data, share a page.
// A driver that pins or caches whole pages must still keep the two apart.
SCENARIO(host_ptr, neighbours_in_one_page, any_host_memory, over(any::host_ptr_buffer)) {
  const auto block = std::make_shared<HostBlock>(300, Placement{page_size()});
  Memory& first = buffer_over(*this, {block, block->data()}, 100);
  Memory& second = buffer_over(*this, {block, block->data() + 100}, 100);
  first.scramble(later(), first.whole());
  second.scramble(later(), second.whole());
  const std::span<Byte> own = block->part({200, 100});
  fill_pattern(own, random().next());
  const HostBlock own_before(own);

  first.expect_everywhere();
  second.expect_everywhere();
  first.expect_everywhere();
  expect_bytes(own, own_before, {"clEnqueueMapBuffer", "the program's own bytes behind the buffers held"});
}

const Rule any_transfer_end{
    "transfer.any_host_memory", FaultClass::data, section::svm_memcpy, "1.0",
    "The host's end of a transfer may be any memory of the program's; a source may be read-only."};
const Kinds transfer_paths = any::plain_buffer | any::allocated_svm | any::device_usm;

// Reads and writes work with host memory of every origin, such as the heap and mmap.
SCENARIO(host_ptr, transfer_end, any_transfer_end, over(transfer_paths).with(host_memory_sources())) {
  Memory& memory = allocate();
  const std::span<Byte> host(keep(parameter()(usual_size)).get(), usual_size);
  fill_pattern(host, random().next());
  memory.given_by("a transfer from the host", host);

  check(memory.raw().write(later(), memory.whole(), host.data()));
  memory.scramble(later(), memory.whole());
  const char* call = check(memory.raw().read(now(), memory.whole(), host.data()));

  memory.expect_equal(host, 0, std::string(call) + " gave");
}

// A write takes its data from read-only pages.
SCENARIO(host_ptr, read_only_source, any_transfer_end, over(transfer_paths)) {
  Memory& memory = allocate();
  const std::span<Byte> expected = memory.changed_by("a transfer from read-only pages", memory.whole());
  alter(expected, 1);

  check(memory.raw().write(now(), memory.whole(), keep(read_only_copy(expected)).get()));

  memory.expect_everywhere();
}

// CL_MEM_COPY_HOST_PTR takes its data from read-only pages.
SCENARIO(host_ptr, copy_of_read_only_pages, first_contents, over(kinds_with(trait::copied, trait::view))) {
  HostBlock contents = pattern(usual_size);
  const std::span source(keep(read_only_copy(contents)).get(), usual_size);
  Memory& memory = adopt(create_allocation({kind(), context(), queue(), source}), std::move(contents));
  memory.scramble(later(), memory.whole());
  memory.expect_everywhere();
}

const Rule transfer_in_place{
    "transfer.host_ptr_in_place", FaultClass::data, section::rectangles, "1.1",
    "A read into a buffer's own host_ptr brings it up to date, and a write from there updates the buffer."};

// A buffer is read into, and written from, its own host pointer.
SCENARIO(host_ptr, transfer_in_place, transfer_in_place,
         over(kinds_with(trait::host_ptr, trait::pointers))
             .with(Parameters<Range>{{"whole", {0, Case::usual_size}}, {"part", paged({4097, 1000})}})) {
  Memory& memory = allocate();
  const Range range = parameter();
  Byte* const place = memory.raw().host_pointer() + range.offset;
  memory.scramble(later(), memory.whole());
  finish();

  check(memory.raw().read(now(), range, place));
  memory.expect_equal({place, range.size}, range.offset, "a read into host_ptr gave");

  const std::span<Byte> expected = memory.changed_by("clEnqueueWriteBuffer", range);
  alter(expected, 1);
  std::ranges::copy(expected, place);
  check(memory.raw().write(now(), range, place));
  memory.expect_everywhere();
}

const Rule kernel_access{
    "create_buffer.kernel_access_flags", FaultClass::data, section::creating_buffers, "1.0",
    "CL_MEM_READ_ONLY and CL_MEM_WRITE_ONLY restrict kernels only: the host, copies and fills still go both ways."};
const Rule svm_kernel_access{"svm_alloc.kernel_access_flags", FaultClass::data, section::svm_alloc, "2.0",
                             "SVM made with CL_MEM_READ_ONLY or CL_MEM_WRITE_ONLY restricts kernels only."};
const Rule host_access{"create_buffer.host_access_flags", FaultClass::data, section::creating_buffers, "1.2",
                       "The CL_MEM_HOST_* flags restrict the host's reads, writes and maps only; what they allow "
                       "works, as do kernels, copies and fills."};

// Does all that the flags allow, and checks after each step by every means that they allow.
void use_within_flags(Case& test, cl_mem_flags flags) {
  Memory& memory = test.allocate(Case::usual_size, flags);
  Memory& other = test.allocate();
  const auto expect_right = [&] {
    if ((flags & CL_MEM_WRITE_ONLY) == 0) memory.expect_kernel_sees();
    if ((flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0) {
      memory.expect_host_sees();
      memory.expect_read_gives();
    }
    other.copy_from(test.later(), other.whole(), memory, 0);
    other.expect_read_gives();
  };
  expect_right();
  if ((flags & CL_MEM_READ_ONLY) == 0) memory.stamp(test.later(), {10, 3000});
  expect_right();
  other.write(test.later(), other.whole());
  memory.copy_from(test.later(), {2000, 2000}, other, 0);
  memory.fill(test.later(), paged({3840, 1024}), 8);
  expect_right();
  if (!host_may_write(flags)) return;
  memory.write(test.later(), paged({4500, 1000}));
  memory.map(test.now(), CL_MAP_WRITE, paged({5000, 1000})).write().unmap(test.later());
  memory.map(test.now(), CL_MAP_WRITE_INVALIDATE_REGION, paged({5500, 1000})).write().unmap(test.later());
  expect_right();
}

const Kinds flagged_buffers = any::buffer_storage | kinds_with(trait::copied, trait::view) | any::plain_sub_buffer;

// Memory that kernels may only read or only write (CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY) works within that.
SCENARIO(host_ptr, kernel_access, kernel_access,
         over(any::buffer_storage | any::copied_buffer | any::plain_sub_buffer | any::allocated_svm)
             .citing(trait::svm_calls, svm_kernel_access)
             .with(Parameters<cl_mem_flags>{{"read_write", CL_MEM_READ_WRITE},
                                            {"read_only", CL_MEM_READ_ONLY},
                                            {"write_only", CL_MEM_WRITE_ONLY}})) {
  use_within_flags(*this, parameter());
}

// A buffer with a host access flag (CL_MEM_HOST_READ_ONLY and so on) works within that.
SCENARIO(host_ptr, host_access, host_access,
         over(flagged_buffers)
             .with(Parameters<cl_mem_flags>{{"write_only", CL_MEM_HOST_WRITE_ONLY},
                                            {"read_only", CL_MEM_HOST_READ_ONLY},
                                            {"no_access", CL_MEM_HOST_NO_ACCESS},
                                            {"input", CL_MEM_HOST_WRITE_ONLY | CL_MEM_READ_ONLY},
                                            {"output", CL_MEM_HOST_READ_ONLY | CL_MEM_WRITE_ONLY},
                                            {"constant", CL_MEM_HOST_NO_ACCESS | CL_MEM_READ_ONLY}})) {
  use_within_flags(*this, parameter());
}

}  // namespace
}  // namespace svmcheck
