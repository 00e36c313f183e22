// Faults that exploring found. Where docs/sequences has a race, a latch or many rounds take the chance out of it.
#include <fmt/format.h>

#include "harness/explore/interpreter/executor.hpp"
#include "suites/explore/rule.hpp"
#include "suites/sections.hpp"

namespace svmcheck::explore {
namespace {

void run_steps(Case& test, const std::string& steps) {
  execute(test, parse_sequence(fmt::format("svmcheck-sequence 1\n{}\nend", steps), "the case"),
          [&](Id /*step*/) { return "\nIts steps:\n" + steps; });
}

// A fill of a sub-buffer over an unaligned host pointer.
// The origin is aligned, though the address that it leads to is not.
SCENARIO(explore, fill_of_unaligned_sub_buffer, legal_sequence(), once().about(kind_named("use_host_ptr"))) {
  run_steps(*this,
            "1 alloc kind=use_host_ptr size=512 key=1 align=4096 skew=4\n"
            "2 view memory=1 size=256\n"
            "3 fill memory=2 size=256 key=2 pattern=4\n"
            "4 check memory=1 size=512");
}

// Several threads allocate, fill and free USM at once.
// Each blocking free meets the commands of the other threads as they complete.
SCENARIO(explore, threads_free_beside_commands, legal_sequence(),
         over(kinds_named({"usm_shared"})).damaging_if_failed()) {
  Sequence sequence{.rounds = 6, .threads = 4};
  const auto add = [&](Step step) {
    step.id = sequence.steps.size() + 1;
    return sequence.steps.emplace_back(step).id;
  };
  const Step allocation{.op = Op::alloc, .kind = &kind(), .size = 64};
  for (Number turn = 0; turn < 20; ++turn) {
    const Id busy = add(allocation);
    add({.op = Op::fill, .memory = busy, .size = 64, .key = turn, .pattern = 1, .again = 12});
    for (int count = 0; count < 3; ++count) add({.op = Op::free, .memory = add(allocation)});
    add({.op = Op::check, .memory = busy, .size = 64});
    add({.op = Op::free, .memory = busy});
  }
  execute(*this, sequence);
}

// Sub-buffers are released while their migrations are pending.
// A driver's thread destroys the sub-buffers while this one enqueues commands on their parent.
SCENARIO(explore, sub_buffer_released_in_use, legal_sequence(), over(kinds_named({"buffer"})).damaging_if_failed()) {
  constexpr std::size_t parts = 200;
  const std::size_t stride = device().base_alignment;
  for (int round = 0; round < 20; ++round) {
    Memory& parent = allocate((parts + 1) * stride);
    for (std::size_t i = 1; i <= parts; ++i) {
      const cl_buffer_region region{i * stride, 12};
      cl::Buffer part(check(cl::api::clCreateSubBuffer(parent.buffer(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region)));
      check(cl::api::clEnqueueMigrateMemObjects(queue(), 1, part.address(), CL_MIGRATE_MEM_OBJECT_HOST, 0, nullptr,
                                                nullptr));
    }

    for (int count = 0; count < 4; ++count) parent.migrate(later(), CL_MIGRATE_MEM_OBJECT_HOST);

    parent.expect_read_gives();
  }
}

// Two devices take turns to map and fill one buffer.
// The map stands behind a fill, which waits for the other device.
SCENARIO(explore, map_with_two_devices, legal_sequence(), once()) {
  run_steps(*this,
            "rounds 20\n"
            "1 context mode=two_devices\n"
            "2 alloc kind=buffer size=65536 key=1\n"
            "3 map mode=read memory=2 size=64 queue=3 blocking=1\n"
            "4 unmap memory=3 queue=3 gated=1\n"
            "5 fill memory=2 size=65536 key=2 pattern=1 after=4\n"
            "6 map mode=invalidate memory=2 offset=65472 size=64\n"
            "7 open\n"
            "8 wait after=6\n"
            "9 store memory=6 size=64 key=3\n"
            "10 unmap memory=6\n"
            "11 check memory=2 size=65536");
}

const Rule write_reaches_all_queues{"explore.blocking_write_reaches_all_queues", FaultClass::ordering,
                                    section::transfers, "2.2.9",
                                    "Once a blocking write has returned, a command in any queue sees the data."};

// A read on another queue sees a blocking write to part of a buffer.
SCENARIO(explore, read_after_blocking_write, write_reaches_all_queues, over(kinds_named({"buffer"}))) {
  Memory& memory = allocate();
  cl_command_queue other = make_queue();
  // A write that returns early goes unseen only if this thread stalls for all of the delay.
  for (int round = 0; round < 4; ++round) {
    Latch& held = latch();
    held.open_within(std::chrono::milliseconds(2));

    memory.write(now().behind(held.event()), {64, 128});

    memory.expect_read_gives(other);
  }
}

}  // namespace
}  // namespace svmcheck::explore
