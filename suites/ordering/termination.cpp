// Commands that write memory, behind an event that fails. The context may be of no more use afterwards, so they write
// fine-grain memory, which the host can look at with no further call.
#include "harness/cl/witness.hpp"
#include "suites/host_ptr/buffers.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

const Rule terminated_writes_nothing{"events.failure_leaves_memory", FaultClass::ordering, section::events, "2.0",
                                     "A kernel, a fill or a copy that waits for a user event writes nothing when that "
                                     "event is given a negative status."};

enum class Doomed { kernel, svm_commands, buffer_commands };

// Commands behind a failed user event write nothing.
// Not isolated(): one of them builds a kernel.
SCENARIO(ordering, failed_event_leaves_memory, terminated_writes_nothing,
         over(any::fine_svm)
             .with(Parameters<Doomed>{{"kernel", Doomed::kernel},
                                      {"svm_commands", Doomed::svm_commands},
                                      {"buffer_commands", Doomed::buffer_commands}})
             .marked(&Cases::alone)) {
  const bool buffers = parameter() == Doomed::buffer_commands;
  Memory& svm = allocate();
  const Memory& source = allocate(buffers ? kind_named("buffer") : kind());
  Memory& target = buffers ? buffer_over_svm(*this, svm, svm.whole()).part : svm;
  // A first launch may take a compiler's time, in which it would run unseen.
  if (parameter() == Doomed::kernel) svm.scramble(later(), svm.whole());
  finish();
  const HostBlock before(svm.expected().part(svm.whole()));
  const std::array queues{queue(), make_queue(), make_queue()};
  Latch& held = latch();
  const auto behind_latch = [&](std::size_t i) { return cl::On{queues.at(i)}.behind(held.event()); };
  if (parameter() == Doomed::kernel) {
    target.scramble(behind_latch(0), target.whole());
  } else {
    target.fill(behind_latch(0), {0, 1024}, 4);
    target.write(behind_latch(1), {1024, 1024});
    target.copy_from(behind_latch(2), {2048, 1024}, source, 0);
  }
  abandon();

  held.fail();
  for (cl_command_queue each : queues) cl::api::clFlush(each);

  // There is nothing to wait on for a command that must never run.
  cl::pause(std::chrono::milliseconds(20));
  cl::witness().checked_bytes({svm.address(), before.size()}, before);
  expect_true(std::equal(before.begin(), before.end(), svm.address()), FaultClass::ordering, "clSetUserEventStatus",
              "A command changed memory although the user event that it waited for had failed.");
}

}  // namespace
}  // namespace svmcheck
