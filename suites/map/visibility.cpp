// What a map shows and what an unmap publishes.
#include <numeric>

#include "suites/boundaries.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

const Kinds mappable = kinds_with(trait::maps);

const Rule read_map_shows_latest{
    "map.read_shows_latest", FaultClass::data, section::mapping, "1.0",
    "Once a map for reading has completed, the region holds what earlier commands left there."};
const Rule write_map_shows_latest{
    "map.write_shows_latest", FaultClass::data, section::mapping, "1.0",
    "A map with CL_MAP_WRITE shows the current contents too, and bytes that the host leaves alone keep them."};
const Rule unmap_publishes{
    "map.unmap_publishes_writes", FaultClass::data, section::unmapping, "1.0",
    "After an unmap, commands see what the host wrote in the region, and nothing outside it has changed."};
const Rule invalidate_publishes{
    "map.invalidate_publishes_writes", FaultClass::data, section::mapping, "1.2",
    "CL_MAP_WRITE_INVALIDATE_REGION discards the mapped region only, and its unmap publishes what the host wrote."};
const Rule map_returns_host_ptr{
    "map.returns_host_ptr", FaultClass::data, section::mapping, "1.0",
    "A map of a CL_MEM_USE_HOST_PTR buffer returns host_ptr plus the offset, and that memory holds the newest bytes."};

const Rule svm_map_shows_latest{
    "svm_map.shows_latest", FaultClass::data, section::svm_map, "2.0",
    "Once clEnqueueSVMMap has completed, the host sees what earlier commands left in the region."};
const Rule svm_unmap_publishes{
    "svm_unmap.publishes_writes", FaultClass::data, section::svm_unmap, "2.0",
    "After clEnqueueSVMUnmap, commands see what the host wrote in the region, and nothing outside it has changed."};

const auto showing = over(mappable).citing(trait::svm_calls, svm_map_shows_latest);
const auto publishing = over(mappable).citing(trait::svm_calls, svm_unmap_publishes);

// A kernel doubles a million ints, and a map shows them.
// The classic program: 2^20 ints holding i + 1 are doubled by a kernel, and read through a map.
SCENARIO(map, doubled_ints, read_map_shows_latest, showing) {
  constexpr cl_uint count = 1 << 20;
  std::vector<cl_int> values(count);
  std::iota(values.begin(), values.end(), 1);
  Memory& memory = allocate_holding(kind(), HostBlock(bytes_of(values)));

  const char* call = kernel("bytes.cl", "double_ints").with(memory, count).run(later(), count / 16);
  for (cl_int& value : memory.changed_by<cl_int>(call)) value *= 2;

  memory.map(now(), CL_MAP_READ, memory.whole()).expect_current().unmap(later());
}

// A map for reading shows what a kernel wrote.
SCENARIO(map, read_after_kernel, read_map_shows_latest, showing.with(parts(trait::maps))) {
  Memory& memory = allocate(parameter().whole);
  memory.scramble(later(), memory.whole());

  memory.map(now(), CL_MAP_READ, parameter().range).expect_current().unmap(later());

  memory.expect_kernel_sees();
}

enum class Writer { kernel, transfer, copy, fill };

void write_by(Case& test, Writer writer, Memory& memory, const Memory& source, Range range) {
  if (writer == Writer::kernel) memory.scramble(test.later(), range);
  if (writer == Writer::transfer) memory.write(test.later(), range);
  if (writer == Writer::copy)
    memory.copy_from(test.later(), range, source, test.random().below(source.size() - range.size));
  if (writer == Writer::fill) memory.fill(test.later(), range, 4);
}

// A second map is not stale after a kernel, write, copy or fill.
// A driver that keeps a mapped copy must drop it, whichever command makes it stale.
SCENARIO(
    map, again_after_command, read_map_shows_latest,
    showing.with(Parameters<Writer>{
        {"kernel", Writer::kernel}, {"transfer", Writer::transfer}, {"copy", Writer::copy}, {"fill", Writer::fill}})) {
  Memory& memory = allocate();
  const Memory& source = allocate();
  for (const cl_map_flags flags : {CL_MAP_READ, CL_MAP_READ, CL_MAP_WRITE, CL_MAP_READ | CL_MAP_WRITE, CL_MAP_READ}) {
    memory.map(now(), flags, memory.whole()).expect_current().unmap(later());
    write_by(*this, parameter(), memory, source, paged({4000, 1000}));
  }
  memory.expect_host_sees();
}

// A map for writing shows the latest contents too.
SCENARIO(map, write_shows_latest, write_map_shows_latest,
         showing.with(Parameters<cl_map_flags>{{"write", CL_MAP_WRITE}, {"read_write", CL_MAP_READ | CL_MAP_WRITE}})) {
  Memory& memory = allocate();
  memory.scramble(later(), memory.whole());

  memory.map(now(), parameter(), paged({100, 8000})).expect_current().write(paged({4097, 63})).unmap(later());

  memory.expect_everywhere();
}

// Bytes that the host leaves alone in a map for writing survive the unmap.
// The host only writes here, and still the rest of the region must survive the unmap.
SCENARIO(map, untouched_bytes_survive, write_map_shows_latest, over(mappable)) {
  Memory& memory = allocate();
  memory.scramble(later(), memory.whole());

  memory.map(now(), CL_MAP_WRITE, memory.whole()).write({0, 1}).write({memory.size() - 1, 1}).unmap(later());

  memory.expect_everywhere();
}

void write_through_map(Case& test, const Part& part, cl_map_flags flags) {
  Memory& memory = test.allocate(part.whole);
  // The neighbours are then newer on the device than in any copy on the host.
  memory.scramble(test.later(), memory.whole());

  memory.map(test.now(), flags, part.range).write().unmap(test.later());

  memory.expect_kernel_sees();
  memory.expect_read_gives();
}

// A write through a partial map changes those bytes and no others.
SCENARIO(map, partial_write_keeps_neighbours, unmap_publishes, publishing.with(parts(trait::maps))) {
  write_through_map(*this, parameter(), CL_MAP_WRITE);
}

// A CL_MAP_WRITE_INVALIDATE_REGION map leaves the bytes around it alone.
SCENARIO(map, invalidate_keeps_neighbours, invalidate_publishes, over(mappable).with(parts(trait::maps))) {
  write_through_map(*this, parameter(), CL_MAP_WRITE_INVALIDATE_REGION);
}

// Mapping a CL_MEM_USE_HOST_PTR buffer returns its host pointer, up to date.
SCENARIO(map, returns_host_ptr, map_returns_host_ptr,
         over(kinds_with(trait::host_ptr))
             .with(Parameters<Range>{{"whole", {0, Case::usual_size}},
                                     {"offset_1", {1, 100}},
                                     {"offset_4096", paged({4096, 4096})},
                                     {"offset_4097", paged({4097, 63})}})) {
  Memory& memory = allocate();
  const Range range = parameter();
  Byte* const place = memory.raw().host_pointer() + range.offset;
  for (const cl_map_flags flags : {CL_MAP_READ, CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION}) {
    memory.scramble(later(), memory.whole());
    Mapping mapping = memory.map(now(), flags, range);

    expect_address(mapping.data(), place, FaultClass::data, mapping.call(), "the mapped address");
    if (flags != CL_MAP_WRITE_INVALIDATE_REGION)
      memory.expect_equal({place, range.size}, range.offset, "host_ptr held");

    if (flags != CL_MAP_READ) mapping.write();
    mapping.unmap(later());
  }
  memory.expect_kernel_sees();
}

const Rule non_blocking_map{
    "map.non_blocking", FaultClass::data, section::mapping, "1.0",
    "The pointer from a non-blocking map is good for reading and writing once the map's event has completed."};

// A non-blocking (asynchronous) map is ready when its event is complete.
SCENARIO(map, non_blocking, non_blocking_map,
         over(mappable).with(Parameters<cl_map_flags>{
             {"read", CL_MAP_READ}, {"write", CL_MAP_WRITE}, {"invalidate", CL_MAP_WRITE_INVALIDATE_REGION}})) {
  Memory& memory = allocate();
  memory.scramble(later(), memory.whole());
  cl_event* const mapped = event();
  Mapping mapping = memory.map(later().signalling(mapped), parameter(), paged({130, 5000}));
  check(cl::api::clWaitForEvents(1, mapped));

  if (parameter() != CL_MAP_WRITE_INVALIDATE_REGION) mapping.expect_current();
  if (parameter() != CL_MAP_READ) mapping.write();
  mapping.unmap(later());

  memory.expect_everywhere();
}

const Rule repeated_maps{
    "map.repeated", FaultClass::data, section::unmapping, "1.0",
    "Memory can be mapped and unmapped any number of times, and each time shows and publishes the right bytes."};

// Maps and kernels take turns many times.
SCENARIO(map, repeated, repeated_maps,
         over(mappable).with(Parameters<bool>{{"same_range", false}, {"moving_range", true}})) {
  Memory& memory = allocate(1000);
  for (int round = 0; round < repetitions(kind()); ++round) {
    const Range range = parameter() ? Range{random().below(500), 1 + random().below(500)} : memory.whole();
    memory.map(now(), CL_MAP_READ | CL_MAP_WRITE, range).expect_current().write().unmap(later());
    memory.scramble(later(), memory.whole());
  }
  memory.expect_everywhere();
}

}  // namespace
}  // namespace svmcheck
