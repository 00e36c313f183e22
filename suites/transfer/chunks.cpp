// Ranges that a driver splits into whole chunks with nothing left over or with odd ends, and offsets past 20 bits.
#include "suites/boundaries.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

const Rule round_and_far{"transfer.round_sizes_and_far_offsets", FaultClass::data, section::transfers, "1.2",
                         "Writes, reads, copies, fills and maps are right when their size is a large power of two, "
                         "and when their offset is large or odd."};

// Every transfer, on round sizes and at far offsets.
// A read of the whole after each step, since the next one covers the same range.
SCENARIO(transfer, every_command, round_and_far,
         over(kinds_for_large_data(0))
             .with(Parameters<Range>{{"size_64kib", {0, 64_KiB}},
                                     {"size_256kib", {paged(4096), 256_KiB}},
                                     {"size_1mib", {0, 1_MiB}, any::plain_buffer | any::coarse_svm},
                                     {"odd_past_1mib", {paged(4099), 1_MiB + paged(4094)}},
                                     {"offset_past_1mib", {1_MiB + 128, 384}, any::plain_buffer | any::coarse_svm}})) {
  const Range range = parameter();
  Memory& memory = allocate(range.end() + 128);
  Memory& other = allocate(range.size);

  memory.write(later(), range);
  memory.start_read(now(), range).expect_right();
  memory.expect_read_gives();
  memory.copy_from(later(), range, other, 0);
  memory.expect_read_gives();
  memory.fill(later(), range, range.offset % 2 != 0 ? 1 : std::min<std::size_t>(128, device().largest_type));
  other.copy_from(later(), other.whole(), memory, range.offset);
  other.expect_read_gives();
  if (kind().has(trait::maps))
    memory.map(now(), CL_MAP_READ | CL_MAP_WRITE, range).expect_current().write().unmap(later());
  memory.expect_read_gives();
  memory.scramble(later(), range);
  memory.expect_kernel_sees();
}

}  // namespace
}  // namespace svmcheck
