// The bandwidth of transfers each way, from malloc memory and from the mapped ALLOC_HOST_PTR memory that drivers pin.
#include "harness/measure/page_marks.hpp"
#include "harness/measure/timings.hpp"
#include "harness/measure/topic.hpp"

namespace svmcheck {
namespace {

constexpr std::size_t transfer_size = 8_MiB;

MEASUREMENT(transfer, all_kinds()) {
  Memory& memory = allocate(transfer_size);
  const Range whole = memory.whole();
  PageMarks marks(*this, memory);
  const std::span<Byte> pageable = keep(std::vector<Byte>(transfer_size));
  Mapping pinned = allocate(kind_named("alloc_host_ptr"), transfer_size).map(now(), CL_MAP_READ | CL_MAP_WRITE, whole);
  const Memcpy yardstick(transfer_size);

  Timings timings;
  const auto there_and_back = [&](const char* write, const char* read, std::span<Byte> host, double copy) {
    const std::span<Byte> expected = memory.changed_by("a transfer", whole);
    alter(expected, random().next());
    std::ranges::copy(expected, host.begin());
    // A blocking write may return as soon as the driver has its own copy.
    const auto send = [&] {
      check(memory.raw().write(now(), whole, host.data()));
      finish();
    };
    timings.record(write, transfer_size, seconds_of(send), copy);
    // The read must come from the device, and not from a copy that the driver has kept.
    marks.change_by_kernel();
    std::ranges::fill(host, 0);
    const char* call = "";
    timings.record(read, transfer_size, seconds_of([&] { call = check(memory.raw().read(now(), whole, host.data())); }),
                   copy);
    expect_bytes(host, expected, {call, "the host received"});
  };
  timings.take_rounds([&] {
    const double copy = yardstick.seconds(transfer_size);
    there_and_back("write_pageable", "read_pageable", pageable, copy);
    there_and_back("write_pinned", "read_pinned", {pinned.data(), transfer_size}, copy);
  });
  pinned.unmap(later());
  hand_over({.figures = timings.figures()});
}

}  // namespace
}  // namespace svmcheck
