// Each command waits for what it must. Commands are held behind user events, so no outcome depends on a race.
#include <algorithm>
#include <array>

#include "suites/commands.hpp"
#include "suites/ordering/holding.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

using Waits = std::vector<cl_event>;

// Puts a latch, and perhaps a command, in front of the command under test.
struct Obstacle {
  Case& test;
  const Issue& issue;
  cl_command_queue queue;
  Latch& latch = test.latch();
  std::vector<cl_command_queue> queues{queue};
  Latch* decoy = nullptr;  // It is opened once the command under test is enqueued, and must not free it.

  // Each of these returns the wait list for the command under test.
  Waits latch_alone() { return {*latch.event()}; }

  template <std::size_t place>
  Waits latch_among_many() {
    Waits waits;
    while (waits.size() < 19) {
      Latch& each = waits.size() == place ? latch : test.latch();
      if (&each != &latch) each.open();
      waits.push_back(*each.event());
    }
    return waits;
  }

  template <bool first>
  Waits latch_beside_decoy() {
    decoy = &test.latch();
    return first ? Waits{*latch.event(), *decoy->event()} : Waits{*decoy->event(), *latch.event()};
  }

  // One of the two holds an earlier command of the queue.
  template <bool decoy_ahead>
  Waits latch_and_decoy_in_turn() {
    decoy = &test.latch();
    issue.precede(cl::On{queue}.behind((decoy_ahead ? *decoy : latch).event()));
    return {*(decoy_ahead ? latch : *decoy).event()};
  }

  // A driver may count a command with nothing to do as complete once those before it are on their way. Work that takes
  // a GPU a millisecond, and a CPU next to no time, makes that show in every run and not only on a busy device.
  Waits listed_command() {
    cl::On on = cl::On{queues.front()}.behind(latch.event());
    if (test.device().compiler) {
      const Memory& scratch = test.allocate(kind_named("copy_host_ptr"), 64);
      cl_event* const delay = test.event();
      test.kernel("bytes.cl", "churn_alternate").with(scratch, 8000U, 1U).run(on.signalling(delay), 1);
      on = on.behind(delay);
    }
    cl_event* const earlier = test.event();
    issue.precede(on.signalling(earlier));
    return {*earlier};
  }

  Waits command_in_other_queue() {
    queues.insert(queues.begin(), test.make_queue());
    return listed_command();
  }

  template <bool barrier>
  Waits unlisted_command() {
    listed_command();
    if (barrier) check(cl::api::clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr));
    return {};
  }
};

struct Hold {
  const char* name;
  Waits (Obstacle::*arrange)();
  bool every_kind = false;  // The other kinds differ in how the command runs, not in how a list is read.
  bool out_of_order = false;
  bool with_event = true;

  cl_command_queue queue(Case& test) const {
    return out_of_order ? test.make_queue(cl::Order::out_of_order) : test.queue();
  }
};

constexpr Hold by_user_event{"user_event", &Obstacle::latch_alone, true};
constexpr Hold by_other_queue{"other_queue", &Obstacle::command_in_other_queue, true};
constexpr Hold by_queue_order{"in_order", &Obstacle::unlisted_command<false>, true};
constexpr Hold by_unordered_command{"out_of_order", &Obstacle::listed_command, false, true};

using Held = std::pair<const Command*, Hold>;

Parameters<Held> held_commands(const std::vector<Hold>& holds, bool blocking, Rule (*rule)(const Command&)) {
  Parameters<Held> all;
  for (const Command& command : all_commands()) {
    if (blocking && !command.blocks) continue;
    for (const Hold& hold : holds) {
      const Kinds kinds = hold.every_kind ? command.kinds : Kinds{command.kinds[0]};
      all.push_back({command.name + "_" + hold.name, {&command, hold}, kinds, rule(command)});
    }
  }
  return all;
}

cl::On behind_list(cl::On on, const HostBlock& list) {
  return list.size() == 0 ? on
                          : on.behind(reinterpret_cast<const cl_event*>(list.data()), list.size() / sizeof(cl_event));
}

void hold_and_release(Case& test, const Held& held) {
  const auto [command, hold] = held;
  const Issue issue = prepare(test, *command);
  HoldCheck hold_check(test);
  Obstacle obstacle{test, issue, hold.queue(test)};
  const HostBlock list(bytes_of((obstacle.*hold.arrange)()));
  cl_event* const done = test.event();

  issue.enqueue(behind_list({obstacle.queue}, list).signalling(hold.with_event ? done : nullptr));
  // The list is the caller's again once the call has returned.
  std::fill(list.begin(), list.end(), 0);
  if (!hold.with_event) check(cl::api::clEnqueueMarkerWithWaitList(obstacle.queue, 0, nullptr, done));
  if (obstacle.decoy != nullptr) obstacle.decoy->open();
  hold_check.expect_held(obstacle.latch, obstacle.queues, *done, command->call);

  check(cl::api::clWaitForEvents(1, done));
  issue.completed();
  issue.verify(test.queue());
}

Rule waits_rule(const Command& command) {
  return command.rule(
      "waits", FaultClass::ordering,
      "runs only after every event in its wait list, with the arguments that it was given at the time.");
}

// Each command waits for the events in its wait list.
SCENARIO(ordering, wait_list, std::nullopt,
         once().with(held_commands({by_user_event,
                                    by_other_queue,
                                    by_unordered_command,
                                    {.name = "no_event", .arrange = &Obstacle::latch_alone, .with_event = false},
                                    {"first_of_many", &Obstacle::latch_among_many<0>},
                                    {"middle_of_many", &Obstacle::latch_among_many<5>},
                                    {"last_of_many", &Obstacle::latch_among_many<18>},
                                    {"out_of_order_user_event", &Obstacle::latch_alone, false, true}},
                                   false, waits_rule))) {
  hold_and_release(*this, parameter());
}

// A command that two user events hold back goes on waiting when one of them is set.
// A driver may keep one mark for a command or a queue that is blocked, and not a count.
SCENARIO(ordering, two_user_events, std::nullopt,
         once().with(held_commands({{"first_listed", &Obstacle::latch_beside_decoy<true>},
                                    {"last_listed", &Obstacle::latch_beside_decoy<false>},
                                    {"its_own", &Obstacle::latch_and_decoy_in_turn<true>},
                                    {"one_ahead", &Obstacle::latch_and_decoy_in_turn<false>}},
                                   false, waits_rule))) {
  hold_and_release(*this, parameter());
}

Parameters<const Command*> commands_that_wait() {
  Parameters<const Command*> all;
  for (const Command& command : all_commands())
    all.push_back({command.name, &command, {command.kinds[0]}, waits_rule(command)});
  return all;
}

// A command keeps its wait list between two of its sort that have none.
// A driver may merge such neighbours into one packet.
SCENARIO(ordering, among_its_like, std::nullopt, once().with(commands_that_wait())) {
  const Command& command = *parameter();
  const std::array issues{prepare(*this, command), prepare(*this, command), prepare(*this, command)};
  HoldCheck hold_check(*this);
  Latch& held = latch();
  cl_event* const done = event();
  cl_event* const last = event();

  issues[0].enqueue(later());
  issues[1].enqueue(later().behind(held.event()).signalling(done));
  issues[2].enqueue(later().signalling(last));
  hold_check.expect_held(held, {queue()}, *done, command.call);

  check(cl::api::clWaitForEvents(1, last));
  for (const Issue& issue : issues) issue.completed();
  for (const Issue& issue : issues) issue.verify(queue());
}

const Rule keeps_its_place{
    "queue.keeps_order", FaultClass::ordering, section::memory_order, "1.0",
    "A command runs after the earlier commands of an in-order queue, and after a barrier in any queue."};

// Each command waits for those before it in an in-order queue, or behind a barrier.
SCENARIO(ordering, queue_order, std::nullopt,
         once().with(held_commands({by_queue_order, {"barrier", &Obstacle::unlisted_command<true>, false, true}}, false,
                                   [](const Command& /*command*/) { return keeps_its_place; }))) {
  hold_and_release(*this, parameter());
}

// A blocking SVM copy reads its source after the kernel that writes it.
// A blocking copy tempts a driver to take the source at once, which is wrong if a kernel is still to write it.
SCENARIO(ordering, copy_takes_source_in_turn, keeps_its_place, over(any::fine_svm | any::system_svm)) {
  Memory& source = allocate();
  Memory& target = allocate(kind_named("svm_coarse"));
  Latch& held = latch();
  source.scramble(later().behind(held.event()), source.whole());
  held.open_within(std::chrono::milliseconds(2));

  target.copy_from(now(), {128, 64}, source, 128);

  target.expect_read_gives();
}

// A marker or barrier with its own wait list still waits for an earlier barrier.
// Its own list does not free a command from the barrier in front of it.
SCENARIO(ordering, join_behind_barrier, keeps_its_place,
         once().with(Parameters<Joiner>{{"marker", by_marker}, {"barrier", by_barrier}})) {
  HoldCheck hold_check(*this);
  cl_command_queue unordered = make_queue(cl::Order::out_of_order);
  cl_event* const complete = event();
  check(cl::api::clEnqueueMarkerWithWaitList(queue(), 0, nullptr, complete));
  finish();
  Latch& held = latch();
  check(cl::api::clEnqueueBarrierWithWaitList(unordered, 1, held.event(), nullptr));
  cl_event* const done = event();

  const char* call = check((*parameter())(unordered, 1, complete, done));

  hold_check.expect_held(held, {unordered}, *done, call);
}

// Until 2.2-9 a blocking write could return once it had taken a copy of the data.
Rule blocks_rule(const Command& command) {
  return command.rule("blocks", FaultClass::ordering, "returns, when it blocks, only once the command has completed.",
                      command.key.starts_with("write_") ? "2.2.9" : nullptr);
}

// A blocking call does not return early, before its command has run.
SCENARIO(ordering, blocking, std::nullopt,
         once().with(held_commands({by_user_event, by_queue_order, by_other_queue, by_unordered_command}, true,
                                   blocks_rule))) {
  const auto [command, hold] = parameter();
  const Issue issue = prepare(*this, *command);
  Obstacle obstacle{*this, issue, hold.queue(*this)};
  const HostBlock list(bytes_of((obstacle.*hold.arrange)()));
  obstacle.latch.open_within(std::chrono::milliseconds(2));
  if (obstacle.queues.front() != obstacle.queue) check(cl::api::clFlush(obstacle.queues.front()));

  issue.enqueue(behind_list({obstacle.queue, CL_TRUE}, list));

  expect_waited(obstacle.latch, command->call, std::string("A blocking ") + command->call);
  issue.completed();
  issue.verify(make_queue());
}

}  // namespace
}  // namespace svmcheck
