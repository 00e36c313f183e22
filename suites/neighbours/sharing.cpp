// Memories that lie in one page or one cache line, and belong to different owners for a while.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "suites/host_ptr/buffers.hpp"
#include "suites/rectangle.hpp"
#include "suites/sections.hpp"
#include "suites/traffic.hpp"

namespace svmcheck {
namespace {

const Rule neighbours_are_apart{
    "neighbours.are_apart", FaultClass::data, section::mapped_regions, "1.2",
    "No command, map or release on some bytes undoes or hides a change of others, however close together they lie."};

using Row = std::vector<std::unique_ptr<Traffic>*>;

// Called with each memory of a row, before the next is made.
using Welcome = std::function<void(Traffic&)>;

void add(Row& row, std::unique_ptr<Traffic>& traffic, const Welcome& welcome) {
  row.push_back(&traffic);
  if (welcome) welcome(*traffic);
}

const std::array<std::size_t, 10> neighbour_sizes{20, 36, 8, 100, paged(4200), 4, 64, 384, 12, 640};

// Wherever the driver puts them.
Row small_allocations(Case& test, const Welcome& welcome) {
  Row row;
  for (const std::size_t size : neighbour_sizes)
    add(row, brief_traffic(test, test.kind(), size, test.queue()), welcome);
  return row;
}

Row buffers_over_one_block(Case& test, const Welcome& welcome) {
  const auto block = std::make_shared<HostBlock>(test.pattern(paged(8_KiB), Placement{page_size()}));
  Row row;
  std::size_t offset = 0;
  for (const std::size_t size : neighbour_sizes) {
    const std::span<Byte> host = block->part({std::exchange(offset, offset + size), size});
    cl_mem buffer = check(cl::api::clCreateBuffer(test.context().get(), CL_MEM_USE_HOST_PTR, size, host.data()));
    std::unique_ptr<Traffic>& traffic = traffic_over(test, buffer, host);
    keep_until_destroyed(buffer, block);
    add(row, traffic, welcome);
  }
  return row;
}

Row sub_buffers_of_one_parent(Case& test, const Welcome& welcome) {
  const std::size_t unit = test.device().base_alignment;
  const Memory& parent = test.allocate(unit * neighbour_sizes.size());
  Row row;
  for (std::size_t offset = 0; offset < parent.size(); offset += unit) {
    const Range range{offset, unit - row.size() % 3};
    add(row, traffic_over(test, check(make_sub_buffer(parent.buffer(), range)), parent.expected().part(range)),
        welcome);
  }
  return row;
}

// The host's hold on a memory: a mapping, or the pointer itself.
class InHostsHands {
 public:
  InHostsHands(Case& test, Memory& memory, cl_map_flags flags) : test_(test), memory_(memory) {
    if (!memory.kind().has(trait::direct)) mapping_ = memory.map(test.now(), flags, memory.whole());
  }

  void write(Range range) {
    if (mapping_) return void(mapping_->write(range));
    const std::span<Byte> expected = memory_.changed_by("a store by the host", range);
    alter(expected, test_.random().next());
    std::ranges::copy(expected, memory_.address(range.offset));
  }
  void let_go() {
    if (mapping_) mapping_->unmap(test_.later());
  }

 private:
  Case& test_;
  Memory& memory_;
  std::optional<Mapping> mapping_;
};

// The host has every second memory, and writes to it before the device's commands on the rest run and after.
void take_turns(Case& test, const Row& row, Use use, std::size_t parity) {
  history() =
      fmt::format("The host had every second of {} neighbours, while a {} changed the rest.", row.size(), name_of(use));
  auto& hands = test.keep(std::vector<std::pair<InHostsHands, std::size_t>>());
  for (std::size_t i = 0; i < row.size(); ++i) {
    Memory& memory = (*row[i])->memory();
    if (i % 2 != parity && use == Use::copy_in) (*row[i])->prepare(test.queue());
    if (i % 2 == parity) hands.emplace_back(InHostsHands(test, memory, CL_MAP_READ | CL_MAP_WRITE), memory.size());
  }
  Latch* const latch = blocks(use) ? nullptr : &hold(test, test.queue());
  if (latch == nullptr) {
    for (auto& [hand, size] : hands) hand.write({0, size});
  }
  for (std::size_t i = 1 - parity; i < row.size(); i += 2) (*row[i])->run(use, test.later());
  if (latch != nullptr) {
    for (auto& [hand, size] : hands) hand.write({0, size});
    latch->open();
  }
  // A map of the others brings their bytes to the host, and must bring no more.
  for (std::size_t i = 1 - parity; i < row.size(); i += 2) (*row[i])->expect_right(test.queue(), Use::host_read);
  for (std::size_t i = 1 - parity; i < row.size(); i += 2) (*row[i])->run(use, test.later());
  test.finish();
  for (auto& [hand, size] : hands) {
    hand.write({0, 1});
    hand.let_go();
  }
  for (std::unique_ptr<Traffic>* each : row) (*each)->expect_right(test.queue());
}

Parameters<Row (*)(Case&, const Welcome&)> rows() {
  const Kinds parents = any::buffer_storage;
  return {{"allocations", small_allocations,
           kinds_with(trait::allocated | trait::direct) | any::plain_buffer | any::pinned_buffer | any::coarse_svm},
          {"one_host_block", buffers_over_one_block, any::host_ptr_buffer},
          {"sub_buffers", sub_buffers_of_one_parent, parents}};
}

// The host works on some small allocations while commands change their neighbours.
SCENARIO(neighbours, host_beside_device, neighbours_are_apart, once().with(rows())) {
  const Row row = parameter()(*this, nullptr);
  std::size_t turn = 0;
  for (const Use use : {Use::kernel_write, Use::kernel_write, Use::write, Use::fill, Use::copy_in, Use::host_write})
    take_turns(*this, row, use, turn++ % 2);
}

// New small allocations are made beside ones that kernels have used.
// What the driver knows of a page from its earlier tenants is not true of a new one.
SCENARIO(neighbours, newcomers, neighbours_are_apart, once().with(rows())) {
  history() = "Kernels read and changed each of the neighbours before the next was made.";
  const Row row = parameter()(*this, [&](Traffic& newcomer) {
    newcomer.expect_right(queue(), Use::kernel_read);
    newcomer.run(Use::kernel_write, later());
    finish();
  });
  for (std::unique_ptr<Traffic>* each : row) (*each)->expect_right(queue());
}

// Small allocations keep their contents when their neighbours move or are freed.
// What pins, protects or moves a page does so for all who live in it.
SCENARIO(neighbours, beside_the_departed, neighbours_are_apart, once().with(rows())) {
  const Row row = parameter()(*this, nullptr);
  const auto change = [&](std::size_t step, const char* what) {
    history() = fmt::format("Kernels had changed {} neighbours, and every second was then {}.", row.size(), what);
    for (std::size_t i = 0; i < row.size(); i += step) (*row[i])->run(Use::kernel_write, later());
  };
  const auto expect_rest_right = [&] {
    for (std::size_t i = 0; i < row.size(); i += 2)
      (*row[i])->expect_right(queue(), i % 4 ? Use::read : Use::host_read);
  };
  if (kind().has(trait::migrates) && !kind().has(trait::usm_calls) && device().version >= 210) {
    for (const cl_mem_migration_flags flags : {CL_MIGRATE_MEM_OBJECT_HOST, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED}) {
      change(1, "migrated");
      for (std::size_t i = 1; i < row.size(); i += 2) (*row[i])->memory().migrate(later(), flags);
      expect_rest_right();
    }
  }
  change(2, "freed");
  finish();
  for (std::size_t i = 1; i < row.size(); i += 2) row[i]->reset();
  expect_rest_right();
  change(2, "gone");
  expect_rest_right();
}

// An allocation's access flags do not affect its neighbours.
// Rights, and what follows from them, belong to a memory and not to its page or its pool.
SCENARIO(neighbours, of_other_rights, neighbours_are_apart,
         over(any::buffer_storage | any::copied_buffer | any::allocated_svm)) {
  Launch& carry = kernel("bytes.cl", "carry");
  for (const cl_mem_flags flags :
       {CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY, CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_NO_ACCESS}) {
    if (flags > CL_MEM_READ_ONLY && !kind().has(trait::buffer_calls)) continue;
    Traffic& before = traffic_on(*this, kind(), 200);
    Memory& restricted = brief_traffic(*this, kind(), 200, queue(), flags)->memory();
    Traffic& behind = traffic_on(*this, kind(), 200);
    for (const Use use : {Use::kernel_write, Use::fill, Use::host_write}) {
      history() = fmt::format("A kernel used memory with flags {:#x}, and a {} its neighbours.", flags, name_of(use));
      Memory& from = flags == CL_MEM_WRITE_ONLY ? before.memory() : restricted;
      Memory& to = flags == CL_MEM_WRITE_ONLY ? restricted : before.memory();
      to.given_by(carry.with(from, to, 0U, 0U, 64U).run(later(), 1), from.expected().part({0, 64}));
      for (Traffic* neighbour : {&behind, &before}) neighbour->run(use, later(), {32, 100});
      for (Traffic* neighbour : {&behind, &before}) neighbour->expect_right(queue(), Use::host_read);
    }
    if (flags == CL_MEM_WRITE_ONLY) restricted.expect_read_gives();
  }
}

// A pending read leaves the host bytes around its destination alone.
// The program goes on using the bytes on both sides of a read's destination. So does another read, which runs first.
SCENARIO(neighbours, beside_a_destination, neighbours_are_apart,
         over(any::plain_buffer | any::host_ptr_buffer | any::coarse_svm | any::device_usm)) {
  Memory& memory = allocate(140_KiB);
  cl_command_queue slow = make_queue();
  for (const std::size_t size : std::initializer_list<std::size_t>{3, 61, 1000, paged(9001), 133001}) {
    history() = fmt::format("A read of {} bytes was held, while the bytes beside its destination were changed.", size);
    const HostBlock& host = keep(pattern(size + paged(8_KiB), Placement{page_size()}));
    const HostBlock due(host.size());
    const Range middle{paged(4_KiB + 13), size};
    const Range behind{middle.end(), 21};

    Latch& latch = hold(*this, slow);
    const char* call = check(memory.raw().read({slow}, {1, size}, host.part(middle).data()));
    check(cl::api::clFlush(slow));
    for (const Range side : {Range{0, middle.offset}, Range{behind.end(), host.size() - behind.end()}}) {
      fill_pattern(due.part(side), random().next());
      std::ranges::copy(due.part(side), host.part(side).data());
    }
    check(memory.raw().read(now(), {77, behind.size}, host.part(behind).data()));
    latch.open();
    check(cl::api::clFinish(slow));

    std::ranges::copy(memory.expected().part({1, size}), due.part(middle).data());
    std::ranges::copy(memory.expected().part({77, behind.size}), due.part(behind).data());
    expect_bytes(host, due, {call, "the host's block held"});
  }
}

// The host ends of two transfers share a page.
// A page that is pinned for one transfer, perhaps for one direction only, holds the host's end of the next as well.
SCENARIO(neighbours, host_ends_in_one_page, neighbours_are_apart, over(device_side_kinds())) {
  constexpr std::size_t large = 66_KiB + 24, small = 200;
  const std::array memories{&allocate(large), &allocate(large)};
  const HostBlock &host = keep(HostBlock(2 * large, Placement{page_size()})), &due = keep(pattern(host.size()));
  for (unsigned choice = 0; choice < 32; ++choice) {
    const auto chosen = [&](unsigned bit) { return (choice >> bit & 1) != 0; };
    history() = fmt::format("A {} and a {} were pending together, and their host ends touched.",
                            chosen(0) ? "read" : "write", chosen(1) ? "read" : "write");
    alter(due, random().next());
    std::ranges::copy(due, host.begin());
    const char* call = nullptr;
    Latch& latch = hold(*this, queue());
    for (const unsigned turn : {0, 1}) {
      Memory& memory = *memories.at(turn);
      const std::size_t size = chosen(2 + turn) ? large : small;
      const Range place{chosen(4) == (turn == 0) ? large : large - size, size};
      if (chosen(turn)) {
        std::ranges::copy(memory.expected().part({0, size}), due.part(place).begin());
        poison(host.part(place), due.part(place));
        call = check(memory.raw().read(later(), {0, size}, host.part(place).data()));
      } else {
        call = check(memory.raw().write(later(), {0, size}, host.part(place).data()));
        memory.given_by(call, due.part(place));
      }
    }
    latch.open();
    finish();
    expect_bytes(host, due, {call, "the host's block held"});
  }
  for (Memory* memory : memories) memory->expect_read_gives();
}

// A CL_MEM_USE_HOST_PTR buffer leaves the program's bytes around it alone.
// The program's own bytes around a buffer's host_ptr, whose ends lie inside their lines.
SCENARIO(neighbours, beside_a_host_ptr, neighbours_are_apart, over(any::host_ptr_buffer)) {
  for (const Range range : {Range{4, 24}, paged({64, 4000}), Range{paged(4000), 70000}, paged({4_KiB, 4_KiB + 4})}) {
    const auto block = std::make_shared<HostBlock>(pattern(range.end() + paged(4_KiB), Placement{page_size()}));
    const HostBlock own(block->part({0, block->size()}));
    const std::array sides{Range{0, range.offset}, Range{range.end(), paged(4_KiB)}};
    Traffic& traffic = keep_new<Traffic>(*this, buffer_over(*this, {block, block->part(range).data()}, range.size));
    for (const Use use : {Use::kernel_write, Use::host_read, Use::host_write, Use::fill, Use::host_write}) {
      history() = fmt::format("The program changed its own bytes beside a host_ptr of {} bytes, and a {} followed.",
                              range.size, name_of(use));
      for (const Range side : sides) {
        alter(own.part(side), random().next());
        std::ranges::copy(own.part(side), block->part(side).data());
      }
      traffic.run(use, later());
      traffic.expect_right(queue(), Use::host_read);
      for (const Range side : sides)
        expect_bytes(block->part(side), own.part(side), {"a map or a command", "its own bytes held", side.offset});
    }
  }
}

// The two queues use one memory, so the case's own must have finished before the latch opens.
void finish_unhindered(Case& test, Latch& held, cl_command_queue slow) {
  test.finish();
  const bool raced = held.opened();
  held.open();
  check(cl::api::clFinish(slow));
  give_up_if_raced(raced);
}

// Two queues and the host write different bytes of one cache line (false sharing).
// Commands on two queues, and the host where it may, change bytes of one line; the one enqueued first runs last.
SCENARIO(neighbours, within_a_line, neighbours_are_apart,
         over(any::plain_buffer | any::host_ptr_buffer | any::allocated_svm | any::system_svm | any::device_usm)) {
  cl_command_queue slow = make_queue();
  Traffic& traffic = traffic_on(*this, kind(), paged(8_KiB)).prepare(queue());
  const Uses uses = uses_of(kind(), [](Use each) { return writes(each) && !blocks(each); });
  Uses besides = uses;
  if (kind().has(trait::direct)) besides.push_back(Use::host_write);
  for (const Use use : uses) {
    for (const Use beside : besides) {
      for (const Range range : {Range{65, 2}, paged({1027, 4103})}) {
        if (range.size > 2 && beside != use && beside != besides.back()) continue;
        history() = fmt::format("A {} of {} bytes at {} waited while a {} changed the bytes on both sides of it.",
                                name_of(use), range.size, range.offset, name_of(beside));
        Latch& held = latch();
        held.open_if_stuck();
        traffic.run(use, cl::On{slow}.behind(held.event()), range);
        check(cl::api::clFlush(slow));
        for (const Range side : {Range{range.offset - 3, 3}, Range{range.end(), 5}}) traffic.run(beside, later(), side);
        finish_unhindered(*this, held, slow);
        traffic.expect_right(queue());
      }
    }
  }
}

// Two rectangles interleave, and neither touches the other's rows.
// One rectangle's rows lie in the gaps of another's, in the buffer or on the host.
SCENARIO(neighbours, between_rows, neighbours_are_apart, over(any::plain_buffer | any::host_ptr_buffer)) {
  cl_command_queue slow = make_queue();
  Memory& memory = allocate(paged(16_KiB));
  const Memory& source = allocate(memory.size());
  const HostBlock &host = keep(pattern(memory.size())), &due = keep(HostBlock(host.part(memory.whole())));
  const auto move = [&](Use use, cl::On on, const Rectangle& shape) {
    if (use == Use::write_rectangle) write_rectangle(*this, on, memory, shape);
    if (use == Use::copy_in) copy_rectangle(on, source, memory, shape);
    if (use != Use::read_rectangle) return;
    const Side& side = shape.source;
    check(cl::api::clEnqueueReadBufferRect(on.queue, memory.buffer(), CL_FALSE, side.origin.data(), side.origin.data(),
                                           shape.region.data(), side.row_pitch, 0, side.row_pitch, 0, host.data(),
                                           SVMCHECK_EVENTS(on)));
    copy_rectangle(shape, memory.expected().data(), due.data());
  };
  for (const auto& [width, pitch] :
       {std::pair<std::size_t, std::size_t>{5, 12}, {250, 256}, {paged(4_KiB) / 4, paged(4_KiB) / 2}}) {
    for (const Use use : {Use::write_rectangle, Use::copy_in, Use::read_rectangle}) {
      history() = fmt::format("A rectangular {} with rows of {} bytes, {} apart, waited while another filled its gaps.",
                              name_of(use), width, pitch);
      const Side rows{{}, pitch}, gaps{{width, 0, 0}, pitch};
      Latch& held = latch();
      held.open_if_stuck();
      move(use, cl::On{slow}.behind(held.event()), {{width, 8, 1}, rows, rows});
      check(cl::api::clFlush(slow));
      move(use, later(), {{pitch - width, 8, 1}, gaps, gaps});
      finish_unhindered(*this, held, slow);
      memory.expect_read_gives();
      expect_bytes(host, due, {"clEnqueueReadBufferRect", "the host's block held"});
    }
  }
}

}  // namespace
}  // namespace svmcheck
