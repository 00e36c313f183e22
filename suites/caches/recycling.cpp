// New memory in the place of old: a freed block, address or handle comes back, and with it what the driver knew of it.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "suites/boundaries.hpp"
#include "suites/exec_info/indirect.hpp"
#include "suites/host_ptr/buffers.hpp"
#include "suites/pointer_calls.hpp"
#include "suites/sections.hpp"
#include "suites/traffic.hpp"

namespace svmcheck {
namespace {

const Rule owes_nothing{"caches.new_memory_is_new", FaultClass::data, section::creating_buffers, "1.2",
                        "New memory has its own size, flags and contents and shares no byte, whatever was freed before "
                        "and however many live."};

void expect_own_description(const cl::Context& context, const Memory& memory) {
  const Kind& kind = memory.kind();
  if (kind.has(trait::buffer_calls)) {
    expect_value(cl::query<std::size_t>(cl::api::clGetMemObjectInfo, memory.buffer(), CL_MEM_SIZE), memory.size(),
                 FaultClass::query, "clGetMemObjectInfo", "CL_MEM_SIZE");
  } else if (kind.has(trait::usm_calls)) {
    const auto& ask = cl::api::clGetMemAllocInfoINTEL;
    const Byte* const last = memory.address(memory.size() - 1);
    expect_value(cl::query<std::size_t>(ask, context.get(), last, CL_MEM_ALLOC_SIZE_INTEL), memory.size(),
                 FaultClass::query, ask.name(), "CL_MEM_ALLOC_SIZE_INTEL");
    expect_true(cl::query<const void*>(ask, context.get(), last, CL_MEM_ALLOC_BASE_PTR_INTEL) == memory.address(),
                FaultClass::query, ask.name(), "CL_MEM_ALLOC_BASE_PTR_INTEL is not the start of the allocation.");
    expect_value(cl::query<cl_uint>(ask, context.get(), last, CL_MEM_ALLOC_TYPE_INTEL), kind.usm_type,
                 FaultClass::query, ask.name(), "CL_MEM_ALLOC_TYPE_INTEL");
  }
}

// Memories that come and go under the same kernel objects.
class Succession {
 public:
  explicit Succession(Case& test) : test_(test), scramble_(scrambler(test)) {}

  // Makes memory, and uses it in each way that leaves a record with the driver. What comes first differs each time.
  std::unique_ptr<Traffic>& live(const Kind& kind, std::size_t size) {
    const std::string now = fmt::format("{} of {} bytes", kind.name, size);
    history() = fmt::format("New {}, after {}.", now, std::exchange(last_, now));
    std::unique_ptr<Traffic>& traffic = brief_traffic(test_, kind, size, test_.queue());
    Memory& memory = traffic->memory();
    const Range tail{size - std::min<std::size_t>(size, 600), std::min<std::size_t>(size, 600)};
    expect_own_description(test_.context(), memory);
    const Uses uses{Use::kernel_write, Use::host_read, Use::fill, Use::read, Use::host_write};
    const std::size_t first = test_.random().below(uses.size());
    for (std::size_t i = 0; i < uses.size(); ++i) {
      const Use use = uses[(first + i) % uses.size()];
      if (use == Use::kernel_write) {
        memory.scramble_with(scramble_.with(memory), test_.later(), tail);
      } else if (allows(kind, use)) {
        traffic->run(use, test_.later(),
                     use == Use::host_read ? memory.whole() : Range{tail.offset, tail.size / 2 + 1});
      }
    }
    if (kind.has(trait::declared)) follow_pointers_into(memory);
    traffic->expect_right(test_.queue());
    return traffic;
  }

  void remember(std::string what) { last_ = std::move(what); }

 private:
  // A kernel for each sort of set, so that none keeps a freed pointer.
  void follow_pointers_into(Memory& memory) {
    if (!indirect_) indirect_.emplace(test_, kind_named("buffer"), std::vector{&memory});
    Launch*& follow = followers_[memory.kind().declared_by];
    if (follow == nullptr) follow = &indirect_->kernel();
    indirect_->point_at({&memory});
    indirect_->run(follow->reach({&memory}), test_.later());
  }

  Case& test_;
  Launch& scramble_;
  std::optional<Indirect> indirect_;
  std::map<cl_kernel_exec_info, Launch*> followers_;
  std::string last_ = "nothing";
};

// An allocation of another size takes the place of a freed one.
// The sizes fall into one or two of an allocator's classes. Some memories stay, in case their block is given out again.
SCENARIO(caches, other_size_after_free, owes_nothing,
         over(all_kinds())
             .with(Parameters<std::size_t>{{"small", 1_KiB},
                                           {"past_64kib", 128_KiB, kinds_of_storage() | kinds_with(trait::copied)},
                                           {"past_1mib", 1_MiB + 64_KiB, any::copied_buffer | any::coarse_svm}})) {
  const std::size_t top = parameter();
  Succession succession(*this);
  std::vector<Traffic*> survivors;
  std::vector sizes{top - 40, top - 40, top, top - top / 16 - 1, top - 1};
  if (top < 1_MiB) sizes.insert(sizes.end(), {top / 2 + 1, top, top + 1, top / 4, top - 40, top - 40});
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    std::unique_ptr<Traffic>& traffic = succession.live(kind(), sizes[i]);
    i % 4 == 2 ? void(survivors.push_back(traffic.get())) : traffic.reset();
  }
  history() = "It stayed while others of about its size came and went.";
  for (Traffic* traffic : survivors) traffic->expect_right(queue());
}

Kinds kinds_with_own_blocks() { return kinds_with(trait::allocated) | kinds_with(trait::buffer_calls, trait::view); }

// An allocation of another memory kind takes the place of a freed one.
SCENARIO(caches, other_kind_after_free, owes_nothing, over(kinds_with_own_blocks())) {
  Succession succession(*this);
  for (const Kind* other : kinds_with_own_blocks()) {
    if (other == &kind() || !other->offered_by(device())) continue;
    std::unique_ptr<Traffic>& earlier = brief_traffic(*this, *other, 4_KiB, queue());
    for (const Use use : {Use::fill, Use::host_write}) {
      if (allows(*other, use)) earlier->run(use, later());
    }
    finish();
    earlier.reset();
    succession.remember(fmt::format("{} of that size", other->name));
    succession.live(kind(), 4_KiB).reset();
  }
}

// An allocation with other access flags takes the place of a freed one.
SCENARIO(caches, other_flags_after_free, owes_nothing,
         over(any::buffer_storage | any::copied_buffer | any::allocated_svm)) {
  Succession succession(*this);
  Launch& carry = kernel("bytes.cl", "carry");
  Memory& partner = allocate(kind_named("buffer"), 4_KiB);
  for (const cl_mem_flags flags :
       {CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY, CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_NO_ACCESS}) {
    if (flags > CL_MEM_READ_ONLY && !kind().has(trait::buffer_calls)) continue;
    std::unique_ptr<Traffic>& earlier = brief_traffic(*this, kind(), partner.size(), queue(), flags);
    const bool written = flags == CL_MEM_WRITE_ONLY;
    Memory& from = written ? partner : earlier->memory();
    Memory& to = written ? earlier->memory() : partner;
    history() = fmt::format("New memory with flags {:#x}, after some of that size with other flags.", flags);
    Launch& launch = written ? kernel("bytes.cl", "carry") : carry;
    to.given_by(launch.with(from, to, 0U, 0U, 4096U).run(later(), 64), from.expected());
    to.expect_read_gives();
    earlier.reset();
    succession.remember(fmt::format("some of that size with flags {:#x}", flags));
    succession.live(kind(), partner.size()).reset();
  }
}

// A fill with zeros (memset) is the first command on recycled memory.
// A driver may take a new block to be zero, and leave out a fill that would make it so.
SCENARIO(caches, zeros_after_free, owes_nothing,
         over(kinds_with(trait::allocated) | any::plain_buffer | any::pinned_buffer)) {
  const cl_ulong zero = 0;
  for (const std::size_t size : {1_KiB, 68_KiB, 1_KiB, 68_KiB}) {
    brief_traffic(*this, kind(), size, queue()).reset();
    history() = fmt::format("The first command on {} new bytes was a fill with zeros, after a free of as many.", size);
    const HostBlock& got = keep(pattern(size));
    const char* call = nullptr;
    if (kind().has(trait::buffer_calls)) {
      cl_mem buffer =
          keep(cl::Buffer(check(cl::api::clCreateBuffer(context().get(), kind().flags, size, nullptr)))).get();
      call = check(cl::api::clEnqueueFillBuffer(queue(), buffer, &zero, 4, 0, size, 0, nullptr, nullptr));
      check(cl::api::clEnqueueReadBuffer(queue(), buffer, CL_TRUE, 0, size, got.data(), 0, nullptr, nullptr));
    } else {
      void* const pointer = keep(bare_pointer(context(), kind(), size, 0)).get();
      if (pointer == nullptr) throw cl::Refused(kind().allocator->call, "Expected an address, got NULL.");
      call = check(fill_by_pointer(kind(), later(), pointer, &zero, 4, size));
      check(copy_by_pointer(kind(), now(), got.data(), pointer, size));
    }
    expect_bytes(got, std::vector<Byte>(size), {call, "a read gave"});
  }
}

// Transfers use heap memory that may lie where a freed allocation was.
// A driver that takes its blocks from the program's heap must forget their addresses when it gives them back.
SCENARIO(caches, host_memory_after_free, owes_nothing, over(kinds_with(trait::allocated))) {
  for (const std::size_t size : {1_KiB, 20_KiB, 260_KiB}) {
    Memory& memory = allocate(size);
    history() = fmt::format("The ends of transfers were taken from the heap just after {} bytes were freed.", size);
    std::unique_ptr<Traffic>& earlier = brief_traffic(*this, kind(), size, queue());
    earlier->run(Use::kernel_write, later(), {0, 100});
    earlier->expect_right(queue());
    earlier.reset();
    for (std::size_t shorter = 0; shorter < 3; ++shorter) {
      auto& host = keep(std::vector<Byte>(size - 128 * shorter));
      const Range range{0, host.size()};
      fill_pattern(host, random().next());
      memory.given_by(check(memory.raw().write(later(), range, host.data())), host, range.offset);
      memory.scramble(later(), {0, 100});
      const char* call = check(memory.raw().read(now(), range, host.data()));
      memory.expect_equal(host, 0, std::string(call) + " gave");
    }
  }
}

// An allocation has the alignment asked for, after blocks with others were freed.
SCENARIO(caches, other_alignment_after_free, owes_nothing, over(kinds_with(trait::allocated))) {
  for (const std::size_t size : {24, 1000, 70000}) {
    for (const cl_uint alignment : {4, 64, 8, 0, 16, 64}) {
      history() = fmt::format("Blocks of {} bytes had been freed that were aligned in other ways.", size);
      const std::size_t wanted = alignment == 0 ? device().largest_type : alignment;
      std::vector<std::shared_ptr<void>> blocks;
      while (blocks.size() < 4) {
        const void* pointer = blocks.emplace_back(bare_pointer(context(), kind(), size, alignment)).get();
        if (pointer == nullptr) throw cl::Refused(kind().allocator->call, "Expected an address, got NULL.");
        expect_value(reinterpret_cast<std::uintptr_t>(pointer) % wanted, 0, FaultClass::data, kind().allocator->call,
                     fmt::format("the address modulo {}", wanted));
      }
    }
  }
}

// Hundreds of live allocations keep their contents while others are freed and made.
// Enough to fill a pool or a table, with holes that are then filled by other sizes. Every byte is checked at the end.
SCENARIO(caches, many_live, owes_nothing,
         over(any::copied_buffer | kinds_with(trait::copied | trait::host_allocated) | any::allocated_svm |
              any::device_usm | any::host_usm)) {
  struct Live {
    std::unique_ptr<Allocation> allocation;
    std::span<Byte> contents;
  };
  const std::size_t count = kind().has_any(trait::direct | trait::host_allocated | trait::usm_calls) ? 270 : 1100;
  Arena& arena = keep(Arena());
  std::vector<Live>& all = keep(std::vector<Live>(count));
  const auto make = [&](Live& live) {
    live.contents = arena.carve(1 + random().below(random().below(16) == 0 ? 64_KiB : random().below(2) ? 4_KiB : 256));
    fill_pattern(live.contents, random().next());
    live.allocation = create_allocation({kind(), context(), queue(), live.contents});
  };
  const auto expect_survivors_right = [&] {
    std::vector<std::tuple<std::size_t, std::span<Byte>, const char*>> arrivals;
    for (std::size_t i = 0; i < count; ++i) {
      if (!all[i].allocation) continue;
      const std::span<Byte> got = arena.carve(all[i].contents.size());
      poison(got, all[i].contents);
      arrivals.emplace_back(i, got, check(all[i].allocation->read(later(), {0, got.size()}, got.data())));
    }
    finish();
    for (const auto& [i, got, call] : arrivals)
      expect_bytes(got, all[i].contents, {call, fmt::format("number {} gave", i + 1)});
  };
  history() = fmt::format("{} allocations lived at once; every third was freed, and another made.", count);
  std::ranges::for_each(all, make);
  for (std::size_t i = 0; i < count; i += 3) all[i].allocation.reset();
  for (std::size_t i = 0; i < count; i += 3) make(all[i]);

  expect_survivors_right();

  // A slab goes back when its last block does, and no sooner.
  for (const std::size_t stride : {std::size_t{13}, std::size_t{39}, count}) {
    history() = fmt::format("Of {} allocations, all but one in {} were freed.", count, stride);
    for (std::size_t i = 0; i < count; ++i) {
      if (i % stride != 195 % stride) all[i].allocation.reset();
    }
    expect_survivors_right();
  }
}

// Queries about many small allocations each get the right answer.
// A driver may remember the answer to its last search, by the page or the slab.
SCENARIO(caches, asked_about_neighbours, owes_nothing, over(kinds_with(trait::usm_calls) | any::plain_buffer)) {
  std::vector<Memory*> memories;
  for (std::size_t i = 0; i < 24; ++i) memories.push_back(&allocate(1 + random().below(i % 6 == 5 ? 70_KiB : 200)));
  history() = "24 allocations, most of them small, were asked about in turn and then at random.";
  for (std::size_t i = 0; i < 200; ++i)
    expect_own_description(context(), *memories[i < memories.size() ? i : random().below(memories.size())]);
}

// Sub-buffers that look alike are made and released one after another.
// The same origin with another size, the same size at another origin, and the same of another parent.
SCENARIO(caches, sub_buffer_after_sub_buffer, owes_nothing, over(any::buffer_storage)) {
  const std::size_t unit = device().base_alignment;
  const std::array parents{&allocate(unit * 80), &allocate(unit * 80)};
  Launch& scramble = scrambler(*this);
  for (std::size_t turn = 0; turn < 76; ++turn) {
    // From the twelfth on they stay.
    const bool brief = turn < 12;
    Memory& parent = *parents.at(brief ? turn / 3 % 2 : 0);
    const Range range{unit * (brief ? (turn + 1) / 2 % 3 : turn - 12), brief ? unit * (1 + turn / 2 % 3) - 1 : unit};
    history() = fmt::format("Sub-buffer {} had {} bytes at {}.", turn + 1, range.size, range.offset);
    auto& part = keep(std::make_unique<Memory>(
        *this,
        std::make_unique<BufferAllocation>(kind_named("buffer"), range.size,
                                           cl::Buffer(check(make_sub_buffer(parent.buffer(), range)))),
        HostBlock(parent.expected().part(range))));
    part->scramble_with(scramble.with(*part), later(), part->whole());
    Alias{parent, *part, range}.part_changed();
    if (!brief) continue;
    part->expect_host_sees();
    part.reset();
    parent.expect_read_gives();
  }
  parents[0]->expect_everywhere();
}

// A kernel gets one sub-buffer or inner address after another, each a power of two away from the last.
// A driver may know them again by some of their bits.
SCENARIO(caches, origins_alike_but_for_a_bit, owes_nothing, over(device_side_kinds())) {
  const std::size_t unit = device().base_alignment, farthest = 1_MiB;
  Memory& memory = allocate(farthest + 2 * unit);
  Launch& scramble = scrambler(*this);
  const auto change = [&](Range range) {
    history() = fmt::format("The kernel's argument began at byte {}.", range.offset);
    cl::Buffer part;
    if (kind().has(trait::pointers)) {
      scramble.with(PointerInto{memory, range.offset});
    } else {
      part = cl::Buffer(check(make_sub_buffer(memory.buffer(), range)));
      scramble.with(part.get());
    }
    for (int i = 0; i < 3; ++i) memory.scramble_with(scramble, later(), range, range.offset);
    memory.start_read(now(), range).expect_right();
    if (part.get() != nullptr) await_last_reference(part.get());
  };
  for (std::size_t distance = unit; distance <= farthest; distance *= 2) {
    for (const std::size_t origin : {unit, unit + distance}) change({origin, unit});
  }
  memory.expect_read_gives();
}

}  // namespace
}  // namespace svmcheck
