// Several host threads.
#include <future>
#include <latch>

#include "suites/sections.hpp"

namespace svmcheck {
namespace {

constexpr std::size_t thread_count = 4;

// Starts all the threads together, and passes on the first one's failure once all have ended.
template <class Work>
void on_threads(Work work) {
  std::latch start(thread_count);
  std::vector<std::future<void>> threads;
  for (std::size_t i = 0; i < thread_count; ++i) {
    threads.push_back(std::async(std::launch::async, [&, i] {
      start.arrive_and_wait();
      work(i);
    }));
  }
  for (std::future<void>& thread : threads) thread.get();
}

const auto threaded = over(any::transfer_path);

const Rule thread_safe{"threads.commands", FaultClass::data, section::threads, "1.1",
                       "Threads may enqueue transfers, maps and kernels at the same time, each on memory of its own, "
                       "through their own queues or one."};

// Several host threads run transfers, kernels and maps at once (thread safety).
SCENARIO(multi, threads, thread_safe, threaded.with(Parameters<bool>{{"own_queues", true}, {"one_queue", false}})) {
  std::vector<std::pair<Memory*, cl_command_queue>> shares;
  while (shares.size() < thread_count) shares.emplace_back(&allocate(), parameter() ? make_queue() : queue());

  on_threads([&](std::size_t i) {
    const auto [memory, own] = shares[i];
    for (std::size_t round = 0; round < 15; ++round) {
      memory->write({own, static_cast<cl_bool>(round % 2)}, paged({round, 6000}));
      memory->scramble({own}, paged({4000, 1000}));
      memory->fill({own}, paged({7168, 512}), 8);
      memory->expect_read_gives(own);
      memory->host_writes({round, 3000}, own);
    }
    memory->expect_everywhere(own);
  });
}

const Rule threads_allocate{"threads.allocation", FaultClass::data, section::threads, "1.1",
                            "Threads may allocate and free at the same time."};

const Rule svm_for_threads{"threads.svm_is_not_refused", FaultClass::error_code, section::svm_alloc, not_settled,
                           "clSVMAlloc gives memory to threads that ask at the same time. It may always return NULL."};

void allocate_on_threads(Case& test) {
  std::vector<cl_command_queue> queues;
  while (queues.size() < thread_count) queues.push_back(test.make_queue());

  on_threads([&](std::size_t i) {
    for (std::size_t round = 0; round < 25; ++round) {
      const HostBlock contents(1000 + 100 * round);
      fill_pattern(contents, i * 100 + round);
      const HostBlock got(contents.size());
      poison(got, contents);
      try {
        const auto memory = create_allocation({test.kind(), test.context(), queues[i], contents});
        const char* call = check(memory->read({queues[i], CL_TRUE}, {0, got.size()}, got.data()));
        expect_bytes(got, contents, {call, "the host received"});
      } catch (const cl::Refused& refused) {
        if (refused.call() != std::string_view("clSVMAlloc")) throw;
        return report(
            {FaultClass::error_code, refused.call(), refused.what(), std::nullopt, true, svm_for_threads.id()});
      }
    }
  });
}

// Several host threads allocate and free at once (thread safety).
SCENARIO(multi, threads_allocate, threads_allocate, threaded.damaging_if_failed()) { allocate_on_threads(*this); }

// clSVMAlloc succeeds on several host threads at once.
SCENARIO(multi, threads_get_svm, svm_for_threads, over(any::coarse_svm).damaging_if_failed()) {
  allocate_on_threads(*this);
}

const Rule handed_over{"threads.hand_over", FaultClass::data, section::threads, "1.1",
                       "Memory and its maps belong to no thread: one may map, a second write, and a third unmap."};

// One host thread maps, another writes, and a third unmaps.
SCENARIO(multi, map_changes_hands, handed_over, over(any::buffer_storage | any::coarse_svm)) {
  Memory& memory = allocate();
  memory.scramble(later(), memory.whole());

  Mapping mapping = memory.map(now(), CL_MAP_READ | CL_MAP_WRITE, paged({100, 8000}));
  std::async(std::launch::async, [&] { mapping.expect_current().write(); }).get();
  std::async(std::launch::async, [&] { mapping.unmap(later()); }).get();

  memory.expect_everywhere();
}

}  // namespace
}  // namespace svmcheck
