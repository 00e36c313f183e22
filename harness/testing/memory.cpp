#include "harness/testing/memory.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/testing/launch.hpp"

namespace svmcheck {
namespace {

// Above this, a work-item for each byte would take too long, and each takes a piece.
const std::size_t small_memory = std::max(128_KiB, paged(16_KiB));

std::size_t pieces_in(std::size_t size) { return (size + piece_size - 1) / piece_size; }

// A buffer for a kernel to fill, which starts out wrong in every byte, and then what the kernel has left in it.
template <class Run>
HostBlock kernel_output(Case& test, cl_command_queue queue, std::span<const Byte> expected, Run run) {
  HostBlock seen(expected.size());
  poison(seen, expected);
  cl::Buffer made(check(cl::api::clCreateBuffer(test.context().get(), CL_MEM_COPY_HOST_PTR, seen.size(), seen.data())));
  cl_mem output = test.keep(std::move(made)).get();
  run(output);
  check(cl::api::clEnqueueReadBuffer(queue, output, CL_TRUE, 0, seen.size(), seen.data(), 0, nullptr, nullptr));
  return seen;
}

}  // namespace

Mapping& Mapping::expect_current() {
  memory_->expect_equal({data_, range_.size}, range_.offset, std::string(call_) + " showed");
  return *this;
}

Mapping& Mapping::write() { return write(range_); }

Mapping& Mapping::write(Range part) {
  const std::span<Byte> expected = memory_->changed_by("a write through a map", part);
  alter(expected, memory_->random_.next());
  std::copy(expected.begin(), expected.end(), data_ + (part.offset - range_.offset));
  return *this;
}

void Mapping::unmap(cl::On on) { memory_->last_call_ = check(memory_->raw().unmap(on, data_)); }

void Arrival::expect_right() const {
  expect_bytes(got, expected, observation);
  expect_guards(got.damage(), observation.call);
}

Memory::Memory(Case& test, std::unique_ptr<Allocation> allocation, HostBlock contents)
    : test_(test),
      queue_(test.queue()),
      random_(test.random().next()),
      expected_(std::move(contents)),
      allocation_(std::move(allocation)) {}

std::span<Byte> Memory::changed_by(const char* call, Range range) {
  last_call_ = call;
  if (size() <= small_memory) {
    if (old_.size() == 0) old_ = HostBlock(size());
    std::copy(expected_.begin(), expected_.end(), old_.begin());
  }
  return expected_.part(range);
}

const HostBlock& Memory::write(cl::On on, Range range, Placement source) {
  const std::span<Byte> expected = changed_by("", range);
  alter(expected, random_.next());
  const HostBlock& bytes = test_.keep(HostBlock(expected, source));
  last_call_ = check(raw().write(on, range, bytes.data()));
  return bytes;
}

Arrival& Memory::start_read(cl::On on, Range range, Placement destination) {
  Arrival& arrival = test_.keep(Arrival{HostBlock(range.size, destination), HostBlock(expected_.part(range))});
  poison(arrival.got, arrival.expected);
  arrival.observation = {check(raw().read(on, range, arrival.got.data())), "the host received", range.offset};
  return arrival;
}

void Memory::copy_from(cl::On on, Range range, const Memory& source, std::size_t source_offset) {
  const char* call = check(raw().copy_from(on, range, source.raw(), source_offset));
  std::copy_n(source.expected_.data() + source_offset, range.size, changed_by(call, range).begin());
}

const HostBlock& Memory::fill(cl::On on, Range range, std::size_t pattern_size) {
  const HostBlock& pattern = test_.keep(HostBlock(pattern_size));
  fill_pattern(pattern, random_.next());
  // So that a fill that stops short shows in its last byte, even with a pattern of one.
  if (pattern[pattern_size - 1] == expected_[range.end() - 1]) pattern[pattern_size - 1] ^= 0x55;
  repeat_pattern(changed_by("", range), pattern);
  last_call_ = check(raw().fill(on, range, pattern.data(), pattern_size));
  return pattern;
}

void Memory::migrate(cl::On on, cl_mem_migration_flags flags) { last_call_ = check(raw().migrate(on, flags)); }

Mapping Memory::map(cl::On on, cl_map_flags flags, Range range) {
  const cl::Made<Byte*> mapped = raw().map(on, flags, range);
  return {*this, range, check(mapped), mapped.call};
}

Launch& scrambler(Case& test) { return test.kernel("bytes.cl", "scramble"); }

void Memory::scramble(cl::On on, Range range) {
  if (range.size <= small_memory) {
    if (scrambler_ == nullptr) scrambler_ = &scrambler(test_);
    return scramble_with(scrambler_->with(*this), on, range);
  }
  const Byte key = random_.next() | 1;
  Launch& kernel = test_.kernel("pieces.cl", "scramble_pieces").with(*this, key, range.offset, range.size);
  scramble_bytes(changed_by(kernel.run(on, pieces_in(range.size) + 1), range), key);
}

void Memory::scramble_with(Launch& kernel, cl::On on, Range range, std::size_t argument_offset) {
  const Byte key = random_.next() | 1;
  cl_uint index = 1;
  for (const std::size_t value :
       {std::size_t{key}, range.offset - argument_offset, range.size, std::size_t{1}, range.size})
    kernel.set(index++, value);
  scramble_bytes(changed_by(kernel.run(on, range.size), range), key);
}

void Memory::stamp(cl::On on, Range range) {
  const Byte key = random_.next();
  const char* call = test_.kernel("bytes.cl", "stamp").with(*this, key, range.offset, range.size).run(on, range.size);
  const std::span<Byte> expected = changed_by(call, range);
  for (std::size_t i = 0; i < range.size; ++i) expected[i] = i * 7 + (i >> 8) + key;
}

void Memory::host_writes(Range range, cl_command_queue queue) {
  alter(changed_by("", range), random_.next());
  host_stores(range, queue);
}

void Memory::host_stores(Range range, cl_command_queue queue) {
  const std::span<const Byte> bytes = expected_.part(range);
  const cl::On on{or_own(queue), CL_TRUE};
  if (kind().has(trait::direct)) {
    check(cl::api::clFinish(on.queue));
    std::copy(bytes.begin(), bytes.end(), address(range.offset));
    last_call_ = "a store by the host";
  } else if (kind().has(trait::maps)) {
    Mapping mapping = map(on, CL_MAP_WRITE, range);
    std::copy(bytes.begin(), bytes.end(), mapping.data());
    mapping.unmap(on);
    check(cl::api::clFinish(on.queue));
  } else {
    last_call_ = check(raw().write(on, range, bytes.data()));
  }
}

void Memory::expect_equal(std::span<const Byte> got, std::size_t offset, const std::string& how) const {
  const Range range{offset, got.size()};
  expect_bytes(got, expected_.part(range),
               {last_call_, how, offset, 1, old_.size() > 0 ? old_.part(range) : std::span<Byte>()});
}

void Memory::expect_host_sees(cl_command_queue queue) {
  const cl::On on{or_own(queue), CL_TRUE};
  if (kind().has(trait::direct)) {
    check(cl::api::clFinish(on.queue));
    expect_equal({address(), size()}, 0, "the host saw");
  } else if (kind().has(trait::maps)) {
    check(raw().unmap(on, map(on, CL_MAP_READ, whole()).expect_current().data()));
    check(cl::api::clFinish(on.queue));
  } else {
    expect_read_gives(queue);
  }
}

void Memory::expect_read_gives(cl_command_queue queue) {
  const HostBlock got(size());
  poison(got, expected_);
  const char* call = check(raw().read({or_own(queue), CL_TRUE}, whole(), got.data()));
  expect_equal(got, 0, std::string(call) + " gave");
  expect_guards(got.damage(), call);
}

void Memory::expect_gathered(Range range, cl_command_queue queue) {
  const HostBlock seen = kernel_output(test_, queue, expected_.part(range), [&](cl_mem output) {
    test_.kernel("bytes.cl", "gather")
        .with(*this, output, range.offset, range.size, 1U, range.size)
        .run({queue}, range.size);
  });
  expect_equal(seen, range.offset, "a kernel saw");
}

// Of a large memory only a digest of each piece comes back. Where one is wrong, the bytes are fetched for the message.
void Memory::expect_kernel_sees(cl_command_queue queue) {
  queue = or_own(queue);
  if (size() <= small_memory) return expect_gathered(whole(), queue);
  const std::vector<std::uint32_t> digests = digests_of(expected_);
  const std::span<const Byte> expected = bytes_of(digests);
  const HostBlock seen = kernel_output(test_, queue, expected, [&](cl_mem output) {
    test_.kernel("pieces.cl", "digest_pieces").with(*this, output, size()).run({queue}, digests.size());
  });
  if (std::memcmp(seen.data(), expected.data(), seen.size()) == 0) return;
  const std::size_t wrong = std::ranges::mismatch(seen, expected).in1 - seen.begin();
  const std::size_t start = wrong / sizeof digests[0] * piece_size;
  expect_gathered({start, std::min(small_memory, size() - start)}, queue);
  report({FaultClass::data, last_call_,
          fmt::format("After {}, a kernel saw wrong data at {}..{}; a second kernel saw the right data there.",
                      last_call_, start, std::min(start + piece_size, size()) - 1)});
  throw CaseOver();
}

void Memory::expect_everywhere(cl_command_queue queue) {
  expect_kernel_sees(queue);
  expect_host_sees(queue);
  if (kind().has_any(trait::direct | trait::maps)) expect_read_gives(queue);
}

void Memory::expect_surroundings_intact() { expect_guards(raw().damage(queue_), last_call_); }

}  // namespace svmcheck
