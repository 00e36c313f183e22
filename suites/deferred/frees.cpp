// Objects that the program gives up while commands still need them. New ones are made at once, to take their place if
// the driver has let go too early.
#include <fmt/format.h>

#include <array>

#include "kernels/sources.hpp"
#include "suites/boundaries.hpp"
#include "suites/callbacks.hpp"
#include "suites/exec_info/indirect.hpp"
#include "suites/host_ptr/buffers.hpp"
#include "suites/sections.hpp"
#include "suites/traffic.hpp"

namespace svmcheck {
namespace {

const Rule kept_for_commands{"deferred.kept_for_commands", FaultClass::ordering, section::releasing, "1.2",
                             "Memory, a kernel, a queue or an event that is given up serves its pending commands to "
                             "the end, and nothing that is "
                             "made meanwhile takes its place."};

// They have the same size as the memory that was given up, and must keep their own bytes.
class Heirs {
 public:
  explicit Heirs(Case& test) : test_(test) {}

  void add(const Kind& kind, std::size_t size, std::size_t count) {
    while (count-- > 0) heirs_.push_back(brief_traffic(test_, kind, size, test_.queue()).get());
  }
  void expect_right() const {
    history() += " This is the new memory.";
    for (Traffic* heir : heirs_) heir->expect_right(test_.queue());
  }

 private:
  Case& test_;
  std::vector<Traffic*> heirs_;
};

enum class Freeing { same_queue, other_queue, by_callback };

// clEnqueueSVMFree does not free memory that pending commands still use (use after free).
SCENARIO(deferred, enqueued_free, kept_for_commands,
         over(any::allocated_svm)
             .with(Parameters<Freeing>{{"same_queue", Freeing::same_queue},
                                       {"other_queue", Freeing::other_queue},
                                       {"by_callback", Freeing::by_callback}})
             .damaging_if_failed()) {
  cl_command_queue slow = make_queue();
  cl_command_queue freeing = parameter() == Freeing::other_queue ? make_queue() : slow;
  const auto free_each = [](cl_command_queue /*queue*/, cl_uint count, void** pointers, void* context) {
    for (cl_uint i = 0; i < count; ++i) cl::api::clSVMFree.raw(static_cast<cl_context>(context), pointers[i]);
  };
  for (const auto& [size, count] : {std::pair<std::size_t, std::size_t>{1000, 1}, {4_KiB, 5}, {260_KiB, 1}}) {
    history() = fmt::format(
        "clEnqueueSVMFree of {} x {} bytes was held behind commands on them, and more were allocated.", count, size);
    std::vector<Traffic*> doomed;
    auto& list = keep(std::vector<void*>());
    while (list.size() < count) {
      doomed.push_back(&brief_traffic(*this, kind(), size, queue())->prepare(queue()));
      list.push_back(doomed.back()->memory().address());
    }
    Indirect indirect(*this, kind_named("buffer"), {&doomed.back()->memory()});
    Launch& follow = indirect.kernel().declare(indirect.targets());
    cl_event* const used = event();

    Latch& latch = hold(*this, slow);
    indirect.run(follow, {slow});
    for (Traffic* traffic : doomed) {
      for (const Use use : commands_of(kind())) traffic->run(use, {slow}, traffic->some_range(2000));
      traffic->run(Use::read, {slow});
    }
    check(cl::api::clEnqueueMarkerWithWaitList(slow, 0, nullptr, used));
    check(cl::api::clFlush(slow));
    check(cl::api::clEnqueueSVMFree(freeing, count, list.data(),
                                    parameter() == Freeing::by_callback ? +free_each : nullptr, context().get(),
                                    freeing != slow ? 1 : 0, freeing != slow ? used : nullptr, nullptr));
    for (Traffic* traffic : doomed) traffic->memory().raw().give_up();
    check(cl::api::clFlush(freeing));
    Heirs heirs(*this);
    heirs.add(kind(), size, count + 1);
    latch.open();
    check(cl::api::clFinish(freeing));

    for (Traffic* traffic : doomed) traffic->settle(slow);
    indirect.table().expect_read_gives();
    // A block that was freed twice is now given out twice.
    heirs.add(kind(), size, count + 1);
    heirs.expect_right();
  }
}

// Nothing may be released behind a user event, so it is work in front of them that keeps the commands waiting. The
// latch only keeps that work from starting while they are enqueued.
class Backlog {
 public:
  explicit Backlog(Case& test) : test_(test), ballast_(test.allocate(kind_named("copy_host_ptr"), 1_MiB)) {}

  Latch& build_up(cl_command_queue queue) {
    Latch& latch = hold(test_, queue);
    for (int i = 0; i < 24; ++i)
      check(ballast_.raw().copy_from(cl::On{queue}.signalling(i == 23 ? last_ : nullptr), {0, 512_KiB}, ballast_.raw(),
                                     512_KiB));
    return latch;
  }
  bool done() const {
    return cl::query<cl_int>(cl::api::clGetEventInfo, *last_, CL_EVENT_COMMAND_EXECUTION_STATUS) <= CL_RUNNING;
  }

 private:
  Case& test_;
  Memory& ballast_;
  cl_event* last_ = test_.event();
};

// Memory is released while commands on it are pending (use after free).
// Each memory has one pending command, since any one that holds it would cover for the others.
SCENARIO(deferred, released_memory, kept_for_commands,
         over(kinds_with(trait::buffer_calls, trait::pointers | trait::unaligned) | kinds_with(trait::usm_calls))
             .with(Parameters<std::size_t>{{"small", 3000},
                                           {"past_64kib", 68_KiB, any::copied_buffer | any::device_usm}})
             .damaging_if_failed()) {
  Backlog backlog(*this);
  cl_command_queue slow = make_queue();
  Uses uses = commands_of(kind());
  uses.push_back(Use::copy_out);
  std::vector<Traffic*> doomed;
  for (const Use use : uses) {
    doomed.push_back(brief_traffic(*this, kind(), parameter(), queue()).get());
    if (use == Use::copy_in || use == Use::copy_out || use == Use::kernel_read) doomed.back()->prepare(queue());
  }
  history() = "Memories were given up while a command on each was pending, and as many were made at once.";

  Latch& latch = backlog.build_up(slow);
  for (std::size_t i = 0; i < uses.size(); ++i) doomed[i]->run(uses[i], {slow});
  // For one of them, the newest command is not the last to end.
  doomed.back()->run(Use::read, now(), {0, 64});
  latch.open();
  Heirs heirs(*this);
  for (std::size_t i = 0; i < uses.size(); ++i) {
    Memory& memory = doomed[i]->memory();
    Callbacks* const deaths = kind().has(trait::buffer_calls) ? &on_destruction(storage_of(memory)) : nullptr;
    if (kind().has(trait::usm_calls)) {
      check(cl::api::clFlush(slow));
      check(cl::api::clMemBlockingFreeINTEL(context().get(), memory.address()));
      memory.raw().give_up();
    }
    doomed[i]->release_memory();
    expect_true(deaths == nullptr || deaths->seen().empty() || backlog.done(), FaultClass::ordering,
                "clReleaseMemObject",
                fmt::format("The destructor callback ran while a {} was still waiting.", name_of(uses[i])));
    // Making one of these waits for nothing.
    heirs.add(kind().has_any(trait::usm_calls | trait::copied | trait::host_ptr) ? kind() : kind_named("copy_host_ptr"),
              parameter(), 1);
  }

  for (Traffic* traffic : doomed) traffic->settle(slow);
  heirs.expect_right();
}

void expect_free_waits(Case& test, Memory& memory, Latch& held) {
  held.open_within(std::chrono::milliseconds(2));
  const char* call = check(cl::api::clMemBlockingFreeINTEL(test.context().get(), memory.address()));
  memory.raw().give_up();
  expect_true(held.was_waited_for(), FaultClass::ordering, call, "It returned before that command could have run.");
  held.open();
}

// A blocking USM free waits for the commands of every queue.
SCENARIO(deferred, blocking_free_two_queues, kept_for_commands,
         over(kinds_with(trait::usm_calls)).damaging_if_failed()) {
  cl_command_queue slow = make_queue();
  for (const cl::On last : {now(), later()}) {
    Traffic& doomed = brief_traffic(*this, kind(), 3000, queue())->prepare(queue());
    history() =
        fmt::format("A user event held a read and a copy of the memory, and a later read on another queue was {}.",
                    last.blocking == CL_TRUE ? "done" : "on its way");
    Latch& held = latch();
    held.open_if_stuck();
    doomed.run(Use::read, cl::On{slow}.behind(held.event()));
    doomed.run(Use::copy_out, {slow});
    check(cl::api::clFlush(slow));
    doomed.run(Use::read, last);
    check(cl::api::clFlush(queue()));

    expect_free_waits(*this, doomed.memory(), held);
    finish();
    doomed.settle(slow);
  }
}

// A blocking USM free waits for a copy or a fill that names an address inside the allocation.
SCENARIO(deferred, blocking_free_inner_address, kept_for_commands, over(any::device_usm).isolated()) {
  for (const Use use : {Use::read, Use::write, Use::fill}) {
    Traffic& doomed = *brief_traffic(*this, kind(), 3000, queue());
    history() = fmt::format("A user event held a {} that starts inside the memory.", name_of(use));
    Latch& held = latch();
    held.open_if_stuck();
    doomed.run(use, later().behind(held.event()), {256, 1024});
    check(cl::api::clFlush(queue()));

    held.open_within(std::chrono::milliseconds(20));
    const char* call = check(cl::api::clMemBlockingFreeINTEL(context().get(), doomed.memory().address()));
    doomed.memory().raw().give_up();
    expect_true(held.was_waited_for(), FaultClass::ordering, call, "It returned before that command could have run.");
    // The command would now run on freed memory.
    if (HasFailure()) return abandon();
    doomed.settle(queue());
  }
}

const Rule free_waits_for_indirect{"deferred.free_waits_for_indirect_use", FaultClass::ordering, section::usm, "1.2",
                                   "A kernel with a flag for indirect access counts as using all USM of that kind, so "
                                   "clMemBlockingFreeINTEL waits for it."};

// A blocking USM free waits for a kernel that may reach the memory indirectly.
// The kernel follows pointers into other memory, so a driver that does not wait harms nothing.
SCENARIO(deferred, blocking_free_indirect, free_waits_for_indirect, over(any::device_usm)) {
  Traffic& doomed = *brief_traffic(*this, kind(), 3000, queue());
  Indirect indirect(*this, kind_named("buffer"), allocate_several(*this, kind(), 1));
  Launch& follow = indirect.kernel();
  check(follow.set_flag(kind().reached_by, CL_TRUE));
  history() = "A user event held a kernel that may reach all memory of the kind.";
  Latch& held = latch();
  held.open_if_stuck();
  indirect.run(follow, later().behind(held.event()));
  check(cl::api::clFlush(queue()));

  expect_free_waits(*this, doomed.memory(), held);
  indirect.expect_right();
}

// A kernel is released while its launches are pending.
SCENARIO(deferred, released_kernel, kept_for_commands, over(kinds_for_large_data(0)).damaging_if_failed()) {
  Backlog backlog(*this);
  Traffic& traffic = traffic_on(*this, kind()).prepare(queue());
  Memory& other = allocate();
  std::optional<Indirect> indirect;
  auto& follow = keep(std::unique_ptr<Launch>());
  if (kind().has(trait::pointers)) {
    indirect.emplace(*this, kind_named("buffer"), allocate_several(*this, kind(), 2));
    follow = std::make_unique<Launch>(context(), context().make_kernel(kernels::source("pointers.cl"), "follow"));
    indirect->aim(*follow).reach(indirect->targets());
  }
  history() = "Kernels were released while their launches were pending, and new ones were given other arguments.";

  Latch& latch = backlog.build_up(queue());
  for (const Use use : {Use::kernel_write, Use::kernel_read}) traffic.run(use, later());
  if (indirect) indirect->run(*follow, later());
  latch.open();
  traffic.release_kernels();
  follow.reset();
  for (int i = 0; i < 3; ++i) other.scramble_with(scrambler(*this).with(other), later(), other.whole());

  traffic.expect_right(queue());
  other.expect_read_gives();
  if (indirect) indirect->expect_right();
}

// A queue is released while commands of all sorts are pending.
// The release is the only flush.
SCENARIO(deferred, released_queue, kept_for_commands, over(kinds_for_large_data(0)).damaging_if_failed()) {
  Backlog backlog(*this);
  Traffic& traffic = traffic_on(*this, kind()).prepare(queue());
  Traffic& other = traffic_on(*this, kind());
  cl::Queue& brief = keep(context().make_queue());
  cl_event* const done = event();
  history() = "A queue was released with commands of all sorts pending, and a new one was put to work.";

  Latch& latch = backlog.build_up(brief.get());
  for (const Use use : commands_of(kind())) traffic.run(use, {brief.get()}, traffic.some_range(3000));
  traffic.run(Use::read, cl::On{brief.get()}.signalling(done));
  latch.open();
  check(brief.reset());
  cl_command_queue heir = make_queue();
  for (const Use use : {Use::write, Use::fill}) other.run(use, {heir}, other.some_range());
  check(cl::api::clWaitForEvents(1, done));

  traffic.expect_arrived();
  traffic.expect_right(queue());
  other.expect_right(heir);
}

// The last command of a queue takes effect although the queue is released at once.
// What a queue leaves for its next wait, such as the write-back of an unmap, must not go with it.
SCENARIO(deferred, last_of_a_queue, kept_for_commands, over(kinds_of_storage()).damaging_if_failed()) {
  Traffic& traffic = traffic_on(*this, kind(), paged(6_KiB)).prepare(queue());
  for (const Use use : uses_of(kind())) {
    history() = fmt::format("A queue was released right after a {}, and the host waited for an event.", name_of(use));
    cl::Queue& brief = keep(context().make_queue());
    cl_event* const done = event();
    traffic.run(use, {brief.get()}, paged({random().below(64), 5000}));
    check(cl::api::clEnqueueMarkerWithWaitList(brief.get(), 0, nullptr, done));
    check(brief.reset());
    check(cl::api::clWaitForEvents(1, done));
    traffic.expect_arrived();
    traffic.expect_right(queue());
  }
}

// An event is released while another command still waits for it.
// An event that only a wait list still holds is not free for the next command, nor for a user event.
SCENARIO(deferred, released_events, kept_for_commands, over(any::plain_buffer | any::coarse_svm)) {
  Traffic& traffic = traffic_on(*this, kind()).prepare(queue());
  Traffic& other = traffic_on(*this, kind());
  const std::array queues{make_queue(), make_queue()};
  history() = "Each event was released as soon as a command on another queue waited for it; 140 new ones followed.";

  Latch& latch = hold(*this, queues[0]);
  cl::Event last;
  std::size_t turn = 0;
  for (const Use use : commands_of(kind())) {
    cl::Event done;
    const cl::On on = cl::On{queues.at(turn++ % 2)}.signalling(done.address());
    traffic.run(use, last.get() != nullptr ? on.behind(last.address()) : on);
    check(cl::api::clFlush(on.queue));
    last = std::move(done);
    if (use == Use::copy_out) break;
  }
  last.reset();
  for (int i = 0; i < 70; ++i) {
    cl::Event done;
    other.run(Use::fill, later().signalling(done.address()), other.some_range(64));
    Latch(context().get()).open();
    if (i % 10 == 0) finish();
  }
  other.expect_right(queue());
  latch.open();

  check(cl::api::clFinish(queues[0]));
  traffic.expect_right(queues[1]);
}

}  // namespace
}  // namespace svmcheck
