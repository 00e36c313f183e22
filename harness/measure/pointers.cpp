// What linked structures cost a kernel: each hop, and each allocation that a launch must declare.
#include "harness/measure/timings.hpp"
#include "harness/measure/topic.hpp"
#include "kernels/layouts.h"

namespace svmcheck {
namespace {

constexpr std::size_t ring_size = 4_MiB;
// A cache line for each link.
constexpr cl_uint words_per_link = 16;
// Nearly all that fit: some software devices end any loop after 65535 turns.
constexpr cl_uint ring_links = 65000;
static_assert(ring_links * words_per_link <= ring_size / 4);

void need_host_sized_pointers(const Case& test) {
  need(test.device().address_bits == 8 * sizeof(void*), "the device's pointers are not of the host's size");
}

// Each link holds the place of the next, in words. Sattolo's shuffle makes one cycle, which no prefetcher can guess.
std::vector<cl_uint> random_ring(Random& random) {
  std::vector<cl_uint> words(ring_size / 4);
  for (cl_uint i = 0; i < ring_links; ++i) words[i * words_per_link] = i * words_per_link;
  for (cl_uint i = ring_links - 1; i > 0; --i)
    std::swap(words[i * words_per_link], words[random.below(i) * words_per_link]);
  return words;
}

// As the kernels do it.
cl_uint chase_on_host(const std::vector<cl_uint>& words, cl_uint digest) {
  for (cl_uint hop = 0, at = 0; hop < ring_links; ++hop) {
    at = words[at];
    digest = digest * 31 + at;
  }
  return digest;
}

// A kind without addresses holds offsets, as a program would have to.
Launch& chaser_of(Case& test, const std::vector<cl_uint>& ring) {
  Memory& memory = test.allocate_holding(test.kind(), HostBlock(bytes_of(ring)));
  if (!test.kind().has(trait::pointers) || test.kind().has(trait::host_ptr))
    return test.kernel("measure.cl", "chase_offsets").with(memory);
  need_host_sized_pointers(test);
  Byte* const links = memory.changed_by("", memory.whole()).data();
  for (std::size_t word = 0; word < ring.size(); word += words_per_link) {
    const Byte* const next = memory.address(4 * std::size_t{ring[word]});
    std::memcpy(links + 4 * word, &next, sizeof next);
  }
  memory.host_stores(memory.whole());
  return test.kernel("measure.cl", "chase_pointers").with(PointerInto{memory});
}

double seconds_of_launch(Case& test, Launch& kernel) {
  return seconds_of([&] {
    kernel.run(test.later(), 1);
    test.finish();
  });
}

MEASUREMENT(chase, all_kinds()) {
  const std::vector<cl_uint> ring = random_ring(random());
  Launch& chaser = chaser_of(*this, ring);
  Memory& digest = allocate_holding(kind_named("buffer"), HostBlock(bytes_of(std::vector<cl_uint>{0})));
  chaser.set(1, digest);
  chaser.set(2, static_cast<cl_uint>(ring.size()));
  const auto seconds_of_hops = [&](cl_uint hops) {
    chaser.set(3, hops);
    return seconds_of_launch(*this, chaser);
  };

  Timings timings;
  double empty_launch = seconds_of_hops(0);
  timings.take_rounds([&] {
    empty_launch = std::min(empty_launch, seconds_of_hops(0));
    const double launch = seconds_of_hops(ring_links);
    cl_uint& expected = digest.changed_by<cl_uint>("clEnqueueNDRangeKernel")[0];
    const double on_host = seconds_of([&] { expected = chase_on_host(ring, expected); });
    // Load can make even the fastest empty launch so far slower than a full one.
    const double hops = launch > empty_launch ? launch - empty_launch : launch;
    timings.record("hop", ring_size, hops / ring_links, on_host / ring_links);
    digest.expect_read_gives();
  });
  hand_over({.figures = timings.figures()});
}

// The kernel follows one pointer whatever their number, so that only the launch grows.
MEASUREMENT(launch, kinds_with(trait::declared, trait::view)) {
  need_host_sized_pointers(*this);
  constexpr std::array<std::size_t, 4> counts{1, 8, 64, 512};
  std::vector<Memory*> targets(counts.back());
  std::vector<layout::Slot> slots;
  for (Memory*& target : targets) {
    target = &allocate(256);
    slots.push_back({target->address()});
  }
  Memory& table = allocate_holding(kind(), HostBlock(bytes_of(slots)));
  std::map<std::size_t, Launch*> kernels;
  Measurement measurement;
  for (const std::size_t count : counts) {
    Launch& launch = *(kernels[count] = &kernel("measure.cl", "bump_target").with(table, 0U));
    const std::vector<Memory*> declared(targets.begin(), targets.begin() + count);
    launch.declare(declared);
    cl::Outcome first = launch.try_run(later(), 1);
    if (!first.ok() && kind().has(trait::usm_calls)) {
      // Only where the list alone is refused, since the flag may make every launch pay for every allocation.
      launch.reach(declared);
      measurement.message = "The driver refused a launch until indirect access was allowed too.";
      first = launch.try_run(later(), 1);
    }
    ++targets[0]->changed_by<Byte>(check(first))[0];
  }

  Timings timings;
  std::set<std::size_t> followed{0};
  timings.take_rounds([&] {
    for (const auto& [count, launch] : kernels) {
      const std::size_t slot = random().below(count);
      launch->set(1, static_cast<cl_uint>(slot));
      timings.record("launch", count, seconds_of_launch(*this, *launch));
      ++targets[slot]->changed_by<Byte>("clEnqueueNDRangeKernel")[0];
      followed.insert(slot);
    }
  });
  for (const std::size_t slot : followed) targets[slot]->expect_host_sees();
  measurement.figures = timings.figures();
  hand_over(measurement);
}

}  // namespace
}  // namespace svmcheck
