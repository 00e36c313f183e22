// Order between commands that a driver may give to different engines, and the short cuts that it takes with events.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <thread>

#include "suites/boundaries.hpp"
#include "suites/callbacks.hpp"
#include "suites/lifetime/errands.hpp"
#include "suites/sections.hpp"
#include "suites/traffic.hpp"

namespace svmcheck {
namespace {

const Rule order_holds{
    "deferred.order_holds", FaultClass::ordering, section::events, "1.2",
    "A command runs after all that its queue, a barrier or its wait list puts before it, whatever they do and however "
    "many commands, events and queues there have been."};
const Rule done_means_done{"deferred.done_means_done", FaultClass::ordering, section::events, "1.2",
                           "When a wait for a command returns, or it shows as complete, every read before it in its "
                           "in-order queue has arrived, and every write is done with its source."};

// Lets the device get through other work, so that a command which is wrongly free to run does so.
class Pause {
 public:
  explicit Pause(Case& test) : idle_(test.make_queue()), scratch_(test.allocate(kind_named("copy_host_ptr"), 128)) {}

  void after_flushing(std::initializer_list<cl_command_queue> queues) const {
    for (cl_command_queue queue : queues) check(cl::api::clFlush(queue));
    check(scratch_.raw().copy_from({idle_}, {0, 64}, scratch_.raw(), 64));
    check(cl::api::clFinish(idle_));
  }

 private:
  cl_command_queue idle_;
  Memory& scratch_;
};

enum class Tie { in_order, beside_a_list, event, marker, unordered_event, unordered_barrier };

struct Tied {
  Tie link;
  std::size_t size;
};

// Two commands on the same bytes keep their order, by queue, event, marker or barrier.
// The first of each pair is held by a user event. All pairs use the same queues, so each link is the latest of many.
SCENARIO(deferred, pairs, order_holds,
         over(device_side_kinds())
             .with(Parameters<Tied>{
                 {"in_order", {Tie::in_order, 512}},
                 {"in_order_beside_a_wait_list", {Tie::beside_a_list, 512}, any::plain_buffer | any::coarse_svm},
                 {"two_queues", {Tie::event, 512}, kinds_for_large_data(0)},
                 {"in_order_few_bytes", {Tie::in_order, 64}, any::fine_svm},
                 {"two_queues_few_bytes", {Tie::event, 64}, any::pinned_buffer | any::fine_svm | any::shared_usm},
                 {"through_a_third_queue", {Tie::marker, 512}, any::plain_buffer},
                 {"out_of_order", {Tie::unordered_event, 512}, any::plain_buffer | any::coarse_svm},
                 {"barrier", {Tie::unordered_barrier, 512}, any::plain_buffer},
                 {"in_order_past_1mib", {Tie::in_order, 1_MiB + 128}, any::plain_buffer}})) {
  const auto [link, size] = parameter();
  const bool unordered = link == Tie::unordered_event || link == Tie::unordered_barrier;
  cl_command_queue from = make_queue(unordered ? cl::Order::out_of_order : cl::Order::in_order);
  cl_command_queue to = link == Tie::event || link == Tie::marker ? make_queue() : from;
  Traffic& traffic = traffic_on(*this, kind(), size).prepare(queue());
  const Pause pause(*this);
  Latch& long_done = latch();
  long_done.open();
  // Of large commands, which go to a copy engine, only the pairs with a small kernel.
  const auto large = [size = size](Use use) { return size > 1_MiB && use != Use::kernel_write; };
  const Range small = size > 512 ? Range{size - 512, 512} : traffic.memory().whole();

  for (const Use first : commands_of(kind())) {
    for (const Use second : commands_of(kind())) {
      if (!writes(first) && !writes(second)) continue;
      // The host may move a few bytes itself, but it runs no kernel.
      if (size < 512 && (second == Use::kernel_write || second == Use::kernel_read)) continue;
      if (size > 1_MiB && (large(first) == large(second) || first == Use::kernel_read || second == Use::kernel_read))
        continue;
      history() = fmt::format("A {} was held by a user event, and a {} of the same bytes had to follow it.",
                              name_of(first), name_of(second));
      Latch& held = latch();
      held.open_if_stuck();
      cl::Event done, relayed;
      traffic.run(first, cl::On{from}.behind(held.event()).signalling(done.address()),
                  large(first) ? traffic.memory().whole() : small);
      cl::On on{to};
      if (link == Tie::event || link == Tie::unordered_event) on = on.behind(done.address());
      if (link == Tie::beside_a_list) on = on.behind(long_done.event());
      if (link == Tie::unordered_barrier) check(cl::api::clEnqueueBarrierWithWaitList(from, 0, nullptr, nullptr));
      if (link == Tie::marker) {
        check(cl::api::clEnqueueMarkerWithWaitList(queue(), 1, done.address(), relayed.address()));
        on = on.behind(relayed.address());
      }
      traffic.run(second, on, large(second) ? traffic.memory().whole() : small);
      pause.after_flushing({from, queue(), to});
      held.open();
      if (unordered) check(cl::api::clFinish(to));
      traffic.run(Use::read, {to}, small);
      traffic.settle(to);
    }
  }
  traffic.expect_right(queue());
}

// A copy between two kinds of memory keeps its turn among the other commands on both.
// Where the host can reach one end, a driver may move a few bytes itself as the copy is enqueued.
SCENARIO(deferred, copy_between_kinds, order_holds,
         once()
             .with(pairs_of(any::buffer_storage, "from_"))
             .with(pairs_of(any::allocated_svm, "from_"))
             .with(pairs_of(kinds_with(trait::usm_calls), "from_"))) {
  Traffic& source = traffic_on(*this, *parameter(), 5_KiB).prepare(queue());
  Traffic& target = traffic_on(*this, kind(), 5_KiB).prepare(queue());
  const Pause pause(*this);
  for (cl_command_queue first_queue : {queue(), make_queue()}) {
    for (const auto& [traffic, use] : {std::pair(&source, Use::kernel_write), std::pair(&source, Use::write),
                                       std::pair(&target, Use::kernel_write), std::pair(&target, Use::copy_out)}) {
      for (const Range range : {Range{128, 64}, source.memory().whole()}) {
        history() = fmt::format("A {} of its {} was held{}, and a copy of {} bytes had to follow it.", name_of(use),
                                traffic == &source ? "source" : "destination",
                                first_queue == queue() ? "" : " on another queue", range.size);
        Latch& held = latch();
        held.open_if_stuck();
        cl::Event done;
        traffic->run(use, cl::On{first_queue}.behind(held.event()).signalling(done.address()), range);
        target.memory().copy_from(first_queue == queue() ? later() : later().behind(done.address()), range,
                                  source.memory(), range.offset);
        source.run(Use::write, later(), range);
        pause.after_flushing({first_queue, queue()});
        held.open();
        target.expect_right(queue());
        source.settle(queue());
      }
    }
  }
}

// Order is handed on to another queue by the event of an unrelated command.
// An event of an in-order queue stands for all before it, even if its own command has nothing to do with them, or
// nothing to do at all.
SCENARIO(deferred, relayed, order_holds, over(device_side_kinds())) {
  const std::array queues{make_queue(), make_queue()};
  Traffic& traffic = traffic_on(*this, kind(), 512).prepare(queue());
  Traffic& unrelated = traffic_on(*this, kind(), 1_KiB).prepare(queue());
  unrelated.run(Use::kernel_write, later());
  unrelated.settle(queue());
  const Pause pause(*this);
  for (const Errand& errand : all_errands()) {
    if (!errand.can_be_held || !errand.fits(kind())) continue;
    for (const Use first : {Use::kernel_write, Use::copy_in}) {
      history() = fmt::format("A {} was held; another queue waited for a {} of other memory behind it, and then read.",
                              name_of(first), errand.name);
      Latch& held = latch();
      held.open_if_stuck();
      cl_event* const relay = event();
      traffic.run(first, cl::On{queues[0]}.behind(held.event()));
      errand.run(*this, unrelated, cl::On{queues[0]}.signalling(relay));
      traffic.run(Use::read, cl::On{queues[1]}.behind(relay));
      pause.after_flushing({queues[0], queues[1]});
      held.open();
      unrelated.settle(queues[0]);
      traffic.settle(queues[1]);
    }
  }
}

// A blocking call waits for the work of another queue that a barrier stands for.
// A blocking call may do its work on the host, at once, when it takes the memory for idle.
SCENARIO(deferred, blocking_after_other_queue, order_holds,
         over(any::buffer_storage | any::allocated_svm | any::shared_usm)) {
  cl_command_queue slow = make_queue();
  Traffic& traffic = traffic_on(*this, kind(), 512).prepare(queue());
  for (const Use first : {Use::kernel_write, Use::kernel_read, Use::copy_in}) {
    for (const Use second : {Use::read, Use::write, Use::host_read, Use::host_write}) {
      if (writes(first) == writes(second)) continue;
      history() = fmt::format("A {} was held on another queue, a barrier waited for it, and a blocking {} followed.",
                              name_of(first), name_of(second));
      Latch& held = latch();
      held.open_if_stuck();
      cl_event* const done = event();
      traffic.run(first, cl::On{slow}.behind(held.event()).signalling(done));
      check(cl::api::clFlush(slow));
      check(cl::api::clEnqueueBarrierWithWaitList(queue(), 1, done, nullptr));
      held.open_within(std::chrono::microseconds(300));
      traffic.run(second, now());
      held.open();
      traffic.expect_right(queue());
    }
  }
}

enum class Crowd { one_queue, many_queues, unordered_queue, repeated };

// A wait list holds one pending event among many that are complete.
// A driver may cut a list short, keep one event of each queue, or drop those that it has waited for before.
SCENARIO(deferred, one_pending_among_many, order_holds,
         over(any::plain_buffer | any::coarse_svm)
             .with(Parameters<Crowd>{{"one_queue", Crowd::one_queue},
                                     {"many_queues", Crowd::many_queues, any::plain_buffer},
                                     {"out_of_order_queue", Crowd::unordered_queue},
                                     {"repeated", Crowd::repeated, any::plain_buffer}})) {
  const Crowd crowd = parameter();
  std::vector queues{make_queue(crowd == Crowd::unordered_queue ? cl::Order::out_of_order : cl::Order::in_order)};
  while (crowd == Crowd::many_queues && queues.size() < 18) queues.push_back(make_queue());
  cl_command_queue waiting = make_queue();
  Traffic& traffic = traffic_on(*this, kind(), 512);
  Memory& filler = allocate(64);
  const HostBlock& sink = keep(HostBlock(300));
  const Pause pause(*this);
  const auto other_event = [&](std::size_t i) {
    cl_event* const done = event();
    check(filler.raw().read(cl::On{queues[i % queues.size()]}.signalling(done), {0, 1}, &sink[i]));
    return *done;
  };
  std::vector<cl_event> old;
  while (old.size() < 270) old.push_back(crowd == Crowd::repeated && old.size() > 1 ? old[0] : other_event(old.size()));
  for (cl_command_queue each : queues) check(cl::api::clFinish(each));

  for (const std::size_t length : {2, 3, 5, 9, 17, 33, 270}) {
    for (const std::size_t place : {std::size_t{0}, length / 2, length - 1}) {
      history() = fmt::format("Of the {} events in a read's wait list, only number {} was held.", length, place + 1);
      std::vector list(old.begin(), old.begin() + length);
      Latch& held = latch();
      held.open_if_stuck();
      // One of the others is newer, where it can be so without waiting too, and one is older and just as pending.
      const std::size_t next = (place + 1) % length;
      if (crowd == Crowd::one_queue) list[next] = other_event(0);
      cl_event earlier = length == 2 ? other_event(0) : nullptr;
      cl_event* const written = event();
      traffic.run(Use::write, cl::On{queues[0]}.behind(held.event()).signalling(written));
      list[place] = *written;
      // That the queue has waited for an earlier event says nothing of all that was enqueued by then.
      if (length == 2) check(cl::api::clEnqueueMarkerWithWaitList(waiting, 1, &earlier, nullptr));
      if (crowd == Crowd::unordered_queue || crowd == Crowd::many_queues) list[next] = other_event(1);
      // Nor does a wait for a later event of an out-of-order queue say anything of this one.
      if (crowd == Crowd::unordered_queue && length == 3)
        check(cl::api::clEnqueueBarrierWithWaitList(waiting, 1, &list[next], nullptr));
      traffic.run(Use::read, cl::On{waiting}.behind(list.data(), length));
      std::ranges::fill(list, old[0]);
      pause.after_flushing({queues[0], queues[1 % queues.size()], waiting});
      held.open();
      traffic.settle(waiting);
    }
  }
}

enum class Distance { wait_list, marker, barrier, finish };

// A wait for a command that is far behind all others.
// The held command is a thousand commands and events old when something has to wait for it.
SCENARIO(deferred, far_behind, order_holds,
         over(any::plain_buffer)
             .with(Parameters<Distance>{{"wait_list", Distance::wait_list},
                                        {"marker", Distance::marker},
                                        {"barrier", Distance::barrier},
                                        {"finish", Distance::finish}})) {
  const Distance distance = parameter();
  cl_command_queue slow = make_queue(distance == Distance::wait_list ? cl::Order::in_order : cl::Order::out_of_order);
  cl_command_queue busy = distance == Distance::wait_list ? queue() : slow;
  const std::size_t count = distance == Distance::wait_list ? 1100 : 270;
  Traffic& traffic = traffic_on(*this, kind(), 512);
  Traffic& filler = traffic_on(*this, kind(), 512);
  const Pause pause(*this);
  history() =
      fmt::format("A write was held, {} other commands followed, and then a read that had to wait for it.", count);
  Latch& held = latch();
  if (distance != Distance::finish) held.open_if_stuck();
  cl_event* waited = event();

  traffic.run(Use::write, cl::On{slow}.behind(held.event()).signalling(waited));
  if (distance == Distance::barrier) check(cl::api::clEnqueueBarrierWithWaitList(slow, 0, nullptr, nullptr));
  for (std::size_t i = 0; i < count; ++i)
    filler.run(Use::read, cl::On{busy}.signalling(event()), filler.some_range(16));
  if (distance == Distance::marker) check(cl::api::clEnqueueMarkerWithWaitList(slow, 0, nullptr, waited = event()));
  if (distance == Distance::finish) {
    held.open_within(std::chrono::milliseconds(3));
    check(cl::api::clFinish(slow));
    expect_true(held.was_waited_for(), FaultClass::ordering, "clFinish",
                "clFinish returned while a command was still held.");
  }
  traffic.run(Use::read, distance == Distance::barrier ? cl::On{slow} : later().behind(waited));
  pause.after_flushing({slow, queue()});
  held.open();

  check(cl::api::clFinish(slow));
  traffic.settle(queue());
  filler.settle(queue());
}

// A chain of commands through several queues, whose user events are set in reverse.
// Each command has a user event of its own, and waits for the one before it on another queue.
SCENARIO(deferred, opened_backward, order_holds, over(kinds_for_large_data(0))) {
  std::vector<cl_command_queue> queues;
  while (queues.size() < 5) queues.push_back(make_queue());
  Traffic& traffic = traffic_on(*this, kind(), 512).prepare(queue(), 70 * 512);
  const Uses uses = commands_of(kind());
  history() =
      "70 commands made a chain through five queues, and their user events were set from the last to the first.";
  std::vector<Latch*> latches;
  std::array<cl_event, 2> waits{};

  while (latches.size() < 70) {
    waits[0] = *latches.emplace_back(&latch())->event();
    cl_event* const done = event();
    cl_command_queue next = queues[random().below(queues.size())];
    traffic.run(uses[random().below(uses.size())],
                cl::On{next}.behind(waits.data(), latches.size() > 1 ? 2 : 1).signalling(done), traffic.some_range());
    waits[1] = *done;
  }
  for (; !latches.empty(); latches.pop_back()) latches.back()->open();

  for (cl_command_queue each : queues) check(cl::api::clFlush(each));
  check(cl::api::clWaitForEvents(1, &waits[1]));
  traffic.expect_right(queue());
}

enum class Sign { event, marker, blocking_read, blocking_map, other_queue, callback, status };

void poll_until_complete(cl_command_queue queue, cl_event event) {
  check(cl::api::clFlush(queue));
  while (cl::query<cl_int>(cl::api::clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE)
    std::this_thread::yield();
}

// Non-blocking reads have arrived once a later command is complete.
// A read through a staging block has a last step on the host, which a driver may put off until it is asked.
SCENARIO(deferred, reads_have_arrived, done_means_done,
         over(device_side_kinds())
             .with(Parameters<Sign>{{"later_event", Sign::event},
                                    {"marker", Sign::marker},
                                    {"blocking_read", Sign::blocking_read},
                                    {"blocking_map", Sign::blocking_map},
                                    {"other_queue", Sign::other_queue},
                                    {"callback", Sign::callback},
                                    {"status", Sign::status}})) {
  const Sign sign = parameter();
  Traffic& traffic = traffic_on(*this, kind(), 80_KiB);
  Traffic& other = traffic_on(*this, kind_named("buffer"), 64);
  cl_command_queue second = sign == Sign::other_queue ? make_queue() : nullptr;
  for (const std::size_t count : {1, 40, 3}) {
    history() = fmt::format(
        "{} reads and some writes, without events, came before the command that the host waited for.", count);
    cl_event* const done = event();
    Latch& latch = hold(*this, queue());
    for (std::size_t i = 0; i < count; ++i) {
      const bool rectangle = i % 3 == 2 && allows(kind(), Use::read_rectangle);
      traffic.run(rectangle ? Use::read_rectangle : Use::read, later(), traffic.some_range(i == 1 ? 80_KiB : 2000));
      if (i < 3) traffic.run(Use::write, later(), traffic.some_range(i == 1 ? 80_KiB : 2000));
    }
    if (sign == Sign::marker) {
      check(cl::api::clEnqueueMarkerWithWaitList(queue(), 0, nullptr, done));
    } else if (count == 3) {
      traffic.run(Use::read, later().signalling(done), traffic.some_range(2000));
    } else {
      other.run(Use::fill, later().signalling(done));
    }
    latch.open();

    if (sign == Sign::event || sign == Sign::marker) check(cl::api::clWaitForEvents(1, done));
    if (sign == Sign::blocking_read) other.run(Use::read, now());
    if (sign == Sign::blocking_map) other.run(Use::host_read, now());
    if (sign == Sign::other_queue) check(cl::api::clFlush(queue()));
    if (sign == Sign::other_queue) other.run(Use::read, cl::On{second, CL_TRUE}.behind(done));
    if (sign == Sign::callback) await_callback(later().signalling(done));
    if (sign == Sign::status) poll_until_complete(queue(), *done);

    traffic.expect_arrived();
    traffic.expect_right(queue());
  }
}

}  // namespace
}  // namespace svmcheck
