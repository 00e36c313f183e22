// Valid transfers that lie next to an error, and that a driver's checks may take for one.
#include "suites/host_ptr/buffers.hpp"
#include "suites/ordering/holding.hpp"
#include "suites/rectangle.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

const Rule rectangles_apart{"copy_rect.no_false_overlap", FaultClass::data, section::copying_rectangles, "1.2",
                            "Within one buffer, a rectangle is copied to another that lies before it, behind it, or in "
                            "the gaps of its rows or slices, however the origins split the offsets among x, y and z."};

// The first rectangle starts at byte 0 and the second at `distance`.
struct Apart {
  Triple region;
  std::size_t row_pitch;
  std::size_t slice_pitch;
  std::size_t distance;
  std::size_t axes;  // How many of the origin's three numbers are used to say so.
};

Parameters<Apart> rectangles_that_share_no_byte() {
  Parameters<Apart> all;
  for (Named<Apart> each : Parameters<Apart>{{"tight", {{8, 2, 2}, 0, 0, 32}},
                                             {"touching", {{6, 3, 2}, 10, 50, 76}},
                                             {"in_row_gaps", {{6, 3, 2}, 12, 48, 66}},
                                             {"in_slice_gaps", {{6, 2, 3}, 8, 40, 59}},
                                             {"tight_rows_in_slice_gaps", {{4, 2, 3}, 0, 64, 82}}}) {
    for (const char* axes : {"x", "xy", "xyz"}) {
      ++each.value.axes;
      all.push_back({each.name + "." + axes, each.value});
    }
  }
  return all;
}

// Rectangle copies in one buffer that come close to overlapping are accepted.
SCENARIO(transfer, rectangles_apart, rectangles_apart, over(any::plain_buffer).with(rectangles_that_share_no_byte())) {
  const auto [region, row_pitch, slice_pitch, distance, axes] = parameter();
  const Side first{{}, row_pitch, slice_pitch};
  Side second = first;
  std::size_t rest = distance;
  for (std::size_t axis = axes; axis-- > 0;) {
    const std::size_t step = axis == 0 ? 1 : first.offset_of(region, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0);
    second.origin.at(axis) = rest / step;
    rest %= step;
  }
  Memory& memory = allocate(512);

  for (const Rectangle& shape : {Rectangle{region, first, second}, Rectangle{region, second, first}}) {
    memory.write(later(), memory.whole());
    copy_rectangle(later(), memory, memory, shape);
    memory.expect_read_gives();
  }
}

const Rule siblings_apart{"copy_buffer.between_sub_buffers", FaultClass::data, section::copying, "1.2",
                          "A copy between two sub-buffers that lie side by side is no overlap, even at equal offsets."};

// Copies between neighbouring sub-buffers of one parent are accepted.
SCENARIO(
    transfer, siblings_apart, siblings_apart,
    over(any::plain_buffer | any::host_ptr_buffer).with(Parameters<bool>{{"linear", false}, {"rectangle", true}})) {
  const std::size_t size = std::max<std::size_t>(device().base_alignment, 256);
  Memory& parent = allocate(2 * size);
  const Alias low = sub_buffer_of(*this, parent, {0, size});
  const Alias high = sub_buffer_of(*this, parent, {size, size});
  for (const auto& [from, to] : {std::pair(&low, &high), std::pair(&high, &low)}) {
    from->part.write(later(), from->part.whole());
    if (parameter()) {
      copy_rectangle(later(), from->part, to->part, {{16, 4, 2}, {{}, 32, 128}, {{}, 32, 128}});
    } else {
      to->part.copy_from(later(), to->part.whole(), from->part, 0);
    }
    from->part_changed();
    to->part_changed();
    parent.expect_read_gives();
  }
}

using EmptyTransfer = cl::Outcome (*)(Allocation& memory, cl::On on, std::size_t offset, Byte* host);

const auto empty_transfers =
    over(any::plain_buffer | any::host_ptr_buffer | any::plain_sub_buffer)
        .with(Parameters<EmptyTransfer>{{"read",
                                         [](Allocation& memory, cl::On on, std::size_t at, Byte* host) {
                                           return memory.read(on, {at, 0}, host);
                                         }},
                                        {"write",
                                         [](Allocation& memory, cl::On on, std::size_t at, Byte* host) {
                                           return memory.write(on, {at, 0}, host);
                                         }},
                                        {"copy",
                                         [](Allocation& memory, cl::On on, std::size_t at, Byte* /*host*/) {
                                           return memory.copy_from(on, {at, 0}, memory, 2048);
                                         }},
                                        {"fill", [](Allocation& memory, cl::On on, std::size_t at, Byte* host) {
                                           return memory.fill(on, {at, 0}, host, 4);
                                         }}});

const Rule nothing_moved{
    "transfer.size_zero", FaultClass::data, section::transfers, "2.1",
    "A read, write, copy or fill of 0 bytes of a buffer succeeds, changes nothing, and has an event "
    "that completes after its wait list."};

// Transfers with a size of zero succeed and move nothing.
SCENARIO(transfer, size_zero, nothing_moved, empty_transfers) {
  need(device().version >= 210, "a size of 0 is an error before OpenCL 2.1");
  Memory& memory = allocate();
  const HostBlock& host = keep(pattern(usual_size, Placement{4}));
  const HostBlock before(host.part({0, host.size()}));
  for (const std::size_t offset : {std::size_t{0}, paged(4100)}) {
    for (const cl::On on : {now(), later()})
      memory.changed_by(check(parameter()(memory.raw(), on, offset, host.data())), {});
  }
  HoldCheck hold(*this);
  Latch& held = latch();
  cl_event* const done = event();

  const char* call = check(parameter()(memory.raw(), later().behind(held.event()).signalling(done), 128, host.data()));

  if (*done == nullptr)
    return report({FaultClass::ordering, call, std::string(call) + " succeeded, and returned no event."});
  hold.expect_held(held, {queue()}, *done, call);
  check(cl::api::clWaitForEvents(1, done));
  memory.expect_read_gives();
  expect_bytes(host, before, {call, "the host's memory held"});
}

}  // namespace
}  // namespace svmcheck
