// What the end of a command means to those who wait for it.
#include <algorithm>

#include "harness/cl/arm_svm.hpp"
#include "harness/cl/names.hpp"
#include "suites/callbacks.hpp"
#include "suites/commands.hpp"
#include "suites/ordering/holding.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

struct Waiter {
  void (*wait)(cl::On command, cl_command_queue other);
  bool needs_event = true;
  cl::Order order = cl::Order::in_order;
  std::chrono::milliseconds delay{1};
};

void await_event(cl::On command, cl_command_queue /*other*/) { check(cl::api::clWaitForEvents(1, command.event)); }

void await_queue(cl::On command, cl_command_queue /*other*/) { check(cl::api::clFinish(command.queue)); }

void await_flushed_queue(cl::On command, cl_command_queue other) {
  check(cl::api::clFlush(command.queue));
  await_queue(command, other);
}

void await_marker(cl::On command, cl_command_queue other) {
  cl::Event marker;
  check(cl::api::clEnqueueMarkerWithWaitList(command.queue, 0, nullptr, marker.address()));
  await_event(command.signalling(marker.address()), other);
}

void await_in_other_queue(cl::On command, cl_command_queue other) {
  check(cl::api::clFlush(command.queue));
  check(cl::api::clEnqueueBarrierWithWaitList(other, 1, command.event, nullptr));
  check(cl::api::clFinish(other));
}

Parameters<std::pair<const Command*, Waiter>> awaited_commands() {
  Parameters<std::pair<const Command*, Waiter>> all;
  for (const Command& command : all_commands()) {
    const auto add = [&](const char* name, Waiter waiter, const Kinds& kinds) {
      all.push_back({command.name + "_" + name, {&command, waiter}, kinds});
    };
    const Kinds first{command.kinds[0]};
    add("event", {await_event}, command.kinds);
    add("finish", {await_queue, false}, first);
    add("marker", {await_marker, false, cl::Order::out_of_order}, first);
    add("callback", {[](cl::On on, cl_command_queue /*other*/) { await_callback(on); }}, first);
    add("other_queue", {await_in_other_queue}, first);
    // What a flush has already sent on is the same to clFinish, whichever command it is.
    if (command.name == "read")
      add("finish_after_flush", {.wait = await_flushed_queue, .delay = std::chrono::milliseconds(50)}, first);
  }
  return all;
}

// A command's effect is there once any sort of wait for it returns, such as clFinish or an event.
// The effect is checked at once and through another queue, with nothing in between that could finish the work late.
SCENARIO(ordering, completion, completes, once().with(awaited_commands())) {
  const auto [command, waiter] = parameter();
  const Issue issue = prepare(*this, *command);
  const cl::On on = cl::On{waiter.order == cl::Order::in_order ? queue() : make_queue(waiter.order)}.signalling(
      waiter.needs_event ? event() : nullptr);
  cl_command_queue other = make_queue();
  Latch& held = latch();
  issue.enqueue(on.behind(held.event()));
  held.open_within(waiter.delay);

  waiter.wait(on, other);

  expect_waited(held, command->call, std::string("A wait for ") + command->call);
  issue.completed();
  issue.verify(other);
}

Parameters<std::pair<const Command*, bool>> described_commands() {
  Parameters<std::pair<const Command*, bool>> all;
  for (const Command& command : all_commands()) {
    // Before 3.0 there was no command type for an SVM migration.
    const Rule rule = command.rule(
        "event", FaultClass::query,
        "returns an event that names its type of command, its queue and its context, and that ends as CL_COMPLETE.",
        command.key == "svm_migrate" ? "3.0" : nullptr);
    all.push_back({command.name, {&command, false}, command.kinds, rule});
    if (command.blocks) all.push_back({command.name + "_blocking", {&command, true}, {command.kinds[0]}, rule});
  }
  return all;
}

// Each command returns an event with the right type, queue and status.
SCENARIO(ordering, event, std::nullopt, once().with(described_commands())) {
  const auto [command, blocking] = parameter();
  const Issue issue = prepare(*this, *command);
  cl_event* const done = event();

  issue.enqueue((blocking ? now() : later()).signalling(done));

  if (*done == nullptr)
    return report(
        {FaultClass::query, command->call, std::string(command->call) + " succeeded, and returned no event."});
  check(cl::api::clWaitForEvents(1, done));
  const auto type = cl::query<cl_command_type>(cl::api::clGetEventInfo, *done, CL_EVENT_COMMAND_TYPE);
  const cl_command_type due = cl::arm_svm::command_type_for(command->type, device().version, type);
  cl::witness().checked_value(type, due);
  expect_true(type == due, FaultClass::query, command->call,
              std::string(command->call) + ", CL_EVENT_COMMAND_TYPE: expected " + cl::command_name(due) + ", got " +
                  cl::command_name(type) + ".");
  expect_address(cl::query<cl_command_queue>(cl::api::clGetEventInfo, *done, CL_EVENT_COMMAND_QUEUE), queue(),
                 FaultClass::query, command->call, "CL_EVENT_COMMAND_QUEUE");
  expect_address(cl::query<cl_context>(cl::api::clGetEventInfo, *done, CL_EVENT_CONTEXT), context().get(),
                 FaultClass::query, command->call, "CL_EVENT_CONTEXT");
  expect_value(cl::query<cl_int>(cl::api::clGetEventInfo, *done, CL_EVENT_COMMAND_EXECUTION_STATUS), CL_COMPLETE,
               FaultClass::query, command->call, "CL_EVENT_COMMAND_EXECUTION_STATUS");
}

const Rule chained{"events.chain", FaultClass::ordering, section::memory_order, "1.2",
                   "Commands that are linked by events, markers or barriers take effect in that order, across queues "
                   "and in out-of-order ones."};

struct Link {
  Joiner join = nullptr;  // What goes in front of each step, if anything.
  bool listed = true;     // Whether the last step's event is named at all.
  bool two_queues = false;

  // Returns how to enqueue the next step.
  cl::On follow(Case& test, cl::On on, const cl_event* last) const {
    if (join == nullptr) return on.behind(last);
    cl_event* const joined = join == by_marker ? test.event() : nullptr;
    check((*join)(on.queue, last != nullptr ? 1 : 0, last, joined));
    return joined != nullptr ? on.behind(joined) : on;
  }
};

// A chain of commands that only events tie together, across two queues or on an out-of-order queue.
// All of it is enqueued before any of it may run, and no two of the steps commute.
SCENARIO(ordering, chain, chained,
         over(any::transfer_path | any::plain_sub_buffer)
             .with(Parameters<Link>{{"two_queues", {.two_queues = true}},
                                    {"events", {}},
                                    {"markers", {by_marker}},
                                    {"barriers", {by_barrier, false}},
                                    {"barriers_with_list", {by_barrier}}})) {
  const Link link = parameter();
  Memory& memory = allocate();
  HoldCheck hold_check(*this);
  const std::vector queues =
      link.two_queues ? std::vector{make_queue(), make_queue()} : std::vector{make_queue(cl::Order::out_of_order)};
  Latch& start = latch();
  const cl_event* previous = start.event();
  std::vector<const Arrival*> arrivals;
  for (std::size_t step = 0; step < 24; ++step) {
    const cl::On on = link.follow(*this, {queues[step % queues.size()]}, link.listed || step == 0 ? previous : nullptr)
                          .signalling(event());
    const Range range{64 * step, 2048};
    if (step % 5 == 0) memory.scramble(on, memory.whole());
    if (step % 5 == 1) memory.copy_from(on, paged({4096, 4096}), memory, 0);
    if (step % 5 == 2) memory.fill(on, range, 8);
    if (step % 5 == 3) arrivals.push_back(&memory.start_read(on, memory.whole()));
    if (step % 5 == 4) memory.write(on, range);
    previous = on.event;
  }
  hold_check.expect_held(start, queues, *previous, "the last command of a chain");

  check(cl::api::clWaitForEvents(1, previous));
  for (const Arrival* arrival : arrivals) arrival->expect_right();
  memory.expect_everywhere();
}

const Rule queued_behind_unmap{"unmap.commands_queued_behind", FaultClass::ordering, section::mapped_regions, "1.0",
                               "A kernel may be enqueued while its memory is still mapped, and sees the host's writes "
                               "if it runs after the unmap."};

// A kernel that waits for an unmap sees what the host wrote.
SCENARIO(ordering, kernel_queued_behind_unmap, queued_behind_unmap,
         over(any::buffer_storage | any::coarse_svm | any::buffer_over_svm)) {
  Memory& memory = allocate();
  HoldCheck hold_check(*this);
  cl_command_queue other = make_queue();
  // A first launch may take a compiler's time, in which a wrong order would pass unseen.
  memory.scramble(later(), memory.whole());
  Mapping mapping = memory.map(now(), CL_MAP_WRITE, memory.whole()).write();
  Latch& held = latch();
  cl_event* const unmapped = event();
  cl_event* const done = event();

  mapping.unmap(later().behind(held.event()).signalling(unmapped));
  memory.scramble(cl::On{other}.behind(unmapped).signalling(done), memory.whole());
  hold_check.expect_held(held, {queue(), other}, *done, "clEnqueueNDRangeKernel");

  memory.expect_everywhere(other);
}

const Rule several_events{"events.wait_for_all", FaultClass::ordering, section::events, "1.0",
                          "clWaitForEvents returns only once every command in its list has completed."};

// clWaitForEvents waits for all of its events.
SCENARIO(
    ordering, wait_for_all, several_events,
    over(any::plain_buffer | any::coarse_svm).with(Parameters<std::size_t>{{"first", 0}, {"middle", 1}, {"last", 2}})) {
  Memory& memory = allocate();
  Latch& held = latch();
  std::vector<cl_event> events;
  std::vector<const Arrival*> arrivals;
  for (std::size_t i = 0; i < 3; ++i) {
    const cl::On on = cl::On{make_queue()}.signalling(event());
    arrivals.push_back(&memory.start_read(i == parameter() ? on.behind(held.event()) : on, memory.whole()));
    events.push_back(*on.event);
  }
  held.open_within(std::chrono::milliseconds(2));

  check(cl::api::clWaitForEvents(events.size(), events.data()));

  expect_waited(held, "clWaitForEvents", "clWaitForEvents");
  for (const Arrival* arrival : arrivals) arrival->expect_right();
}

const Rule terminated{"events.failure_terminates", FaultClass::ordering, section::events, "1.1",
                      "A command that waits for a user event is terminated, and does not run, when that event is given "
                      "a negative status."};

// A read behind a failed user event never runs.
// After the failure only the host's own memory is looked at: the context may be of no more use.
SCENARIO(ordering, failed_event_stops_command, terminated, over(any::plain_buffer | any::coarse_svm).isolated()) {
  Memory& memory = allocate();
  Latch& held = latch();
  const Arrival& arrival = memory.start_read(later().behind(held.event()), memory.whole());
  abandon();

  held.fail();
  cl::api::clFlush(queue());

  // There is nothing to wait on for a command that must never run.
  cl::pause(std::chrono::milliseconds(20));
  const HostBlock unwritten(arrival.got.size());
  poison(unwritten, arrival.expected);
  cl::witness().checked_bytes(arrival.got, unwritten);
  expect_true(!std::ranges::equal(arrival.got, arrival.expected), FaultClass::ordering, arrival.observation.call,
              std::string(arrival.observation.call) +
                  " delivered its data although the user event that it waited for had failed.");
}

}  // namespace
}  // namespace svmcheck
