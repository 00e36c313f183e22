// Several maps at once, and maps across queues.

#include "suites/boundaries.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

const Kinds with_maps = kinds_with(trait::maps);

const Rule disjoint_maps{
    "map.disjoint_regions", FaultClass::data, section::mapped_regions, "1.0",
    "Regions that do not overlap can be mapped for writing together, and each unmap publishes its own."};

// Of `count` maps, which is unmapped first, and how many further on, in a ring, each next one lies.
struct Unmapping {
  std::size_t count, first, step;
};

// Several regions are mapped for writing at once, and unmapped in any order.
SCENARIO(map, disjoint_writes, disjoint_maps,
         over(with_maps).with(Parameters<Unmapping>{
             {"oldest_first", {3, 0, 1}}, {"newest_first", {3, 2, 2}}, {"scattered", {37, 0, 11}}})) {
  const auto [count, first, step] = parameter();
  Memory& memory = allocate();
  memory.scramble(later(), memory.whole());
  // They touch one another, and share pages and cache lines.
  std::vector<Mapping> mappings;
  for (std::size_t i = 0, offset = paged(4_KiB) - 4_KiB; i < count; ++i) {
    const Range range{offset, 150 + i};
    mappings.push_back(memory.map(now(), i % 3 == 2 ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_WRITE, range));
    if (i % 3 != 2) mappings.back().expect_current();
    offset = range.end();
  }
  for (std::size_t i = 0; i < count; ++i) {
    mappings[(first + i * step) % count].write().unmap(later());
    finish();
  }
  memory.expect_everywhere();
}

// A second map does not undo what the host wrote through the first.
// A driver that refreshes the whole allocation for each map wipes out what the host has written so far.
SCENARIO(map, second_map_keeps_first_writes, disjoint_maps, over(with_maps)) {
  Memory& memory = allocate();
  memory.scramble(later(), memory.whole());
  Mapping first = memory.map(now(), CL_MAP_WRITE, paged({0, 4000})).write();

  Mapping second = memory.map(now(), CL_MAP_READ, paged({4000, 4000})).expect_current();

  first.expect_current().unmap(later());
  finish();
  second.expect_current().unmap(later());
  memory.expect_everywhere();
}

// Two allocations are mapped at once.
SCENARIO(map, two_allocations, disjoint_maps, over(with_maps)) {
  Memory& first = allocate();
  Memory& second = allocate();
  Mapping one = first.map(now(), CL_MAP_WRITE, first.whole());
  Mapping other = second.map(now(), CL_MAP_WRITE, second.whole());

  one.expect_current().write();
  other.expect_current().write();
  one.unmap(later());
  other.unmap(later());

  first.expect_kernel_sees();
  second.expect_kernel_sees();
}

const Rule overlapping_reads{"map.overlapping_reads", FaultClass::data, section::mapped_regions, "1.0",
                             "Regions mapped for reading may overlap, and each stays good until its own unmap."};

// Overlapping regions are mapped for reading at once.
SCENARIO(map, overlapping_reads, overlapping_reads,
         over(kinds_with(trait::buffer_calls))
             .with(Parameters<Range>{
                 {"same", paged({1000, 5000})}, {"inside", paged({2000, 100})}, {"across", paged({4000, 4000})}})) {
  Memory& memory = allocate();
  memory.scramble(later(), memory.whole());
  Mapping first = memory.map(now(), CL_MAP_READ, paged({1000, 5000}));
  Mapping second = memory.map(now(), CL_MAP_READ, parameter());

  first.expect_current().unmap(later());
  finish();

  second.expect_current().unmap(later());
  memory.expect_kernel_sees();
}

const Rule read_while_mapped{"map.commands_read_while_mapped", FaultClass::data, section::mapped_regions, "1.0",
                             "Kernels and other commands may read memory that is mapped for reading."};

// Kernels and copies read memory that is mapped for reading.
SCENARIO(map, commands_read_while_mapped, read_while_mapped, over(with_maps)) {
  Memory& memory = allocate();
  Memory& copy = allocate();
  memory.scramble(later(), memory.whole());
  Mapping mapping = memory.map(now(), CL_MAP_READ, paged({64, 8000}));

  memory.expect_kernel_sees();
  copy.copy_from(later(), copy.whole(), memory, 0);
  copy.expect_read_gives();

  mapping.expect_current().unmap(later());
}

const Rule maps_across_queues{
    "map.across_queues", FaultClass::data, section::several_queues, "1.0",
    "A region mapped through one queue may be unmapped through another, and is then published to all."};

// Memory is mapped on one queue and unmapped on another.
SCENARIO(map, across_queues, maps_across_queues, over(with_maps)) {
  Memory& memory = allocate();
  cl_command_queue mapper = make_queue();
  cl_command_queue unmapper = make_queue();
  cl_event* const written = event();
  memory.scramble(later().signalling(written), memory.whole());
  check(cl::api::clFlush(queue()));

  memory.map(cl::On{mapper, CL_TRUE}.behind(written), CL_MAP_READ | CL_MAP_WRITE, paged({200, 6000}))
      .expect_current()
      .write()
      .unmap({unmapper});
  check(cl::api::clFinish(unmapper));

  memory.expect_everywhere();
}

const Rule mapped_pointer_transfers{"map.pointer_serves_transfers", FaultClass::data, section::mapped_regions, "1.0",
                                    "A mapped pointer can be the host's end of another buffer's read or write."};

// A mapped pointer is the host end of reads and writes (pinned staging buffer).
SCENARIO(map, pointer_serves_transfers, mapped_pointer_transfers,
         over(kinds_with(trait::buffer_calls, trait::pointers))) {
  Memory& staging = allocate();
  Memory& source = allocate(kind_named("buffer"));
  Memory& destination = allocate(kind_named("buffer"));
  const Range range = paged({128, 5000});

  Mapping mapping = staging.map(now(), CL_MAP_WRITE, range);
  const char* call = check(source.raw().read(later(), range, mapping.data()));
  staging.given_by(call, source.expected().part(range), range.offset);
  finish();
  mapping.unmap(later());
  staging.expect_kernel_sees();

  mapping = staging.map(now(), CL_MAP_READ, range);
  call = check(destination.raw().write(now(), range, mapping.data()));
  destination.given_by(call, staging.expected().part(range), range.offset);
  mapping.unmap(later());
  destination.expect_kernel_sees();
}

// The specification calls the answer stale at once, and meant for debugging.
const Rule map_count{"map.count", FaultClass::query, section::unmapping, not_settled,
                     "CL_MEM_MAP_COUNT starts at zero, and goes up with each map and down with each unmap."};

// CL_MEM_MAP_COUNT follows maps and unmaps.
SCENARIO(map, count, map_count, over(any::buffer_storage | any::plain_sub_buffer | any::buffer_over_svm)) {
  Memory& memory = allocate();
  const auto expect_count = [&](std::size_t count) {
    finish();
    expect_value(cl::query<cl_uint>(cl::api::clGetMemObjectInfo, memory.buffer(), CL_MEM_MAP_COUNT), count,
                 FaultClass::query, "clGetMemObjectInfo", "CL_MEM_MAP_COUNT");
  };
  std::vector<Mapping> mappings;
  for (const std::size_t offset : {0, 1024, 2048}) {
    expect_count(mappings.size());
    mappings.push_back(memory.map(now(), offset == 0 ? CL_MAP_WRITE : CL_MAP_READ, {offset, 1024}));
  }
  for (; !mappings.empty(); mappings.pop_back()) {
    expect_count(mappings.size());
    mappings.back().unmap(later());
  }
  expect_count(0);
}

}  // namespace
}  // namespace svmcheck
