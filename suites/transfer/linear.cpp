// Reads, writes, copies and fills, through the calls of each kind.
#include <algorithm>

#include "suites/boundaries.hpp"
#include "suites/commands.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

Rule data_rule(std::string_view key, const char* text) {
  return enqueue_call(key).rule("data", FaultClass::data, text);
}

constexpr const char* repeats_pattern = "repeats a pattern of 1 to 128 bytes over exactly the range.";
const Rule buffer_write = data_rule("write_buffer", "puts the host's bytes at the offset, and changes no others.");
const Rule buffer_read =
    data_rule("read_buffer", "delivers the latest bytes from the offset, and writes nowhere else on the host.");
const Rule buffer_copy =
    data_rule("copy_buffer", "moves the range between the two offsets, and changes nothing else in either buffer.");
const Rule buffer_fill = data_rule("fill_buffer", repeats_pattern);
const Rule svm_copy = data_rule("svm_memcpy", "moves exactly the given bytes, whether each end is SVM or host memory.");
const Rule svm_fill = data_rule("svm_fill", repeats_pattern);
const Rule usm_copy = data_rule("usm_memcpy", "moves exactly the given bytes, whether each end is USM or host memory.");
const Rule usm_fill = data_rule("usm_fill", repeats_pattern);

const auto copies = over(all_kinds()).citing(trait::svm_calls, svm_copy).citing(trait::usm_calls, usm_copy);
const auto fills = over(kinds_with(trait::fills)).citing(trait::svm_calls, svm_fill).citing(trait::usm_calls, usm_fill);

// By a kernel and by the host, and in the one way that the host has besides the transfer under test.
void expect_on_both_sides(Memory& memory) {
  memory.expect_kernel_sees();
  memory.expect_host_sees();
}

// A write (upload, host to device) changes its range and no other byte.
SCENARIO(transfer, write, buffer_write, copies.with(parts())) {
  Memory& memory = allocate(parameter().whole);
  memory.scramble(later(), memory.whole());

  memory.write(later(), parameter().range);

  expect_on_both_sides(memory);
}

// A read (download, device to host) gives the latest bytes of its range.
SCENARIO(transfer, read, buffer_read, copies.with(parts())) {
  Memory& memory = allocate(parameter().whole);
  memory.scramble(later(), memory.whole());

  const Arrival& arrival = memory.start_read(later(), parameter().range);
  finish();

  arrival.expect_right();
}

// A copy (memcpy, device to device) between two allocations.
SCENARIO(transfer, copy, buffer_copy, copies.with(parts())) {
  const auto [whole, range] = parameter();
  const std::size_t source_offset = range.offset == 0 ? 0 : range.offset / 2 + 5;
  Memory& source = allocate(source_offset + range.size);
  Memory& destination = allocate(whole);
  source.scramble(later(), source.whole());

  destination.copy_from(later(), range, source, source_offset);

  expect_on_both_sides(destination);
  source.expect_kernel_sees();
}

// Reads and writes with unaligned host addresses and odd lengths.
// Blocking and not, from each remainder of an address and of a length that a vector loop could mishandle.
SCENARIO(transfer, host_alignment, buffer_read,
         over(any::transfer_path | any::pinned_buffer)
             .citing(trait::svm_calls, svm_copy)
             .citing(trait::usm_calls, usm_copy)
             .with(numbered({1, 2, 4, 8, 16, 32, 64, 128, 0}, "page"))) {
  Memory& memory = allocate();
  const Placement placement{page_size(), parameter()};
  for (const std::size_t size : std::initializer_list<std::size_t>{1, 2, 3, 4, 7, 8, 15, 17, 33, 63, 64, 65, 100, 255,
                                                                   paged(4096), paged(4099)}) {
    const Range range{size % 2 == 0 ? 256 : random().below(200), size};
    memory.write(size % 3 == 0 ? now() : later(), range, placement);
    memory.start_read(now(), range, placement).expect_right();
  }
  expect_on_both_sides(memory);
}

// A copy between two ranges of one allocation.
SCENARIO(transfer, copy_within, buffer_copy, copies.with(Parameters<bool>{{"forward", true}, {"backward", false}})) {
  Memory& memory = allocate();
  memory.scramble(later(), memory.whole());

  // The ranges touch, and do not overlap.
  const std::size_t size = paged(3000), low = 3, high = low + size;
  memory.copy_from(later(), {parameter() ? high : low, size}, memory, parameter() ? low : high);

  expect_on_both_sides(memory);
}

// A copy from one memory kind to another.
SCENARIO(transfer, copy_between_kinds, buffer_copy,
         copies.with(pairs_of(any::buffer_storage | any::plain_sub_buffer | any::buffer_over_svm, "from_"))
             .with(pairs_of(any::svm, "from_"))
             .with(pairs_of(kinds_with(trait::usm_calls), "from_"))) {
  Memory& source = allocate(*parameter());
  Memory& destination = allocate();
  source.scramble(later(), source.whole());
  destination.scramble(later(), destination.whole());

  destination.copy_from(later(), paged({129, 5001}), source, 3000);

  expect_on_both_sides(destination);
}

struct FillShape {
  std::size_t whole;
  Range range;
  std::size_t pattern_size;
};

Parameters<FillShape> fill_shapes() {
  Parameters<FillShape> shapes;
  // An odd count at an odd place: no multiple of any wider store.
  for (std::size_t size = 1; size <= 128; size *= 2)
    shapes.push_back({"pattern_" + std::to_string(size), {Case::usual_size, paged({3 * size, 37 * size}), size}});
  shapes.push_back({"one_byte", {1, {0, 1}, 1}});
  shapes.push_back({"whole", {Case::usual_size, {0, Case::usual_size}, 8}});
  shapes.push_back({"past_64kib", {68_KiB, {6, 64_KiB + 2}, 2}});
  shapes.push_back({"offset_past_64kib", {68_KiB, {64_KiB + 32, 96}, 32}});
  shapes.push_back({"past_1mib", {1_MiB + 256, {48, 1_MiB + 16}, 16}});
  shapes.push_back({"past_32mib", {32_MiB + 256, {4, 32_MiB + 4}, 4}, kinds_for_large_data(trait::fills)});
  return shapes;
}

// A fill (memset) with each size of pattern.
SCENARIO(transfer, fill, buffer_fill, fills.with(fill_shapes())) {
  const auto [whole, range, pattern_size] = parameter();
  need(pattern_size <= device().largest_type, "the pattern is larger than the device's largest type");
  Memory& memory = allocate(whole);
  memory.scramble(later(), memory.whole());

  memory.fill(later(), range, pattern_size);

  expect_on_both_sides(memory);
}

// Fills with zeros, with equal bytes, and with patterns that are nearly so.
// Drivers turn patterns of zeros and of equal bytes into a memset, and may take a near miss for one.
SCENARIO(transfer, fill_plain_patterns, buffer_fill, fills) {
  Memory& memory = allocate();
  std::size_t offset = 0;
  for (const std::size_t size : {16, 8, 4, 2, 1}) {
    for (const auto [most, last] : {std::array<Byte, 2>{0, 0}, {0, 1}, {0xff, 0xff}, {0x80, 0x7f}}) {
      const HostBlock& bytes = keep(HostBlock(size));
      std::fill(bytes.begin(), bytes.end(), most);
      bytes[size - 1] = last;
      const Range range{offset, 5 * size};
      repeat_pattern(memory.changed_by(check(memory.raw().fill(later(), range, bytes.data(), size)), range), bytes);
      offset = range.end() + size;
    }
  }
  expect_on_both_sides(memory);
}

const Rule blocking_source_reuse{"transfer.blocking_source_is_free", FaultClass::ordering, section::transfers, "1.0",
                                 "Once a blocking write or copy from the host has returned, its source may be reused."};

// The source of a blocking write can be reused when the call returns.
SCENARIO(transfer, blocking_source_is_free, blocking_source_reuse,
         over(any::transfer_path).with(Parameters<std::size_t>{{"small", 100}, {"past_1mib", 1_MiB + 1}})) {
  Memory& memory = allocate(parameter());
  memory.scramble(later(), memory.whole());
  Latch& held = latch();
  check(cl::api::clEnqueueMarkerWithWaitList(queue(), 1, held.event(), nullptr));
  held.open_within(std::chrono::milliseconds(2));

  alter(memory.write(now(), memory.whole()), 1);

  held.open();
  expect_on_both_sides(memory);
}

const Rule repeated_transfers{"transfer.repeated", FaultClass::data, section::transfers, "1.0",
                              "Hundreds of transfers in one queue each take effect in turn, with their own arguments."};

// Many small writes, fills, copies and reads in a row.
SCENARIO(transfer, repeated, repeated_transfers, over(all_kinds())) {
  Memory& memory = allocate(1024);
  Memory& other = allocate(1024);
  std::vector<const Arrival*> arrivals;
  for (int round = 0; round < repetitions(kind()); ++round) {
    const auto some = [&](std::size_t unit) {
      return Range{unit * random().below(512 / unit), unit * (1 + random().below(128 / unit))};
    };
    const Range written = some(1);
    other.write(later(), written);
    if (kind().has(trait::fills)) memory.fill(later(), some(4), 1 << round % 3);
    memory.copy_from(later(), {random().below(512), written.size}, other, written.offset);
    arrivals.push_back(&memory.start_read(later(), {0, 640}));
  }
  finish();
  for (const Arrival* arrival : arrivals) arrival->expect_right();
  expect_on_both_sides(other);
}

// The same host block is written and read again and again, with new bytes.
// The same host address and the same range each time: a cached staging copy would go stale.
SCENARIO(transfer, same_host_block_again, repeated_transfers,
         over(any::plain_buffer | any::host_ptr_buffer | any::coarse_svm | any::device_usm)) {
  Memory& memory = allocate();
  const HostBlock& block = keep(HostBlock(memory.size(), Placement{page_size()}));
  for (int round = 0; round < 5; ++round) {
    fill_pattern(block, random().next());
    memory.given_by(check(memory.raw().write(now(), memory.whole(), block.data())), block);
    memory.scramble(later(), memory.whole());
    check(memory.raw().read(now(), memory.whole(), block.data()));
    memory.expect_equal(block, 0, "a read gave");
  }
}

}  // namespace
}  // namespace svmcheck
