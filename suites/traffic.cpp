#include "suites/traffic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "harness/cl/witness.hpp"

#include "harness/memory/buffer_allocation.hpp"
#include "kernels/sources.hpp"
#include "suites/rectangle.hpp"

namespace svmcheck {
namespace {

constexpr std::array use_names{"write", "write_rect", "copy_in",  "fill",        "kernel_write", "host_write",
                               "read",  "read_rect",  "copy_out", "kernel_read", "host_read"};
constexpr Byte arrival_margin_byte = 0x3c;
constexpr std::size_t donor_slack = 64;

// A few rows in one or two slices that lie in a range, with the same pitches in the buffer and on the host.
struct RowsOfRange {
  RowsOfRange(Range range, Random& random) : origin{range.offset, 0, 0} {
    region[2] = range.size >= 32 ? 1 + random.below(2) : 1;
    const std::size_t rows = 1 + random.below(std::min<std::size_t>(range.size, 7));
    pitch = range.size / region[2] / rows;
    slice_pitch = rows * pitch;
    region[1] = rows > 2 && region[2] > 1 ? rows - random.below(2) : rows;
    region[0] = pitch - random.below(random.below(4) == 0 ? pitch : std::min<std::size_t>(pitch, 4));
    if (range.offset % pitch + region[0] <= pitch) origin = {range.offset % pitch, range.offset / pitch, 0};
    if (origin[1] % rows + region[1] <= rows) origin = {origin[0], origin[1] % rows, origin[1] / rows};
  }

  void copy(const Byte* from, Byte* to) const {
    const Side side{{}, pitch, slice_pitch};
    copy_rectangle({region, side, side}, from, to);
  }

  template <class Call>
  const char* enqueue(const Call& call, cl::On on, cl_mem buffer, Byte* host) const {
    const Triple start{};
    return check(call(on.queue, buffer, on.blocking, origin.data(), start.data(), region.data(), pitch, slice_pitch,
                      pitch, slice_pitch, host, SVMCHECK_EVENTS(on)));
  }

  Triple origin;
  Triple region{};
  std::size_t pitch = 0, slice_pitch = 0;
};

}  // namespace

const char* name_of(Use use) { return use_names.at(static_cast<std::size_t>(use)); }

bool allows(const Kind& kind, Use use) {
  if (use == Use::write_rectangle || use == Use::read_rectangle) return kind.has(trait::buffer_calls);
  if (use == Use::fill) return kind.has(trait::fills);
  return !blocks(use) || kind.has_any(trait::maps | trait::direct);
}

Uses uses_of(const Kind& kind, bool (*wanted)(Use)) {
  Uses uses;
  for (std::size_t i = 0; i < use_names.size(); ++i) {
    const auto use = static_cast<Use>(i);
    if (allows(kind, use) && (wanted == nullptr || wanted(use))) uses.push_back(use);
  }
  return uses;
}

Uses commands_of(const Kind& kind) {
  return uses_of(kind, [](Use use) { return !blocks(use); });
}

Parameters<Use> each_use(const Kinds& kinds, bool (*wanted)(Use)) {
  Parameters<Use> parameters;
  for (const Use use : uses_of(kind_named("buffer"), wanted)) {
    Kinds allowed = kinds;
    std::erase_if(allowed, [use](const Kind* kind) { return !allows(*kind, use); });
    if (!allowed.empty()) parameters.push_back({name_of(use), use, allowed});
  }
  return parameters;
}

Kinds device_side_kinds() { return any::plain_buffer | any::coarse_svm | any::device_usm; }

Kinds kinds_of_storage() {
  return any::buffer_storage | any::plain_sub_buffer | any::allocated_svm | any::device_usm | any::shared_usm;
}

std::span<Byte> Arena::carve(std::size_t size, std::size_t alignment) {
  used_ = (used_ + alignment - 1) / alignment * alignment;
  for (; block_ < blocks_.size() && used_ + size > blocks_[block_].size(); ++block_) used_ = 0;
  if (block_ == blocks_.size()) {
    const std::size_t usual = (32_KiB << std::min<std::size_t>(2 * block_, 5)) - 2 * page_size() % 32_KiB;
    blocks_.emplace_back(std::max(size, usual), Placement{page_size()});
  }
  return blocks_[block_].part({std::exchange(used_, used_ + size), size});
}

Traffic::Traffic(Case& test, Memory& memory)
    : test_(test), context_(test.context()), memory_(memory), kind_(memory.kind()), random_(test.random().next()) {}

Traffic::Traffic(Case& test, std::unique_ptr<Allocation> allocation, HostBlock contents)
    : test_(test),
      context_(test.context()),
      owned_(std::make_unique<Memory>(test, std::move(allocation), std::move(contents))),
      memory_(*owned_),
      kind_(memory_.kind()),
      random_(test.random().next()) {}

Traffic& Traffic::prepare(cl_command_queue queue, std::size_t room) {
  make_donor(queue);
  make_witness(queue, room);
  return *this;
}

void Traffic::make_donor(cl_command_queue queue) {
  if (donor_) return;
  donated_ = test_.pattern(memory_.size() + donor_slack);
  donor_ = create_allocation({kind_, context_, queue, donated_});
  check(cl::api::clFinish(queue));
}

void Traffic::make_witness(cl_command_queue queue, std::size_t room) {
  if (witness_) return;
  witness_ = create_allocation({kind_, context_, queue, test_.pattern(std::max(room, memory_.size() + paged(16_KiB)))});
  check(cl::api::clFinish(queue));
}

Launch& Traffic::launch(std::optional<Launch>& kernel, const char* name) {
  if (!kernel) kernel.emplace(context_, context_.make_kernel(kernels::source("bytes.cl"), name)).with(memory_);
  return *kernel;
}

void Traffic::release_kernels() {
  scramble_.reset();
  gather_.reset();
}

Range Traffic::some_range(std::size_t most) {
  const std::size_t size = 1 + random_.below(std::min(most, memory_.size()));
  const std::size_t offset = random_.below(memory_.size() - size + 1);
  const std::size_t unit = random_.below(2) == 0 ? 1 : std::size_t{1} << random_.below(8);
  return size < unit ? Range{offset, size} : Range{offset / unit * unit, size / unit * unit};
}

void Traffic::run(Use use, cl::On on, Range range) {
  const char* call = writes(use) ? send(use, on, range) : receive(use, on, range);
  steps_.push_back({use, call, range});
  if (on.blocking == CL_FALSE && !blocks(use)) return;
  if (use == Use::write || use == Use::write_rectangle) alter(sent_.back(), 1);
  if (writes(use) || readings_.back().place_in_witness) return;
  expect_reading(readings_.back());
  readings_.pop_back();
}

const char* Traffic::send(Use use, cl::On on, Range range) {
  if (use == Use::fill) return fill(on, range);
  if (use == Use::copy_in) return copy_in(on, range);
  if (use == Use::host_write) return host_writes(on.queue, range);
  if (use == Use::kernel_write) {
    range.size > 128_KiB ? memory_.scramble(on, range)
                         : memory_.scramble_with(launch(scramble_, "scramble"), on, range);
    return cl::api::clEnqueueNDRangeKernel.name();
  }
  // Half of the sources follow the one before without a gap, as if they were parts of one write.
  if (random_.below(2) == 0) sources_.carve(1 + random_.below(67));
  const std::span<Byte> source = sent_.emplace_back(sources_.carve(range.size, host_alignment_));
  std::ranges::copy(memory_.expected().part(range), source.begin());
  alter(source, random_.next());
  if (use == Use::write) {
    const char* call = check(memory_.raw().write(on, range, source.data()));
    memory_.given_by(call, source, range.offset);
    return call;
  }
  const RowsOfRange rows(range, random_);
  const char* call = rows.enqueue(cl::api::clEnqueueWriteBufferRect, on, memory_.buffer(), source.data());
  rows.copy(source.data(), memory_.changed_by(call, range).data());
  return call;
}

// The pattern is the caller's again on return, and the next one stands at the same address.
const char* Traffic::fill(cl::On on, Range range) {
  std::size_t size = std::min(std::size_t{1} << random_.below(10), context_.capabilities().largest_type);
  while (range.offset % size != 0 || range.size % size != 0) size /= 2;
  alignas(128) static std::array<Byte, 128> room;
  const std::span<Byte> pattern(room.data(), size);
  std::ranges::copy(memory_.expected().part({range.end() - size, size}), pattern.begin());
  alter(pattern, random_.next());
  const char* call = check(memory_.raw().fill(on, range, pattern.data(), size));
  repeat_pattern(memory_.changed_by(call, range), pattern);
  alter(pattern, 1);
  return call;
}

const char* Traffic::copy_in(cl::On on, Range range) {
  make_donor(on.queue);
  const std::size_t from = range.offset + (random_.below(4) == 0 ? 0 : random_.below(donor_slack + 1));
  const char* call = check(memory_.raw().copy_from(on, range, *donor_, from));
  memory_.given_by(call, donated_.part({from, range.size}), range.offset);
  return call;
}

const char* Traffic::host_writes(cl_command_queue queue, Range range) {
  if (kind_.has(trait::direct)) {
    memory_.host_writes(range, queue);
    return "a store by the host";
  }
  const bool invalidating = random_.below(3) == 0;
  Mapping mapping = memory_.map({queue, CL_TRUE}, invalidating ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_WRITE, range);
  // The bytes that it leaves alone must come through the map and back.
  const std::size_t spared = invalidating || random_.below(2) == 0 ? 0 : range.size / 3;
  mapping.write({range.offset + spared, range.size - 2 * spared}).unmap({queue});
  return mapping.call();
}

Traffic::Reading& Traffic::start_reading(Range range) {
  const std::size_t margin = host_alignment_ > 1 ? host_alignment_ : random_.below(2) * (1 + random_.below(67));
  const std::span<Byte> room = arrivals_.carve(range.size + 2 * margin, host_alignment_);
  const std::span<Byte> due = dues_.carve(range.size);
  std::ranges::fill(room.first(margin), arrival_margin_byte);
  std::ranges::fill(room.last(margin), arrival_margin_byte);
  std::ranges::copy(memory_.expected().part(range), due.begin());
  poison(room.subspan(margin), due);
  return readings_.emplace_back(Reading{steps_.size(), room.subspan(margin, range.size), due, margin});
}

const char* Traffic::receive(Use use, cl::On on, Range range) {
  Reading& reading = start_reading(range);
  if (use == Use::read) return check(memory_.raw().read(on, range, reading.got.data()));
  if (use == Use::host_read) return host_reads(on.queue, range, reading.got.data());
  if (use != Use::read_rectangle) return send_to_witness(use, on, reading, range);
  const RowsOfRange rows(range, random_);
  const std::span<Byte> due = dues_.carve(range.size);
  std::ranges::copy(reading.got, due.begin());
  rows.copy(reading.due.data(), due.data());
  reading.due = due;
  return rows.enqueue(cl::api::clEnqueueReadBufferRect, on, memory_.buffer(), reading.got.data());
}

const char* Traffic::send_to_witness(Use use, cl::On on, Reading& reading, Range range) {
  make_witness(on.queue, 0);
  const Range place{witnessed_, range.size};
  if (place.end() > witness_->size()) throw std::logic_error("a traffic has read more than it was prepared for");
  reading.place_in_witness = std::exchange(witnessed_, place.end());
  if (use == Use::copy_out) return check(witness_->copy_from(on, place, memory_.raw(), range.offset));
  Launch& carry = launch(gather_, "carry");
  check(witness_->bind(carry.get(), 1));
  cl_uint index = 2;
  for (const std::size_t value : {range.offset, place.offset, range.size}) carry.set(index++, value);
  return carry.run(on, (range.size + 63) / 64);
}

const char* Traffic::host_reads(cl_command_queue queue, Range range, Byte* got) {
  if (kind_.has(trait::direct)) {
    check(cl::api::clFinish(queue));
    cl::copy_to_check({got, range.size}, memory_.address(range.offset));
    return "a load by the host";
  }
  Mapping mapping = memory_.map({queue, CL_TRUE}, CL_MAP_READ, range);
  cl::copy_to_check({got, range.size}, mapping.data());
  mapping.unmap({queue});
  return mapping.call();
}

void Traffic::expect_reading(const Reading& reading) const {
  const Step& step = steps_[reading.step];
  const auto intact = [&](const Byte* margin) {
    return std::all_of(margin, margin + reading.margin, [](Byte byte) { return byte == arrival_margin_byte; });
  };
  const bool right = std::memcmp(reading.got.data(), reading.due.data(), reading.got.size()) == 0;
  if (right) cl::witness().checked_bytes(reading.got, reading.due);
  if (right && intact(reading.got.data() - reading.margin) && intact(reading.got.data() + reading.got.size())) return;

  const std::size_t wrong =
      step.range.offset + (right ? 0 : std::ranges::mismatch(reading.got, reading.due).in1 - reading.got.begin());
  std::string trail;
  const char* culprit = nullptr;
  for (std::size_t i = reading.step + 1, named = 0; i-- > 0 && named < 5;) {
    const Step& each = steps_[i];
    if (wrong < each.range.offset || wrong >= each.range.end()) continue;
    if (culprit == nullptr && writes(each.use)) culprit = each.call;
    trail.insert(
        0, fmt::format(" {}) {} of {} bytes at {}.", i + 1, name_of(each.use), each.range.size, each.range.offset));
    ++named;
  }
  history() += fmt::format(" Of {} commands on this {}, the last to cover byte {} were:{}", steps_.size(), kind_.name,
                           wrong, trail);
  expect_bytes(reading.got, reading.due,
               {culprit != nullptr ? culprit : step.call, std::string(step.call) + " gave", step.range.offset});
  expect_guards("bytes beside the host's end of a read changed", step.call);
  throw CaseOver();
}

void Traffic::expect_arrived() {
  for (; !sent_.empty(); sent_.pop_back()) alter(sent_.back(), 2);
  for (const Reading& reading : readings_) {
    if (!reading.place_in_witness) expect_reading(reading);
  }
}

void Traffic::settle(cl_command_queue queue) {
  const std::span<Byte> seen = witnessed_ > 0 ? arrivals_.carve(witnessed_) : std::span<Byte>();
  if (!seen.empty()) check(witness_->read({queue}, {0, seen.size()}, seen.data()));
  check(cl::api::clFinish(queue));
  for (const Reading& reading : readings_) {
    if (reading.place_in_witness) cl::copy_to_check(reading.got, seen.data() + *reading.place_in_witness);
    expect_reading(reading);
  }
  readings_.clear();
  sent_.clear();
  witnessed_ = 0;
  for (Arena* arena : {&sources_, &arrivals_, &dues_}) arena->clear();
}

void Traffic::expect_right(cl_command_queue queue, Use reader) {
  run(reader, {queue});
  settle(queue);
}

Traffic& traffic_on(Case& test, const Kind& kind, std::size_t size) {
  return test.keep_new<Traffic>(test, test.allocate(kind, size));
}

std::unique_ptr<Traffic>& brief_traffic(Case& test, const Kind& kind, std::size_t size, cl_command_queue queue,
                                        cl_mem_flags flags) {
  HostBlock contents = test.pattern(size);
  std::unique_ptr<Allocation> allocation = create_allocation({kind, test.context(), queue, contents, flags});
  return test.keep(std::make_unique<Traffic>(test, std::move(allocation), std::move(contents)));
}

std::unique_ptr<Traffic>& traffic_over(Case& test, cl_mem buffer, std::span<const Byte> contents) {
  auto allocation = std::make_unique<BufferAllocation>(kind_named("buffer"), contents.size(), cl::Buffer(buffer));
  return test.keep(std::make_unique<Traffic>(test, std::move(allocation), HostBlock(contents)));
}

Latch& hold(Case& test, cl_command_queue queue) {
  Latch& latch = test.latch();
  latch.open_if_stuck();
  check(cl::api::clEnqueueBarrierWithWaitList(queue, 1, latch.event(), nullptr));
  return latch;
}

void give_up_if_raced(bool latch_opened_early) {
  if (!latch_opened_early) return;
  not_tested("no queue moved while another waited for a user event");
  throw CaseOver();
}

}  // namespace svmcheck
