// Fine-grain memory: no maps, and consistency byte by byte.
#include "suites/callbacks.hpp"
#include "suites/fine_grain/beside.hpp"
#include "suites/host_ptr/buffers.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

const Kinds fine_grained = kinds_with(trait::svm_calls | trait::direct);

const Rule visible_without_maps{
    "fine_grain.visible_without_maps", FaultClass::data, section::svm, "2.0",
    "At every synchronization point, host and device see each other's writes to fine-grain memory, with no map."};

using Synchronization = void (*)(cl::On kernel, Memory& unrelated);

// Host and kernel see each other's writes without a map, after each sort of wait.
SCENARIO(fine_grain, visible_without_maps, visible_without_maps,
         over(kinds_with(trait::direct))
             .with(Parameters<Synchronization>{
                 {"finish", [](cl::On on, Memory&) { check(cl::api::clFinish(on.queue)); }},
                 {"event", [](cl::On on, Memory&) { check(cl::api::clWaitForEvents(1, on.event)); }},
                 {"blocking_command", [](cl::On, Memory& unrelated) { unrelated.expect_read_gives(); }},
                 {"callback", [](cl::On on, Memory&) { await_callback(on); }}})) {
  Memory& memory = allocate();
  Memory& unrelated = allocate(kind_named("buffer"), 64);
  for (int round = 0; round < 3; ++round) {
    memory.host_writes(paged({1000, 5000}));
    const cl::On on = later().signalling(event());
    memory.scramble(on, memory.whole());

    parameter()(on, unrelated);

    memory.expect_equal({memory.address(), memory.size()}, 0, "the host saw");
  }
}

const Rule late_writes{"fine_grain.writes_before_user_event", FaultClass::ordering, section::memory_order, "2.0",
                       "What the host writes to fine-grain memory before it completes a user event is seen by the "
                       "commands that waited for it."};

// A held command sees what the host stored before it set the user event.
SCENARIO(fine_grain, writes_before_user_event, late_writes,
         over(fine_grained).with(Parameters<bool>{{"kernel", true}, {"copy", false}})) {
  Memory& memory = allocate();
  Memory& copy = allocate();
  const std::span<Byte> fresh = memory.changed_by("a store by the host", memory.whole());
  alter(fresh, 1);
  const HostBlock stored(fresh);
  Latch& held = latch();
  if (parameter()) memory.scramble(later().behind(held.event()), {0, 4001});
  if (!parameter()) copy.copy_from(later().behind(held.event()), copy.whole(), memory, 0);

  std::ranges::copy(stored, memory.address());
  held.open();

  memory.expect_host_sees();
  copy.expect_host_sees();
}

const Rule neighbouring_bytes{"fine_grain.neighbouring_bytes", FaultClass::data, section::svm, "2.0",
                              "Host and device may write different bytes of fine-grain memory at the same time, "
                              "however close, and all the writes last."};

// Host and kernel write alternate bytes at the same time (false sharing).
SCENARIO(fine_grain, neighbouring_bytes, neighbouring_bytes, over(fine_grained).overlapping()) {
  constexpr std::size_t pairs = 512;
  Memory& memory = allocate(2 * pairs);
  Launch& launch = kernel("bytes.cl", "churn_alternate");
  volatile Byte* const shared = memory.address();
  const auto churn = [&](cl_uint effort) {
    const cl_uint rounds = 4000 * effort + 1;
    const std::span<Byte> expected = memory.changed_by("clEnqueueNDRangeKernel", memory.whole());
    std::size_t next = 0;
    const std::size_t turns = run_beside(*this, launch.with(memory, rounds, pairs), pairs, [&] {
      next = (next + 2) % memory.size();
      shared[next + 1] = shared[next + 1] + 1;
      ++expected[next + 1];
      // A byte that is at neither end of its count has a work-item at it.
      const Byte counted = shared[next] - expected[next];
      return counted != 0 && counted != static_cast<Byte>(rounds);
    });
    for (std::size_t i = 0; i < pairs; ++i) expected[2 * i] += rounds;
    memory.expect_host_sees();
    return turns;
  };
  until_overlap(churn);
}

const Rule mapped_fine_grain{"fine_grain.maps_restrict_nothing", FaultClass::data, section::svm_unmap, "2.0",
                             "Kernels may use fine-grain memory while it is mapped, and the unmap undoes nothing."};

// A kernel runs on fine-grain SVM that is mapped.
SCENARIO(fine_grain, kernel_while_mapped, mapped_fine_grain, over(kinds_with(trait::direct | trait::maps))) {
  Memory& memory = allocate();
  Mapping mapping = memory.map(now(), CL_MAP_READ | CL_MAP_WRITE, memory.whole()).write();

  memory.scramble(later(), memory.whole());
  finish();

  mapping.expect_current().unmap(later());
  memory.expect_everywhere();
}

const Rule buffer_needs_no_map{"fine_grain.buffer_needs_no_map", FaultClass::data, section::svm, "2.0",
                               "A buffer over fine-grain memory needs no map either."};

// A buffer over fine-grain SVM needs no map either.
SCENARIO(fine_grain, buffer_needs_no_map, buffer_needs_no_map, over(kinds_with(trait::direct | trait::maps))) {
  Memory& memory = allocate();
  Launch& launch = scrambler(*this).with(buffer_over_svm(*this, memory, memory.whole()).part);
  for (int round = 0; round < 3; ++round) {
    memory.host_writes(paged({1000, 5000}));
    memory.scramble_with(launch, later(), memory.whole());
    memory.expect_host_sees();
  }
}

}  // namespace
}  // namespace svmcheck
