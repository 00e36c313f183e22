// A driver that compares a kernel's new set of pointers with the old one, or keeps what it made of that.
#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <numeric>

#include "suites/exec_info/indirect.hpp"
#include "suites/sections.hpp"
#include "suites/traffic.hpp"

namespace svmcheck {
namespace {

const Rule last_set_counts{
    "caches.last_set_counts", FaultClass::data, section::exec_info, "2.0",
    "A launch reaches all of the set that its kernel object was given last, however like an earlier set that is."};

using Members = std::vector<std::size_t>;

Members first_members(std::size_t count) {
  Members members(count);
  std::iota(members.begin(), members.end(), 0);
  return members;
}

Members but_for(Members members, std::size_t place, std::size_t other) {
  members.at(place) = other;
  return members;
}

// The memories are sorted by address, so that the sets have the ends, sums and orders that their numbers suggest.
const std::vector<Named<Members>> set_turns{
    {"four pointers", {0, 2, 5, 7}},
    {"the same again", {0, 2, 5, 7}},
    {"the same ends, and two others with the same sum", {0, 3, 4, 7}},
    {"the first set again", {0, 2, 5, 7}},
    {"another first pointer", {1, 2, 5, 7}},
    {"the same and two more", {1, 2, 5, 7, 8, 9}},
    {"its first two only", {1, 2}},
    {"the longer set again", {1, 2, 5, 7, 8, 9}},
    {"its last two only", {8, 9}},
    {"a set in falling order", {9, 8, 6, 3}},
    {"one pointer", {4}},
    {"another one", {6}},
    {"40 pointers", first_members(40)},
    {"the same but for the 21st", but_for(first_members(40), 20, 40)},
    {"the same but for the 39th", but_for(first_members(40), 38, 41)},
    {"three pointers", {41, 20, 38}},
    {"the 40 again", first_members(40)},
};

enum class Holder { one_kernel, clones, two_kernels, skipping };

// A kernel's exec info is replaced by sets of pointers that look nearly the same.
SCENARIO(caches, set_after_set, last_set_counts,
         over(any::allocated_svm | any::addressed_buffer)
             .with(Parameters<Holder>{
                 {"one_kernel", Holder::one_kernel, any::allocated_svm | any::device_usm | any::addressed_buffer},
                 {"clones", Holder::clones},
                 {"two_kernels", Holder::two_kernels},
                 {"some_never_launched", Holder::skipping}})) {
  std::vector<Memory*> memories = allocate_several(*this, kind(), 42, 64);
  std::ranges::sort(memories, {}, [](const Memory* memory) { return memory->address(); });
  Indirect indirect(*this, kind_named("buffer"), memories);
  Launch* launch = &indirect.kernel();
  Launch* other = parameter() == Holder::two_kernels ? &indirect.kernel() : nullptr;
  std::vector<Memory*> others_targets;
  // One array for all the sets, with room behind them.
  std::vector<cl_ulong> list(8 * memories.size());
  std::size_t turn = 0;

  for (const Named<Members>& set : set_turns) {
    std::vector<Memory*> targets;
    for (const std::size_t member : set.value) targets.push_back(memories[member]);
    std::vector<const void*> pointers(targets.size());
    std::ranges::transform(targets, pointers.begin(), [](const Memory* memory) { return memory->address(); });
    const std::vector<Byte> entries = exec_info_list(kind().declared_by, pointers);
    std::ranges::copy(entries, reinterpret_cast<Byte*>(list.data()));
    if (parameter() == Holder::clones && turn % 3 == 1) {
      other = std::exchange(launch, &keep_new<Launch>(context(), launch->clone()));
      others_targets = indirect.targets();
    }
    history() = fmt::format("Set {} from one array was {}.", ++turn, set.name);
    check(cl::api::clSetKernelExecInfo(launch->get(), kind().declared_by, entries.size(), list.data()));
    if (parameter() == Holder::skipping && turn % 2 == 1) continue;

    indirect.point_at(targets);
    indirect.run(*launch, later());
    if (!others_targets.empty()) {
      indirect.table().expect_read_gives();
      history() += " Then another kernel object ran, with the set that it had been given before.";
      indirect.point_at(others_targets);
      indirect.run(*other, later());
    }
    indirect.table().expect_read_gives();
    if (parameter() == Holder::two_kernels) std::swap(launch, other), others_targets = targets;
    if (parameter() == Holder::clones) indirect.point_at(targets);
  }

  for (Memory* memory : memories) memory->expect_read_gives();
}

// Many launches of one kernel wait in the queue, each with its own exec info.
// Each launch must have its own copy of the set, however many are waiting.
SCENARIO(caches, sets_of_held_launches, last_set_counts, over(any::coarse_svm | any::device_usm)) {
  std::list<Indirect> tables;
  while (tables.size() < 70) tables.emplace_back(*this, kind_named("buffer"), allocate_several(*this, kind(), 1, 64));
  Launch& launch = tables.front().kernel();
  history() = "One kernel object had 70 launches held, each with a set of its own.";

  Latch& latch = hold(*this, queue());
  for (Indirect& table : tables) table.run(table.aim(launch).reach(table.targets()), later());
  latch.open();

  for (Indirect& table : tables) table.expect_right();
}

// Memory is both a kernel argument and in the exec info, and then only one of them.
// What was an argument as well as in the set is still in the set when it is an argument no more, and the reverse.
SCENARIO(caches, set_and_argument, last_set_counts, over(any::allocated_svm | any::addressed_buffer)) {
  const std::vector<Memory*> targets = allocate_several(*this, kind(), 2);
  Indirect first(*this, kind(), targets);
  Indirect second(*this, kind(), {&first.table()}, Indirect::Access::read);
  history() = "A kernel's argument was in its set too, and was then set to other memory.";
  Launch& launch = first.kernel().declare({targets[0], &first.table(), targets[1]});
  first.run_and_check(launch);
  second.run_and_check(second.aim(launch));

  history() = "A kernel's argument was in its set too, and the next set left it out.";
  first.run_and_check(first.aim(launch));
  first.run_and_check(launch.declare(targets));
}

}  // namespace
}  // namespace svmcheck
