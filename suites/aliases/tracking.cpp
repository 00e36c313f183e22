// A driver with a copy on each side notes which is newer. Every command that writes must update that note, whichever
// name of the bytes it goes through, and every command that reads must ask it.
#include <fmt/format.h>

#include <array>

#include "suites/aliases/family.hpp"
#include "suites/sections.hpp"
#include "suites/traffic.hpp"

namespace svmcheck {
namespace {

const Rule one_store{"aliases.one_store", FaultClass::data, section::sub_buffers, "1.2",
                     "A buffer and its sub-buffers, or SVM and a buffer over it, are the same bytes: each command sees "
                     "the last change, through whichever of them it was made and whatever was read before."};

Kinds kinds_with_views() { return any::buffer_storage | any::allocated_svm; }

Parameters<const Access*> each_access(bool writing, const Kinds& kinds) {
  Parameters<const Access*> parameters;
  for (const Access& access : all_accesses()) {
    Kinds fitting = kinds;
    // SVM takes the buffer calls through its views.
    std::erase_if(fitting, [&](const Kind* kind) {
      return !kind->has(kind->has(trait::svm_calls) ? access.traits & ~trait::buffer_calls : access.traits);
    });
    if (access.writes == writing && !fitting.empty()) parameters.push_back({access.name, &access, fitting});
  }
  return parameters;
}

bool writes_through_a_part(const Access& access) {
  return access.writes && !access.delicate && (access.traits & (trait::pointers | trait::host_ptr)) == 0;
}

// The same look comes before and after each change, so that whatever the driver keeps of the first is out of date.
void look_between_changes(Case& test, Aliases& aliases, const Touch& look) {
  const Range range = test.random().below(3) == 0 ? aliases.around_core() : look.view->range;
  const auto take_look = [&] {
    aliases.run(look, test.now(), range);
    if (aliases.must_settle()) aliases.settle(test.queue());
  };
  history() = fmt::format("A first {}.", look.words());
  take_look();
  for (const Touch& change : aliases.touches(true)) {
    // A change through one name must not overtake a look through another.
    const bool pending = change.view != look.view && test.random().below(2) == 0;
    history() = fmt::format("A {0}{2}, a {1}, and the {0} again.", look.words(), change.words(),
                            pending ? " that nobody waited for" : "");
    if (pending) aliases.run(look, test.later(), aliases.core());
    aliases.run(change, test.later(), test.random().below(4) == 0 ? change.view->range : aliases.some_of_core());
    take_look();
  }
  aliases.settle(test.queue());
}

// A read through one name of the bytes must not be stale after a write through another.
SCENARIO(aliases, look_again, one_store,
         once().with(each_access(false, kinds_with_views() | kinds_with(trait::usm_calls)))) {
  Aliases aliases(*this);
  aliases.add_usual_views();
  for (const Touch& look : aliases.touches(false)) {
    if (look.access == parameter()) look_between_changes(*this, aliases, look);
  }
}

// Rectangle copies to and from a sub-buffer are seen through its parent, and the reverse.
SCENARIO(aliases, rectangle_copies_of_parts, one_store, over(any::plain_buffer | any::host_ptr_buffer)) {
  Aliases aliases(*this);
  aliases.add_view("a sub-buffer", aliases.core());
  aliases.dare();
  for (const Touch& look : aliases.touches(false)) look_between_changes(*this, aliases, look);
}

// A read, a write, and a read of another sort, which must not be stale.
// What one sort of look has fetched may serve another; and a look at a part may be taken for a look at all.
SCENARIO(aliases, look_otherwise, one_store,
         over(any::plain_buffer | any::host_ptr_buffer | any::coarse_svm)
             .with(Parameters<bool>{{"after_another_look", false}, {"after_a_look_at_a_part", true}})) {
  Aliases aliases(*this);
  aliases.add_usual_views();
  const std::vector<Touch> changes = aliases.touches(true);
  const std::array names{"read", "host_read", "kernel_read", "copy_out"};
  for (const char* first_name : names) {
    for (const char* second_name : names) {
      if (parameter() ? first_name == names.back() || second_name == names.back() : first_name == second_name) continue;
      for (const Touch& change : changes) {
        if (change.view != &aliases.whole()) continue;
        const Touch first{&access_named(first_name), &aliases.whole()},
            second{&access_named(second_name), &aliases.whole()};
        const Touch glance{first.access, changes[random().below(changes.size())].view};
        history() = parameter() ? fmt::format("A {}, a {} of a few bytes, and a {}.", change.words(), glance.words(),
                                              second.words())
                                : fmt::format("A {}, a {}, and a {}.", first.words(), change.words(), second.words());
        if (!parameter()) aliases.run(first, now());
        aliases.run(change, later(), aliases.around_core());
        if (parameter()) aliases.run(glance, now(), {aliases.core().offset, 64});
        aliases.run(second, now());
        if (aliases.must_settle()) aliases.settle(queue());
      }
    }
  }
}

// The first command on a buffer with initial contents goes through a sub-buffer.
// A driver may leave the first contents on the host until the first command, which here has only a part of them.
SCENARIO(aliases, first_touch, one_store, over(kinds_with(trait::copied) | any::host_ptr_buffer)) {
  for (const Access& access : all_accesses()) {
    if (!writes_through_a_part(access)) continue;
    history() = fmt::format("The first command on a buffer was a {} through a sub-buffer.", access.name);
    Aliases& aliases = keep_new<Aliases>(*this);
    aliases.run({&access, &aliases.add_view("a sub-buffer", aliases.core())}, later(), aliases.some_of_core());
    aliases.run({&access_named(random().below(2) == 0 ? "kernel_read" : "host_read"), &aliases.whole()}, now());
    aliases.settle(queue());
  }
}

struct Restriction {
  cl_mem_flags whole;
  cl_mem_flags part;
};

Parameters<Restriction> restrictions() {
  Parameters<Restriction> all;
  for (const auto& [name, flag] : {std::pair<std::string, cl_mem_flags>{"read_only", CL_MEM_READ_ONLY},
                                   {"write_only", CL_MEM_WRITE_ONLY},
                                   {"host_read_only", CL_MEM_HOST_READ_ONLY},
                                   {"host_write_only", CL_MEM_HOST_WRITE_ONLY},
                                   {"host_no_access", CL_MEM_HOST_NO_ACCESS}}) {
    const Kinds kinds = any::plain_buffer | any::host_ptr_buffer;
    all.push_back({name, {flag, 0}, flag <= CL_MEM_READ_ONLY ? kinds | any::coarse_svm : kinds});
    all.push_back({name + "_part", {0, flag}, any::plain_buffer});
  }
  return all;
}

// Reads stay current under each access flag: read-only, write-only and no host access.
// A flag forbids some ways to the bytes. A driver may conclude that they never change, or are never looked at.
SCENARIO(aliases, restricted, one_store, once().with(restrictions())) {
  Aliases aliases(*this, parameter().whole);
  if (parameter().part != 0) aliases.add_view("a sub-buffer with the flag", aliases.core(), parameter().part);
  for (const Touch& look : aliases.touches(false)) look_between_changes(*this, aliases, look);
}

// Writes of different sorts take turns on the same bytes, and none is lost.
// A change that starts from an old copy, or is written back late, undoes another.
SCENARIO(
    aliases, change_again, one_store,
    over(any::plain_buffer | any::host_ptr_buffer | any::coarse_svm)
        .with(Parameters<const char*>{
            {"write", "write"}, {"fill", "fill"}, {"kernel_write", "kernel_write"}, {"host_write", "host_write"}})) {
  Aliases aliases(*this);
  aliases.add_usual_views();
  const std::vector<Touch> changes = aliases.touches(true);
  for (const Touch& first : changes) {
    if (first.access->name != parameter()) continue;
    for (const Touch& second : changes) {
      // A driver may merge a few bytes into a cache line that it keeps.
      const Range range = random().below(2) == 0 ? aliases.some_of_core() : Range{aliases.core().offset + 8, 16};
      history() = fmt::format("A {0}, a {1}, and the {0} again.", first.words(), second.words());
      aliases.run(first, later(), range);
      aliases.run(second, later(), random().below(2) == 0 ? aliases.around_core() : aliases.some_of_core());
      aliases.run(first, later(), range);
      aliases.run({&access_named(random().below(2) == 0 ? "read" : "host_read"), &aliases.whole()}, now());
    }
  }
  aliases.settle(queue());
}

// Writes and reads through every name, with a migration before and after.
// A migration changes no byte, but it changes what the driver believes of them.
SCENARIO(aliases, migrated, one_store,
         over(any::plain_buffer | any::host_ptr_buffer | any::coarse_svm)
             .with(Parameters<cl_mem_migration_flags>{{"to_device", 0},
                                                      {"to_host", CL_MIGRATE_MEM_OBJECT_HOST},
                                                      {"undefined", CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED}})) {
  Aliases aliases(*this);
  aliases.add_usual_views();
  const bool discards = parameter() == CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
  const std::vector<Touch> changes = aliases.touches(true);
  for (const Touch& change : changes) {
    for (const char* look : {"read", "host_read", "kernel_read"}) {
      const View& moved = *changes[random().below(changes.size())].view;
      const std::size_t then = random().below(3);
      history() = fmt::format("A migration of {}{}, a {}, {}and a {} through the whole.", moved.name,
                              discards ? " and a write over it" : "", change.words(),
                              std::array{"a migration to the device ", "a migration to the host ", ""}.at(then), look);
      moved.memory().migrate(later(), parameter());
      if (discards) aliases.run({&access_named("write"), &moved}, later());
      aliases.run(change, later(), aliases.some_of_core());
      if (then < 2) moved.memory().migrate(later(), then == 0 ? 0 : CL_MIGRATE_MEM_OBJECT_HOST);
      aliases.run({&access_named(look), &aliases.whole()}, now());
      if (aliases.must_settle()) aliases.settle(queue());
    }
  }
}

// A part is migrated between a change around it and a look that has been made before.
// The migration makes that part current, and says nothing of the rest.
SCENARIO(aliases, part_migrated_after_change, one_store,
         over(any::plain_buffer | any::host_ptr_buffer)
             .with(Parameters<cl_mem_migration_flags>{{"to_device", 0}, {"to_host", CL_MIGRATE_MEM_OBJECT_HOST}})) {
  Aliases aliases(*this);
  const View& part = aliases.add_view("a sub-buffer", aliases.core());
  for (const char* name : {"read", "host_read", "kernel_read"}) {
    const Touch look{&access_named(name), &aliases.whole()};
    aliases.run(look, now());
    for (const Touch& change : aliases.touches(true)) {
      if (change.view != &aliases.whole()) continue;
      history() = fmt::format("A {0}, a {1}, a migration of a sub-buffer, and a {0}.", look.words(), change.words());
      aliases.run(change, later(), aliases.around_core());
      part.memory().migrate(later(), parameter());
      aliases.run(look, now());
      if (aliases.must_settle()) aliases.settle(queue());
    }
  }
}

// Memory that the host reaches directly is changed after a migration to the host.
// A driver may learn of the host's stores by page faults, and a migration sets the pages' rights anew.
SCENARIO(aliases, prefetched, one_store, over(any::fine_svm | any::shared_usm)) {
  for (const Use change : uses_of(kind(), writes)) {
    for (const Use look : {Use::kernel_read, Use::copy_out, Use::host_read}) {
      history() = fmt::format("A kernel wrote new memory; a migration to the host, a {} and a {} followed.",
                              name_of(change), name_of(look));
      std::unique_ptr<Traffic>& traffic = brief_traffic(*this, kind(), 5_KiB, queue());
      traffic->run(Use::kernel_write, later());
      traffic->memory().migrate(later(), CL_MIGRATE_MEM_OBJECT_HOST);
      traffic->run(change, later(), traffic->some_range());
      traffic->expect_right(queue(), look);
      traffic.reset();
    }
  }
}

// A write after a migration that discards the contents (CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED).
// Each way to give bytes new values must end their being undefined, on whichever side they were left.
SCENARIO(aliases, defined_again, one_store, over(any::plain_buffer | any::host_ptr_buffer | any::coarse_svm)) {
  Aliases aliases(*this);
  const View& whole = aliases.whole();
  const auto through = [](const char* name, cl_map_flags flags) -> Access {
    return {name, true, 0, 0, [flags](Aliases& /*all*/, const View& view, cl::On on, Range range) {
              view.memory().map({on.queue, CL_TRUE}, flags, range).write().unmap(on);
            }};
  };
  const std::array maps{through("map", CL_MAP_WRITE), through("map that invalidates", CL_MAP_WRITE_INVALIDATE_REGION)};
  for (const cl_mem_migration_flags side : {0, CL_MIGRATE_MEM_OBJECT_HOST}) {
    for (const Access* change : {&access_named("write"), &access_named("fill"), &access_named("copy_in"),
                                 &access_named("second_argument"), &maps.front(), &maps.back()}) {
      for (std::size_t turn = 0; turn < 12; ++turn) {
        const char* look = std::array{"read", "host_read", "kernel_read"}.at(turn % 3);
        const bool all = turn % 2 == 0, migrating = turn >= 6;
        const Range range = all ? whole.range : aliases.core();
        history() = fmt::format("A migration to the {} that left the contents undefined, a {} of {}, {}and a {}.",
                                side != 0 ? "host" : "device", change->name, all ? "all" : "a part",
                                migrating ? "a migration back, " : "", look);
        whole.memory().migrate(later(), side | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
        aliases.run({change, &whole}, later(), range);
        if (migrating) whole.memory().migrate(later(), side ^ CL_MIGRATE_MEM_OBJECT_HOST);
        aliases.run({&access_named(look), &whole}, now(), range);
        aliases.settle(queue());
      }
    }
  }
}

// A sub-buffer is made, written and released, and its parent keeps the data.
// A new view must start from what is known of the whole, and hand on what it knows when it goes.
SCENARIO(aliases, passing_view, one_store, over(kinds_with_views())) {
  Aliases aliases(*this);
  const std::vector<Touch> changes = aliases.touches(true);
  std::size_t turn = 0;
  for (const Access& inner : all_accesses()) {
    if (!writes_through_a_part(inner)) continue;
    for (const char* look : {"host_read", "kernel_read", "read"}) {
      const Touch& outer = changes[turn++ % changes.size()];
      history() = fmt::format("A {}; a new sub-buffer had a {} and a {}, and was released; a {} through the whole.",
                              outer.words(), look, inner.name, look);
      aliases.run(outer, later(), aliases.around_core());
      const View& part = aliases.add_view("a sub-buffer", aliases.core());
      aliases.run({&access_named(look), &part}, later());
      aliases.run({&inner, &part}, later(), aliases.some_of_core());
      aliases.settle(queue());
      aliases.drop_view();
      if (kind().has(trait::svm_calls)) aliases.drop_view();
      aliases.run({&access_named(look), &aliases.whole()}, now());
      aliases.settle(queue());
    }
  }
}

// One kernel or copy reads one sub-buffer and writes another of the same parent.
// One command reads the bytes through one name and writes them through another, whose rights may differ.
SCENARIO(aliases, two_names_at_once, one_store,
         over(any::plain_buffer | any::host_ptr_buffer)
             .with(Parameters<Restriction>{{"alike", {0, 0}}, {"one_way", {0, CL_MEM_READ_ONLY}}})) {
  Aliases aliases(*this);
  const Range core = aliases.core();
  const Memory& from = aliases.add_view("the source", {core.offset - core.size, core.size}, parameter().part).memory();
  const View& to = aliases.add_view("a sub-buffer", core, parameter().part != 0 ? CL_MEM_WRITE_ONLY : 0);
  Launch& carry = kernel("bytes.cl", "carry").with(from, to.memory(), 0U, 0U, core.size);
  const Access launch{"kernel", true, 0, 0, [&](Aliases& /*all*/, const View& view, cl::On on, Range range) {
                        view.memory().given_by(carry.run(on, (range.size + 63) / 64), from.expected());
                      }};
  const Access copy{"copy", true, 0, 0, [&](Aliases& /*all*/, const View& view, cl::On on, Range range) {
                      view.memory().copy_from(on, range, from, 0);
                    }};
  for (const Access* change : {&launch, &copy}) {
    for (const char* name : {"read", "host_read", "kernel_read"}) {
      const Touch look{&access_named(name), &aliases.whole()};
      history() =
          fmt::format("A {0}, a {1} from one sub-buffer to another, and the {0} again.", look.words(), change->name);
      aliases.run({&access_named("write"), &aliases.whole()}, later());
      aliases.run(look, now());
      aliases.run({change, &to}, later());
      aliases.run(look, now());
      aliases.settle(queue());
    }
  }
}

enum class Handover { wait_list, barrier, host };

// A read on one queue sees a write on another.
// What one queue knows of the bytes is out of date once the other has changed them.
SCENARIO(aliases, other_queue, one_store, over(kinds_with_views() | any::device_usm)) {
  Aliases aliases(*this);
  aliases.add_usual_views();
  cl_command_queue other = make_queue();
  const Range all = aliases.whole().range;
  // A small read may be served from what an earlier one has fetched.
  for (const auto& [name, range] : {std::pair("read", all), std::pair("host_read", all), std::pair("kernel_read", all),
                                    std::pair("read", aliases.core())}) {
    const Touch look{&access_named(name), &aliases.whole()};
    if (!look.access->fits(aliases.whole())) continue;
    aliases.run(look, now(), range);
    aliases.settle(queue());
    for (const Touch& change : aliases.touches(true)) {
      for (const Handover link : {Handover::wait_list, Handover::barrier, Handover::host}) {
        if (change.view != &aliases.whole() && random().below(3) > 0) continue;
        history() = fmt::format(
            "A {0}, a {1} on another queue, and the {0} again, which {2} put behind that.", look.words(),
            change.words(), std::array{"its wait list", "a barrier", "the host"}.at(static_cast<std::size_t>(link)));
        cl::Event changed;
        aliases.run(change, cl::On{other}.signalling(changed.address()), aliases.some_of_core());
        if (changed.get() == nullptr) check(cl::api::clEnqueueMarkerWithWaitList(other, 0, nullptr, changed.address()));
        check(cl::api::clFlush(other));
        const bool listed = link == Handover::wait_list && look.access->name != "host_read";
        if (!listed) {
          check(link == Handover::barrier
                    ? cl::api::clEnqueueBarrierWithWaitList(queue(), 1, changed.address(), nullptr)
                    : cl::api::clWaitForEvents(1, changed.address()));
        }
        aliases.run(look, listed ? now().behind(changed.address()) : now(), range);
        aliases.settle(queue());
      }
    }
  }
}

}  // namespace
}  // namespace svmcheck
