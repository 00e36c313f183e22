// Waits for several things of which only one is late: a driver that looks at the wrong one goes on too soon.
#include "suites/commands.hpp"
#include "suites/ordering/holding.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

const Rule every_pending_event{"events.long_wait_list", FaultClass::ordering, section::events, "1.1",
                               "A command waits for the last of its events to complete, however many were pending "
                               "when it was enqueued."};

// One for each call.
Parameters<const Command*> distinct_calls() {
  Parameters<const Command*> calls;
  for (const Command* command : one_command_per_call()) calls.push_back({command->name, command, {command->kinds[0]}});
  return calls;
}

// Each command waits for the one late event in a long wait list.
// The late event lies beyond a table of 64, and is at neither end.
SCENARIO(ordering, long_wait_list, every_pending_event, once().with(distinct_calls())) {
  const Issue issue = prepare(*this, *parameter());
  HoldCheck hold_check(*this);
  std::vector<Latch*> latches;
  std::vector<cl_event> waits;
  while (latches.size() < 67) waits.push_back(*latches.emplace_back(&latch())->event());
  Latch& late = *latches[65];
  cl_event* const done = event();

  issue.enqueue(later().behind(waits.data(), waits.size()).signalling(done));
  for (Latch* each : latches) {
    if (each != &late) each->open();
  }
  hold_check.expect_held(late, {queue()}, *done, parameter()->call);

  check(cl::api::clWaitForEvents(1, done));
  issue.completed();
  issue.verify(queue());
}

const Rule joins_all{"events.join_waits_for_all", FaultClass::ordering, section::barriers, "1.2",
                     "A marker or a barrier waits for every event in its list; with no list it waits, as clFinish "
                     "does, for every earlier command of an out-of-order queue."};

struct Join {
  Joiner call = nullptr;  // Null for clFinish.
  bool listed = false;
};

// clFinish, markers and barriers wait for every earlier command of an out-of-order queue.
// The late command is the first, the middle and the last of three in turn.
SCENARIO(ordering, join, joins_all,
         over(any::plain_buffer | any::coarse_svm)
             .with(Parameters<Join>{{"finish", {}},
                                    {"marker", {by_marker}},
                                    {"barrier", {by_barrier}},
                                    {"marker_with_list", {by_marker, true}},
                                    {"barrier_with_list", {by_barrier, true}}})) {
  const auto [join, listed] = parameter();
  const std::array memories{&allocate(), &allocate(), &allocate()};
  HoldCheck hold_check(*this);
  // With a list, nothing but the list ties the two queues together.
  cl_command_queue readers = make_queue(cl::Order::out_of_order);
  cl_command_queue joiner = listed ? queue() : readers;
  for (const Memory* late : memories) {
    Latch& held = latch();
    std::vector<cl_event> reads;
    std::vector<const Arrival*> arrivals;
    for (Memory* memory : memories) {
      const cl::On on = cl::On{readers}.signalling(event());
      arrivals.push_back(&memory->start_read(memory == late ? on.behind(held.event()) : on, memory->whole()));
      reads.push_back(*on.event);
    }

    if (join == nullptr) {
      held.open_within(std::chrono::milliseconds(2));
      check(cl::api::clFinish(readers));
      expect_waited(held, "clFinish", "clFinish");
    } else {
      const cl::On on =
          (listed ? cl::On{joiner}.behind(reads.data(), reads.size()) : cl::On{joiner}).signalling(event());
      const char* call = check((*join)(joiner, SVMCHECK_EVENTS(on)));
      hold_check.expect_held(held, {readers, joiner}, *on.event, call);
      check(cl::api::clWaitForEvents(1, on.event));
    }

    for (const Arrival* arrival : arrivals) arrival->expect_right();
  }
}

}  // namespace
}  // namespace svmcheck
