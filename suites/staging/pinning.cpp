// Host memory that the driver has seen before, and may have kept pinned or copied.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "harness/memory/buffer_allocation.hpp"
#include "harness/os/pages.hpp"
#include "suites/boundaries.hpp"
#include "suites/callbacks.hpp"
#include "suites/staging/rules.hpp"
#include "suites/traffic.hpp"

namespace svmcheck {
namespace {

const Kinds pinning_kinds = device_side_kinds();
const Parameters<std::size_t> pinned_sizes{
    {"4kib", paged(4_KiB)}, {"past_128kib", 144_KiB}, {"1mib", 1_MiB, any::plain_buffer}};

void write_from(cl::On on, Memory& memory, std::size_t offset, std::span<const Byte> host) {
  const Range range{offset, host.size()};
  memory.given_by(check(memory.raw().write(on, range, host.data())), host, range.offset);
}

void expect_read_into(cl::On on, Memory& memory, std::size_t offset, std::span<Byte> host) {
  const Range range{offset, host.size()};
  poison(host, memory.expected().part(range));
  const char* call = check(memory.raw().read(on, range, host.data()));
  if (on.blocking == CL_FALSE) check(cl::api::clFinish(on.queue));
  memory.expect_equal(host, offset, std::string(call) + " gave");
}

struct HostTurn {
  const char* what;
  Range quarters;  // Of the case's size.
  bool one_byte = false;
  bool new_pages = false;
};

const std::vector<HostTurn> host_turns{{"for the first time", {0, 4}},
                                       {"again, with new contents", {0, 4}},
                                       {"again, with one byte changed", {0, 4}, true},
                                       {"again, after its pages were given back and mapped anew", {0, 4}, false, true},
                                       {"again, and further", {0, 6}},
                                       {"again, from inside it", {1, 4}},
                                       {"again, from before that", {0, 4}}};

// Transfers use the same host address again, with new bytes or new pages.
// Nothing else is transferred between the turns where a map can check them, since a driver may remember one range only.
SCENARIO(staging, same_host_address, host_memory_as_it_is, over(pinning_kinds).with(pinned_sizes)) {
  const std::size_t quarter = parameter() / 4;
  Memory& memory = allocate(6 * quarter + 64);
  const HostBlock& host = keep(pattern(6 * quarter, Placement{page_size()}));
  for (const bool blocking : {true, false}) {
    for (const bool writing : {true, false}) {
      if (parameter() == 1_MiB && blocking != writing) continue;
      const std::size_t start = blocking == writing ? 0 : page_size() + 5;
      for (const HostTurn& turn : host_turns) {
        history() = fmt::format("A {} {} used its host block {}.", blocking ? "blocking" : "non-blocking",
                                writing ? "write" : "read", turn.what);
        const std::span<Byte> part = host.part({turn.quarters.offset * quarter, turn.quarters.size * quarter})
                                         .subspan(std::min(start, quarter - 5));
        if (turn.new_pages) os::replace_pages(host.data(), host.size() / page_size() * page_size());
        if (!writing) {
          expect_read_into(blocking ? now() : later(), memory, 3 + random().below(2), part);
          continue;
        }
        alter(turn.one_byte ? part.subspan(2 * quarter + 77, 1) : part, random().next());
        write_from(blocking ? now() : later(), memory, 3, part);
        memory.expect_host_sees();
      }
    }
  }
}

// A host address is used again after each sort of wait.
// A driver may tidy up what it has staged in clFinish and in blocking calls, and in no other wait.
SCENARIO(staging, host_address_after_each_wait, host_memory_as_it_is, over(pinning_kinds)) {
  cl_command_queue other = make_queue();
  const std::array<std::pair<const char*, std::function<void(cl_event*)>>, 3> waits{
      {{"its event", [](cl_event* done) { check(cl::api::clWaitForEvents(1, done)); }},
       {"a marker behind it",
        [&](cl_event* /*done*/) {
          cl_event* const marker = event();
          check(cl::api::clEnqueueMarkerWithWaitList(queue(), 0, nullptr, marker));
          check(cl::api::clWaitForEvents(1, marker));
        }},
       {"another queue that waited for it", [&](cl_event* done) {
          check(cl::api::clFlush(queue()));
          check(cl::api::clEnqueueBarrierWithWaitList(other, 1, done, nullptr));
          check(cl::api::clFinish(other));
        }}}};
  for (const std::size_t size : {std::size_t{48}, 4_KiB, 72_KiB}) {
    Memory& memory = allocate(3 * size);
    const HostBlock& host = keep(pattern(size));
    for (const auto& [what, wait] : waits) {
      history() = fmt::format("Three writes and three reads used one host block; the host waited for {}.", what);
      for (std::size_t offset = 0; offset < memory.size(); offset += size) {
        cl_event* const done = event();
        alter(host, random().next());
        write_from(later().signalling(done), memory, offset, host);
        wait(done);
      }
      for (std::size_t offset = 0; offset < memory.size(); offset += size) {
        cl_event* const done = event();
        poison(host, memory.expected().part({offset, size}));
        const char* call = check(memory.raw().read(later().signalling(done), {offset, size}, host.data()));
        wait(done);
        memory.expect_equal(host, offset, std::string(call) + " gave");
      }
    }
  }
}

// Transfers use dozens of neighbouring host ranges in turn.
// More than a cache of pinned ranges has entries. Each shares its first and its last page with another.
SCENARIO(staging, many_host_addresses, host_memory_as_it_is, over(pinning_kinds)) {
  constexpr std::size_t count = 36, size = 64_KiB + 100;
  Memory& memory = allocate(count * size);
  const HostBlock& host = keep(pattern(count * size));
  for (const bool backward : {false, true}) {
    history() = fmt::format("{} neighbouring host ranges were each written from and read into, twice.", count);
    const auto place = [&](std::size_t i) { return (backward ? count - 1 - i : i) * size; };
    alter(host, random().next());
    for (std::size_t i = 0; i < count; ++i) write_from(later(), memory, place(i), host.part({place(i), size}));
    finish();
    for (std::size_t i = 0; i < count; ++i)
      expect_read_into(now(), memory, place((i + 1) % count), host.part({place(i), size}));
  }
}

// Writes on two queues take their data from overlapping host ranges.
// Their pages are pinned for all of them at once, and must stay so until the last has run.
SCENARIO(staging, overlapping_sources, host_memory_as_it_is, over(pinning_kinds)) {
  const HostBlock& host = keep(pattern(200_KiB, Placement{page_size()}));
  Memory& early = allocate(700_KiB);
  Memory& late = allocate(700_KiB);
  cl_command_queue slow = make_queue();
  history() = "Two queues wrote from host ranges that overlap in every way; one waited until the other was finished.";

  Latch& latch = hold(*this, slow);
  std::size_t offset = 0;
  for (const Range range : {Range{8_KiB, 70_KiB}, Range{8_KiB, 130_KiB}, Range{9000, 100}, Range{100, 66_KiB},
                            Range{100_KiB, 100_KiB}, Range{0, 200_KiB}, Range{8_KiB, 70_KiB}}) {
    write_from({slow}, late, offset, host.part(range));
    write_from(later(), early, offset, host.part(range));
    offset += range.size;
  }
  early.expect_read_gives();
  latch.open();
  late.expect_read_gives(slow);
}

const Rule source_after_wait_list{
    "staging.source_after_wait_list", FaultClass::ordering, section::memory_order, not_settled,
    "A write that waits for a read into its own source takes the bytes that the read has left there. The "
    "specification lets a driver use the source from the call on, so it may take them early."};

// A write takes its data from the host bytes that a pending read will fill.
SCENARIO(staging, relay_through_host, source_after_wait_list, over(pinning_kinds)) {
  Memory& other = allocate(64);
  for (const std::size_t size : {64_KiB + 1, std::size_t{40}, std::size_t{3000}, std::size_t{500}}) {
    // The write need not start where the read does.
    const Range relayed{size == 3000 ? std::size_t{1024} : 0, size};
    Memory& from = allocate(relayed.end());
    Memory& to = allocate(size);
    const HostBlock& host = keep(pattern(relayed.end()));
    history() = fmt::format("A read of {} bytes waited for a user event, and a write from them for the read.", size);
    cl_event* const arrived = event();

    Latch& latch = hold(*this, queue());
    check(from.raw().read(later().signalling(arrived), from.whole(), host.data()));
    // A driver may look for such a read among its latest commands only.
    for (int i = 0; i < 20 && size == 500; ++i) other.fill(later(), other.whole(), 4);
    const char* call =
        check(to.raw().write(size == 40 ? later().behind(arrived) : later(), to.whole(), host.part(relayed).data()));
    latch.open();

    to.given_by(call, from.expected().part(relayed));
    to.expect_read_gives();
  }
}

// In an out-of-order queue, later writes come and go while an earlier one is pending, and must leave it its bytes.
SCENARIO(staging, writes_overtake_a_write, any_size_and_shape, over(pinning_kinds)) {
  cl_command_queue unordered = make_queue(cl::Order::out_of_order);
  for (const std::size_t size : {std::size_t{64}, 4_KiB, 64_KiB + 1}) {
    Memory& slow = allocate(size);
    const std::array fast{&allocate(size), &allocate(size), &allocate(size)};
    history() = fmt::format("A write of {} bytes was pending during three more in its out-of-order queue.", size);
    slow.write({unordered}, slow.whole());
    for (Memory* each : fast) each->write({unordered, cl_bool{each == fast[0]}}, each->whole());
    check(cl::api::clFinish(unordered));

    slow.expect_read_gives();
    for (Memory* each : fast) each->expect_read_gives();
  }
}

// Large and small reads go to the same host bytes, and the later wins.
// A large read may be staged and a small one not; the later must win all the same.
SCENARIO(staging, reads_to_one_place, any_number_of_commands, over(pinning_kinds | any::host_ptr_buffer)) {
  const std::array memories{&allocate(140_KiB), &allocate(140_KiB)};
  const HostBlock& host = keep(pattern(140_KiB, Placement{page_size()}));
  const HostBlock due(host.part({0, host.size()}));
  const std::array ranges{paged({4_KiB, 40}), paged({4000, 3000}), Range{0, 132_KiB}};
  for (const Range first : ranges) {
    for (const Range second : ranges) {
      history() = fmt::format("Reads of {} and then {} bytes had destinations that overlap.", first.size, second.size);
      const auto read = [&](const Memory& memory, Range range) {
        const Range from{random().below(4_KiB), range.size};
        std::ranges::copy(memory.expected().part(from), due.part(range).data());
        return check(memory.raw().read(later(), from, host.part(range).data()));
      };
      read(*memories[0], first);
      const char* call = read(*memories[1], second);
      finish();
      expect_bytes(host, due, {call, "the host's block held"});
    }
  }
}

// One host block serves transfers and new buffers in turn.
// The block is a transfer's end, a buffer's first contents and a buffer's storage in turn.
SCENARIO(staging, same_host_ptr, host_memory_as_it_is,
         over(any::host_ptr_buffer | any::copied_buffer | kinds_with(trait::copied | trait::host_allocated))
             .with(Parameters<std::size_t>{
                 {"4kib", paged(4_KiB)}, {"128kib", 128_KiB}, {"1mib", 1_MiB, any::host_ptr_buffer}})) {
  const std::size_t quarter = parameter() / 4;
  const auto block = std::make_shared<HostBlock>(pattern(6 * quarter, Placement{page_size()}));
  keep(block);
  Memory& other = allocate(kind_named("buffer"), block->size());
  write_from(later(), other, 0, *block);
  finish();
  for (const HostTurn& turn : host_turns) {
    if (parameter() == 1_MiB && turn.quarters.end() != 4) continue;
    history() = fmt::format("The last buffer had died, and a new one was given its host block {}.", turn.what);
    const std::span<Byte> host = block->part({turn.quarters.offset * quarter, turn.quarters.size * quarter});
    if (turn.new_pages) os::replace_pages(block->data(), block->size() / page_size() * page_size());
    alter(turn.one_byte ? host.subspan(2 * quarter + 77, 1) : host, random().next());
    cl::Buffer buffer(check(cl::api::clCreateBuffer(context().get(), kind().flags, host.size(), host.data())));
    Callbacks& deaths = on_destruction(buffer.get());
    keep_until_destroyed(buffer.get(), block);
    cl::Queue& own = keep(context().make_queue());
    auto& traffic = keep(std::make_unique<Traffic>(
        *this, std::make_unique<BufferAllocation>(kind_named("buffer"), host.size(), std::move(buffer)),
        HostBlock(host)));
    traffic->run(Use::read, {own.get()});
    traffic->run(Use::write, {own.get()}, {0, 100});
    traffic->run(Use::host_read, {own.get()}, {0, 200});
    traffic->settle(own.get());
    traffic.reset();
    own.reset();
    if (kind().has(trait::host_ptr) && !deaths.come_to(1))
      return report({FaultClass::ordering, "clReleaseMemObject", "The destructor callback never ran."});
  }
  history() = "A host block that had been given to several buffers took a read.";
  expect_read_into(now(), other, 0, *block);
}

}  // namespace
}  // namespace svmcheck
