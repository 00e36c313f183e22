// When a buffer dies, and what it tells the program.
#include <algorithm>
#include <array>

#include "kernels/sources.hpp"
#include "suites/callbacks.hpp"
#include "suites/host_ptr/buffers.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

constexpr const char* set_destructor = "clSetMemObjectDestructorCallback";

// Adds `number` to the log when the buffer dies, or 0 if the callback is given another buffer; and then reuses `block`.
void watch(cl_mem buffer, Callbacks& log, std::uintptr_t number, std::shared_ptr<HostBlock> block = nullptr) {
  struct Watch {
    cl_mem buffer;
    Callbacks& log;
    std::uintptr_t number;
    std::shared_ptr<HostBlock> block;
  };
  const auto died = [](cl_mem dead, void* data) {
    Watch& watched = *static_cast<Watch*>(data);
    if (watched.block) alter(*std::exchange(watched.block, nullptr), 1);
    watched.log.add(dead == watched.buffer ? watched.number : 0);
  };
  // Never freed, so that a second call is counted and is no crash.
  static auto* const watches = new std::list<Watch>;
  check(cl::api::clSetMemObjectDestructorCallback(
      buffer, +died, &watches->emplace_back(Watch{buffer, *log.for_next_call(), number, std::move(block)})));
}

// A buffer of the case's kind that the case itself releases. Its host block is overwritten when it dies.
struct Mortal {
  Mortal(Case& test, std::size_t size) : contents(test.pattern(size)) {
    const auto block = std::make_shared<HostBlock>(contents.part({0, size}), Placement{page_size()});
    buffer = cl::Buffer(check(cl::api::clCreateBuffer(
        test.context().get(), test.kind().has(trait::host_ptr) ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR, size,
        block->data())));
    watch(buffer.get(), log, 1, block);
  }

  void expect_alive(const char* although) const {
    expect_true(log.come_to(0), FaultClass::ordering, set_destructor,
                std::string("The destructor callback ran although ") + although + ".");
  }

  void expect_dead(const std::vector<std::uintptr_t>& order = {1}) const {
    const bool all_ran = log.come_to(order.size());
    const std::vector<std::uintptr_t> seen = log.seen();
    expect_true(all_ran && seen == order, FaultClass::ordering, set_destructor,
                "The destructor callbacks: expected " + ::testing::PrintToString(order) + ", got " +
                    ::testing::PrintToString(seen) + " (0 stands for a wrong memobj).");
  }

  HostBlock contents;
  Callbacks& log = Callbacks::make();
  cl::Buffer buffer;
};

void expect_holds(cl_command_queue queue, cl_mem buffer, std::span<const Byte> expected) {
  const HostBlock got(expected.size());
  poison(got, expected);
  check(cl::api::clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, got.size(), got.data(), 0, nullptr, nullptr));
  expect_bytes(got, expected, {"clReleaseMemObject", "clEnqueueReadBuffer gave"});
}

const auto mortals = over(any::copied_buffer | any::host_ptr_buffer);

const Rule callbacks_run{
    "destructor.runs_in_reverse", FaultClass::ordering, section::destructors, "1.1",
    "When a buffer dies, each of its destructor callbacks runs once, with its own data, the newest first."};

// A buffer's destructor callbacks run once, the last one first.
SCENARIO(host_ptr, destructors_run_in_reverse, callbacks_run, mortals) {
  Mortal mortal(*this, usual_size);
  for (const std::uintptr_t number : {2, 3, 4, 5}) watch(mortal.buffer.get(), mortal.log, number);
  mortal.expect_alive("the buffer was not released");

  check(mortal.buffer.reset());

  mortal.expect_dead({5, 4, 3, 2, 1});
}

const Rule retained{"release.last_reference", FaultClass::ordering, section::releasing, "1.0",
                    "A buffer lives until its last reference is released."};

// A retained buffer lives until its last release (reference count).
SCENARIO(host_ptr, retained_buffer_lives, retained, mortals) {
  Mortal mortal(*this, usual_size);
  check(cl::api::clRetainMemObject(mortal.buffer.get()));
  check(cl::api::clReleaseMemObject(mortal.buffer.get()));

  // A driver may hold a buffer as long as a queue that has used it.
  expect_holds(context().make_queue().get(), mortal.buffer.get(), mortal.contents);
  mortal.expect_alive("a reference was left");

  check(mortal.buffer.reset());
  mortal.expect_dead();
}

const Rule parent_outlives{
    "release.parent_outlives_sub_buffers", FaultClass::ordering, section::releasing, "1.1",
    "A released buffer lives until its sub-buffers have died, and a sub-buffer's death does not touch it."};

// A released buffer lives on while it has a sub-buffer.
SCENARIO(host_ptr, parent_outlives_sub_buffer, parent_outlives, mortals) {
  const Range range{device().base_alignment, 1000};
  Mortal mortal(*this, range.end() + 100);
  check(cl::api::clReleaseMemObject(check(make_sub_buffer(mortal.buffer.get(), range))));
  cl::Buffer part(check(make_sub_buffer(mortal.buffer.get(), range)));

  check(mortal.buffer.reset());
  allocate(mortal.contents.size());
  expect_holds(context().make_queue().get(), part.get(), mortal.contents.part(range));
  mortal.expect_alive("a sub-buffer was alive");

  check(part.reset());
  mortal.expect_dead();
}

// A buffer over SVM lives as long as its sub-buffer.
SCENARIO(host_ptr, parent_over_svm_outlives_sub_buffer, parent_outlives, over(any::coarse_svm)) {
  const Memory& memory = allocate();
  cl::Buffer parent(
      check(cl::api::clCreateBuffer(context().get(), CL_MEM_USE_HOST_PTR, memory.size(), memory.address())));
  Callbacks& deaths = on_destruction(parent.get());
  cl::Buffer part(check(make_sub_buffer(parent.get(), {0, 256})));

  check(parent.reset());
  expect_holds(context().make_queue().get(), part.get(), memory.expected().part({0, 256}));
  expect_true(deaths.come_to(0), FaultClass::ordering, set_destructor,
              "The destructor callback ran although a sub-buffer was alive.");

  check(part.reset());
  expect_true(deaths.come_to(1), FaultClass::ordering, set_destructor, "The destructor callback did not run once.");
}

// A buffer is released while its sub-buffer is mapped, and what the host then writes through the map arrives.
SCENARIO(host_ptr, parent_released_under_a_map, parent_outlives, mortals) {
  const Range range{std::max<std::size_t>(device().base_alignment, page_size()), 1000};
  Mortal mortal(*this, range.end() + 100);
  Memory& part =
      adopt_buffer(check(make_sub_buffer(mortal.buffer.get(), range)), HostBlock(mortal.contents.part(range)));
  Mapping mapping = part.map(now(), CL_MAP_READ | CL_MAP_WRITE, part.whole());

  check(mortal.buffer.reset());

  mapping.expect_current().write().unmap(later());
  part.expect_read_gives();
}

// A buffer and its sub-buffers are released in every order.
// A buffer and two sub-buffers go in every order; after each release, the rest hold their bytes.
SCENARIO(host_ptr, family_released_in_any_order, parent_outlives, mortals) {
  const std::size_t unit = device().base_alignment;
  const std::array ranges{Range{0, 3 * unit}, Range{0, unit}, Range{unit, 2 * unit}};
  const std::array names{"the buffer", "its first sub-buffer", "its second sub-buffer"};
  std::array<std::size_t, 3> order{0, 1, 2};
  do {
    Mortal mortal(*this, ranges[0].size);
    std::array<cl::Buffer, 3> family;
    for (const std::size_t i : {1, 2})
      family.at(i) = cl::Buffer(check(make_sub_buffer(mortal.buffer.get(), ranges.at(i))));
    family[0] = std::move(mortal.buffer);
    history() = "Released so far:";
    for (const std::size_t next : order) {
      for (std::size_t i = 0; i < family.size(); ++i) {
        if (family.at(i).get() != nullptr)
          expect_holds(context().make_queue().get(), family.at(i).get(), mortal.contents.part(ranges.at(i)));
      }
      mortal.expect_alive("the buffer or a sub-buffer was not released");
      check(family.at(next).reset());
      history() += std::string(" ") + names.at(next) + ".";
    }
    mortal.expect_dead();
  } while (std::ranges::next_permutation(order).found);
}

const Rule commands_keep_alive{
    "release.waits_for_commands", FaultClass::ordering, section::releasing, "1.0",
    "A released buffer lives, and its host_ptr stays in use, until the commands that use it have finished."};

// A released buffer lives on while a kernel or a copy uses it (use after free).
// A release behind a user event is undefined, so the command is kept waiting by work in front of it.
SCENARIO(host_ptr, released_while_in_use, commands_keep_alive,
         mortals.with(Parameters<bool>{{"kernel", true}, {"copy", false}})) {
  Mortal mortal(*this, usual_size);
  Memory& result = allocate(kind_named("buffer"));
  Memory& ballast = allocate(kind_named("buffer"), 4_MiB);
  {
    const cl::Queue busy = context().make_queue();
    std::optional<Launch> gather;
    if (parameter()) gather.emplace(context(), context().make_kernel(kernels::source("bytes.cl"), "gather"));
    for (int round = 0; round < 16; ++round)
      check(ballast.raw().copy_from({busy.get()}, {0, 2_MiB}, ballast.raw(), 2_MiB));
    if (gather) {
      gather->with(mortal.buffer.get(), result, 0U, usual_size, 1U, usual_size).run({busy.get()}, usual_size);
    } else {
      check(cl::api::clEnqueueCopyBuffer(busy.get(), mortal.buffer.get(), result.buffer(), 0, 0, usual_size, 0, nullptr,
                                         nullptr));
    }
    const cl::Outcome released = mortal.buffer.reset();
    check(cl::api::clFinish(busy.get()));
    check(released);
  }
  result.given_by("clReleaseMemObject", mortal.contents);
  result.expect_read_gives();
  mortal.expect_dead();
}

const Rule kernels_hold_nothing{"release.arguments_are_not_retained", FaultClass::ordering, section::arguments, "1.1",
                                "Being a kernel's argument does not keep a buffer alive."};

// Being a kernel argument does not keep a buffer alive.
SCENARIO(host_ptr, argument_is_not_retained, kernels_hold_nothing, mortals) {
  Mortal mortal(*this, usual_size);
  scrambler(*this).with(mortal.buffer.get());

  check(mortal.buffer.reset());

  mortal.expect_dead();
}

const Rule address_reuse{
    "create_buffer.same_host_ptr_again", FaultClass::data, section::destructors, "1.1",
    "Once a buffer has died, its host memory can lie under a new buffer, which starts with the new contents."};

// A new buffer over the host pointer of a released one sees the new contents.
SCENARIO(host_ptr, same_host_ptr_again, address_reuse, over(any::host_ptr_buffer)) {
  const auto block = std::make_shared<HostBlock>(usual_size, Placement{page_size()});
  for (const std::size_t size : {usual_size, usual_size, std::size_t{1000}, usual_size}) {
    const HostBlock contents = pattern(size);
    std::ranges::copy(contents, block->begin());
    cl::Buffer buffer(check(cl::api::clCreateBuffer(context().get(), CL_MEM_USE_HOST_PTR, size, block->data())));
    Callbacks& log = Callbacks::make();
    watch(buffer.get(), log, 1, block);
    expect_holds(context().make_queue().get(), buffer.get(), contents);
    check(buffer.reset());
    if (!log.come_to(1)) return report({FaultClass::ordering, set_destructor, "The destructor callback never ran."});
  }
}

}  // namespace
}  // namespace svmcheck
