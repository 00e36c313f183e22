// Atomic operations on memory that host and device share. Every spin is bounded.
#include <algorithm>
#include <atomic>

#include "suites/chase/graph.hpp"
#include "suites/fine_grain/beside.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

using Cell = std::atomic_ref<cl_uint>;

const auto with_atomics = over(kinds_named({"svm_atomics", "svm_system", "usm_shared"}));
constexpr std::size_t atomic_items = 256;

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
  return test.kernel("atomics.cl", name);
}

struct Operation {
  layout::AtomicOperation code;
  cl_uint (*result)(cl_uint old, cl_uint operand);
};

Named<Operation> operation(const std::string& name, const std::string& function, Operation what) {
  return {name,
          what,
          {},
          Rule{"atomics." + name, FaultClass::data, section::atomics, "2.0",
               function + " on shared memory returns the old value and stores the right new one, and loses no update "
                          "of the host's or of another work-item's."}};
}

template <class T, bool least>
cl_uint extreme(cl_uint a, cl_uint b) {
  return (static_cast<T>(a) < static_cast<T>(b)) == least ? a : b;
}

cl_uint host_applies(cl_uint& word, const Operation& operation, cl_uint operand) {
  const Cell cell(word);
  cl_uint old = cell.load(std::memory_order_relaxed);
  while (!cell.compare_exchange_weak(old, operation.result(old, operand), std::memory_order_relaxed)) continue;
  return old;
}

SCENARIO(fine_grain, atomic, std::nullopt,
         with_atomics.with(Parameters<Operation>{
             operation("add", "atomic_fetch_add",
                       {layout::atomic_add_operation, [](cl_uint a, cl_uint b) { return a + b; }}),
             operation("sub", "atomic_fetch_sub",
                       {layout::atomic_sub_operation, [](cl_uint a, cl_uint b) { return a - b; }}),
             operation("or", "atomic_fetch_or",
                       {layout::atomic_or_operation, [](cl_uint a, cl_uint b) { return a | b; }}),
             operation("xor", "atomic_fetch_xor",
                       {layout::atomic_xor_operation, [](cl_uint a, cl_uint b) { return a ^ b; }}),
             operation("and", "atomic_fetch_and",
                       {layout::atomic_and_operation, [](cl_uint a, cl_uint b) { return a & b; }}),
             operation("min", "atomic_fetch_min of unsigned numbers",
                       {layout::atomic_min_operation, extreme<cl_uint, true>}),
             operation("max", "atomic_fetch_max of unsigned numbers",
                       {layout::atomic_max_operation, extreme<cl_uint, false>}),
             operation("signed_min", "atomic_fetch_min of signed numbers",
                       {layout::atomic_signed_min_operation, extreme<cl_int, true>}),
             operation("signed_max", "atomic_fetch_max of signed numbers",
                       {layout::atomic_signed_max_operation, extreme<cl_int, false>}),
             operation("exchange", "atomic_exchange",
                       {layout::atomic_exchange_operation, [](cl_uint, cl_uint b) { return b; }})})) {
  const Operation& operation = parameter();
  const cl_uint rounds = operation.code == layout::atomic_add_operation ? 2001 : 101;
  Launch& launch = atomic_kernel(*this, "apply_atomic");
  Memory& memory = allocate(atomic_items * sizeof(layout::AtomicStep));
  Memory& shared = allocate(sizeof(cl_uint));
  cl_uint& cell = *shared.address<cl_uint>();
  // An exchange has no one final value, but every value that went in must come out: `balance` is in less out.
  cl_uint total = cell;
  cl_uint balance = cell;

  const char* call =
      run_beside(*this, launch.with(memory, shared, static_cast<cl_uint>(operation.code), rounds, atomic_items),
                 atomic_items, [&] {
                   const auto operand = static_cast<cl_uint>(random().next());
                   balance += operand - host_applies(cell, operation, operand);
                   total = operation.result(total, operand);
                 });

  std::vector<layout::AtomicStep> steps = records_in<layout::AtomicStep>(memory);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const cl_uint operand = steps[i].operand;
    steps[i] = {operation.result(steps[i].cell, operand), operand, steps[i].cell,
                memory.address<layout::AtomicStep>()[i].tally};
    for (cl_uint round = 0; round < rounds; ++round) total = operation.result(total, operand);
    balance += rounds * operand - steps[i].tally;
  }
  expect_records(memory, call, steps);
  memory.expect_host_sees();
  expect_value(cell, operation.code == layout::atomic_exchange_operation ? balance : total, FaultClass::data, call,
               "the cell that host and device shared");
}

// Each work-item must have taken its own cell's value and left its operand there. Returns the sum of their tallies.
cl_uint expect_swapped(Memory& memory, const char* call) {
  cl_uint tallies = 0;
  std::vector<layout::AtomicStep> steps = records_in<layout::AtomicStep>(memory);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    steps[i] = {steps[i].operand, steps[i].operand, steps[i].cell, memory.address<layout::AtomicStep>()[i].tally};
    tallies += steps[i].tally;
  }
  expect_records(memory, call, steps);
  memory.expect_host_sees();
  return tallies;
}

const Rule load_and_store{
    "atomics.load_and_store", FaultClass::data, section::atomics, "2.0",
    "atomic_load gives what the host stored in shared memory, and the host gets what atomic_store put there."};

SCENARIO(fine_grain, atomic_load_and_store, load_and_store, with_atomics) {
  Launch& launch = atomic_kernel(*this, "apply_atomic");
  Memory& memory = allocate(atomic_items * sizeof(layout::AtomicStep));
  const char* call =
      launch.with(memory, allocate(sizeof(cl_uint)), cl_uint{layout::atomic_load_store_operation}, 0U, atomic_items)
          .run(later(), atomic_items);
  finish();
  expect_swapped(memory, call);
}

const Rule compare_exchange{"atomics.compare_exchange", FaultClass::data, section::atomics, "2.0",
                            "A compare-and-exchange on shared memory stores only over the expected value, reports the "
                            "one that it found, and loses no update of the host's."};

SCENARIO(fine_grain, compare_exchange, compare_exchange,
         with_atomics.with(Parameters<cl_uint>{{"strong", 0}, {"weak", 1}})) {
  Launch& launch = atomic_kernel(*this, "compare_exchange");
  Memory& memory = allocate(atomic_items * sizeof(layout::AtomicStep));
  Memory& shared = allocate(sizeof(cl_uint));
  cl_uint& cell = *shared.address<cl_uint>();
  cl_uint total = cell;

  const char* call = run_beside(*this, launch.with(memory, shared, parameter(), 200U, atomic_items), atomic_items, [&] {
    Cell(cell).fetch_add(1, std::memory_order_relaxed);
    ++total;
  });

  total += expect_swapped(memory, call);
  expect_value(cell, total, FaultClass::data, call, "the counter that host and device shared");
}

Memory& zeroed_words(Case& test, std::size_t count) {
  return test.allocate_holding(test.kind(), HostBlock(bytes_of(std::vector<cl_uint>(count))));
}

const Rule flag_as_lock{"atomics.flag", FaultClass::data, section::atomics, "2.0",
                        "An atomic_flag in shared memory, set with acquire and cleared with release, lets one "
                        "work-item at a time at the data behind it."};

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

SCENARIO(fine_grain, message_passing, message_passing, with_atomics) {
  Launch& launch = atomic_kernel(*this, "answer_letter", true);
  for (int round = 0; round < 3; ++round) {
    Memory& memory = zeroed_words(*this, sizeof(layout::Mailbox) / sizeof(cl_uint));
    auto& box = *memory.address<layout::Mailbox>();
    std::vector<cl_uint> expected(layout::letter_words);
    for (cl_uint& word : expected) word = random().next();
    std::vector<cl_uint> answer;
    bool posted = false;
    const auto post = [&] {
      std::ranges::transform(expected, box.letter, std::bit_not());
      Cell(box.posted).store(1, std::memory_order_release);
      posted = true;
    };
    const auto collect = [&] {
      if (answer.empty() && Cell(box.answered).load(std::memory_order_acquire) != 0)
        answer.assign(std::begin(box.answer), std::end(box.answer));
    };

    const char* call = run_beside(*this, launch.with(memory, 1U << 21), 1, [&] {
      if (!posted && Cell(box.listening).load(std::memory_order_relaxed) != 0) post();
      collect();
    });
    collect();
    // Where the two never ran together, the kernel gave up; it must then answer a letter that is there from its start.
    if (answer.empty()) {
      post();
      run_beside(*this, launch, 1, collect);
      collect();
    }

    if (answer.empty())
      return report({FaultClass::ordering, call, "The kernel never saw a flag that was set before it was enqueued."});
    expect_bytes(bytes_of(answer), bytes_of(expected), {call, "the kernel's answer held"});
  }
}

const Rule work_queue{
    "atomics.work_queue", FaultClass::data, section::svm, "2.0",
    "Host and device can take items from one queue with atomics at the same time, and each item is taken once."};

SCENARIO(fine_grain, work_queue, work_queue, with_atomics) {
  constexpr cl_uint items = 100000;
  Launch& launch = atomic_kernel(*this, "take_work");
  Memory& memory = zeroed_words(*this, 1 + items);
  cl_uint* const words = memory.address<cl_uint>();
  cl_uint taken = 0;

  // The device could take them all; the host leaves it at least half.
  const char* call = run_beside(*this, launch.with(memory, items, items / atomic_items + 1), atomic_items, [&] {
    if (++taken > items / 2) return;
    const cl_uint item = Cell(words[0]).fetch_add(1, std::memory_order_relaxed);
    if (item < items) Cell(words[1 + item]).fetch_add(1, std::memory_order_relaxed);
  });

  expect_bytes({memory.address(sizeof(cl_uint)), items * sizeof(cl_uint)}, bytes_of(std::vector<cl_uint>(items, 1)),
               {call, "the counts of the items held", sizeof(cl_uint)});
}

}  // namespace
}  // namespace svmcheck
