// One queue gets ahead of a command that a user event holds in another. What a driver settles as it takes a command
// may be out of date by the time that the command runs.
#include <fmt/format.h>

#include "suites/ordering/holding.hpp"
#include "suites/sections.hpp"
#include "suites/traffic.hpp"

namespace svmcheck {
namespace {

const Rule takes_bytes_when_it_runs{
    "deferred.bytes_as_it_runs", FaultClass::ordering, section::events, "1.2",
    "A command that a user event holds finds memory as it is when the command runs, and keeps no other queue from "
    "reading that memory rightly meanwhile."};

// While the first command on new memory is held, another queue reads that memory.
// A driver may tie the upload of the first contents to that command.
SCENARIO(deferred, first_command_held, takes_bytes_when_it_runs,
         over(kinds_with(trait::copied) | any::host_ptr_buffer)) {
  cl_command_queue slow = make_queue();
  const Uses looks{Use::read, Use::copy_out, Use::kernel_read};
  for (const Use first : looks) {
    for (const Use second : looks) {
      history() = fmt::format("The first command on a buffer, a {}, was held, and another queue made a {}.",
                              name_of(first), name_of(second));
      Memory& memory = allocate(512);
      Traffic& waiting = keep_new<Traffic>(*this, memory).prepare(queue());
      Traffic& passing = keep_new<Traffic>(*this, memory).prepare(queue());
      Latch& held = latch();
      held.open_if_stuck();
      waiting.run(first, cl::On{slow}.behind(held.event()));
      check(cl::api::clFlush(slow));
      passing.expect_right(queue(), second);
      held.open();
      waiting.expect_right(slow);
    }
  }
}

// A held read, copy or kernel sees a change that another queue made after it was enqueued.
// The same look has just been made, so the driver has a copy that it takes for current.
SCENARIO(deferred, changed_while_held, takes_bytes_when_it_runs,
         over(device_side_kinds() | any::host_ptr_buffer)
             .with(Parameters<Use>{
                 {"read", Use::read}, {"copy_out", Use::copy_out}, {"kernel_read", Use::kernel_read}})) {
  cl_command_queue slow = make_queue();
  Traffic& traffic = traffic_on(*this, kind(), 512).prepare(queue());
  Memory& memory = traffic.memory();
  Memory& copy = allocate(memory.size());
  const HostBlock& arrival = keep(HostBlock(memory.size()));
  Launch& carry = kernel("bytes.cl", "carry").with(memory, copy, 0U, 0U, memory.size());
  const auto look = [&](cl::On on) {
    if (parameter() == Use::kernel_read) return carry.run(on, memory.size() / 64);
    return check(parameter() == Use::read ? memory.raw().read(on, memory.whole(), arrival.data())
                                          : copy.raw().copy_from(on, copy.whole(), memory.raw(), 0));
  };
  for (const Use change : commands_of(kind())) {
    if (!writes(change)) continue;
    history() = fmt::format("It was held, and another queue finished a {} before it was let go.", name_of(change));
    look({slow});
    check(cl::api::clFinish(slow));
    Latch& held = latch();
    held.open_if_stuck();
    cl_event* const done = event();
    const char* const call = look(cl::On{slow}.behind(held.event()).signalling(done));
    check(cl::api::clFlush(slow));

    traffic.run(change, later());
    traffic.settle(queue());
    const bool raced = held.opened();
    held.open();

    check(cl::api::clWaitForEvents(1, done));
    give_up_if_raced(raced);
    if (parameter() != Use::read) check(copy.raw().read({slow, CL_TRUE}, copy.whole(), arrival.data()));
    memory.expect_equal(arrival, 0, std::string("a held ") + call + " gave");
  }
}

const Rule overtaken_is_pending{
    "deferred.overtaken_is_pending", FaultClass::ordering, section::events, "1.2",
    "A command of an out-of-order queue is still waited for after a later command of that queue has completed."};

enum class Dependant { other_queue, same_queue, host };

// A held command of an out-of-order queue is waited for, although a younger one has completed.
// A driver may take the number of a queue's latest complete command to stand for all before it.
SCENARIO(deferred, overtaken_in_its_queue, overtaken_is_pending,
         over(any::plain_buffer | any::coarse_svm)
             .with(Parameters<Dependant>{{"other_queue", Dependant::other_queue},
                                         {"same_queue", Dependant::same_queue},
                                         {"host", Dependant::host}})) {
  cl_command_queue unordered = make_queue(cl::Order::out_of_order);
  Traffic& traffic = traffic_on(*this, kind(), 512);
  Traffic& unrelated = traffic_on(*this, kind(), 64);
  finish();
  for (const Use use : {Use::write, Use::fill}) {
    history() = fmt::format("A {} was held, and the host waited for a later command of its queue.", name_of(use));
    Latch& held = latch();
    // Such a queue may keep to the order all the same.
    held.open_within(std::chrono::milliseconds(100));
    cl_event *const elder = event(), *const younger = event();
    traffic.run(use, cl::On{unordered}.behind(held.event()).signalling(elder));
    unrelated.run(Use::fill, cl::On{unordered}.signalling(younger));
    check(cl::api::clWaitForEvents(1, younger));
    if (held.opened()) return not_tested("the queue ran no command while an earlier one was held");

    cl_event* const awaited = parameter() == Dependant::host ? elder : event();
    if (parameter() != Dependant::host) {
      const cl::On reader{parameter() == Dependant::same_queue ? unordered : queue()};
      traffic.run(Use::read, reader.behind(elder).signalling(awaited));
    }
    held.open_within(std::chrono::milliseconds(2));
    const char* const call = check(cl::api::clWaitForEvents(1, awaited));

    expect_waited(held, call, call);
    held.open();
    traffic.settle(unordered);
  }
}

}  // namespace
}  // namespace svmcheck
