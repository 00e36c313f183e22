// Lists that a driver keeps or is given, longer than the room that it may have set aside for them.
#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <numeric>

#include "suites/callbacks.hpp"
#include "suites/exec_info/indirect.hpp"
#include "suites/sections.hpp"
#include "suites/traffic.hpp"

namespace svmcheck {
namespace {

const Rule nobody_is_left_out{
    "deferred.lists_of_any_length", FaultClass::ordering, section::events, "1.2",
    "Any number of commands and callbacks may wait for one event or object, and one call for any number of them."};

// Hundreds of commands on an out-of-order queue wait for one event.
SCENARIO(deferred, many_wait_for_one, nobody_is_left_out, over(any::plain_buffer | any::coarse_svm)) {
  cl_command_queue unordered = make_queue(cl::Order::out_of_order);
  Traffic& traffic = traffic_on(*this, kind(), 512);
  Traffic& idle = traffic_on(*this, kind(), 64);
  for (const bool by_command : {true, false}) {
    history() = fmt::format("270 reads on an out-of-order queue waited for one {}.",
                            by_command ? "held write" : "user event, which was set after a write");
    Latch& held = latch();
    held.open_if_stuck();
    cl_event* const written = event();
    Latch& write_held = by_command ? held : latch();
    write_held.open_if_stuck();
    traffic.run(Use::write, later().behind(write_held.event()).signalling(written));
    check(cl::api::clFlush(queue()));
    for (int i = 0; i < 270; ++i)
      traffic.run(Use::read, cl::On{unordered}.behind(by_command ? written : held.event()), traffic.some_range(64));
    idle.run(Use::read, {unordered});
    check(cl::api::clFlush(unordered));
    idle.run(Use::read, {make_queue(), CL_TRUE});
    write_held.open();
    if (!by_command) give_up_if_raced(held.opened());
    if (!by_command) finish();
    held.open();
    traffic.settle(unordered);
  }
}

// clWaitForEvents waits for every event of a long list.
SCENARIO(deferred, host_waits_for_many, nobody_is_left_out,
         over(any::plain_buffer)
             .with(Parameters<cl::Order>{{"in_order", cl::Order::in_order},
                                         {"out_of_order", cl::Order::out_of_order}})) {
  cl_command_queue own = make_queue(parameter());
  Traffic& traffic = traffic_on(*this, kind(), 512);
  std::vector<cl_event> old;
  const auto read = [&](cl::On on) {
    cl_event* const done = event();
    traffic.run(Use::read, on.signalling(done), traffic.some_range(64));
    return *done;
  };
  while (old.size() < 270) old.push_back(read({old.size() % 2 == 0 ? own : queue()}));
  for (const auto& [length, place] :
       {std::pair<std::size_t, std::size_t>{2, 0}, {3, 1}, {18, 17}, {70, 2}, {70, 66}, {270, 268}}) {
    history() = fmt::format("Of the {} events that the host waited for, only number {} was held.", length, place + 1);
    std::vector list(old.begin(), old.begin() + length);
    Latch& held = latch();
    list[place] = read(cl::On{own}.behind(held.event()));
    if (parameter() == cl::Order::out_of_order) list[(place + 1) % length] = read({own});
    held.open_within(std::chrono::milliseconds(1));
    const char* call = check(cl::api::clWaitForEvents(length, list.data()));
    expect_true(held.was_waited_for(), FaultClass::ordering, call, "It returned while a command was still held.");
    held.open();
  }
  finish();
  traffic.settle(own);
}

// Dozens of event callbacks and destructor callbacks on one object all run.
SCENARIO(deferred, many_callbacks, nobody_is_left_out, over(any::plain_buffer | any::host_ptr_buffer)) {
  struct Entry {
    Callbacks* log;
    std::uintptr_t number;
  };
  constexpr std::size_t count = 70;
  Callbacks &completions = Callbacks::make(), &deaths = Callbacks::make();
  cl::Queue& own = keep(context().make_queue());
  std::unique_ptr<Traffic>& traffic = brief_traffic(*this, kind(), 512, own.get());
  Latch& held = latch();
  cl::Event done;
  traffic->run(Use::fill, cl::On{own.get()}.behind(held.event()).signalling(done.address()));
  // A late callback may outlive the case.
  static std::list<Entry> entries;
  for (std::uintptr_t i = 0; i < count; ++i) {
    const auto completed = [](cl_event /*event*/, cl_int /*status*/, void* entry) {
      static_cast<Entry*>(entry)->log->add(static_cast<Entry*>(entry)->number);
    };
    const auto died = [](cl_mem /*buffer*/, void* entry) {
      static_cast<Entry*>(entry)->log->add(static_cast<Entry*>(entry)->number);
    };
    check(cl::api::clSetEventCallback(done.get(), CL_COMPLETE, +completed,
                                      &entries.emplace_back(Entry{&completions, i})));
    check(cl::api::clSetMemObjectDestructorCallback(traffic->memory().buffer(), +died,
                                                    &entries.emplace_back(Entry{&deaths, count - 1 - i})));
  }
  done.reset();
  const bool early = !completions.seen().empty();
  held.open();
  traffic->settle(own.get());
  traffic.reset();
  check(own.reset());

  std::vector<std::uintptr_t> all(count), completed = completions.await(count);
  std::iota(all.begin(), all.end(), 0);
  std::ranges::sort(completed);
  expect_true(!early && completed == all, FaultClass::ordering, "clSetEventCallback",
              "The 70 callbacks of an event did not each run once, after its command.");
  expect_true(deaths.await(count) == all, FaultClass::ordering, "clSetMemObjectDestructorCallback",
              "The 70 destructor callbacks of a buffer did not each run once, from the last to the first.");
}

// One call migrates a long list of buffers or SVM pointers.
SCENARIO(deferred, long_migration, nobody_is_left_out,
         over(any::plain_buffer | any::host_ptr_buffer | any::coarse_svm)) {
  std::vector<Memory*> memories = allocate_several(*this, kind(), 70, 128);
  Launch& scramble = scrambler(*this);
  for (const cl_mem_migration_flags flags : {CL_MIGRATE_MEM_OBJECT_HOST, 0}) {
    history() = "One call migrated 70 memories that had just been changed.";
    auto& buffers = keep(std::vector<cl_mem>());
    auto& pointers = keep(std::vector<const void*>());
    for (Memory* memory : memories) {
      flags != 0 ? memory->scramble_with(scramble.with(*memory), later(), memory->whole())
                 : memory->map(now(), CL_MAP_WRITE, {8, 100}).write().unmap(later());
      kind().has(trait::buffer_calls) ? buffers.push_back(memory->buffer()) : pointers.push_back(memory->address());
    }
    need(pointers.empty() || device().version >= 210, "clEnqueueSVMMigrateMem needs OpenCL 2.1");
    check(pointers.empty()
              ? cl::api::clEnqueueMigrateMemObjects(queue(), buffers.size(), buffers.data(), flags, 0, nullptr, nullptr)
              : cl::api::clEnqueueSVMMigrateMem(queue(), pointers.size(), pointers.data(), nullptr, flags, 0, nullptr,
                                                nullptr));
    for (Memory* memory : memories) flags != 0 ? memory->expect_host_sees() : memory->expect_read_gives();
  }
}

}  // namespace
}  // namespace svmcheck
