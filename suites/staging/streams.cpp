// Long runs of commands with no wait: the rings and pools that they pass through wrap, or run out.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <future>

#include "suites/boundaries.hpp"
#include "suites/staging/rules.hpp"
#include "suites/traffic.hpp"

namespace svmcheck {
namespace {

struct Stream {
  Use use;
  bool held;
};

// `count` commands of more than a quarter of `most` bytes, or of just that many.
struct Burst {
  std::size_t count;
  std::size_t most;
  bool even = false;
};

// Whatever size a driver's small path ends at, the commands below it add up to far more.
const std::vector<Burst> staged_bursts{{260, 4_KiB, true}, {200, 64},     {450, 256},   {450, 1_KiB},
                                       {520, 4_KiB},       {120, 16_KiB}, {50, 64_KiB}, {12, 256_KiB}};
// For the paths that are likely to share their code with a plain write or read.
const std::vector<Burst> short_bursts{{260, 4_KiB, true}, {100, 300}, {30, 64_KiB}};
// These pass through rings of descriptors, patterns or arguments, and not of data.
const std::vector<Burst> device_bursts{{520, 256}};

Parameters<Stream> streams() {
  Parameters<Stream> all;
  for (const Named<Use>& use : each_use(device_side_kinds())) {
    if (blocks(use.value) || use.value == Use::copy_out || use.value == Use::kernel_read) continue;
    Kinds without_usm = use.kinds;
    std::erase_if(without_usm, [](const Kind* kind) { return kind->has(trait::usm_calls); });
    all.push_back({use.name + ".free", {use.value, false}, use.kinds});
    all.push_back({use.name + ".held", {use.value, true}, without_usm});
  }
  return all;
}

// Hundreds or thousands of commands of one sort, with no wait.
// No two ranges overlap, so that no command can mend what another got wrong.
SCENARIO(staging, stream, any_number_of_commands, once().with(streams())) {
  const auto [use, held] = parameter();
  const bool staged = use != Use::copy_in && use != Use::fill && use != Use::kernel_write;
  const bool plain = (use == Use::write || use == Use::read) && !held;
  std::vector<Range> ranges;
  std::size_t end = 0;
  for (const Burst& burst : plain ? staged_bursts : staged ? short_bursts : device_bursts) {
    for (std::size_t i = 0; i < burst.count; ++i) {
      const std::size_t unit = std::size_t{1} << random().below(use == Use::fill ? 8 : 3);
      const std::size_t size = burst.even ? burst.most : burst.most - random().below(burst.most * 3 / 4);
      const std::size_t offset = end + random().below(2) * random().below(9);
      end = ranges.emplace_back(Range{(offset + unit - 1) / unit * unit, (size + unit - 1) / unit * unit}).end();
    }
  }
  Traffic& traffic = traffic_on(*this, kind(), splittable(end + 1));
  if (use == Use::copy_in) traffic.prepare(queue());
  history() = fmt::format("{} commands of {} bytes in all, with no wait{}.", ranges.size(), end,
                          held ? ", behind a user event" : "");

  Latch* const latch = held ? &hold(*this, queue()) : nullptr;
  for (const Range range : ranges) traffic.run(use, later(), range);
  if (held) latch->open();

  writes(use) ? traffic.expect_right(queue()) : traffic.settle(queue());
}

enum class Pace { free, held, flushed, blocking, profiled, threads, trailing };

// A long mix of commands of all sorts on the same memory.
// Commands of all sorts share those rings, and each builds on the bytes of the ones before it.
SCENARIO(staging, mixture, any_number_of_commands,
         over(all_kinds())
             .with(Parameters<Pace>{
                 {"free", Pace::free},
                 {"held", Pace::held, kinds_for_large_data(0)},
                 {"flushed", Pace::flushed, device_side_kinds()},
                 {"blocking", Pace::blocking, kinds_for_large_data(0) | any::pinned_buffer | any::shared_usm},
                 {"waits_trail_behind", Pace::trailing, device_side_kinds()},
                 {"profiled", Pace::profiled, device_side_kinds()},
                 {"threads_in_turn", Pace::threads, device_side_kinds()}})) {
  const Pace pace = parameter();
  const std::size_t count = repetitions(kind()) == many_times ? many_times : 100;
  Traffic& traffic = traffic_on(*this, kind()).prepare(queue(), count * 1_KiB);
  const bool may_block = pace == Pace::blocking || pace == Pace::profiled || pace == Pace::threads;
  const Uses uses = may_block ? uses_of(kind()) : commands_of(kind());
  cl_command_queue own = pace == Pace::profiled ? make_queue(cl::Order::in_order_profiled) : queue();
  history() = fmt::format("{} commands of all sorts on ranges that overlap.", count);
  std::vector<cl_event*> marks;
  const auto ten_commands = [&] {
    // A wait for an old command frees what that one held, and no more.
    if (pace == Pace::trailing)
      traffic.run(Use::write, later().signalling(marks.emplace_back(event())), traffic.some_range(200));
    if (marks.size() > 2) check(cl::api::clWaitForEvents(1, marks[marks.size() - 3]));
    for (int i = 0; i < 10; ++i) {
      const cl::On on{own, may_block && random().below(4) == 0};
      traffic.run(uses[random().below(uses.size())], pace == Pace::profiled ? on.signalling(event()) : on,
                  traffic.some_range(i % 2 == 0 ? 200 : 3000));
      if (pace == Pace::flushed && random().below(8) == 0) check(cl::api::clFlush(own));
    }
  };

  Latch* const latch = pace == Pace::held ? &hold(*this, own) : nullptr;
  // What a driver keeps for each thread is gone when that ends.
  for (std::size_t i = 0; i < count / 10; ++i)
    pace == Pace::threads&& i % 3 != 0 ? std::async(std::launch::async, ten_commands).get() : ten_commands();
  if (latch != nullptr) latch->open();

  traffic.expect_right(own);
}

// One queue moves megabytes while the commands of another wait.
// A ring may belong to the context, and one queue then overtakes what another still has in it.
SCENARIO(staging, two_streams, any_number_of_commands, over(device_side_kinds())) {
  cl_command_queue slow = make_queue();
  Traffic& waiting = traffic_on(*this, kind()).prepare(queue(), 64_KiB);
  Traffic& passing = traffic_on(*this, kind(), 32_KiB);
  history() = "One queue waited for a user event while another moved 4 MiB and was finished time and again.";

  Latch& latch = hold(*this, slow);
  for (const std::size_t most : {3000, 200, 40}) {
    for (const Use use : commands_of(kind())) waiting.run(use, {slow}, waiting.some_range(most));
  }
  check(cl::api::clFlush(slow));
  for (std::size_t i = 1; i <= 300; ++i) {
    for (const Use use : {i % 2 == 0 ? Use::write : Use::read, i % 4 == 0 ? Use::kernel_write : Use::fill})
      passing.run(use, later(), passing.some_range(use == Use::kernel_write ? 64 : i % 8 < 2 ? 4_KiB : 32_KiB));
    if (i % 60 == 0) passing.expect_right(queue());
  }
  latch.open();

  waiting.expect_right(slow);
}

constexpr std::array<cl_map_flags, 4> every_flags{CL_MAP_READ, CL_MAP_WRITE, CL_MAP_READ | CL_MAP_WRITE,
                                                  CL_MAP_WRITE_INVALIDATE_REGION};

// Many regions of one allocation are mapped at once.
// Each of these regions needs a record and perhaps a copy. They touch, at odd places.
SCENARIO(staging, many_maps, any_number_of_commands,
         over(any::buffer_storage | any::plain_sub_buffer | any::coarse_svm)
             .with(Parameters<cl_map_flags>{{"read", CL_MAP_READ},
                                            {"write", CL_MAP_WRITE},
                                            {"invalidate", CL_MAP_WRITE_INVALIDATE_REGION},
                                            {"mixed", 0}})) {
  const bool main_path = parameter() == 0 && repetitions(kind()) == many_times;
  std::vector<Range> ranges;
  std::size_t end = 0;
  while (ranges.size() < (main_path ? 270 : 40))
    end = ranges.emplace_back(Range{end, 1 + random().below(ranges.size() % 4 == 0 ? 32_KiB : 300)}).end();
  Memory& memory = allocate(end);
  history() =
      fmt::format("{} regions were mapped at once, and unmapped in another order; half of them twice.", ranges.size());

  for (int round = 0; round < 2; ++round) {
    memory.fill(later(), memory.whole(), 1);
    memory.write(later(), {0, end - 1});
    std::vector<std::pair<Mapping, cl_map_flags>> mappings;
    for (std::size_t i = 0; i < ranges.size(); i += 1 + round) {
      const cl_map_flags flags = parameter() != 0 ? parameter() : every_flags.at(random().below(every_flags.size()));
      mappings.emplace_back(memory.map(later(), flags, ranges[i]), flags);
    }
    finish();
    for (; !mappings.empty(); mappings.pop_back()) {
      std::swap(mappings.back(), mappings[random().below(mappings.size())]);
      auto& [mapping, flags] = mappings.back();
      if (flags != CL_MAP_WRITE_INVALIDATE_REGION) mapping.expect_current();
      if (flags != CL_MAP_READ) mapping.write();
      mapping.unmap(later());
    }
    memory.expect_read_gives();
  }
}

// A map follows another with other flags or nearly the same region.
// A driver may keep the copy, the flags or the extent of the last map, for the next one that looks like it.
SCENARIO(staging, map_after_map, any_number_of_commands, over(kinds_with(trait::maps, trait::unaligned))) {
  Traffic& traffic = traffic_on(*this, kind(), 4_KiB);
  const Range base{512, 1024};
  const auto visit = [&](cl_map_flags flags, Range range) {
    Mapping mapping = traffic.memory().map(now(), flags, range);
    if (flags != CL_MAP_WRITE_INVALIDATE_REGION) mapping.expect_current();
    if (flags != CL_MAP_READ)
      mapping.write(flags == CL_MAP_WRITE_INVALIDATE_REGION ? range : Range{range.end() - 9, 8});
    mapping.unmap(later());
  };
  for (const cl_map_flags first : every_flags) {
    for (const cl_map_flags second : every_flags) {
      for (const Range range : {base, Range{512, 3000}, Range{512, 100}, Range{640, 1024}}) {
        history() = fmt::format("A map with flags {} of 1024 bytes at 512, then one with flags {} of {} at {}.", first,
                                second, range.size, range.offset);
        visit(first, base);
        if (random().below(2) == 0) traffic.run(Use::kernel_write, later(), {500, 200});
        visit(second, range);
        traffic.run(Use::read, now());
      }
    }
  }
}

// One region is mapped hundreds of times at once.
// One region is mapped more often than 8 bits can count, and stays good until its last unmap.
SCENARIO(staging, same_region_mapped_often, any_number_of_commands, over(any::buffer_storage)) {
  Traffic& traffic = traffic_on(*this, kind(), 4_KiB);
  Traffic& other = traffic_on(*this, kind(), 4_KiB);
  for (const std::size_t count : {2, 260}) {
    history() =
        fmt::format("One region was mapped for reading {} times; other memory was mapped between the unmaps.", count);
    traffic.run(Use::kernel_write, later());
    std::vector<Mapping> mappings;
    while (mappings.size() < count) mappings.push_back(traffic.memory().map(later(), CL_MAP_READ, {128, 1000}));
    finish();
    for (; !mappings.empty(); mappings.pop_back()) {
      if (mappings.size() < 3 || mappings.size() > 252) other.run(Use::host_write, now(), {128, 1000});
      mappings.back().expect_current().unmap(later());
    }
  }
  traffic.run(Use::host_write, now());
  traffic.expect_right(queue());
}

const Rule every_unmap_counts{"staging.every_unmap_counts", FaultClass::query, section::unmapping, "1.2",
                              "When every map has been unmapped and the queue is finished, CL_MEM_MAP_COUNT is zero."};

// Maps and unmaps of one region wait in the queue together.
SCENARIO(staging, maps_in_flight, every_unmap_counts, over(any::plain_buffer)) {
  Memory& memory = allocate();
  history() = "One region was mapped and unmapped four times behind a user event.";
  Latch& latch = hold(*this, queue());
  for (int i = 0; i < 4; ++i) memory.map(later(), CL_MAP_READ, {128, 100}).unmap(later());
  latch.open();
  finish();
  expect_value(cl::query<cl_uint>(cl::api::clGetMemObjectInfo, memory.buffer(), CL_MEM_MAP_COUNT), 0, FaultClass::query,
               "clEnqueueUnmapMemObject", "CL_MEM_MAP_COUNT");
}

// Other memory is mapped while an unmap is pending.
// The copy behind an unmap that has not run yet is not free for the next map.
SCENARIO(staging, maps_overtake_unmaps, any_number_of_commands, over(kinds_with(trait::maps, trait::direct))) {
  cl_command_queue slow = make_queue();
  Memory& first = allocate();
  Traffic& second = traffic_on(*this, kind());
  for (const Range range : {first.whole(), Range{100, 700}}) {
    history() = "An unmap waited for a user event while other memory was mapped, written and read.";
    Mapping mapping = first.map(now(), CL_MAP_WRITE, range).write();
    Latch& latch = hold(*this, slow);
    mapping.unmap({slow});
    for (int round = 0; round < 3; ++round) {
      for (const Use use : {Use::host_write, Use::write, Use::host_read}) second.run(use, later(), range);
    }
    latch.open();
    first.expect_read_gives(slow);
    second.expect_right(queue());
  }
}

}  // namespace
}  // namespace svmcheck
