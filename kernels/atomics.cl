// Kernels that share memory with a running host. They need atomics of the widest scope, so they stand apart.
// The hints keep a CPU driver from spending its time on vectorizing.

#define RELAXED memory_order_relaxed, memory_scope_all_svm_devices

#ifdef WIDE_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define SignedWord long
#define AtomicWord atomic_ulong
#define SignedAtomicWord atomic_long
#else
#define SignedWord int
#define AtomicWord atomic_uint
#define SignedAtomicWord atomic_int
#endif

Word apply(uint operation, volatile global AtomicWord* cell, Word operand) {
  volatile global SignedAtomicWord* signed_cell = (volatile global SignedAtomicWord*)cell;
  switch (operation) {
    case atomic_add_operation:
      return atomic_fetch_add_explicit(cell, operand, RELAXED);
    case atomic_sub_operation:
      return atomic_fetch_sub_explicit(cell, operand, RELAXED);
    case atomic_or_operation:
      return atomic_fetch_or_explicit(cell, operand, RELAXED);
    case atomic_xor_operation:
      return atomic_fetch_xor_explicit(cell, operand, RELAXED);
    case atomic_and_operation:
      return atomic_fetch_and_explicit(cell, operand, RELAXED);
    case atomic_min_operation:
      return atomic_fetch_min_explicit(cell, operand, RELAXED);
    case atomic_max_operation:
      return atomic_fetch_max_explicit(cell, operand, RELAXED);
    case atomic_signed_min_operation:
      return atomic_fetch_min_explicit(signed_cell, (SignedWord)operand, RELAXED);
    case atomic_signed_max_operation:
      return atomic_fetch_max_explicit(signed_cell, (SignedWord)operand, RELAXED);
    case atomic_exchange_operation:
      return atomic_exchange_explicit(cell, operand, RELAXED);
    default: {
      const Word old = atomic_load_explicit(cell, RELAXED);
      atomic_store_explicit(cell, operand, RELAXED);
      return old;
    }
  }
}

// Each work-item applies the operation to a cell of its own, and then `rounds` times to the cell that all share.
__attribute__((vec_type_hint(uint4))) kernel void apply_atomic(global struct AtomicStep* steps, global Word* shared,
                                                               uint operation, uint rounds, uint count) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  steps[i].old = apply(operation, (volatile global AtomicWord*)&steps[i].cell, steps[i].operand);
  Word operand = steps[i].operand;
  Word change = 0;
  for (uint round = 0; round < rounds; ++round) {
    operand = operand * 1664525 + 1013904223;
    const Word old = apply(operation, (volatile global AtomicWord*)shared, operand);
    change += atomic_result(operation, old, operand) - old;
  }
  steps[i].tally = change;
}

// On its own cell, one exchange that must fail and one that must succeed; then `rounds` tries to add 1 to the shared
// cell. A weak exchange may fail for no reason, so it gets many tries and then a strong one.
__attribute__((vec_type_hint(uint4))) kernel void compare_exchange(global struct AtomicStep* steps, global Word* shared,
                                                                   uint weak, uint rounds, uint count) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  volatile global AtomicWord* own = (volatile global AtomicWord*)&steps[i].cell;
  Word expected = ~atomic_load_explicit(own, RELAXED);
  bool swapped = false;
  for (uint tries = 0; weak && tries < 100 && !swapped; ++tries) {
    swapped = atomic_compare_exchange_weak_explicit(own, &expected, steps[i].operand, memory_order_relaxed, RELAXED);
  }
  for (uint tries = 0; tries < 2 && !swapped; ++tries) {
    swapped = atomic_compare_exchange_strong_explicit(own, &expected, steps[i].operand, memory_order_relaxed, RELAXED);
  }
  steps[i].old = swapped ? expected : ~expected;

  volatile global AtomicWord* counter = (volatile global AtomicWord*)shared;
  uint successes = 0;
  for (uint round = 0; round < rounds; ++round) {
    Word seen = atomic_load_explicit(counter, RELAXED);
    successes += weak
                     ? atomic_compare_exchange_weak_explicit(counter, &seen, seen + 1, memory_order_relaxed, RELAXED)
                     : atomic_compare_exchange_strong_explicit(counter, &seen, seen + 1, memory_order_relaxed, RELAXED);
  }
  steps[i].tally = successes;
}

#ifndef WIDE_ATOMICS

// words[0] is the next free item; each item that is taken gets its count raised. A work-item takes at most `most`.
kernel void take_work(global uint* words, uint items, uint most) {
  volatile global atomic_uint* cells = (volatile global atomic_uint*)words;
  for (uint taken = 0; taken < most; ++taken) {
    const uint item = atomic_fetch_add_explicit(cells, 1, RELAXED);
    if (item >= items) return;
    atomic_fetch_add_explicit(cells + 1 + item, 1, RELAXED);
  }
}

// Before 2.0, this file is built only with the atomics of cl_arm_shared_virtual_memory.
#if __OPENCL_C_VERSION__ <= 200 || defined(__opencl_c_atomic_order_acq_rel)

// Says that it is running, waits a bounded time for the host's letter, and answers it.
kernel void answer_letter(global struct Mailbox* box, uint patience) {
  if (get_global_id(0) > 0) return;
  atomic_store_explicit((volatile global atomic_uint*)&box->listening, 1, RELAXED);
  for (uint spin = 0; spin < patience; ++spin) {
    if (atomic_load_explicit((volatile global atomic_uint*)&box->posted, memory_order_acquire,
                             memory_scope_all_svm_devices)) {
      for (uint k = 0; k < letter_words; ++k) box->answer[k] = ~box->letter[k];
      atomic_store_explicit((volatile global atomic_uint*)&box->answered, 1, memory_order_release,
                            memory_scope_all_svm_devices);
      return;
    }
  }
}

// Each work-item tries `rounds` times for the lock in words[0], and raises the plain counter in words[1] when it has
// it.
kernel void count_under_lock(global uint* words, uint rounds) {
  volatile global atomic_flag* lock = (volatile global atomic_flag*)words;
  uint successes = 0;
  for (uint round = 0; round < rounds; ++round) {
    if (!atomic_flag_test_and_set_explicit(lock, memory_order_acquire, memory_scope_all_svm_devices)) {
      words[1] += 1;
      successes += 1;
      atomic_flag_clear_explicit(lock, memory_order_release, memory_scope_all_svm_devices);
    }
  }
  atomic_fetch_add_explicit((volatile global atomic_uint*)words + 2, successes, RELAXED);
}

#endif
#endif
