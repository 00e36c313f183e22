// Atomic operations on memory that host and device share. Every spin is bounded.
#include <algorithm>
#include <atomic>

#include "kernels/sources.hpp"
#include "suites/chase/graph.hpp"
#include "suites/fine_grain/beside.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

using Cell = std::atomic_ref<cl_uint>;

const auto with_atomics = over(kinds_with(trait::atomics)).overlapping();
constexpr std::size_t atomic_items = 256;

template <class Word = cl_uint>
Launch& atomic_kernel(Case& test, const char* name, bool acquires = false) {
  const cl::Capabilities& device = test.device();
  if (test.kind().has(trait::usm_calls)) {
    need((device.usm_shared & CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL) != 0,
         "the device does not claim concurrent atomics on shared USM");
  } else {
    need(device.has_svm(CL_DEVICE_SVM_ATOMICS), "the device does not claim SVM atomics");
  }
  need(device.has_feature("__opencl_c_atomic_scope_all_devices"),
       "the device's compiler does not claim memory_scope_all_svm_devices");
  need(!acquires || device.has_feature("__opencl_c_atomic_order_acq_rel"),
       "the device's compiler does not claim acquire and release");
  constexpr bool wide = sizeof(Word) == 8;
  need(!wide || (device.has("cl_khr_int64_base_atomics") && device.has("cl_khr_int64_extended_atomics")),
       "the device does not claim 64-bit atomics");
  cl::Context& context = test.context();
  return test.keep_new<Launch>(context,
                               context.make_kernel(kernels::source("atomics.cl", wide ? "WIDE_ATOMICS" : ""), name));
}

constexpr const char* launch_call = "clEnqueueNDRangeKernel";

// The host's additions to a cell that a kernel changes too.
template <class Word>
struct Additions {
  Word& cell;
  Word left = cell;  // What the last one left there.
  Word sum = 0;

  // Returns whether the kernel has been at the cell since the last one.
  bool add(Word amount) {
    const Word old = std::atomic_ref<Word>(cell).fetch_add(amount, std::memory_order_relaxed);
    sum += amount;
    return std::exchange(left, old + amount) != old;
  }
};

// Each work-item must have applied the operation to its own cell. Returns the sum of their tallies.
template <class Word>
Word expect_applied(Memory& memory, cl_uint operation) {
  Word tallies = 0;
  std::vector<layout::AtomicStep<Word>> steps = records_in<layout::AtomicStep<Word>>(memory);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Word tally = memory.address<layout::AtomicStep<Word>>()[i].tally;
    steps[i] = {layout::atomic_result(operation, steps[i].cell, steps[i].operand), steps[i].operand, steps[i].cell,
                tally};
    tallies += tally;
  }
  expect_records(memory, launch_call, steps);
  memory.expect_host_sees();
  return tallies;
}

// In every fourth step, only the lower half of the word tells cell and operand apart.
template <class Word>
Memory& atomic_steps(Case& test) {
  std::vector<layout::AtomicStep<Word>> steps(atomic_items);
  fill_pattern({reinterpret_cast<Byte*>(steps.data()), bytes_of(steps).size()}, test.random().next());
  for (std::size_t i = 0; i < steps.size(); i += 4)
    steps[i].operand = steps[i].cell ^ (steps[i].operand >> 4 * sizeof(Word));
  return test.allocate_holding(test.kind(), HostBlock(bytes_of(steps)));
}

// Both sides add up by how much they changed one cell, each by the old values that it was given. An update that is lost
// is missing from the cell, whatever the operation. The host adds random numbers, so each of its updates counts, and
// an `or` or a `max` never runs out of things to change.
template <class Word>
void contend(Case& test, const char* kernel, cl_uint variant, cl_uint operation) {
  Launch& launch = atomic_kernel<Word>(test, kernel);
  Memory& memory = atomic_steps<Word>(test);
  Memory& shared = test.allocate(sizeof(Word));
  until_overlap([&](cl_uint effort) {
    Additions<Word> host{*shared.address<Word>()};
    const Word start = host.cell;
    launch.with(memory, shared, variant, 200 * effort, atomic_items);
    const std::size_t turns =
        run_beside(test, launch, atomic_items, [&] { return host.add(test.random().next() | 1); });
    const Word total = start + host.sum + expect_applied<Word>(memory, operation);
    expect_value(host.cell, total, FaultClass::data, launch_call, "the cell that host and device shared");
    return turns;
  });
}

Named<cl_uint> operation(const std::string& name, const std::string& function, layout::AtomicOperation code) {
  return {name,
          code,
          {},
          Rule{"atomics." + name, FaultClass::data, section::atomics, "2.0",
               function + " on shared memory returns the old value and stores the right new one, and loses no update "
                          "of the host's or of another work-item's."}};
}

const Parameters<cl_uint> atomic_operations{
    operation("add", "atomic_fetch_add", layout::atomic_add_operation),
    operation("sub", "atomic_fetch_sub", layout::atomic_sub_operation),
    operation("or", "atomic_fetch_or", layout::atomic_or_operation),
    operation("xor", "atomic_fetch_xor", layout::atomic_xor_operation),
    operation("and", "atomic_fetch_and", layout::atomic_and_operation),
    operation("min", "atomic_fetch_min of unsigned numbers", layout::atomic_min_operation),
    operation("max", "atomic_fetch_max of unsigned numbers", layout::atomic_max_operation),
    operation("signed_min", "atomic_fetch_min of signed numbers", layout::atomic_signed_min_operation),
    operation("signed_max", "atomic_fetch_max of signed numbers", layout::atomic_signed_max_operation),
    operation("exchange", "atomic_exchange", layout::atomic_exchange_operation)};

// Host and kernel apply 32-bit atomic operations (add, min, exchange and so on) to the same words at once.
SCENARIO(fine_grain, atomic, std::nullopt, with_atomics.with(atomic_operations)) {
  contend<cl_uint>(*this, "apply_atomic", parameter(), parameter());
}

// Host and kernel apply 64-bit atomic operations to the same words at once.
SCENARIO(fine_grain, atomic_64, std::nullopt, with_atomics.with(atomic_operations)) {
  contend<cl_ulong>(*this, "apply_atomic", parameter(), parameter());
}

const Rule load_and_store{
    "atomics.load_and_store", FaultClass::data, section::atomics, "2.0",
    "atomic_load gives what the host stored in shared memory, and the host gets what atomic_store put there."};

template <class Word>
void load_then_store(Case& test) {
  Launch& launch = atomic_kernel<Word>(test, "apply_atomic");
  Memory& memory = atomic_steps<Word>(test);
  launch.with(memory, test.allocate(sizeof(Word)), cl_uint{layout::atomic_load_store_operation}, 0U, atomic_items)
      .run(test.later(), atomic_items);
  test.finish();
  expect_applied<Word>(memory, layout::atomic_load_store_operation);
}

// 32-bit atomic loads and stores between host and kernel.
SCENARIO(fine_grain, atomic_load_and_store, load_and_store, with_atomics) { load_then_store<cl_uint>(*this); }

// 64-bit atomic loads and stores between host and kernel.
SCENARIO(fine_grain, atomic_load_and_store_64, load_and_store, with_atomics) { load_then_store<cl_ulong>(*this); }

const Rule compare_exchange{"atomics.compare_exchange", FaultClass::data, section::atomics, "2.0",
                            "A compare-and-exchange on shared memory stores only over the expected value, reports the "
                            "one that it found, and loses no update of the host's."};

// Host and kernel contend with a 32-bit atomic compare and exchange (CAS).
SCENARIO(fine_grain, compare_exchange, compare_exchange,
         with_atomics.with(Parameters<cl_uint>{{"strong", 0}, {"weak", 1}})) {
  contend<cl_uint>(*this, "compare_exchange", parameter(), layout::atomic_exchange_operation);
}

// Host and kernel contend with a 64-bit atomic compare and exchange (CAS).
SCENARIO(fine_grain, compare_exchange_64, compare_exchange,
         with_atomics.with(Parameters<cl_uint>{{"strong", 0}, {"weak", 1}})) {
  contend<cl_ulong>(*this, "compare_exchange", parameter(), layout::atomic_exchange_operation);
}

Memory& zeroed_words(Case& test, std::size_t count) {
  return test.allocate_holding(test.kind(), HostBlock(bytes_of(std::vector<cl_uint>(count))));
}

const Rule flag_as_lock{"atomics.flag", FaultClass::data, section::atomics, "2.0",
                        "An atomic_flag in shared memory, set with acquire and cleared with release, lets one "
                        "work-item at a time at the data behind it."};

// An atomic flag works as a spin lock between work-items.
// The bits of a set flag are the device's own, so the host only looks at the outcome.
SCENARIO(fine_grain, flag_as_lock, flag_as_lock, with_atomics) {
  Launch& launch = atomic_kernel(*this, "count_under_lock", true);
  Memory& memory = zeroed_words(*this, 3);

  const char* call = launch.with(memory, 50U).run(later(), atomic_items);
  finish();

  const cl_uint* const words = memory.address<cl_uint>();
  expect_true(words[2] > 0, FaultClass::data, call, "No work-item ever got a flag that was clear at the start.");
  expect_value(words[1], words[2], FaultClass::data, call, "the counter behind the flag");
}

const Rule message_passing{"atomics.message_passing", FaultClass::ordering, section::memory_order, "2.0",
                           "Plain writes before a releasing store are seen after the acquiring load that reads it, "
                           "from host to running kernel and back."};

// Host and a running kernel pass messages with release and acquire.
SCENARIO(fine_grain, message_passing, message_passing, with_atomics) {
  Launch& launch = atomic_kernel(*this, "answer_letter", true);
  Memory& memory = zeroed_words(*this, sizeof(layout::Mailbox) / sizeof(cl_uint));
  auto& box = *memory.address<layout::Mailbox>();
  const auto exchange_letters = [&](cl_uint effort) {
    box = {};
    std::vector<cl_uint> expected(layout::letter_words);
    for (cl_uint& word : expected) word = random().next();
    std::vector<cl_uint> answer;
    bool posted = false;
    const auto post = [&] {
      std::ranges::transform(expected, box.letter, std::bit_not());
      Cell(box.posted).store(1, std::memory_order_release);
      posted = true;
    };
    const auto step = [&] {
      if (!posted && Cell(box.listening).load(std::memory_order_relaxed) != 0) post();
      if (answer.empty() && Cell(box.answered).load(std::memory_order_acquire) != 0)
        answer.assign(std::begin(box.answer), std::end(box.answer));
      return false;
    };

    run_beside(*this, launch.with(memory, effort << 21), 1, step);
    step();
    const bool together = !answer.empty();
    // Where the two never ran together, the kernel gave up; it must then answer a letter that is there from its start.
    if (!together) {
      post();
      run_beside(*this, launch, 1, step);
      step();
    }

    expect_true(!answer.empty(), FaultClass::ordering, launch_call,
                "The kernel never saw a flag that was set before it was enqueued.");
    if (!answer.empty()) expect_bytes(bytes_of(answer), bytes_of(expected), {launch_call, "the kernel's answer held"});
    return together ? 1 : 0;
  };
  until_overlap(exchange_letters, 3);
}

const Rule work_queue{
    "atomics.work_queue", FaultClass::data, section::svm, "2.0",
    "Host and device can take items from one queue with atomics at the same time, and each item is taken once."};

// Host and kernel take items from one lock-free work queue.
SCENARIO(fine_grain, work_queue, work_queue, with_atomics) {
  constexpr cl_uint items = 100000;
  Launch& launch = atomic_kernel(*this, "take_work");
  Memory& memory = zeroed_words(*this, 1 + items);
  cl_uint* const words = memory.address<cl_uint>();
  const std::vector<cl_uint> once_each(items, 1);
  launch.with(memory, items, items / atomic_items + 1);

  until_overlap([&](cl_uint /*effort*/) {
    std::fill_n(words, 1 + items, 0);
    Additions<cl_uint> host{words[0]};
    // The device could take them all. The host starts once the device has, and leaves it at least half.
    const std::size_t turns = run_beside(*this, launch, atomic_items, [&] {
      if (host.sum >= items / 2 || Cell(words[0]).load(std::memory_order_relaxed) == 0) return false;
      const bool kernel_took = host.add(1);
      if (host.left <= items) Cell(words[host.left]).fetch_add(1, std::memory_order_relaxed);
      return kernel_took;
    });
    expect_bytes({memory.address(sizeof(cl_uint)), items * sizeof(cl_uint)}, bytes_of(once_each),
                 {launch_call, "the counts of the items held", sizeof(cl_uint)});
    return turns;
  });
}

}  // namespace
}  // namespace svmcheck
