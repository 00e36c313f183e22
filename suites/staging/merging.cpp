// Commands that a driver may join with the one before, or leave out because it has done the same already.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "suites/aliases/family.hpp"
#include "suites/boundaries.hpp"
#include "suites/host_ptr/buffers.hpp"
#include "suites/staging/rules.hpp"
#include "suites/traffic.hpp"

namespace svmcheck {
namespace {

// Beside {256, 256}: the same, behind, before, across each end, inside, around, and behind small gaps.
constexpr std::array<Range, 9> second_ranges{
    {{256, 256}, {512, 128}, {128, 128}, {384, 256}, {129, 256}, {300, 8}, {0, 768}, {513, 64}, {528, 64}}};

// Transfers and fills on ranges that touch or overlap, which a driver may merge.
// A held queue gives a driver all the time it needs to join them. Every pair has bytes of its own.
SCENARIO(staging, neighbouring_commands, any_number_of_commands, once().with(each_use(device_side_kinds(), [](Use use) {
  return use == Use::write || use == Use::fill || use == Use::copy_in || use == Use::read;
}))) {
  const Use first = parameter();
  const Uses seconds{first, first, first == Use::write ? Use::fill : Use::write};
  const std::array<std::optional<Use>, 3> betweens{std::nullopt, Use::read, Use::kernel_write};
  Traffic& traffic =
      traffic_on(*this, kind(), seconds.size() * betweens.size() * second_ranges.size() * 1_KiB).prepare(queue());
  for (const bool held : {true, false}) {
    history() = "Pairs of commands on ranges that touch or overlap, some with a read or a kernel between them.";
    Latch* const latch = held ? &hold(*this, queue()) : nullptr;
    std::size_t base = 0;
    for (const Use second : seconds) {
      for (const std::optional<Use> between : betweens) {
        for (const Range range : second_ranges) {
          traffic.run(first, later(), {base + 256, 256});
          if (between) traffic.run(*between, later(), {base + 200, 400});
          traffic.run(second, later(), {base + range.offset, range.size});
          base += 1_KiB;
        }
      }
    }
    if (held) latch->open();
    traffic.expect_right(queue());
  }
}

// Runs of writes, copies and fills that could almost be merged into one.
// They go on from each other in one memory and not in the other, or in both but in other memory.
SCENARIO(staging, nearly_one_command, any_number_of_commands, over(kinds_for_large_data(0))) {
  const std::array memories{&allocate(), &allocate()};
  const std::array sources{&allocate(), &allocate()};
  const HostBlock& host = keep(pattern(usual_size));
  const HostBlock& same = keep(pattern(16, Placement{16}));
  history() = "Runs of writes, copies and fills in which each differs in one thing from a part of the one before.";

  Latch& latch = hold(*this, queue());
  std::size_t offset = 0;
  for (const Use use : {Use::write, Use::copy_in, Use::fill}) {
    std::size_t from = 0, target = 0, source = 0, width = 4;
    for (std::size_t i = 0; i < 40; ++i, offset += 48, from += 48) {
      const std::size_t change = i % 2 == 0 ? i / 2 % 4 : 4;
      if (change == 0) offset += 16;
      if (change == 1) from += 16, width = 20 - width;
      if (change == 2) target ^= 1;
      if (change == 3) source ^= 1, same[width - 1] ^= 1;
      Memory& memory = *memories.at(target);
      const Range range{offset, 48};
      if (use == Use::copy_in) memory.copy_from(later(), range, *sources.at(source), from);
      const std::span<const Byte> bytes = use == Use::fill ? same.part({0, width}) : host.part({from, range.size});
      if (use == Use::write)
        memory.given_by(check(memory.raw().write(later(), range, bytes.data())), bytes, range.offset);
      if (use == Use::fill)
        repeat_pattern(memory.changed_by(check(memory.raw().fill(later(), range, bytes.data(), width)), range), bytes);
    }
  }
  latch.open();

  for (Memory* memory : memories) memory->expect_read_gives();
}

// Commands on parts of one buffer whose offsets touch or agree, each counted in its own sub-buffer.
SCENARIO(staging, neighbours_by_offset_only, any_number_of_commands, over(any::plain_buffer | any::host_ptr_buffer)) {
  const std::size_t unit = std::max<std::size_t>(device().base_alignment, 1_KiB);
  Traffic& whole = traffic_on(*this, kind(), 3 * unit).prepare(queue());
  std::vector names{&whole};
  for (const Range part : {Range{unit, unit}, Range{2 * unit, unit}}) {
    cl_mem made = check(make_sub_buffer(whole.memory().buffer(), part));
    names.push_back(&traffic_over(*this, made, whole.memory().expected().part(part))->prepare(queue()));
  }
  for (const Use use : {Use::write, Use::fill, Use::copy_in, Use::read, Use::copy_out}) {
    history() = fmt::format("Each {} began or ended at an offset of the one before, in another part.", name_of(use));
    Latch& latch = hold(*this, queue());
    std::size_t offset = 0;
    for (const std::size_t step : {1, 2}) {
      for (std::size_t first = 0; first < names.size(); ++first) {
        for (const std::size_t second_offset : {32, 16, 0}) {
          names[first]->run(use, later(), {offset + 16, 16});
          names[(first + step) % names.size()]->run(use, later(), {offset + second_offset, 16});
          offset += 48;
        }
      }
    }
    latch.open();
    for (Traffic* name : names) name->run(Use::read, later(), {0, unit});
    for (Traffic* name : names) name->settle(queue());
  }
}

enum class Repeat { write, fill, zero_fill, copy, copy_back, launch, read, migration };

// A command is repeated unchanged, and must not be skipped.
// The same call with the same arguments, again and again; in between, each way changes the memory.
SCENARIO(staging, same_command_again, any_number_of_commands,
         over(kinds_of_storage())
             .with(Parameters<Repeat>{
                 {"write", Repeat::write},
                 {"fill", Repeat::fill},
                 {"zero_fill", Repeat::zero_fill},
                 {"copy", Repeat::copy},
                 {"copy_of_changed_source", Repeat::copy_back},
                 {"launch", Repeat::launch},
                 {"read", Repeat::read},
                 {"migration", Repeat::migration, any::plain_buffer | any::host_ptr_buffer | any::coarse_svm}})) {
  const Repeat repeat = parameter();
  Aliases aliases(*this);
  if (!kind().has_any(trait::view | trait::system)) aliases.add_usual_views();
  Memory& memory = aliases.whole().memory();
  Memory& other = allocate(memory.size());
  const HostBlock& host = keep(pattern(memory.size(), Placement{page_size()}));
  if (repeat == Repeat::zero_fill) std::ranges::fill(host, 0);
  Launch* const gather = repeat == Repeat::launch ? &kernel("bytes.cl", "carry") : nullptr;

  const auto issue = [&](Aliases& /*all*/, const View& /*view*/, cl::On /*on*/, Range range) {
    if (repeat == Repeat::write) {
      const char* call = check(memory.raw().write(later(), range, host.data()));
      std::copy_n(host.data(), range.size, memory.changed_by(call, range).data());
    } else if (repeat == Repeat::fill || repeat == Repeat::zero_fill) {
      repeat_pattern(memory.changed_by(check(memory.raw().fill(later(), range, host.data(), 4)), range),
                     host.part({0, 4}));
    } else if (repeat == Repeat::copy) {
      memory.copy_from(later(), range, other, range.offset);
    } else if (repeat == Repeat::copy_back) {
      other.copy_from(later(), range, memory, range.offset);
    } else if (repeat == Repeat::launch) {
      other.given_by(gather->run(later(), range.size / 64), memory.expected().part(range), range.offset);
    } else if (repeat == Repeat::read) {
      check(memory.raw().read(now(), range, host.data()));
      memory.expect_equal(host.part({0, range.size}), range.offset, "the same read gave");
    } else {
      memory.migrate(later(), range.offset == 0 ? CL_MIGRATE_MEM_OBJECT_HOST : 0);
    }
  };
  const Access command{"the command", true, 0, 0, issue};
  const Touch again{&command, &aliases.whole()};
  for (const Range range : {memory.whole(), aliases.around_core()}) {
    if (gather != nullptr) gather->with(memory, other, range.offset, range.offset, range.size);
    aliases.run(again, later(), range);
    for (const Touch& between : aliases.touches(true)) {
      if (between.view != &aliases.whole() && random().below(3) > 0) continue;
      history() = fmt::format("A command on {} bytes, a {} inside them, and the same command again.", range.size,
                              between.words());
      aliases.run(between, later(), aliases.some_of_core());
      aliases.run(again, later(), range);
      repeat == Repeat::copy_back || repeat == Repeat::launch ? other.expect_read_gives() : memory.expect_read_gives();
    }
  }
}

}  // namespace
}  // namespace svmcheck
