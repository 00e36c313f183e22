// The sizes at which a driver changes its path, or cuts a command into chunks.
#include <fmt/format.h>

#include <algorithm>

#include "suites/boundaries.hpp"
#include "suites/staging/rules.hpp"
#include "suites/traffic.hpp"

namespace svmcheck {
namespace {

// A write is read back with the bytes around it; a read finds bytes that no earlier one has seen.
void move_and_check(Case& test, Traffic& traffic, Use use, cl::On on, Range range) {
  const std::size_t start = range.offset - std::min<std::size_t>(range.offset, 300);
  const Range around{start, std::min(splittable(range.end() + 300 - start), traffic.memory().size() - start)};
  if (!writes(use)) traffic.run(Use::write, test.later(), {range.end() - 1, 1});
  traffic.run(use, on, range);
  if (writes(use)) traffic.run(Use::read, test.later(), around);
  if (range.size > 512) traffic.settle(test.queue());
}

// A kernel has no threshold, and a copy is the same from both its ends.
Parameters<Use> transfers_and_maps() {
  Parameters<Use> all = each_use(device_side_kinds(), [](Use use) {
    return use != Use::kernel_write && use != Use::kernel_read && use != Use::copy_out;
  });
  for (Named<Use>& use : all) {
    if (use.value == Use::copy_in) use.kinds = any::plain_buffer | any::coarse_svm;
    if (blocks(use.value)) use.kinds = use.kinds | any::host_ptr_buffer;
  }
  return all;
}

// Transfers and maps with sizes at and around each power of two.
SCENARIO(staging, thresholds, any_size_and_shape, once().with(transfers_and_maps())) {
  const Use use = parameter();
  constexpr std::size_t most = 256_KiB;
  Traffic& traffic = traffic_on(*this, kind(), most * 3 / 2 + paged(8_KiB));
  history() = "Each power of two up to 256 KiB as a size, with one byte less, one more and half as much again.";
  for (std::size_t power = 2; power <= most; power *= 2) {
    const std::size_t odd = 1 + 2 * random().below(2048);
    for (const Range range : {Range{paged(4096), power}, Range{odd, power}, Range{4 * odd % 4096, power - 1},
                              Range{0, power + 1}, Range{odd + 2, power * 3 / 2 + random().below(2) * 3}}) {
      traffic.align_host(range.offset % 4096 == 0 && random().below(4) > 0 ? page_size() : 1);
      move_and_check(*this, traffic, use, random().below(3) == 0 ? now() : later(), range);
    }
  }
  traffic.settle(queue());
}

// Transfers and maps of several megabytes, which a driver cuts into chunks.
// Whole chunks, whole chunks and a bit, and enough of them to come round to the first of two or four again.
SCENARIO(staging, chunks, any_size_and_shape, once().with(transfers_and_maps())) {
  const Use use = parameter();
  Traffic& traffic = traffic_on(*this, kind(), 4_MiB + 80_KiB);
  history() = "Sizes from 512 KiB to past 4 MiB, at odd offsets and even ones.";
  // A fill needs even ones to take a wide pattern.
  const std::size_t skew = use == Use::fill ? 128 : 1;
  for (const Range range : {Range{3 * skew, 512_KiB}, Range{4097 * skew, 2_MiB}, Range{0, 1_MiB + skew},
                            Range{61 * skew, 4_MiB + 64_KiB + 7 * skew}}) {
    traffic.align_host(range.offset == 0 ? page_size() : 1);
    move_and_check(*this, traffic, use, range.size == 2_MiB ? now() : later(), range);
  }
}

// Transfers of several chunks each follow one another with no wait.
// For chunks of 128, 256 and 512 KiB, one ends in an odd chunk and one in an even one, and the next needs that block.
SCENARIO(staging, chunks_in_flight, any_size_and_shape, once().with(each_use(device_side_kinds(), [](Use use) {
  return use == Use::write || use == Use::write_rectangle || use == Use::read || use == Use::read_rectangle;
}))) {
  std::vector<Range> ranges;
  for (const std::size_t size : {320_KiB + 1, 640_KiB + 3, 1100_KiB, 520_KiB + 5, 200_KiB, 260_KiB})
    ranges.push_back({ranges.empty() ? 0 : ranges.back().end() + size % 4, size});
  Traffic& traffic = traffic_on(*this, kind(), splittable(ranges.back().end()));
  history() = "Six transfers of 200 to 1,100 KiB were pending together.";

  for (const Range range : ranges) traffic.run(parameter(), later(), range);

  writes(parameter()) ? traffic.expect_right(queue()) : traffic.settle(queue());
}

// Many small changes, far apart, all reach the other side (dirty ranges).
// A driver may keep a short list of changed ranges, or a bit for each page or line, and copy only those.
SCENARIO(staging, scattered_changes, any_size_and_shape,
         once().with(each_use(any::plain_buffer | any::host_ptr_buffer | any::coarse_svm, writes))) {
  Traffic& traffic = traffic_on(*this, kind(), paged(272_KiB));
  traffic.expect_right(queue(), Use::kernel_read);
  for (const std::size_t count : {2, 5, 9, 17, 67, 66}) {
    const bool by_kernel = parameter() == Use::host_write || count == 17 || count == 66;
    const Use observer = by_kernel ? Use::kernel_read : Use::host_read;
    history() = fmt::format("{} small changes, far apart and across page ends, between two looks at the whole.", count);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t page = 1 + (count + i * 29) % 67;
      traffic.run(parameter(), later(), {paged(page * 4_KiB) - random().below(40), 1 + random().below(80)});
    }
    traffic.expect_right(queue(), observer);
  }
}

}  // namespace
}  // namespace svmcheck
