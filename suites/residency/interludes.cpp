// Memory that is left alone while much else happens: a driver may evict it, or forget that a kernel needs it.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <future>
#include <list>

#include "kernels/sources.hpp"
#include "suites/boundaries.hpp"
#include "suites/exec_info/indirect.hpp"
#include "suites/lifetime/errands.hpp"
#include "suites/residency/bystanders.hpp"
#include "suites/sections.hpp"
#include "suites/traffic.hpp"

namespace svmcheck {
namespace {

const Rule outlasts_all_else{
    "residency.outlasts_other_work", FaultClass::data, section::memory_order, "1.2",
    "Contents, mappings, arguments and exec info last, whatever is done meanwhile with other memory, kernels, queues "
    "and contexts."};

// Memory of one kind, in each state in which an interlude can find it.
class Sleeper {
 public:
  Sleeper(Case& test, const Kind& kind, cl_command_queue idle)
      : test_(test),
        argument_(test.allocate(kind, size)),
        result_(test.allocate(kind, size)),
        written_(test.allocate(kind, splittable(66_KiB + 100))),
        filled_(test.allocate(kind, 200)),
        copied_(test.allocate(kind, 200)),
        pending_(traffic_on(test, kind, size).prepare(test.queue())),
        idle_(idle),
        carry_(test.kernel("bytes.cl", "carry").with(argument_, result_, 0U, 0U, size)) {
    for (const Use each : {Use::write, Use::fill, Use::copy_in})
      roused_.emplace_back(each, &traffic_on(test, kind, 256));
    if (kind.has(trait::maps)) mapped_ = &test.allocate(kind, size);
    if (!kind.has(trait::pointers)) return;
    indirect_.emplace(test, kind_named("buffer"), allocate_several(test, kind, 2));
    follow_ = &indirect_->kernel().reach(indirect_->targets());
  }

  // The newest bytes are then on the device for some memories, and on the host or in a mapping for others.
  void doze() {
    use(test_.queue());
    argument_.scramble(test_.later(), argument_.whole());
    written_.scramble(test_.later(), {62_KiB, 4_KiB + 100});
    written_.host_writes({61_KiB, 2000});
    filled_.scramble(test_.later(), filled_.whole());
    filled_.fill(test_.later(), {8, 100}, 4);
    copied_.scramble(test_.later(), copied_.whole());
    copied_.copy_from(test_.later(), {8, 100}, argument_, 0);
    copied_.write(test_.later(), {150, 40});
    for (const auto& [first, traffic] : roused_) traffic->run(Use::kernel_write, test_.later());
    if (mapped_ != nullptr) {
      mapped_->scramble(test_.later(), mapped_->whole());
      mapping_ = mapped_->map(test_.now(), CL_MAP_WRITE, {100, 3000}).write({100, 1500});
    }
    test_.finish();
    // Nobody waits for these until the interlude is over.
    for (const Use each : commands_of(argument_.kind())) pending_.run(each, {idle_}, pending_.some_range(2000));
  }

  // Nothing is set anew.
  void use(cl_command_queue queue) {
    result_.given_by(carry_.run({queue}, size / 64 + 1), argument_.expected());
    if (indirect_) indirect_->run(*follow_, {queue});
  }

  // Other kernel objects take the same memory, and are released.
  void lend(cl_command_queue queue, bool cloning) {
    const auto twin = [&](const Launch& launch, const char* file, const char* name) -> auto& {
      cl::Context& context = test_.context();
      return test_.keep(std::make_unique<Launch>(
          context, cloning ? launch.clone() : context.make_kernel(kernels::source(file), name)));
    };
    auto& carry = twin(carry_, "bytes.cl", "carry");
    carry->with(result_, argument_, 0U, 0U, 0U).run({queue}, 1);
    check(cl::api::clFinish(queue));
    carry.reset();
    if (!indirect_) return;
    auto& follow = twin(*follow_, "pointers.cl", "follow");
    indirect_->run(indirect_->aim(*follow).reach(indirect_->targets()), {queue});
    check(cl::api::clFinish(queue));
    follow.reset();
  }

  void retain_and_release() const {
    for (const Launch* launch : {&carry_, follow_}) {
      if (launch == nullptr) continue;
      check(cl::api::clRetainKernel(launch->get()));
      check(cl::api::clReleaseKernel(launch->get()));
    }
    for (const Memory* memory : {&argument_, &result_, &written_, mapped_}) {
      if (memory == nullptr || memory->buffer() == nullptr) continue;
      check(cl::api::clRetainMemObject(memory->buffer()));
      check(cl::api::clReleaseMemObject(memory->buffer()));
    }
  }

  void expect_unharmed(const std::string& interlude) {
    history() = fmt::format("This {} was last used before {}.", argument_.kind().name, interlude);
    if (mapping_) mapping_->expect_current().write({1600, 1500}).unmap(test_.later());
    use(test_.queue());
    result_.expect_host_sees();
    if (indirect_) indirect_->expect_right();
    for (const auto& [first, traffic] : roused_) {
      traffic->run(first, test_.later(), {wakings_ * 64, 128});
      traffic->expect_right(test_.queue());
    }
    ++wakings_;
    written_.expect_read_gives();
    filled_.expect_kernel_sees();
    copied_.expect_host_sees();
    pending_.expect_right(idle_);
    if (mapped_ != nullptr) mapped_->expect_read_gives();
    argument_.expect_read_gives();
  }

 private:
  static inline const std::size_t size = paged(4_KiB + 100);

  Case& test_;
  Memory &argument_, &result_, &written_, &filled_, &copied_;
  Traffic& pending_;
  // The first that happens to these afterwards is a change of a part: of their start, and then of their middle.
  std::vector<std::pair<Use, Traffic*>> roused_;
  std::size_t wakings_ = 0;
  cl_command_queue idle_;
  Memory* mapped_ = nullptr;
  std::optional<Mapping> mapping_;
  Launch& carry_;
  std::optional<Indirect> indirect_;
  Launch* follow_ = nullptr;
};

using Sleepers = std::list<Sleeper>;

void many_launches(Case& test, Sleepers& /*sleepers*/) {
  Traffic& busy = traffic_on(test, test.kind(), 256);
  for (int i = 1; i <= 1100; ++i) {
    busy.run(Use::kernel_write, test.later());
    if (i % 4 == 0) check(cl::api::clFlush(test.queue()));
  }
  busy.expect_right(test.queue());
}

// Each has memory of its own, and a set where the kind has those.
void many_kernels(Case& test, Sleepers& /*sleepers*/) {
  const std::vector<Memory*> memories = allocate_several(test, test.kind(), 70, 64);
  std::optional<Indirect> indirect;
  if (test.kind().has(trait::pointers)) indirect.emplace(test, kind_named("buffer"), std::vector{memories[0]});
  for (Memory* memory : memories) {
    if (indirect) {
      indirect->point_at({memory});
      indirect->run(indirect->kernel().reach({memory}), test.later());
    } else {
      memory->scramble(test.later(), memory->whole());
    }
  }
  for (Memory* memory : memories) memory->expect_read_gives();
}

void many_waits(Case& test, Sleepers& /*sleepers*/) {
  Traffic& busy = traffic_on(test, test.kind(), 1_KiB);
  const Uses uses = uses_of(test.kind(), [](Use use) { return use != Use::copy_out && use != Use::kernel_read; });
  for (std::size_t i = 0; i < 270; ++i) {
    busy.run(uses[i % uses.size()], test.later().signalling(test.event()), busy.some_range());
    busy.settle(test.queue());
  }
  busy.expect_right(test.queue());
}

void many_allocations(Case& test, Sleepers& /*sleepers*/) { churn(test, test.kind(), 300, 5000, 270); }

// All families draw on one budget.
void large_allocations(Case& test, Sleepers& /*sleepers*/) {
  churn(test, test.kind(), 30, within_share(test, 8_MiB, 64), 10);
  for (const Kind* kind : device_side_kinds()) {
    if (kind->offered_by(test.device())) churn(test, *kind, 1, within_share(test, 130_MiB, 16), 1);
  }
}

// Other memory is mapped, migrated, and lent to views and queues.
void many_errands(Case& test, Sleepers& /*sleepers*/) {
  Traffic& busy = traffic_on(test, test.kind(), 72_KiB);
  for (const Errand& errand : all_errands()) {
    if (!errand.fits(test.kind()) || !errand.ordinary) continue;
    errand.run(test, busy, test.later());
    busy.settle(test.queue());
  }
  if (!test.kind().has(trait::maps)) return;
  std::vector<Mapping> mappings;
  for (std::size_t i = 0; i < 70; ++i)
    mappings.push_back(busy.memory().map(test.later(), CL_MAP_READ, {i * 1_KiB, 99}));
  for (Mapping& mapping : mappings) mapping.unmap(test.later());
}

// The first two use the sleepers too.
void passing_queues(Case& test, Sleepers& sleepers) {
  Traffic& busy = traffic_on(test, test.kind(), 1_KiB);
  const Uses uses = uses_of(test.kind(), writes);
  for (std::size_t i = 0; i < 20; ++i) {
    cl::Queue& queue = test.keep(test.context().make_queue());
    for (Sleeper& sleeper : sleepers) {
      if (i < 2) sleeper.use(queue.get());
    }
    busy.run(uses[i % uses.size()], {queue.get()}, busy.some_range());
    check(cl::api::clFinish(queue.get()));
    check(queue.reset());
  }
  busy.expect_right(test.queue());
}

// Each thread has ended before the next starts.
void passing_threads(Case& test, Sleepers& sleepers) {
  for (Sleeper& sleeper : sleepers) {
    std::async(std::launch::async, [&] { sleeper.use(test.queue()); }).get();
    std::async(std::launch::async, [&] { sleeper.lend(test.queue(), false); }).get();
  }
}

// Not every release is the last one.
void passing_references(Case& test, Sleepers& sleepers) {
  check(cl::api::clRetainContext(test.context().get()));
  check(cl::api::clReleaseContext(test.context().get()));
  for (Sleeper& sleeper : sleepers) {
    sleeper.use(test.queue());
    check(cl::api::clRetainCommandQueue(test.queue()));
    check(cl::api::clReleaseCommandQueue(test.queue()));
    sleeper.retain_and_release();
  }
}

template <bool cloning>
void passing_kernels(Case& test, Sleepers& sleepers) {
  for (Sleeper& sleeper : sleepers) sleeper.lend(test.queue(), cloning);
}

void passing_context(Case& test, Sleepers& /*sleepers*/) { use_another_context(test); }

struct Interlude {
  const char* what;
  void (*play)(Case& test, Sleepers& sleepers);
};

// Idle memory keeps its contents through a long stretch of other work (eviction).
// The case's kind makes the interlude. All kinds sleep through it, since it costs more than they do.
SCENARIO(residency, after, outlasts_all_else,
         over(device_side_kinds())
             .with(Parameters<Interlude>{
                 {"launches", {"1100 launches of another kernel", many_launches}},
                 {"kernels", {"launches of 70 other kernel objects, each with other memory", many_kernels}},
                 {"waits", {"270 commands on other memory, each followed by clFinish", many_waits}},
                 {"allocations", {"300 allocations that kernels used, and their frees", many_allocations}},
                 {"pressure", {"large allocations that kernels used, and their frees", large_allocations}},
                 {"errands", {"every sort of command on other memory, and 70 maps at once", many_errands}},
                 {"queues", {"20 queues came and went, of which two used it", passing_queues}},
                 {"threads", {"other threads used it, and ended", passing_threads}},
                 {"references",
                  {"it, its kernels, its queue and its context were retained and released", passing_references}},
                 {"twins", {"another kernel object took it and was released", passing_kernels<false>}},
                 {"clones", {"a clone of its kernel ran and was released", passing_kernels<true>}},
                 {"context", {"another context came and went", passing_context}, any::plain_buffer}})) {
  Sleepers sleepers;
  cl_command_queue idle = make_queue();
  for (const Kind* each : kinds_of_storage() | any::host_usm | any::addressed_buffer) {
    const unsigned calls = kind().traits & (trait::buffer_calls | trait::svm_calls | trait::usm_calls);
    const bool asked = each->has(calls) || parameter().play == passing_context;
    if (asked && each->offered_by(device())) sleepers.emplace_back(*this, *each, idle);
  }

  // A driver may go by what it noted the first time. A second context takes too long.
  for (int round = 0; round < (parameter().play == passing_context ? 1 : 2); ++round) {
    const std::string what = parameter().what + std::string(round > 0 ? ", for the second time" : "");
    for (Sleeper& sleeper : sleepers) sleeper.doze();
    history() = fmt::format("Amid {}.", what);
    parameter().play(*this, sleepers);
    for (Sleeper& sleeper : sleepers) sleeper.expect_unharmed(what);
  }
}

// Memory keeps its latest change across each sort of unrelated command.
// Whatever the last change was, and whichever side holds it, an errand must hand it on to every sort of look.
SCENARIO(residency, around, outlasts_all_else,
         once().with(errands_over(device_side_kinds() | any::host_ptr_buffer,
                                  [](const Errand& errand) { return !errand.use; }))) {
  // A driver is known to keep a buffer, now and then, that is mapped while an unmap is pending.
  if (parameter()->name.find("map") != std::string::npos) overlook_leaks();
  Traffic& traffic = traffic_on(*this, kind(), 1_KiB);
  for (const Use look : {Use::kernel_read, Use::host_read, Use::read}) {
    if (!allows(kind(), look)) continue;
    for (const Use change : uses_of(kind(), writes)) {
      history() = fmt::format("A {0}, a {1}, the errand, and the {0} again.", name_of(look), name_of(change));
      traffic.run(change, later(), {random().below(64), 700});
      parameter()->run(*this, traffic, later());
      traffic.expect_right(queue(), look);
    }
  }
}

// Each sort of unrelated command comes just before a change, which must still be seen.
// The errand is the first that happens to the memory, and from then on comes just before each change.
SCENARIO(residency, before, outlasts_all_else,
         once().with(errands_over(device_side_kinds() | any::fine_svm | any::shared_usm,
                                  [](const Errand& errand) { return !errand.use; }))) {
  Traffic& traffic = traffic_on(*this, kind(), 1_KiB);
  for (const Use change : {Use::kernel_write, Use::host_write, Use::write}) {
    if (!allows(kind(), change)) continue;
    history() = fmt::format("The errand, a {}, and a look from the other side.", name_of(change));
    parameter()->run(*this, traffic, later());
    traffic.run(change, later(), {random().below(64), 700});
    traffic.expect_right(queue(), change == Use::kernel_write ? Use::read : Use::kernel_read);
  }
}

// A kernel with indirect access reaches memory that was allocated after its first launch.
// A driver may make its list of all that a kernel can reach once, and not again.
SCENARIO(residency, made_after_first_launch, outlasts_all_else,
         over(kinds_with(trait::usm_calls) | kinds_with(trait::system))) {
  Indirect indirect(*this, kind_named("buffer"), allocate_several(*this, kind(), 2));
  Memory* const oldest = indirect.targets()[0];
  Launch& launch = indirect.kernel();
  if (kind().reached_by != 0) check(launch.set_flag(kind().reached_by, CL_TRUE));
  indirect.run_and_check(launch);
  const std::array queues{queue(), make_queue()};
  std::unique_ptr<Traffic>* last = nullptr;
  for (std::size_t turn = 0; turn < 6; ++turn) {
    history() = "The kernel may reach all memory of the kind; some was made, and some freed, since it last ran.";
    // The old one goes before the new one comes, or after.
    if (turn >= 2 && turn % 2 == 0) last->reset();
    auto* const old = std::exchange(last, &brief_traffic(*this, kind(), turn < 4 ? 300 : 70_KiB, queue()));
    if (turn >= 2) old->reset();
    indirect.point_at({oldest, &(*last)->memory()});
    indirect.run(launch, {queues.at(turn / 3)});
    indirect.expect_right(queues.at(turn / 3));
  }
}

// Memory keeps its contents after the queue that last used it is released.
// The queue that made a mapping, or has the newest bytes, is gone by the time they are needed.
SCENARIO(residency, queue_is_gone, outlasts_all_else, over(kinds_of_storage())) {
  Traffic& traffic = traffic_on(*this, kind()).prepare(queue());
  const Uses readers = uses_of(kind(), [](Use use) { return !writes(use); });
  for (const Use use : uses_of(kind(), writes)) {
    history() = fmt::format("A {} on a queue that was then finished and released.", name_of(use));
    cl::Queue& brief = keep(context().make_queue());
    traffic.run(use, {brief.get()}, traffic.some_range());
    std::optional<Mapping> mapping;
    if (use == Use::host_write && kind().has(trait::maps))
      mapping = traffic.memory().map({brief.get(), CL_TRUE}, CL_MAP_WRITE, paged({100, 5000}));
    check(cl::api::clFinish(brief.get()));
    // The case's end unmaps through the queue that mapped, so nothing may throw between here and the unmap.
    brief.reset();
    if (mapping) mapping->write({200, 3000}).unmap(later());
    traffic.expect_right(queue(), readers[random().below(readers.size())]);
  }
}

// Seventy live queues have each read the memory, and each sees a change that another makes.
// A driver may keep a bit for each queue that has a current copy, in a word of 32 or 64.
SCENARIO(residency, many_queues, outlasts_all_else, over(device_side_kinds())) {
  Traffic& traffic = traffic_on(*this, kind(), 256).prepare(queue());
  std::vector<cl_command_queue> queues;
  while (queues.size() < 70) traffic.expect_right(queues.emplace_back(make_queue()), Use::kernel_read);
  for (const auto& [writer, reader] : {std::pair(0, 32), std::pair(33, 1), std::pair(2, 66), std::pair(67, 3)}) {
    history() = fmt::format("Of 70 queues, number {} wrote and number {} read.", writer + 1, reader + 1);
    traffic.expect_right(queues.at(reader), Use::kernel_read);
    traffic.run(writer % 2 == 0 ? Use::kernel_write : Use::write, {queues.at(writer)});
    traffic.settle(queues.at(writer));
    traffic.expect_right(queues.at(reader), Use::kernel_read);
  }
}

// Two queues migrate memory that a kernel has used, each way and in every order, and either then uses it.
// A driver may note a migration with its queue, where the other cannot undo it.
SCENARIO(residency, migrated_by_two_queues, outlasts_all_else,
         over(any::plain_buffer | any::host_ptr_buffer | any::coarse_svm)) {
  Traffic& traffic = traffic_on(*this, kind(), 1_KiB).prepare(queue());
  const std::array queues{queue(), make_queue()};
  for (unsigned choices = 0; choices < 32; ++choices) {
    traffic.run(Use::kernel_write, later());
    finish();
    history() = "A kernel in queue 1";
    for (const unsigned choice : {choices, choices >> 2}) {
      const bool to_host = (choice & 2) != 0;
      history() += fmt::format(", a migration to the {} in queue {}", to_host ? "host" : "device", choice % 2 + 1);
      traffic.memory().migrate({queues.at(choice % 2)}, to_host ? CL_MIGRATE_MEM_OBJECT_HOST : 0);
      traffic.settle(queues.at(choice % 2));
    }
    history() += fmt::format(", and a kernel in queue {}.", choices / 16 + 1);
    traffic.expect_right(queues.at(choices / 16), Use::kernel_read);
  }
}

// Memory changes hundreds of times between two reads.
// A version number of 8 bits is the same again after 256 changes, or after one or two fewer with the looks counted in.
SCENARIO(residency, version_wraps, outlasts_all_else,
         over(any::plain_buffer | any::host_ptr_buffer | any::coarse_svm)
             .with(Parameters<Use>{{"kernels", Use::kernel_write},
                                   {"writes", Use::write, any::plain_buffer | any::coarse_svm},
                                   {"maps", Use::host_write, any::plain_buffer}})) {
  Traffic& traffic = traffic_on(*this, kind(), 256);
  const auto look = [&] {
    for (const Use use : {Use::host_read, Use::read, Use::kernel_read}) traffic.run(use, later());
    traffic.settle(queue());
  };
  look();
  for (const std::size_t count : {256, 255}) {
    history() = fmt::format("Just {} changes between two looks.", count);
    for (std::size_t i = 0; i < count; ++i) traffic.run(parameter(), later(), {i % 128, 128});
    look();
  }
}

}  // namespace
}  // namespace svmcheck
