// A driver that gathers commands before it sends them looks through what it has: to drop one that a later one makes
// needless, or to let a small one pass. Each window here starts on an idle queue and holds two or three commands.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "suites/boundaries.hpp"
#include "suites/sections.hpp"
#include "suites/traffic.hpp"

namespace svmcheck {
namespace {

const Rule as_if_one_by_one{"deferred.one_by_one", FaultClass::ordering, section::events, "1.2",
                            "Commands that are in an in-order queue together have the effect of running one by one, "
                            "whether or not the last of them blocks."};

// The ranges of the first command and of the last, in sixteenths of the memory.
struct Overlap {
  const char* what;
  Range first;
  Range last;
};

constexpr std::array overlaps{Overlap{"the whole", {0, 16}, {0, 16}}, Overlap{"the same part", {4, 4}, {4, 4}},
                              Overlap{"a part of those", {2, 8}, {4, 2}}, Overlap{"those and more", {4, 2}, {2, 8}}};

Range scaled(Range sixteenths, const Memory& memory) {
  return {sixteenths.offset * memory.size() / 16, sixteenths.size * memory.size() / 16};
}

// Two commands on overlapping ranges are batched, and both take effect in order.
SCENARIO(deferred, window_of_two, as_if_one_by_one,
         over(kinds_for_large_data(0) | any::fine_svm | any::shared_usm)
             .with(Parameters<std::size_t>{{"small", 512},
                                           {"past_64kib", 288_KiB, any::plain_buffer | any::coarse_svm}})) {
  Traffic& traffic = traffic_on(*this, kind(), parameter()).prepare(queue());
  const std::span<const Overlap> ways =
      std::span(overlaps).subspan(parameter() > 512 ? 1 : 0, parameter() > 512 ? 1 : 4);
  for (const Use first : uses_of(kind())) {
    for (const Use last : uses_of(kind())) {
      if (!writes(first) && !writes(last)) continue;
      const bool may_block =
          last == Use::write || last == Use::read || last == Use::write_rectangle || last == Use::read_rectangle;
      for (const Overlap& overlap : ways) {
        for (int blocking = 0; blocking <= (may_block ? 1 : 0); ++blocking) {
          history() = fmt::format("A {}, and a {}{} of {}.", name_of(first), blocking != 0 ? "blocking " : "",
                                  name_of(last), overlap.what);
          traffic.run(first, later(), scaled(overlap.first, traffic.memory()));
          traffic.run(last, blocking != 0 ? now() : later(), scaled(overlap.last, traffic.memory()));
          traffic.run(Use::read, later(), scaled(ways.size() > 1 ? Range{0, 16} : overlap.last, traffic.memory()));
          traffic.settle(queue());
        }
      }
    }
  }
}

// A write, a read and another write are batched, and the read sees the first.
// The bytes of the first command are gone by the end, and only the reader between the two has seen them.
SCENARIO(deferred, window_of_three, as_if_one_by_one,
         once().with(each_use(kinds_for_large_data(0), [](Use use) { return !writes(use) && !blocks(use); }))) {
  Traffic& traffic = traffic_on(*this, kind(), 512).prepare(queue());
  for (const Use first : uses_of(kind(), writes)) {
    for (const Use last : uses_of(kind(), writes)) {
      // Only like commands are likely to be compared by their ranges.
      for (const Overlap& overlap : std::span(overlaps).first(first == last ? 4 : 2)) {
        history() = fmt::format("A {}, a {} of its bytes, and a {} of {}.", name_of(first), name_of(parameter()),
                                name_of(last), overlap.what);
        traffic.run(first, later(), scaled(overlap.first, traffic.memory()));
        traffic.run(parameter(), later(), scaled(overlap.first, traffic.memory()));
        traffic.run(last, later(), scaled(overlap.last, traffic.memory()));
        traffic.expect_right(queue());
      }
    }
  }
}

// A batched chain of copies and kernels hands data on through several memories.
// Each command takes its bytes from the one before, through three memories; then the first memory is overwritten.
SCENARIO(deferred, window_of_a_chain, as_if_one_by_one, over(kinds_for_large_data(0))) {
  std::array<Traffic*, 3> chain{};
  for (Traffic*& link : chain) link = &traffic_on(*this, kind(), 512).prepare(queue());
  Launch& carry = kernel("bytes.cl", "carry");
  const auto pass_on = [&](bool by_kernel, const Memory& from, Memory& to, Range range) {
    if (!by_kernel) return to.copy_from(later(), range, from, range.offset);
    const char* call = carry.with(from, to, range.offset, range.offset, range.size).run(later(), 8);
    to.given_by(call, from.expected().part(range), range.offset);
  };
  for (const Use use : uses_of(kind(), writes)) {
    for (const unsigned kernels : {0, 1, 2, 3}) {
      for (const Range range : {Range{0, 512}, Range{128, 128}}) {
        history() = fmt::format("A {0}, two copies or kernels that passed its bytes on, and a {0} of each source.",
                                name_of(use));
        chain[0]->run(use, later(), range);
        pass_on((kernels & 1) != 0, chain[0]->memory(), chain[1]->memory(), range);
        if (random().below(2) == 0) chain[0]->run(use, later(), range);
        pass_on((kernels & 2) != 0, chain[1]->memory(), chain[2]->memory(), range);
        chain[1]->run(use, later(), range);
        for (Traffic* link : {chain[2], chain[1], chain[0]}) link->run(Use::read, later());
        for (Traffic* link : chain) link->settle(queue());
      }
    }
  }
}

}  // namespace
}  // namespace svmcheck
