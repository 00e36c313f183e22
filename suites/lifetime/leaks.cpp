// What is released is soon gone, with its references and its memory. The specification sets no time, so these only
// warn.
#include <fmt/format.h>

#include <array>
#include <chrono>
#include <thread>

#include "suites/callbacks.hpp"
#include "suites/lifetime/errands.hpp"
#include "suites/lifetime/growth.hpp"

namespace svmcheck {
namespace {

using namespace std::chrono_literals;

// No command leaks a reference to its context or queue.
// The specification offers these counts for finding leaks. A driver may keep what it makes at a first use.
SCENARIO(lifetime, references_after, nothing_is_left, once().with(errands_over(device_side_kinds()))) {
  const auto counts = [&] {
    return std::array{cl::query<cl_uint>(cl::api::clGetContextInfo, context().get(), CL_CONTEXT_REFERENCE_COUNT),
                      cl::query<cl_uint>(cl::api::clGetCommandQueueInfo, queue(), CL_QUEUE_REFERENCE_COUNT)};
  };
  const auto round = [&] {
    std::unique_ptr<Traffic>& traffic = brief_traffic(*this, kind(), 1_KiB, queue());
    run_in_every_way(*this, *parameter(), *traffic, queue());
    traffic.reset();
  };
  constexpr cl_uint rounds = 2;
  round();
  const std::array before = counts();
  for (cl_uint i = 0; i < rounds; ++i) round();

  history() = fmt::format("{} times over, memory was made, used in this way and freed.", rounds);
  for (std::size_t i = 0; i < before.size(); ++i) {
    for (auto pause = 50us; counts().at(i) >= before.at(i) + rounds && pause < 20ms; pause *= 2)
      std::this_thread::sleep_for(pause);
    const cl_uint after = counts().at(i);
    expect_true(
        after < before.at(i) + rounds, FaultClass::ordering, i == 0 ? "clGetContextInfo" : "clGetCommandQueueInfo",
        fmt::format("The {}'s reference count rose from {} to {}.", i == 0 ? "context" : "queue", before.at(i), after));
  }
}

// A buffer does not leak after maps and unmaps that had to wait.
// A driver may count maps when they are enqueued, and unmaps when they run. One is known to keep the buffer, so this
// does not wait the seconds that a failure would need.
SCENARIO(lifetime, buffer_after_waiting_maps, nothing_is_left, over(any::plain_buffer)) {
  cl::Queue& own = keep(context().make_queue());
  std::unique_ptr<Traffic>& traffic = brief_traffic(*this, kind(), 1_KiB, own.get());
  Memory& memory = traffic->memory();
  Callbacks& deaths = on_destruction(memory.buffer());
  history() = "Two maps at once, their unmaps, and a third map and its unmap, were all held.";

  Latch& held = hold(*this, own.get());
  std::array both{memory.map({own.get()}, CL_MAP_READ, {0, 100}), memory.map({own.get()}, CL_MAP_READ, {256, 100})};
  for (Mapping& mapping : both) mapping.unmap({own.get()});
  memory.map({own.get()}, CL_MAP_READ, memory.whole()).unmap({own.get()});
  held.open();
  traffic->settle(own.get());
  traffic.reset();
  check(own.reset());

  expect_true(deaths.come_to(1, 100ms), FaultClass::ordering, "clReleaseMemObject",
              "The buffer and its queue were released, and its destructor callback did not run.");
}

// A buffer that is released under a pending command dies without waiting for its queue's next use.
SCENARIO(lifetime, buffer_beside_idle_queue, nothing_is_left,
         once().with(errands_over(any::plain_buffer, [](const Errand& errand) { return errand.can_be_held; }))) {
  std::unique_ptr<Traffic>& traffic = brief_traffic(*this, kind(), 1_KiB, queue());
  Callbacks& deaths = on_destruction(traffic->memory().buffer());
  history() = "The buffer was released right after the command, and the queue finished but kept.";

  parameter()->run(*this, *traffic, later());
  traffic->release_kernels();
  traffic->release_memory();
  traffic->settle(queue());

  expect_true(deaths.come_to(1, 50ms), FaultClass::ordering, "clReleaseMemObject",
              "The buffer was released and its commands are complete, and its destructor callback did not run.");
}

// A buffer that is released under a pending command dies although the host waits in another way than clFinish.
SCENARIO(lifetime, buffer_without_finish, nothing_is_left,
         over(any::plain_buffer).with(Parameters<bool>{{"event", false}, {"blocking_read", true}})) {
  Memory& target = allocate(1_KiB);
  cl::Buffer source(check(cl::api::clCreateBuffer(context().get(), CL_MEM_COPY_HOST_PTR, target.size(),
                                                  keep(pattern(target.size())).data())));
  Callbacks& deaths = on_destruction(source.get());
  history() = "The buffer was released right after a copy from it, and its queue was not finished.";

  cl::Event copied;
  check(cl::api::clEnqueueCopyBuffer(queue(), source.get(), target.buffer(), 0, 0, target.size(), 0, nullptr,
                                     parameter() ? nullptr : copied.address()));
  check(source.reset());
  check(parameter() ? target.raw().read(now(), target.whole(), keep(HostBlock(target.size())).data())
                    : cl::api::clWaitForEvents(1, copied.address()));
  copied.reset();

  expect_true(deaths.come_to(1, 50ms), FaultClass::ordering, "clReleaseMemObject",
              "The buffer was released and its command is complete, and its destructor callback did not run.");
}

// A context for one case. It is kept first, so it goes last, and then looks whether the driver lets it die.
class MortalContext {
 public:
  explicit MortalContext(const cl::Context& model) : context_(std::make_unique<cl::Context>(model.devices())) {
    const auto note = [](cl_context /*context*/, void* data) { static_cast<Callbacks*>(data)->add(0); };
    check(cl::api::clSetContextDestructorCallback(context_->get(), +note, deaths_.for_next_call()));
  }
  MortalContext(const MortalContext&) = delete;
  MortalContext& operator=(const MortalContext&) = delete;
  ~MortalContext() {
    const bool early = !deaths_.come_to(0);
    context_.reset();
    expect_true(!early && deaths_.come_to(1, 50ms), FaultClass::ordering, "clReleaseContext",
                early ? "The context's destructor callback ran before its release."
                      : "The context and all in it were released, and its destructor callback did not run.");
  }

  cl::Context& get() const { return *context_; }

 private:
  Callbacks& deaths_ = Callbacks::make();
  std::unique_ptr<cl::Context> context_;
};

void enter_mortal_context(Case& test) {
  need(test.device().version >= 300, "clSetContextDestructorCallback needs OpenCL 3.0");
  test.switch_context(test.keep_new<MortalContext>(test.context()).get());
  history() = "In a new context:";
}

// A context does not leak after clEnqueueSVMFree.
// These two are brief, since a driver is known to hang now and then in the context's release.
SCENARIO(lifetime, context_after_enqueued_free, nothing_is_left, over(any::coarse_svm).marked(&Cases::brief)) {
  enter_mortal_context(*this);
  Memory& memory = allocate();
  check(cl::api::clEnqueueSVMFree(queue(), 1, &keep<void*>(memory.address()), nullptr, nullptr, 0, nullptr, nullptr));
  memory.raw().give_up();
  history() += " clEnqueueSVMFree.";
}

enum class Chores { commands, kernels, image };

// A context does not leak after commands and kernels of every sort.
// A GPU takes long over a context, so errands share one.
SCENARIO(lifetime, context_after, nothing_is_left,
         once()
             .with(Parameters<Chores>{{"commands", Chores::commands, device_side_kinds()},
                                      {"kernels", Chores::kernels, any::plain_buffer},
                                      {"image", Chores::image, any::plain_buffer}})
             .marked(&Cases::brief)) {
  enter_mortal_context(*this);
  for (const Errand& errand : all_errands()) {
    const Chores sort = errand.launches ? Chores::kernels : errand.name == "image" ? Chores::image : Chores::commands;
    if (sort != parameter() || !errand.fits(kind()) || (!errand.ordinary && sort != Chores::image)) continue;
    history() += " " + errand.name + ",";
    run_in_every_way(*this, errand, traffic_on(*this, kind(), 1_KiB), queue());
  }
  history().back() = '.';
}

enum class Turnover { allocations, enqueued_frees, errands };

// The memory and the queue are new, and both are released with a command pending where that is allowed.
void run_all_errands(Case& test, std::size_t size) {
  cl::Queue& own = test.keep(test.context().make_queue());
  const cl::On later{own.get()}, now{own.get(), CL_TRUE};
  std::unique_ptr<Traffic>& traffic = brief_traffic(test, test.kind(), size, own.get());
  // What the driver sets up for these is outgrown by the errands.
  for (const Use use : {Use::host_read, Use::write, Use::read}) {
    if (allows(test.kind(), use)) traffic->run(use, later, {0, size * 3 / 4});
  }
  for (const Errand& errand : all_errands()) {
    if (!errand.fits(test.kind()) || !errand.ordinary) continue;
    errand.run(test, *traffic, later);
    traffic->settle(own.get());
  }
  // The second of each has its host end off the start of a line.
  for (const Use use : {Use::write, Use::read, Use::write_rectangle, Use::read_rectangle}) {
    for (const cl::On on : {later, later, now}) {
      if (allows(test.kind(), use)) traffic->run(use, on);
    }
    traffic->settle(own.get());
  }
  for (const Use use : {Use::write, Use::kernel_write}) traffic->run(use, later, {0, 5000});
  traffic->release_kernels();
  if (test.kind().has(trait::buffer_calls)) traffic->release_memory();
  cl::Event done;
  check(cl::api::clEnqueueMarkerWithWaitList(own.get(), 0, nullptr, done.address()));
  check(own.reset());
  check(cl::api::clWaitForEvents(1, done.address()));
  traffic.reset();
}

// The process does not grow as memory is allocated, used and freed (memory leak).
// Only memory that the driver keeps in this process can be seen.
SCENARIO(lifetime, process_size, nothing_is_left,
         once().with(Parameters<Turnover>{
             {"allocations", Turnover::allocations,
              any::buffer_storage | any::allocated_svm | any::host_usm | any::device_usm | any::shared_usm},
             {"enqueued_frees", Turnover::enqueued_frees, any::coarse_svm},
             {"errands", Turnover::errands, device_side_kinds() | any::host_ptr_buffer}})) {
  const bool busy = parameter() == Turnover::errands;
  const std::size_t size = busy ? 128_KiB + 4 : 256_KiB, rounds = busy ? 5 : 8;
  const HostBlock& host = keep(pattern(size));
  std::array<void*, 2>& pointers = keep(std::array<void*, 2>{});
  Launch &taking = kernel("bytes.cl", "carry"), &listing = kernel("bytes.cl", "carry");
  const Memory& bystander = allocate(kind_named("buffer"), 64);
  Memory* const successor = !busy && kind().has(trait::declared) ? &allocate(64) : nullptr;
  std::size_t listings = 0;
  const auto round = [&] {
    if (busy) return run_all_errands(*this, size);
    for (void*& pointer : pointers) {
      // Sizes differ a little, for a cache that reuses a block only for its own size.
      const std::span<const Byte> contents = host.part({0, size - random().below(8_KiB)});
      Memory memory(*this, create_allocation({kind(), context(), queue(), contents}), HostBlock());
      pointer = memory.address();
      // A driver may make the device's copy only when a kernel needs it. The kernel still names it when it goes, as an
      // argument or in its set.
      const bool first = &pointer == pointers.data();
      if (first || kind().has(trait::declared)) {
        const Memory& argument = first ? memory : bystander;
        Launch& launch = first ? taking : listing.reach({&memory});
        launch.with(argument, argument, 0U, 0U, 0U).run(later(), 1);
        // Or a later set has taken that one's place.
        if (!first && ++listings % 2 == 0) listing.reach({successor}).run(later(), 1);
        // An enqueued free may stand behind a launch that is still pending.
        if (parameter() != Turnover::enqueued_frees || random().below(2) == 0) finish();
      }
      if (parameter() == Turnover::enqueued_frees) memory.raw().give_up();
    }
    if (parameter() == Turnover::enqueued_frees)
      check(
          cl::api::clEnqueueSVMFree(queue(), pointers.size(), pointers.data(), nullptr, nullptr, 0, nullptr, nullptr));
    finish();
  };
  expect_no_growth({resident_memory(rounds * size / 4)}, [&] {
    for (std::size_t i = 0; i < rounds; ++i) round();
  });
}

}  // namespace
}  // namespace svmcheck
