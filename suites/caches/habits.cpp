// A driver that sees the same call many times may record it, or move the memory to suit it. Then one thing changes.
#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "suites/exec_info/indirect.hpp"
#include "suites/sections.hpp"
#include "suites/traffic.hpp"

namespace svmcheck {
namespace {

const Rule no_habits{"caches.no_habits", FaultClass::data, section::launching, "1.2",
                     "A command takes its arguments and its memory as they are, however often the same came before."};

constexpr int habit = 70;

// After many identical kernel launches, one thing about the launch changes.
SCENARIO(caches, launch_after_many_alike, no_habits,
         over(any::plain_buffer | any::host_ptr_buffer | any::plain_sub_buffer | any::allocated_svm |
              any::device_usm)) {
  Traffic& traffic = traffic_on(*this, kind(), 8_KiB).prepare(queue());
  Memory *from = &allocate(8_KiB), *to = &allocate(8_KiB);
  std::size_t inside = 0, offset = 0, size = 256;
  cl_command_queue own = queue();
  Launch& carry = kernel("bytes.cl", "carry").with(*from, *to, 0U, 0U, size);
  const auto launch = [&] {
    const char* call = carry.run({own}, (size + 63) / 64);
    to->given_by(call, from->expected().part({inside + offset, size}));
  };
  std::vector<Named<std::function<void()>>> changes{
      {"the source argument", [&] { carry.set(0, *(from = &traffic.memory())); }},
      {"the destination argument", [&] { carry.set(1, *(to = &allocate(8_KiB))); }},
      {"a number", [&] { carry.set(2, offset = 100); }},
      {"the count of work-items", [&] { carry.set(4, size = 5000); }},
      {"the source's bytes, by the host",
       [&] { traffic.run(allows(kind(), Use::host_write) ? Use::host_write : Use::write, {own}); }},
      {"the source's bytes, by a copy", [&] { traffic.run(Use::copy_in, {own}); }},
      {"the destination's bytes", [&] { to->fill({own}, to->whole(), 4); }},
      {"the queue", [&] { finish(), own = make_queue(); }}};
  if (kind().has(trait::pointers))
    changes.push_back({"the source's offset", [&] { carry.set(0, PointerInto{*from, inside = 64}); }});

  for (const auto& change : changes) {
    history() = fmt::format("After {} launches alike, {} changed.", habit, change.name);
    for (int i = 0; i < habit; ++i) launch();
    change.value();
    launch();
    to->expect_read_gives(own);
  }
}

// After many launches with the same exec info, one of its pointers changes.
SCENARIO(caches, set_after_many_alike, no_habits, over(any::coarse_svm | any::device_usm)) {
  const std::vector<Memory*> memories = allocate_several(*this, kind(), 3, 64);
  Indirect indirect(*this, kind_named("buffer"), {memories[0], memories[1]});
  Launch& launch = indirect.kernel().reach(indirect.targets());
  for (const bool set_each_time : {false, true}) {
    history() = fmt::format("After {} launches with the same set, one of its pointers changed.", habit);
    for (int i = 0; i < habit; ++i) indirect.run(set_each_time ? launch.reach(indirect.targets()) : launch, later());
    indirect.expect_right();
    indirect.point_at({memories[0], memories[set_each_time ? 1 : 2]});
    indirect.run_and_check(launch.reach(indirect.targets()));
  }
}

// After many identical transfers or maps, the memory changes from the other side.
// The habit has one range, and one host address. What breaks it is a command from the other side.
SCENARIO(caches, command_after_many_alike, no_habits,
         once().with(each_use(any::plain_buffer | any::host_ptr_buffer | any::coarse_svm,
                              [](Use use) { return use != Use::write_rectangle && use != Use::read_rectangle; }))) {
  const Use use = parameter();
  Traffic& traffic = traffic_on(*this, kind(), 1_KiB);
  traffic.align_host(64);
  for (const Use other : {Use::kernel_write, Use::host_write}) {
    history() = fmt::format("A {0} {1} times over, a {2}, and the {0} again.", name_of(use), habit / 2, name_of(other));
    for (int i = 0; i < habit / 2; ++i) {
      traffic.run(use, later(), {256, 512});
      traffic.settle(queue());
    }
    traffic.run(other, later(), {128, 256});
    traffic.run(use, later(), {256, 512});
    traffic.run(use, later(), {320, 704});
    traffic.run(Use::kernel_read, later());
    traffic.expect_right(queue(), Use::host_read);
  }
}

}  // namespace
}  // namespace svmcheck
