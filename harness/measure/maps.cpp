// What it costs to hand memory from a kernel to the host and back, by size, and so whether a map copies.
#include "harness/measure/model/zero_copy.hpp"
#include "harness/measure/page_marks.hpp"
#include "harness/measure/timings.hpp"
#include "harness/measure/topic.hpp"
#include "harness/memory/buffer_allocation.hpp"

namespace svmcheck {
namespace {

constexpr std::size_t smallest_map = 4_KiB;
constexpr std::size_t largest_map = 16_MiB;
// So many that load is most unlikely to have fallen on every one.
constexpr unsigned rounds_for_a_copy = 15;

void time_hand_over(Case& test, PageMarks& marks, double copy, Timings& timings) {
  Memory& memory = marks.memory();
  const std::size_t size = memory.size();
  const char* call = "clFinish";
  Byte* data = memory.address();
  if (memory.kind().has(trait::maps)) {
    const auto map = [&] {
      const Mapping mapping = memory.map(test.now(), CL_MAP_READ | CL_MAP_WRITE, memory.whole());
      data = mapping.data();
      call = mapping.call();
    };
    timings.record("map", size, seconds_of(map), copy);
  }
  const double touch = seconds_of([&] { marks.change_by_host(data); });
  // For a few pages it would only tell on which core the kernel ran.
  if (size == largest_map) timings.record("first_touch", size, touch, copy);
  if (memory.kind().has(trait::maps)) {
    const auto unmap = [&] {
      check(memory.raw().unmap(test.later(), data));
      test.finish();
    };
    timings.record("unmap", size, seconds_of(unmap), copy);
  }
  marks.expect_host_saw(call);
}

// Each size is an allocation of its own, since a driver may copy a whole allocation to map any part of it.
Measurement measure_hand_overs(Case& test, const std::vector<Memory*>& memories) {
  std::vector<PageMarks> all_marks;
  all_marks.reserve(memories.size());
  for (Memory* memory : memories) all_marks.emplace_back(test, *memory);
  const Memcpy yardstick(largest_map);
  Timings timings;
  const auto round = [&] {
    for (PageMarks& marks : all_marks) {
      const std::size_t size = marks.memory().size();
      const double copy = yardstick.seconds(size);
      timings.record("memcpy", size, copy);
      // A driver need not copy what the device has not changed.
      marks.change_by_kernel();
      // On a busy machine, whatever follows a long kernel waits for a core. The smallest size must show that wait too.
      if (size == smallest_map) all_marks.back().change_by_kernel();
      time_hand_over(test, marks, copy, timings);
    }
  };
  timings.take_rounds(round);

  Measurement measurement;
  if (test.kind().has(trait::maps)) {
    const auto finding = [&] { return judge_zero_copy({.figures = timings.figures()}); };
    timings.take_more_rounds(round, [&] {
      const ZeroCopy verdict = finding().verdict;
      return verdict == ZeroCopy::yes ||
             (verdict == ZeroCopy::no && timings.figures().front().samples >= rounds_for_a_copy);
    });
    measurement.zero_copy = finding().verdict;
    measurement.message = finding().reason;
  }
  for (PageMarks& marks : all_marks) {
    marks.change_by_kernel();
    marks.memory().expect_host_sees();
  }
  measurement.figures = timings.figures();
  return measurement;
}

MEASUREMENT(map, kinds_with(trait::maps) | kinds_with(trait::direct)) {
  hand_over(measure_hand_overs(*this,
                               {&allocate(smallest_map), &allocate(64_KiB), &allocate(1_MiB), &allocate(largest_map)}));
}

// A USE_HOST_PTR buffer whose address is a multiple of `alignment` and, below a page, of nothing larger.
Memory& buffer_aligned_to(Case& test, std::size_t alignment, std::size_t size) {
  HostBlock contents = test.pattern(size);
  const auto block = std::make_shared<HostBlock>(contents, Placement{page_size(), alignment % page_size()});
  cl::Buffer buffer =
      create_buffer({test.kind(), test.context(), test.queue(), contents}, CL_MEM_USE_HOST_PTR, block->data());
  keep_until_destroyed(buffer.get(), block);
  return test.adopt_buffer(buffer.give_up(), std::move(contents));
}

MEASUREMENT(alignment, kinds_named({"use_host_ptr"}), {"4", "16", "32", "64", "128", "256", "512", "1024", "4096"}) {
  const std::size_t alignment = std::stoul(input());
  Measurement measurement = measure_hand_overs(
      *this, {&buffer_aligned_to(*this, alignment, smallest_map), &buffer_aligned_to(*this, alignment, largest_map)});
  measurement.alignment = alignment;
  hand_over(measurement);
}

}  // namespace
}  // namespace svmcheck
