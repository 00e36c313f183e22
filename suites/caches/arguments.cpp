// A driver that remembers what an argument was, in order to do less when it is set again.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernels/layouts.h"
#include "suites/boundaries.hpp"
#include "suites/sections.hpp"
#include "suites/traffic.hpp"

namespace svmcheck {
namespace {

const Rule last_setting_counts{"caches.last_argument_counts", FaultClass::data, section::arguments, "1.0",
                               "A launch gets what was set last for each argument of that kernel object, whatever was "
                               "set before, and by which call."};

// What a pointer argument can be set to.
struct ArgumentValue {
  Memory* memory = nullptr;
  std::optional<std::size_t> inside;  // Set as an address this far in, and not in the kind's usual way.

  void set(Launch& launch, cl_uint index) const {
    if (memory == nullptr) return launch.set(index, cl_mem{});
    inside ? launch.set(index, PointerInto{*memory, *inside}) : launch.set(index, *memory);
  }
};

enum class Other { kind, null, inside, address };

struct OtherValue {
  Other sort;
  const Kind* kind = nullptr;
};

Kinds kinds_of_arguments() {
  return any::plain_buffer | any::host_ptr_buffer | any::plain_sub_buffer | any::allocated_svm | any::buffer_over_svm |
         any::system_svm | any::device_usm | any::host_usm | any::addressed_buffer;
}

// Each order of a pair is played in one case, so a pair of kinds is needed once.
Parameters<OtherValue> other_values() {
  Parameters<OtherValue> values{{"null", {Other::null}, kinds_of_arguments()},
                                {"inside", {Other::inside}, kinds_with(trait::pointers)},
                                {"own_address", {Other::address}, kinds_with(trait::pointers | trait::buffer_calls)}};
  for (Kinds rest = kinds_of_arguments(); !rest.empty(); rest.erase(rest.begin()))
    values.push_back({"and_" + std::string(rest.front()->name), {Other::kind, rest.front()}, rest});
  return values;
}

// A kernel argument is set to other memory, NULL or an inner address, and back.
SCENARIO(caches, argument_there_and_back, last_setting_counts, once().with(other_values())) {
  const auto [sort, other_kind] = parameter();
  const ArgumentValue first{&allocate(512)};
  ArgumentValue second;
  if (sort == Other::kind) second = {&allocate(*other_kind, 512)};
  if (sort == Other::inside || sort == Other::address) second = {first.memory, sort == Other::inside ? 64 : 0};

  for (const auto& [a, b] : {std::pair(first, second), std::pair(second, first)}) {
    Launch& launch = scrambler(*this);
    ArgumentValue current;
    for (const std::string_view word : {"A!B!A!", "BA!ABA!B!", "AB!B!!AA!BAB!A!"}) {
      history() = fmt::format("One argument was set to A or B and the kernel launched (!) in the order {}; A was {}.",
                              word, a.memory == first.memory && !a.inside ? kind().name : "the other value");
      for (const char letter : word) {
        if (letter != '!') (current = letter == 'A' ? a : b).set(launch, 0);
        const std::size_t offset = current.inside.value_or(0);
        if (letter == '!' && current.memory != nullptr)
          current.memory->scramble_with(launch, later(), {offset, 300}, offset);
      }
      first.memory->expect_read_gives();
      if (sort == Other::kind) second.memory->expect_read_gives();
    }
  }
}

// Kernel arguments are swapped and moved between launches.
// Every assignment of three memories to two arguments follows every other: swapped, moved on, or one for both.
SCENARIO(caches, arguments_rearranged, last_setting_counts, over(kinds_of_arguments())) {
  const std::array memories{&allocate(512), &allocate(512), &allocate(512)};
  Launch& carry = kernel("bytes.cl", "carry");
  std::array<std::size_t, 2> current{3, 3};
  const auto launch = [&](std::size_t assignment, Range range, std::size_t from) {
    const std::array wanted{assignment / 3, assignment % 3};
    for (cl_uint i = 0; i < 2; ++i) {
      if (std::exchange(current.at(i), wanted.at(i)) != wanted.at(i)) carry.set(i, *memories.at(wanted.at(i)));
    }
    cl_uint index = 2;
    for (const std::size_t value : {from, range.offset, range.size}) carry.set(index++, value);
    memories.at(wanted[1])->given_by(carry.run(later(), 1), memories.at(wanted[0])->expected().part({from, range.size}),
                                     range.offset);
  };
  // The first memory's number is of no account.
  for (const std::size_t first : {0, 1}) {
    history() = "Two arguments were set to two of three memories, in one arrangement after another.";
    for (std::size_t second = 0; second < 9; ++second) {
      launch(first, {24 * second, 12}, 256 + random().below(200));
      launch(second, {24 * second + 12, 12}, 256 + random().below(200));
    }
    for (Memory* memory : memories) memory->expect_read_gives();
  }
}

// An object of touch_each, and what it has been told.
struct WideKernel {
  static constexpr cl_uint pointers = 66;

  void set(cl_uint index, const ArgumentValue& value) { (values.at(index) = value).set(*launch, index); }
  void set_key(cl_uint value) { launch->set(pointers, key = value); }
  void run(cl::On on) const {
    const char* call = launch->run(on, 1);
    for (std::size_t i = 0; i < pointers; ++i) {
      if (values.at(i).memory == nullptr) continue;
      Byte& byte = values.at(i).memory->changed_by(call, {values.at(i).inside.value_or(0) + i, 1}).front();
      byte = byte * 5 + key;
    }
  }

  Launch* launch;
  std::array<ArgumentValue, pointers> values{};
  cl_uint key = 0;
};

enum class Setting { one_kernel, clones, held };

// A kernel with many pointer arguments sees the one that was changed.
// Between two launches one argument changes, at any index, or none does.
SCENARIO(caches, one_argument_of_many, last_setting_counts,
         over(device_side_kinds())
             .with(Parameters<Setting>{
                 {"one_kernel", Setting::one_kernel}, {"clones", Setting::clones}, {"held", Setting::held}})) {
  const bool cloning = parameter() == Setting::clones;
  need(cl::query<std::size_t>(cl::api::clGetDeviceInfo, context().device(), CL_DEVICE_MAX_PARAMETER_SIZE) >= 1024,
       "the device takes too few bytes of arguments");
  std::vector<Memory*> memories;
  std::vector<WideKernel> objects{{&kernel("arguments.cl", "touch_each")}};
  for (cl_uint i = 0; i < WideKernel::pointers; ++i) objects[0].set(i, {memories.emplace_back(&allocate(128))});
  objects[0].set_key(1);
  history() = fmt::format("Between launches of a kernel with 66 pointers{}, one argument at a time was set anew.",
                          cloning ? " and of its clones" : "");

  Latch* const latch = parameter() == Setting::held ? &hold(*this, queue()) : nullptr;
  objects[0].run(later());
  for (cl_uint turn = 0; turn < 2 * WideKernel::pointers; ++turn) {
    if (cloning && turn % 17 == 0) {
      WideKernel clone = objects[random().below(objects.size())];
      // A change that no launch has taken up yet belongs to the clone too.
      clone.launch = &keep_new<Launch>(context(), clone.launch->clone());
      objects.push_back(clone);
    }
    WideKernel& object = objects[random().below(objects.size())];
    ArgumentValue value{memories[random().below(memories.size())]};
    if (kind().has(trait::pointers)) value.inside = random().below(2) * random().below(60);
    if (kind().has(trait::buffer_calls) && turn % 5 == 0) value = {};
    object.set(turn * 5 % WideKernel::pointers, value);
    if (turn % 4 == 0) object.set_key(1 + 2 * random().below(2));
    objects[random().below(objects.size())].run(later());
  }
  if (latch != nullptr) latch->open();

  for (Memory* memory : memories) memory->expect_read_gives();
}

// A struct that is passed by value changes by one byte between launches.
// Each value differs from the last in one byte, and is given from the same place.
SCENARIO(caches, one_byte_of_a_value, last_setting_counts, over(any::plain_buffer)) {
  const HostBlock& value = keep(pattern(sizeof(layout::Parcel)));
  Memory& memory = allocate(value.size() * value.size());
  Launch& launch = kernel("arguments.cl", "store_parcel").with(memory);
  history() = "A struct was passed by value to each of a row of held launches, with one byte changed each time.";
  Latch& latch = hold(*this, queue());
  for (std::size_t i = 0; i < value.size(); ++i) {
    value[i] ^= 0x40;
    launch.set(1, i);
    check(cl::api::clSetKernelArg(launch.get(), 2, value.size(), value.data()));
    memory.given_by(launch.run(later(), 1), value, i * value.size());
  }
  latch.open();
  memory.expect_read_gives();
}

// A kernel argument is set thousands of times between two launches.
// A driver may note when an argument was last set, in a counter of 8 or 16 bits.
SCENARIO(caches, argument_set_often, last_setting_counts, over(any::plain_buffer | any::coarse_svm)) {
  const std::array memories{&allocate(256), &allocate(256), &allocate(256)};
  Launch& carry = kernel("bytes.cl", "carry").with(*memories[0], *memories[2], 0U, 0U, 256U);
  std::size_t current = 0;
  for (const std::size_t count : {0, 255, 256, 257, 65536}) {
    history() = fmt::format("An argument was set {} times between two launches, and last to other memory.", count);
    if (count > 0) current ^= 1;
    for (std::size_t left = count; left-- > 0;) carry.set(0, *memories.at(current ^ (left & 1)));
    const char* call = carry.run(later(), 4);
    memories[2]->given_by(call, memories.at(current)->expected());
    memories[2]->expect_read_gives();
  }
}

}  // namespace
}  // namespace svmcheck
