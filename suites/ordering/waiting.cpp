// Each command waits for what it must. Commands are held behind user events, so no outcome depends on a race.
#include <algorithm>

#include "suites/commands.hpp"
#include "suites/ordering/holding.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

enum class Hold {
  user_event,
  no_event,
  first_of_many,
  middle_of_many,
  last_of_many,
  other_queue,
  in_order,
  out_of_order,
  out_of_order_user_event,
  barrier
};

struct Held {
  const Command* command;
  Hold how;
};

Parameters<Held> held_commands(const Parameters<Hold>& ways, bool blocking,
                               const std::function<Rule(const Command&)>& rule) {
  Parameters<Held> all;
  for (const Command& command : all_commands()) {
    if (blocking && !command.blocks) continue;
    for (const Named<Hold>& way : ways) {
      // The other kinds differ in how the command runs, not in how a list is read.
      const bool every_kind =
          way.value == Hold::user_event || way.value == Hold::other_queue || way.value == Hold::in_order;
      all.push_back({command.name + "_" + way.name,
                     {&command, way.value},
                     every_kind ? command.kinds : Kinds{command.kinds[0]},
                     rule(command)});
    }
  }
  return all;
}

// Puts a latch, and perhaps a command, in front of the command under test.
class Obstacle {
 public:
  Obstacle(Case& test, const Issue& issue, Hold how) : latch(test.latch()) {
    const bool unordered = how == Hold::out_of_order || how == Hold::out_of_order_user_event || how == Hold::barrier;
    queue = unordered ? test.make_queue(cl::Order::out_of_order) : test.queue();
    queues = {queue};
    if (how == Hold::other_queue) queues.insert(queues.begin(), test.make_queue());
    if (how == Hold::first_of_many || how == Hold::middle_of_many || how == Hold::last_of_many) {
      for (int i = 0; i < 18; ++i) {
        Latch& done = test.latch();
        done.open();
        waits_.push_back(*done.event());
      }
      waits_.insert(waits_.begin() + (how == Hold::first_of_many    ? 0
                                      : how == Hold::middle_of_many ? 5
                                                                    : waits_.size()),
                    *latch.event());
    } else if (how == Hold::user_event || how == Hold::no_event || how == Hold::out_of_order_user_event) {
      waits_ = {*latch.event()};
    } else {
      cl_event* const earlier = test.event();
      issue.precede(cl::On{queues.front()}.behind(delay(test)).signalling(earlier));
      if (how == Hold::barrier) check(cl::api::clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr));
      if (how == Hold::other_queue || how == Hold::out_of_order) waits_ = {*earlier};
    }
    list_ = HostBlock(bytes_of(waits_));
  }

  cl::On on() const {
    return waits_.empty() ? cl::On{queue}
                          : cl::On{queue}.behind(reinterpret_cast<const cl_event*>(list_.data()), waits_.size());
  }
  // The list is the caller's again once the call has returned.
  void reuse_list() const { std::fill(list_.begin(), list_.end(), 0); }

  Latch& latch;
  cl_command_queue queue;
  std::vector<cl_command_queue> queues;

 private:
  // A driver may count a command with nothing to do as complete once those before it are on their way. Work that takes
  // a GPU a millisecond, and a CPU next to no time, makes that show in every run and not only on a busy device.
  const cl_event* delay(Case& test) {
    if (!test.device().compiler) return latch.event();
    const Memory& scratch = test.allocate(kind_named("copy_host_ptr"), 64);
    const cl::On on = cl::On{queues.front()}.behind(latch.event()).signalling(test.event());
    test.kernel("bytes.cl", "churn_alternate").with(scratch, 8000U, 1U).run(on, 1);
    return on.event;
  }

  std::vector<cl_event> waits_;
  HostBlock list_;
};

void hold_and_release(Case& test, const Held& held) {
  const Issue issue = prepare(test, *held.command);
  Temptation temptation(test);
  const Obstacle obstacle(test, issue, held.how);
  cl_event* const done = test.event();

  issue.enqueue(held.how == Hold::no_event ? obstacle.on() : obstacle.on().signalling(done));
  obstacle.reuse_list();
  if (held.how == Hold::no_event) check(cl::api::clEnqueueMarkerWithWaitList(obstacle.queue, 0, nullptr, done));
  temptation.expect_held(obstacle.latch, obstacle.queues, *done, held.command->call);

  check(cl::api::clWaitForEvents(1, done));
  issue.completed();
  issue.verify(test.queue());
}

SCENARIO(ordering, wait_list, std::nullopt,
         once().with(held_commands(
             {{"user_event", Hold::user_event},
              {"no_event", Hold::no_event},
              {"first_of_many", Hold::first_of_many},
              {"middle_of_many", Hold::middle_of_many},
              {"last_of_many", Hold::last_of_many},
              {"other_queue", Hold::other_queue},
              {"out_of_order", Hold::out_of_order},
              {"out_of_order_user_event", Hold::out_of_order_user_event}},
             false, [](const Command& command) {
               return command.rule(
                   "waits", FaultClass::ordering,
                   "runs only after every event in its wait list, with the arguments that it was given at the time.");
             }))) {
  hold_and_release(*this, parameter());
}

const Rule keeps_its_place{
    "queue.keeps_order", FaultClass::ordering, section::memory_order, "1.0",
    "A command runs after the earlier commands of an in-order queue, and after a barrier in any queue."};

SCENARIO(ordering, queue_order, std::nullopt,
         once().with(held_commands({{"in_order", Hold::in_order}, {"barrier", Hold::barrier}}, false,
                                   [](const Command& /*command*/) { return keeps_its_place; }))) {
  hold_and_release(*this, parameter());
}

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

// Its own list does not free a command from the barrier in front of it.
SCENARIO(ordering, join_behind_barrier, keeps_its_place,
         once().with(Parameters<bool>{{"marker", false}, {"barrier", true}})) {
  Temptation temptation(*this);
  cl_command_queue unordered = make_queue(cl::Order::out_of_order);
  cl_event* const complete = event();
  check(cl::api::clEnqueueMarkerWithWaitList(queue(), 0, nullptr, complete));
  finish();
  Latch& held = latch();
  check(cl::api::clEnqueueBarrierWithWaitList(unordered, 1, held.event(), nullptr));
  cl_event* const done = event();

  const char* call = parameter() ? check(cl::api::clEnqueueBarrierWithWaitList(unordered, 1, complete, done))
                                 : check(cl::api::clEnqueueMarkerWithWaitList(unordered, 1, complete, done));

  temptation.expect_held(held, {unordered}, *done, call);
}

SCENARIO(ordering, blocking, std::nullopt,
         once().with(held_commands({{"user_event", Hold::user_event},
                                    {"in_order", Hold::in_order},
                                    {"other_queue", Hold::other_queue},
                                    {"out_of_order", Hold::out_of_order}},
                                   true, [](const Command& command) {
                                     // Until 2.2-9 a blocking write could return once it had taken a copy of the data.
                                     const bool writes = command.key.starts_with("write_");
                                     return command.rule(
                                         "blocks", FaultClass::ordering,
                                         "returns, when it blocks, only once the command has completed.",
                                         writes ? "2.2.9" : nullptr);
                                   }))) {
  const auto [command, how] = parameter();
  const Issue issue = prepare(*this, *command);
  const Obstacle obstacle(*this, issue, how);
  cl::On on = obstacle.on();
  on.blocking = CL_TRUE;
  obstacle.latch.open_within(std::chrono::milliseconds(2));
  if (how == Hold::other_queue) check(cl::api::clFlush(obstacle.queues.front()));

  issue.enqueue(on);

  if (!obstacle.latch.opened()) {
    return report({FaultClass::ordering, command->call,
                   std::string(command->call) +
                       " was to block, and returned while a user event in front of it was still unset."});
  }
  issue.completed();
  issue.verify(make_queue());
}

}  // namespace
}  // namespace svmcheck
